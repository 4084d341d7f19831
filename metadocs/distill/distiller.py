"""Working through the batches: projects side by side, and each project's batches in order."""

from collections import deque
from contextlib import suppress
from functools import partial

from metadocs.base.database import Database
from metadocs.base.errors import Failure
from metadocs.distill.batches import within
from metadocs.distill.budget import PromptBudget, prompt_budget
from metadocs.distill.call_pool import CallPool
from metadocs.distill.calls import BatchCalls, Call
from metadocs.distill.discarded import keep_discarded
from metadocs.distill.failures import CallFailure, FailurePolicy, StartedBatch
from metadocs.distill.order import Stage, Stages
from metadocs.distill.protocol import ProtocolError
from metadocs.distill.quota import Quota
from metadocs.distill.report import Progress, RunReport, parked_problem
from metadocs.distill.saved import apply_saved_replies
from metadocs.distill.trial import try_engine
from metadocs.engines import Engine, EngineDown, Unanswered
from metadocs.index.backlog import Backlog, Batch, track_of
from metadocs.projects.registry import all_projects
from metadocs.writing.writer import Writer


class Distiller:
    """It alone calls the engine, and counts the calls."""

    def __init__(
        self,
        db: Database,
        writer: Writer,
        engine: Engine,
        max_calls: int,
        quota: Quota,
        report: RunReport,
    ) -> None:
        self._db = db
        self._writer = writer
        self._config = writer.config
        self._engine = engine
        self._max_calls = max_calls
        self._quota = quota
        self._report = report
        self._projects = {project.id: project for project in all_projects(db)}
        self._backlog = Backlog(db, track_of(self._config.engine))
        self._calls = BatchCalls(db, self._backlog, writer.memory, self._config)
        self._policy = FailurePolicy(self._backlog, writer.scanner, self._budget, self._try_engine)
        # By project: the batches that are not begun.
        self._planned: dict[str, deque[Batch]] = {}
        # A project with work left is in just one of these four.
        self._in_line: deque[str] = deque()
        self._to_go_on: list[StartedBatch] = []
        self._pool: CallPool[tuple[StartedBatch, Call]] = CallPool()
        self._failed: list[tuple[StartedBatch, Call, CallFailure]] = []
        # Until a call has worked, and again after one has failed, calls are made one at a time.
        self._engine_works = False

    def work(self, stages: Stages, progress: Progress) -> None:
        total = min(len(stages.batches), self._max_calls)
        try:
            for stage in filter(None, stages):
                self._work_through(stage, progress, total)
        except (Exception, KeyboardInterrupt) as ending:
            # These replies are paid for, and the next run applies them. Ctrl-C waits for none.
            with suppress(Failure, OSError):
                self._save_replies(len(self._pool) if isinstance(ending, Exception) else 0)
            raise
        finally:
            self._report_parked()

    def _work_through(self, stage: Stage, progress: Progress, total: int) -> None:
        self._planned = {batches[0].project: deque(batches) for batches in stage}
        self._in_line = deque(self._planned)
        while self._start_calls(progress, total):
            self._save_replies(at_least=1)
            apply_saved_replies(self._backlog, self._writer, self._report)
            if not self._pool:
                self._deal_with_failures()

    def _start_calls(self, progress: Progress, total: int) -> bool:
        """As many as may be made now. Whether there is an answer to wait for."""
        while (self._to_go_on or self._in_line) and not self._failed and self._may_call():
            at_once = self._at_once()
            if len(self._pool) >= at_once:
                break
            started = self._to_go_on.pop(0) if self._to_go_on else self._begin(progress, total)
            budget = self._budget()
            started.parts[:1] = within(started.parts[0], budget.dialogue, self._backlog.text)
            batch = started.parts[0]
            call = self._calls.prepare(batch, self._projects[batch.project], budget, at_once)
            self._report.tally["calls"] += 1
            ask = partial(self._engine.complete, call.request.prompt)
            self._pool.start((started, call), ask, alone=at_once == 1)
            if at_once == 1:
                break
        return bool(self._pool)

    def _may_call(self) -> bool:
        report = self._report
        report.reached_cap = report.tally["calls"] >= self._max_calls
        if report.reached_cap or not self._quota.allows_call():
            return False
        # For the rest of the run: a reply may be waiting, which later dialogue must not pass.
        report.paused = report.paused or self._writer.memory.is_paused()
        return not report.paused

    def _budget(self) -> PromptBudget:
        """What a prompt may hold now. A call that overflows makes it less."""
        return prompt_budget(self._engine.room, self._config)

    def _try_engine(self) -> bool:
        if not self._may_call():
            return False
        self._report.tally["calls"] += 1
        try:
            try_engine(self._db, self._engine, self._config)
        except (ProtocolError, Unanswered):
            return False
        return True

    def _at_once(self) -> int:
        """The most calls that may be under way while the next one is, itself included."""
        batch = self._to_go_on[0].parts[0] if self._to_go_on else self._planned[self._in_line[0]][0]
        # A batch that has ended a run goes alone, so that it is never blamed for the crowd.
        if batch.strikes or not self._engine_works or not self._engine.takes_several_calls():
            return 1
        calls_left = self._max_calls - self._report.tally["calls"]
        waiting = len(self._to_go_on) + len(self._in_line)
        most = min(self._config.parallel_calls, self._quota.most_at_once())
        return min(most, len(self._pool) + min(waiting, calls_left))

    def _begin(self, progress: Progress, total: int) -> StartedBatch:
        project = self._in_line.popleft()
        started = self._policy.begin(self._planned[project].popleft())
        progress(f"Distilling {self._projects[project].label}", started.number, total)
        return started

    def _save_replies(self, at_least: int) -> None:
        for (started, call), answer in self._pool.answers(at_least):
            try:
                self._calls.save(call, answer)
            except (ProtocolError, Unanswered, EngineDown) as failure:
                self._failed.append((started, call, failure))
                if isinstance(failure, ProtocolError) and not isinstance(answer, Exception):
                    keep_discarded(self._writer, call.request, answer.text, failure)
            else:
                self._engine_works = True
                started.succeed()
                self._line_up(started, call.batch.project)

    def _deal_with_failures(self) -> None:
        # What may end the run comes last, so that what the other calls showed is stored.
        self._failed.sort(key=lambda one: (isinstance(one[2], EngineDown), one[0].number))
        while self._failed:
            started, call, failure = self._failed.pop(0)
            self._engine_works = False
            self._policy.deal_with(started, call, failure)
            self._line_up(started, call.batch.project)

    def _line_up(self, started: StartedBatch, project: str) -> None:
        if started.parts:
            self._to_go_on = sorted([*self._to_go_on, started], key=lambda one: one.number)
        elif self._planned[project]:
            self._in_line.append(project)

    def _report_parked(self) -> None:
        parked = self._policy.parked
        self._report.tally["parked"] += len(parked)
        if parked:
            label = self._projects[parked[-1].batch.project].label
            self._report.failures.append(parked_problem(len(parked), label, parked[-1].reason))
