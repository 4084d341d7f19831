PRAGMA page_size = 8192;
PRAGMA user_version = 1;
BEGIN;
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE projects (
    id TEXT PRIMARY KEY,
    label TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL CHECK (kind IN ('git', 'folder', 'missing'))
);
CREATE TABLE aliases (alias TEXT NOT NULL, project TEXT NOT NULL, PRIMARY KEY (alias, project));
CREATE INDEX aliases_by_project ON aliases (project);
CREATE TABLE folders (path TEXT PRIMARY KEY, project TEXT NOT NULL);
CREATE TABLE files (
    path BLOB PRIMARY KEY,
    source TEXT NOT NULL,
    stamp TEXT NOT NULL,
    cursor TEXT NOT NULL,
    settles_at REAL,
    problems TEXT
);
CREATE TABLE sessions (
    key INTEGER PRIMARY KEY,
    agent TEXT NOT NULL,
    id TEXT NOT NULL,
    project TEXT NOT NULL,
    folder TEXT NOT NULL,
    source TEXT NOT NULL,
    layout TEXT,
    has_prompt INTEGER NOT NULL DEFAULT 0,
    UNIQUE (id, agent)
);
CREATE TABLE turns (
    key INTEGER PRIMARY KEY,
    agent TEXT NOT NULL,
    uid TEXT NOT NULL,
    session INTEGER,
    first_session INTEGER NOT NULL,
    project TEXT NOT NULL,
    folder TEXT NOT NULL,
    redone INTEGER NOT NULL DEFAULT 0,
    role TEXT NOT NULL,
    time REAL NOT NULL,
    author TEXT NOT NULL CHECK (author IN ('person', 'script', 'metadocs', 'purged')),
    source_chars INTEGER NOT NULL,
    UNIQUE (uid, agent)
);
CREATE TABLE texts (turn INTEGER PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE members (
    session INTEGER NOT NULL,
    turn INTEGER NOT NULL,
    position INTEGER NOT NULL,
    PRIMARY KEY (turn, session)
) WITHOUT ROWID;
CREATE INDEX members_in_order ON members (session, position);
CREATE TABLE backlog (
    track TEXT NOT NULL,
    turn INTEGER NOT NULL,
    start INTEGER NOT NULL,
    stop INTEGER NOT NULL,
    batch INTEGER,
    PRIMARY KEY (track, turn, start)
) WITHOUT ROWID;
CREATE INDEX backlog_by_batch ON backlog (batch) WHERE batch IS NOT NULL;
CREATE TABLE batches (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    state TEXT NOT NULL CHECK (state IN ('open', 'answered', 'parked')),
    complaint TEXT NOT NULL DEFAULT '',
    reason TEXT NOT NULL DEFAULT '',
    strikes INTEGER NOT NULL DEFAULT 0,
    reply TEXT
);
CREATE TABLE pauses (start REAL NOT NULL, stop REAL);
CREATE TABLE calls (
    time REAL NOT NULL,
    engine TEXT NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cost_usd REAL NOT NULL,
    estimated INTEGER NOT NULL
);
CREATE TABLE runs (
    key INTEGER PRIMARY KEY,
    started REAL NOT NULL,
    finished REAL,
    scheduled INTEGER NOT NULL,
    counts TEXT NOT NULL DEFAULT '{}',
    failures TEXT NOT NULL DEFAULT '[]',
    warnings TEXT NOT NULL DEFAULT '[]'
);
INSERT INTO facts VALUES ('scanner', 'b96a9e50ce926ab9113d819a898bd96ccbaab445ee2154ff039921dfd73adb0c');
INSERT INTO facts VALUES ('quiet', '[[["/etc/gitconfig", "@CODE@/agents/__init__.py", "@CODE@/agents/after_run.py", "@CODE@/cli/__init__.py", "@CODE@/cli/context.py", "@CODE@/cli/output.py", "@CODE@/cli/progress.py", "@CODE@/cli/run.py", "@CODE@/cli/wrapping.py", "@CODE@/config/__init__.py", "@CODE@/config/file.py", "@CODE@/config/settings.py", "@CODE@/config/values.py", "@CODE@/database.py", "@CODE@/distill/__init__.py", "@CODE@/distill/batches.py", "@CODE@/distill/caller.py", "@CODE@/distill/dialogue.py", "@CODE@/distill/distiller.py", "@CODE@/distill/echo.py", "@CODE@/distill/grammar.py", "@CODE@/distill/known.py", "@CODE@/distill/prompt.py", "@CODE@/distill/proposals.py", "@CODE@/distill/protocol.py", "@CODE@/distill/receipts.py", "@CODE@/distill/report.py", "@CODE@/distill/room.py", "@CODE@/distill/run.py", "@CODE@/distill/setbacks.py", "@CODE@/distill/trial.py", "@CODE@/distill/underway.py", "@CODE@/engine_call.py", "@CODE@/engines/__init__.py", "@CODE@/engines/base.py", "@CODE@/engines/command.py", "@CODE@/engines/launch.py", "@CODE@/engines/window.py", "@CODE@/errors.py", "@CODE@/files.py", "@CODE@/git.py", "@CODE@/home.py", "@CODE@/index/__init__.py", "@CODE@/index/alignment.py", "@CODE@/index/backlog.py", "@CODE@/index/bookmarks.py", "@CODE@/index/checkout.py", "@CODE@/index/cleaning.py", "@CODE@/index/identity.py", "@CODE@/index/ingest.py", "@CODE@/index/ledger.py", "@CODE@/index/privacy.py", "@CODE@/index/read_ahead.py", "@CODE@/index/refresh.py", "@CODE@/index/schema.py", "@CODE@/index/scrub.py", "@CODE@/index/selection.py", "@CODE@/index/sessions.py", "@CODE@/index/worker.py", "@CODE@/logs.py", "@CODE@/markers.py", "@CODE@/memory/__init__.py", "@CODE@/memory/approval.py", "@CODE@/memory/authors.py", "@CODE@/memory/changes.py", "@CODE@/memory/create.py", "@CODE@/memory/curation.py", "@CODE@/memory/desk.py", "@CODE@/memory/document.py", "@CODE@/memory/document_cache.py", "@CODE@/memory/entry.py", "@CODE@/memory/formatted.py", "@CODE@/memory/gate.py", "@CODE@/memory/git_locks.py", "@CODE@/memory/given.py", "@CODE@/memory/hand_edits.py", "@CODE@/memory/history.py", "@CODE@/memory/ids.py", "@CODE@/memory/kinds.py", "@CODE@/memory/layout.py", "@CODE@/memory/limits.py", "@CODE@/memory/local_paths.py", "@CODE@/memory/markdown.py", "@CODE@/memory/outward.py", "@CODE@/memory/places.py", "@CODE@/memory/planted.py", "@CODE@/memory/proposal.py", "@CODE@/memory/records.py", "@CODE@/memory/repo.py", "@CODE@/memory/review.py", "@CODE@/memory/routing.py", "@CODE@/memory/shelf.py", "@CODE@/memory/store.py", "@CODE@/memory/team.py", "@CODE@/memory/trust.py", "@CODE@/memory/twins.py", "@CODE@/memory/words.py", "@CODE@/memory/writer.py", "@CODE@/processes.py", "@CODE@/projects.py", "@CODE@/quiet/__init__.py", "@CODE@/quiet/proof.py", "@CODE@/quiet/seal.py", "@CODE@/quiet/shortcut.py", "@CODE@/quiet/watchlist.py", "@CODE@/recalled.py", "@CODE@/scanner/__init__.py", "@CODE@/scanner/borrowed.py", "@CODE@/scanner/financial.py", "@CODE@/scanner/finding.py", "@CODE@/scanner/labelled.py", "@CODE@/scanner/labels.py", "@CODE@/scanner/runs.py", "@CODE@/scanner/scanner.py", "@CODE@/scanner/structured.py", "@CODE@/scanner/tokens.py", "@CODE@/scanner/values.py", "@CODE@/schedule/__init__.py", "@CODE@/schedule/cron.py", "@CODE@/schedule/job.py", "@CODE@/schedule/launchd.py", "@CODE@/schedule/manager.py", "@CODE@/schedule/systemd.py", "@CODE@/schedule/timing.py", "@CODE@/sharing/__init__.py", "@CODE@/sharing/clones.py", "@CODE@/sharing/everything.py", "@CODE@/sharing/intake.py", "@CODE@/sharing/leaving.py", "@CODE@/sharing/ledger.py", "@CODE@/sharing/lost_edits.py", "@CODE@/sharing/merge/__init__.py", "@CODE@/sharing/merge/documents.py", "@CODE@/sharing/merge/fate.py", "@CODE@/sharing/merge/fields.py", "@CODE@/sharing/merge/labels.py", "@CODE@/sharing/merge/mending.py", "@CODE@/sharing/merge/screening.py", "@CODE@/sharing/merge/sides.py", "@CODE@/sharing/merge/stories.py", "@CODE@/sharing/moving.py", "@CODE@/sharing/outgoing.py", "@CODE@/sharing/ownership.py", "@CODE@/sharing/remote.py", "@CODE@/sharing/repair.py", "@CODE@/sharing/sync.py", "@CODE@/sharing/team_readme.py", "@CODE@/sharing/tree.py", "@CODE@/sources/__init__.py", "@CODE@/sources/conversation.py", "@CODE@/sources/fields.py", "@CODE@/sources/foreign_db.py", "@CODE@/sources/jsonl.py", "@CODE@/sources/logfile.py", "@CODE@/sources/model.py", "@CODE@/sources/places.py", "@CODE@/sources/readers/__init__.py", "@CODE@/sources/readers/claude/__init__.py", "@CODE@/sources/readers/claude/human.py", "@CODE@/sources/readers/claude/locate.py", "@CODE@/sources/readers/claude/reader.py", "@CODE@/sources/readers/claude/records.py", "@CODE@/sources/readers/claude/tree.py", "@CODE@/sources/readers/claude/turn.py", "@CODE@/sources/readers/codex.py", "@CODE@/sources/readers/copilot.py", "@CODE@/sources/readers/cursor/__init__.py", "@CODE@/sources/readers/cursor/ide.py", "@CODE@/sources/readers/cursor/transcripts.py", "@CODE@/sources/readers/gemini.py", "@CODE@/sources/readers/goose.py", "@CODE@/sources/readers/inbox.py", "@CODE@/sources/readers/opencode.py", "@CODE@/sources/readers/session_recall.py", "@CODE@/templates.py", "@CODE@/text.py", "@CODE@/usage.py", "@ROOT@/bin/git", "@ROOT@/home dir/.claude/projects", "@ROOT@/home dir/.claude/projects/projects", "@ROOT@/home dir/.codex/archived_sessions", "@ROOT@/home dir/.codex/archived_sessions/archived_sessions", "@ROOT@/home dir/.codex/archived_sessions/sessions", "@ROOT@/home dir/.codex/sessions", "@ROOT@/home dir/.codex/sessions/archived_sessions", "@ROOT@/home dir/.codex/sessions/sessions", "@ROOT@/home dir/.config/Claude/local-agent-mode-sessions", "@ROOT@/home dir/.config/Cursor/User/globalStorage", "@ROOT@/home dir/.config/Cursor/User/globalStorage/User/globalStorage", "@ROOT@/home dir/.config/Cursor/User/globalStorage/agent-transcripts", "@ROOT@/home dir/.config/Cursor/User/globalStorage/globalStorage", "@ROOT@/home dir/.config/Cursor/User/globalStorage/projects", "@ROOT@/home dir/.config/claude/projects", "@ROOT@/home dir/.config/claude/projects/projects", "@ROOT@/home dir/.config/git/config", "@ROOT@/home dir/.copilot/session-state", "@ROOT@/home dir/.copilot/session-state/session-state", "@ROOT@/home dir/.cursor/projects", "@ROOT@/home dir/.cursor/projects/User/globalStorage", "@ROOT@/home dir/.cursor/projects/agent-transcripts", "@ROOT@/home dir/.cursor/projects/globalStorage", "@ROOT@/home dir/.cursor/projects/projects", "@ROOT@/home dir/.gemini/tmp", "@ROOT@/home dir/.gemini/tmp/chats", "@ROOT@/home dir/.gemini/tmp/tmp", "@ROOT@/home dir/.gitconfig", "@ROOT@/home dir/.local/share/goose/sessions", "@ROOT@/home dir/.local/share/goose/sessions/data/sessions", "@ROOT@/home dir/.local/share/goose/sessions/sessions", "@ROOT@/home dir/.local/share/opencode", "@ROOT@/home dir/.local/share/session-recall", "@ROOT@/home dir/memory", "@ROOT@/home dir/memory/.git", "@ROOT@/home dir/memory/.git/COMMIT_EDITMSG", "@ROOT@/home dir/memory/.git/HEAD", "@ROOT@/home dir/memory/.git/branches", "@ROOT@/home dir/memory/.git/config", "@ROOT@/home dir/memory/.git/description", "@ROOT@/home dir/memory/.git/hooks", "@ROOT@/home dir/memory/.git/hooks/applypatch-msg.sample", "@ROOT@/home dir/memory/.git/hooks/commit-msg.sample", "@ROOT@/home dir/memory/.git/hooks/fsmonitor-watchman.sample", "@ROOT@/home dir/memory/.git/hooks/post-update.sample", "@ROOT@/home dir/memory/.git/hooks/pre-applypatch.sample", "@ROOT@/home dir/memory/.git/hooks/pre-commit.sample", "@ROOT@/home dir/memory/.git/hooks/pre-merge-commit.sample", "@ROOT@/home dir/memory/.git/hooks/pre-push.sample", "@ROOT@/home dir/memory/.git/hooks/pre-rebase.sample", "@ROOT@/home dir/memory/.git/hooks/pre-receive.sample", "@ROOT@/home dir/memory/.git/hooks/prepare-commit-msg.sample", "@ROOT@/home dir/memory/.git/hooks/push-to-checkout.sample", "@ROOT@/home dir/memory/.git/hooks/update.sample", "@ROOT@/home dir/memory/.git/index", "@ROOT@/home dir/memory/.git/info", "@ROOT@/home dir/memory/.git/info/exclude", "@ROOT@/home dir/memory/.git/logs", "@ROOT@/home dir/memory/.git/logs/HEAD", "@ROOT@/home dir/memory/.git/logs/refs", "@ROOT@/home dir/memory/.git/logs/refs/heads", "@ROOT@/home dir/memory/.git/logs/refs/heads/main", "@ROOT@/home dir/memory/.git/metadocs", "@ROOT@/home dir/memory/.git/metadocs/seen", "@ROOT@/home dir/memory/.git/metadocs/writer.lock", "@ROOT@/home dir/memory/.git/objects", "@ROOT@/home dir/memory/.git/objects/86", "@ROOT@/home dir/memory/.git/objects/c2", "@ROOT@/home dir/memory/.git/objects/c7", "@ROOT@/home dir/memory/.git/objects/ca", "@ROOT@/home dir/memory/.git/objects/d2", "@ROOT@/home dir/memory/.git/objects/d3", "@ROOT@/home dir/memory/.git/objects/info", "@ROOT@/home dir/memory/.git/objects/pack", "@ROOT@/home dir/memory/.git/refs", "@ROOT@/home dir/memory/.git/refs/heads", "@ROOT@/home dir/memory/.git/refs/heads/main", "@ROOT@/home dir/memory/.git/refs/tags", "@ROOT@/home dir/memory/.metadocs", "@ROOT@/home dir/memory/.metadocs/repo.json", "@ROOT@/home dir/memory/README.md", "@ROOT@/home dir/memory/USER.md", "@ROOT@/home dir/state/inbox"], [], ["GIT_", "PATH", "HOME", "XDG_", "METADOCS_", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "GEMINI_CLI_HOME", "GOOSE_PATH_ROOT", "OPENCODE_DB", "SESSION_RECALL_DB_PATH"]], "a429585e43c6b50997892b88f74908446572d4dfa1585055468ea85b05c9e08a", "4f53cda18c2baa0c0354bb5f9a3ecbe5ed12ab4d8e11ba873c2f11161202b945", 1744450176.9339418, 1744493376.9339428, {"calls": 0, "added": 0, "updated": 0, "retired": 0, "merged": 0, "dropped": 0, "held": 0, "parked": 0, "pending_sessions": 0}, "Nothing new.", "{\n  \"calls\": 0,\n  \"added\": 0,\n  \"updated\": 0,\n  \"retired\": 0,\n  \"merged\": 0,\n  \"dropped\": 0,\n  \"held\": 0,\n  \"parked\": 0,\n  \"pending_sessions\": 0,\n  \"problems\": []\n}"]');
INSERT INTO projects VALUES ('3e5db84033c13ff3', 'billing', 'git');
INSERT INTO projects VALUES ('f9f6b995e44c0af6', 'blog', 'git');
INSERT INTO projects VALUES ('2f0e096d8a3e64e5', 'attic', 'missing');
INSERT INTO projects VALUES ('7555e4c5091ea4d1', 'shop', 'git');
INSERT INTO projects VALUES ('44d0076a3d776721', 'harbour', 'folder');
INSERT INTO aliases VALUES ('remote:example.com/acme/billing', '3e5db84033c13ff3');
INSERT INTO aliases VALUES ('root:b035a8df923e68046de2c252f0aa252d07137ebd', '3e5db84033c13ff3');
INSERT INTO aliases VALUES ('path:@ROOT@/code/billing', '3e5db84033c13ff3');
INSERT INTO aliases VALUES ('remote:example.com/acme/blog', 'f9f6b995e44c0af6');
INSERT INTO aliases VALUES ('root:94c61a3c82fc6510c2e9c8697bf6b71b43d45cbf', 'f9f6b995e44c0af6');
INSERT INTO aliases VALUES ('path:@ROOT@/code/blog', 'f9f6b995e44c0af6');
INSERT INTO aliases VALUES ('path:/srv/example/attic', '2f0e096d8a3e64e5');
INSERT INTO aliases VALUES ('remote:example.com/acme/shop', '7555e4c5091ea4d1');
INSERT INTO aliases VALUES ('root:2b3ded9dd6c2370f37e3c0218ad59af797dc717f', '7555e4c5091ea4d1');
INSERT INTO aliases VALUES ('path:@ROOT@/code/shop', '7555e4c5091ea4d1');
INSERT INTO folders VALUES ('/srv/example/attic', '2f0e096d8a3e64e5');
INSERT INTO folders VALUES ('@ROOT@/code/billing', '3e5db84033c13ff3');
INSERT INTO folders VALUES ('@ROOT@/code/shop', '7555e4c5091ea4d1');
INSERT INTO folders VALUES ('@ROOT@/code/blog', 'f9f6b995e44c0af6');
INSERT INTO files VALUES (CAST('@ROOT@/home dir/.claude/projects/any/64bb0d81-fbdf-4972-8f53-52fbf5ed1b4b.jsonl' AS BLOB), 'claude', '1:edf5b485:2630939:10518:1798227689504061674', '[9709, 25, "332d07f78bdce9f07cca31c0", "64bb0d81-fbdf-4972-8f53-52fbf5ed1b4b"]', NULL, NULL);
INSERT INTO files VALUES (CAST('@ROOT@/home dir/.claude/projects/any/0e29e18f-a356-4e9e-824d-f9e20fe44039.jsonl' AS BLOB), 'claude', '1:edf5b485:2630970:771:1798227692734481698', '[0, 1, "e3b0c44298fc1c149afbf4c8", "0e29e18f-a356-4e9e-824d-f9e20fe44039"]', NULL, NULL);
INSERT INTO files VALUES (CAST('@ROOT@/home dir/.claude/projects/any/580562c6-961f-4c94-8e85-efe987c2b731.jsonl' AS BLOB), 'claude', '1:edf5b485:2630969:781:1798227693351516710', '[0, 1, "e3b0c44298fc1c149afbf4c8", "580562c6-961f-4c94-8e85-efe987c2b731"]', NULL, NULL);
INSERT INTO files VALUES (CAST('@ROOT@/home dir/.claude/projects/any/394eed2e-ab35-4b84-99de-5246c837ccbf.jsonl' AS BLOB), 'claude', '1:edf5b485:2630972:755:1798227694058792857', '[0, 1, "e3b0c44298fc1c149afbf4c8", "394eed2e-ab35-4b84-99de-5246c837ccbf"]', NULL, NULL);
INSERT INTO files VALUES (CAST('@ROOT@/home dir/.claude/projects/any/0ec6c216-6ca2-4003-be4c-ef3439d76667.jsonl' AS BLOB), 'claude', '1:edf5b485:2630973:740:1798227695294624935', '[0, 1, "e3b0c44298fc1c149afbf4c8", "0ec6c216-6ca2-4003-be4c-ef3439d76667"]', NULL, NULL);
INSERT INTO files VALUES (CAST('@ROOT@/home dir/.claude/projects/any/58f2316c-b6bb-4d81-b4b3-f8bfae60550d.jsonl' AS BLOB), 'claude', '1:edf5b485:2630974:743:1798227695601188833', '[0, 1, "e3b0c44298fc1c149afbf4c8", "58f2316c-b6bb-4d81-b4b3-f8bfae60550d"]', NULL, NULL);
INSERT INTO files VALUES (CAST('@ROOT@/home dir/.claude/projects/any/7b71b78d-a80e-4995-bb14-0e764fead916.jsonl' AS BLOB), 'claude', '1:edf5b485:2630975:739:1798227695601466203', '[0, 1, "e3b0c44298fc1c149afbf4c8", "7b71b78d-a80e-4995-bb14-0e764fead916"]', NULL, NULL);
INSERT INTO files VALUES (CAST('@ROOT@/home dir/.claude/projects/any/546ecdfc-b8f7-434f-968d-06175f76ecf0.jsonl' AS BLOB), 'claude', '1:edf5b485:2630976:720:1798227696000898181', '[0, 1, "e3b0c44298fc1c149afbf4c8", "546ecdfc-b8f7-434f-968d-06175f76ecf0"]', NULL, NULL);
INSERT INTO files VALUES (CAST('@ROOT@/home dir/.claude/projects/any/6f3b52d6-4afa-43fd-a359-93fb31d3439b.jsonl' AS BLOB), 'claude', '1:edf5b485:2630977:771:1798227696771214105', '[0, 1, "e3b0c44298fc1c149afbf4c8", "6f3b52d6-4afa-43fd-a359-93fb31d3439b"]', NULL, NULL);
INSERT INTO files VALUES (CAST('@ROOT@/home dir/.claude/projects/any/14275fa8-509f-4563-9777-e8ab2842c9bd.jsonl' AS BLOB), 'claude', '1:edf5b485:2630978:784:1798227697506116675', '[0, 1, "e3b0c44298fc1c149afbf4c8", "14275fa8-509f-4563-9777-e8ab2842c9bd"]', NULL, NULL);
INSERT INTO files VALUES (CAST('@ROOT@/home dir/.claude/projects/any/2ccb7b28-2561-4205-b1a6-1a541690dd2a.jsonl' AS BLOB), 'claude', '1:edf5b485:2630979:785:1798227698246059395', '[0, 1, "e3b0c44298fc1c149afbf4c8", "2ccb7b28-2561-4205-b1a6-1a541690dd2a"]', NULL, NULL);
INSERT INTO files VALUES (CAST('@ROOT@/home dir/.claude/projects/any/21150b9d-e215-40f7-b8f0-703713b18383.jsonl' AS BLOB), 'claude', '1:edf5b485:2630980:780:1798227699078048976', '[0, 1, "e3b0c44298fc1c149afbf4c8", "21150b9d-e215-40f7-b8f0-703713b18383"]', NULL, NULL);
INSERT INTO files VALUES (CAST('@ROOT@/home dir/.claude/projects/any/0e8dccc9-16af-453c-9a50-031ea18ae5ca.jsonl' AS BLOB), 'claude', '1:edf5b485:2630971:2370:1798227700537195338', '[1561, 5, "af7f588a1018ef6befcedec7", "0e8dccc9-16af-453c-9a50-031ea18ae5ca"]', NULL, NULL);
INSERT INTO files VALUES (CAST('@ROOT@/home dir/.claude/projects/any/51e6a85d-e28e-4472-a7c1-c64c51aa29df.jsonl' AS BLOB), 'claude', '1:edf5b485:2630982:2399:1798227701385468893', '[1590, 5, "6b4d4e9ecccc385e475d29f8", "51e6a85d-e28e-4472-a7c1-c64c51aa29df"]', NULL, NULL);
INSERT INTO files VALUES (CAST('@ROOT@/home dir/.claude/projects/any/cfcff0a6-88b8-42e4-960c-3fa3f372455f.jsonl' AS BLOB), 'claude', '1:edf5b485:2630981:757:1798227703307599653', '[0, 1, "e3b0c44298fc1c149afbf4c8", "cfcff0a6-88b8-42e4-960c-3fa3f372455f"]', NULL, NULL);
INSERT INTO files VALUES (CAST('@ROOT@/home dir/.claude/projects/any/ddff230a-a4be-4a5b-a75c-f7a83d41c424.jsonl' AS BLOB), 'claude', '1:edf5b485:2630984:773:1798227704137921295', '[0, 1, "e3b0c44298fc1c149afbf4c8", "ddff230a-a4be-4a5b-a75c-f7a83d41c424"]', NULL, NULL);
INSERT INTO files VALUES (CAST('@ROOT@/home dir/.claude/projects/any/efa9eb28-2542-4fa5-87f5-f67d8a1cb253.jsonl' AS BLOB), 'claude', '1:edf5b485:2630985:775:1798227705012518711', '[0, 1, "e3b0c44298fc1c149afbf4c8", "efa9eb28-2542-4fa5-87f5-f67d8a1cb253"]', NULL, NULL);
INSERT INTO files VALUES (CAST('@ROOT@/home dir/.claude/projects/any/47fb711e-2bc7-409f-a069-c4317d17a05c.jsonl' AS BLOB), 'claude', '1:edf5b485:2630986:1558:1798227705818563201', '[765, 3, "5cdcf78a78d6b611dd5bb29c", "47fb711e-2bc7-409f-a069-c4317d17a05c"]', NULL, NULL);
INSERT INTO files VALUES (CAST('@ROOT@/home dir/.claude/projects/any/90536043-d7d3-43fc-bd09-294d02b7bc91.jsonl' AS BLOB), 'claude', '1:edf5b485:2630991:1560:1798227713831366276', '[756, 3, "9bd7c8b39b71e13f1f49765a", "90536043-d7d3-43fc-bd09-294d02b7bc91"]', NULL, NULL);
INSERT INTO files VALUES (CAST('@ROOT@/home dir/.claude/projects/any/115feef2-4a73-475a-bf11-3c782f3c804e.jsonl' AS BLOB), 'claude', '1:edf5b485:2630993:744:1798227722547205598', '[0, 1, "e3b0c44298fc1c149afbf4c8", "115feef2-4a73-475a-bf11-3c782f3c804e"]', NULL, NULL);
INSERT INTO files VALUES (CAST('@ROOT@/home dir/.claude/projects/any/3b6174b1-4de2-482d-a446-2c9547897f18.jsonl' AS BLOB), 'claude', '1:edf5b485:2630994:1595:1798227723484455375', '[776, 3, "1d75ab94c852f0e8103b8edc", "3b6174b1-4de2-482d-a446-2c9547897f18"]', NULL, NULL);
INSERT INTO files VALUES (CAST('@ROOT@/home dir/.claude/projects/any/d4cd4694-c8fc-483e-befa-e2d7dad892e5.jsonl' AS BLOB), 'claude', '1:edf5b485:2630992:784:1798227724164466866', '[0, 1, "e3b0c44298fc1c149afbf4c8", "d4cd4694-c8fc-483e-befa-e2d7dad892e5"]', NULL, NULL);
INSERT INTO files VALUES (CAST('@ROOT@/home dir/.claude/projects/any/666ea8d7-a01d-4386-8b52-0d0e9f31b1e5.jsonl' AS BLOB), 'claude', '1:edf5b485:2630996:763:1798227724164726714', '[0, 1, "e3b0c44298fc1c149afbf4c8", "666ea8d7-a01d-4386-8b52-0d0e9f31b1e5"]', NULL, NULL);
INSERT INTO files VALUES (CAST('@ROOT@/home dir/state/inbox/notes.jsonl' AS BLOB), 'inbox', '1:edf5b485:2368911:285:1798227724164929083', '', NULL, NULL);
INSERT INTO sessions VALUES (1, 'claude', '64bb0d81-fbdf-4972-8f53-52fbf5ed1b4b', '3e5db84033c13ff3', '@ROOT@/code/billing', 'claude', '', 1);
INSERT INTO sessions VALUES (2, 'claude', '0e29e18f-a356-4e9e-824d-f9e20fe44039', '3e5db84033c13ff3', '@ROOT@/code/billing', 'claude', '', 1);
INSERT INTO sessions VALUES (3, 'claude', '580562c6-961f-4c94-8e85-efe987c2b731', 'f9f6b995e44c0af6', '@ROOT@/code/blog', 'claude', '', 1);
INSERT INTO sessions VALUES (4, 'claude', '394eed2e-ab35-4b84-99de-5246c837ccbf', 'f9f6b995e44c0af6', '@ROOT@/code/blog', 'claude', '', 1);
INSERT INTO sessions VALUES (5, 'claude', '0ec6c216-6ca2-4003-be4c-ef3439d76667', '3e5db84033c13ff3', '@ROOT@/code/billing', 'claude', '', 1);
INSERT INTO sessions VALUES (6, 'claude', '58f2316c-b6bb-4d81-b4b3-f8bfae60550d', '3e5db84033c13ff3', '@ROOT@/code/billing', 'claude', '', 1);
INSERT INTO sessions VALUES (7, 'claude', '7b71b78d-a80e-4995-bb14-0e764fead916', '3e5db84033c13ff3', '@ROOT@/code/billing', 'claude', '', 1);
INSERT INTO sessions VALUES (8, 'claude', '546ecdfc-b8f7-434f-968d-06175f76ecf0', '2f0e096d8a3e64e5', '/srv/example/attic', 'claude', '', 1);
INSERT INTO sessions VALUES (9, 'claude', '6f3b52d6-4afa-43fd-a359-93fb31d3439b', '3e5db84033c13ff3', '@ROOT@/code/billing', 'claude', '', 1);
INSERT INTO sessions VALUES (10, 'claude', '14275fa8-509f-4563-9777-e8ab2842c9bd', '3e5db84033c13ff3', '@ROOT@/code/billing', 'claude', '', 1);
INSERT INTO sessions VALUES (11, 'claude', '2ccb7b28-2561-4205-b1a6-1a541690dd2a', '3e5db84033c13ff3', '@ROOT@/code/billing', 'claude', '', 1);
INSERT INTO sessions VALUES (12, 'claude', '21150b9d-e215-40f7-b8f0-703713b18383', '3e5db84033c13ff3', '@ROOT@/code/billing', 'claude', '', 1);
INSERT INTO sessions VALUES (13, 'claude', '0e8dccc9-16af-453c-9a50-031ea18ae5ca', '3e5db84033c13ff3', '@ROOT@/code/billing', 'claude', '', 1);
INSERT INTO sessions VALUES (14, 'claude', '51e6a85d-e28e-4472-a7c1-c64c51aa29df', '3e5db84033c13ff3', '@ROOT@/code/billing', 'claude', '', 1);
INSERT INTO sessions VALUES (15, 'claude', 'cfcff0a6-88b8-42e4-960c-3fa3f372455f', '3e5db84033c13ff3', '@ROOT@/code/billing', 'claude', '', 1);
INSERT INTO sessions VALUES (16, 'claude', 'ddff230a-a4be-4a5b-a75c-f7a83d41c424', '3e5db84033c13ff3', '@ROOT@/code/billing', 'claude', '', 1);
INSERT INTO sessions VALUES (17, 'claude', 'efa9eb28-2542-4fa5-87f5-f67d8a1cb253', '3e5db84033c13ff3', '@ROOT@/code/billing', 'claude', '', 1);
INSERT INTO sessions VALUES (18, 'claude', '47fb711e-2bc7-409f-a069-c4317d17a05c', '7555e4c5091ea4d1', '@ROOT@/code/shop', 'claude', '', 1);
INSERT INTO sessions VALUES (19, 'claude', '90536043-d7d3-43fc-bd09-294d02b7bc91', '7555e4c5091ea4d1', '@ROOT@/code/shop', 'claude', '', 1);
INSERT INTO sessions VALUES (20, 'claude', '115feef2-4a73-475a-bf11-3c782f3c804e', 'f9f6b995e44c0af6', '@ROOT@/code/blog', 'claude', '', 1);
INSERT INTO sessions VALUES (21, 'claude', '3b6174b1-4de2-482d-a446-2c9547897f18', '3e5db84033c13ff3', '@ROOT@/code/billing', 'claude', '', 1);
INSERT INTO sessions VALUES (22, 'claude', 'd4cd4694-c8fc-483e-befa-e2d7dad892e5', '3e5db84033c13ff3', '@ROOT@/code/billing', 'claude', '', 1);
INSERT INTO sessions VALUES (23, 'claude', '666ea8d7-a01d-4386-8b52-0d0e9f31b1e5', '7555e4c5091ea4d1', '@ROOT@/code/shop', 'claude', '', 1);
INSERT INTO sessions VALUES (24, 'inbox', 'dropped-in', 'f9f6b995e44c0af6', '@ROOT@/code/blog', 'inbox', 'inbox', 1);
INSERT INTO turns VALUES (1, 'claude', 'c3fa93da-fb41-4c5f-bd1c-c83d91c68326', 1, 1, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1740992402.009, 'person', 61);
INSERT INTO turns VALUES (2, 'claude', '915b87e6-297f-445b-9084-64f1e7c8d6c3', 1, 1, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1740992403.009, 'person', 76);
INSERT INTO turns VALUES (3, 'claude', 'b4f28825-36a0-4015-be0f-4672a5e4c890', 1, 1, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1740992404.009, 'person', 50);
INSERT INTO turns VALUES (4, 'claude', 'b0b4c38f-c1c3-4568-ae83-bf2fb737553f', 1, 1, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1740992405.009, 'person', 5);
INSERT INTO turns VALUES (5, 'claude', '51d60631-e338-48a1-b5ac-078ffc0227e6', 1, 1, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1740992406.009, 'person', 43);
INSERT INTO turns VALUES (6, 'claude', '0a4b8e78-ec77-4447-84d3-bf1102924215', 1, 1, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1740992407.009, 'person', 5);
INSERT INTO turns VALUES (7, 'claude', 'b5f3f7dc-e443-440b-b095-4d69560a223a', 1, 1, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1740992408.009, 'person', 55);
INSERT INTO turns VALUES (8, 'claude', '282daa9e-c608-46dc-aa52-aa8d83e87ffe', 1, 1, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1740992409.009, 'person', 5);
INSERT INTO turns VALUES (9, 'claude', 'fe157dcb-f3ea-45e7-a7f5-1a2f6f0734b7', 1, 1, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1740992410.009, 'person', 44);
INSERT INTO turns VALUES (10, 'claude', '7a57953c-ca87-4fb9-9188-e4fb0ad3fef5', 1, 1, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1740992411.009, 'person', 5);
INSERT INTO turns VALUES (11, 'claude', '13c8a7e1-e82e-4b07-b2b0-038b5a3ee7a0', 1, 1, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1740992412.009, 'person', 40);
INSERT INTO turns VALUES (12, 'claude', '51fead28-3c5d-4d71-acd3-21ef12aea11f', 1, 1, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1740992413.009, 'person', 5);
INSERT INTO turns VALUES (13, 'claude', '9f90ada6-f9f3-4743-868c-81d26ad92679', 1, 1, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1740992414.009, 'person', 47);
INSERT INTO turns VALUES (14, 'claude', 'af32f0b5-1f6e-44ee-b454-bd07c437e2b4', 1, 1, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1740992415.009, 'person', 5);
INSERT INTO turns VALUES (15, 'claude', '1189167e-3a7b-49f6-bbc3-bd4021081486', 1, 1, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1740992416.009, 'person', 67);
INSERT INTO turns VALUES (16, 'claude', 'de812090-ed10-4278-8d8a-75d41fb454e1', 1, 1, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1740992417.009, 'person', 5);
INSERT INTO turns VALUES (17, 'claude', '52a0e115-8b84-465c-8790-0993b90425b9', 1, 1, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1740992418.009, 'person', 63);
INSERT INTO turns VALUES (18, 'claude', 'e42e710d-1492-4d21-924e-f4946412ea3a', 1, 1, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1740992419.009, 'person', 5);
INSERT INTO turns VALUES (19, 'claude', '73960832-a16b-4b04-9728-5ebf391eeae7', 1, 1, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1740992420.009, 'person', 58);
INSERT INTO turns VALUES (20, 'claude', '4a541813-fbfc-42be-94bc-b2caf2157859', 1, 1, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1740992421.009, 'person', 5);
INSERT INTO turns VALUES (21, 'claude', '9c0b744c-49ab-4694-a1b1-970c24abebb0', 1, 1, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1740992422.009, 'person', 56);
INSERT INTO turns VALUES (22, 'claude', 'ff427b09-7038-4117-82af-b8904dde06c4', 1, 1, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1740992423.009, 'person', 5);
INSERT INTO turns VALUES (23, 'claude', '2fc282ec-6cb2-48c3-b5f6-d4a384fa3604', 1, 1, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1740992424.009, 'person', 52);
INSERT INTO turns VALUES (24, 'claude', '907711a0-ff9d-4453-9ff9-a9203984c6a0', 1, 1, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1740992425.009, 'person', 5);
INSERT INTO turns VALUES (25, 'claude', '8ea817b1-fa4e-4cb2-a7da-7c326f283453', 1, 1, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1740992426.009, 'person', 56);
INSERT INTO turns VALUES (26, 'claude', '54925aa0-8a5d-46dc-a200-71270ec32bec', 1, 1, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1740992427.009, 'person', 5);
INSERT INTO turns VALUES (27, 'claude', '575e21d5-0285-498d-9d08-3f9b65db0912', 2, 2, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1744448403.48, 'person', 52);
INSERT INTO turns VALUES (28, 'claude', 'dda09f80-2ff9-440d-8cb2-617d1aa5e3f6', 2, 2, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1744448404.48, 'person', 5);
INSERT INTO turns VALUES (29, 'claude', 'f093ce95-c5aa-47d2-9f02-07f12594c936', 3, 3, 'f9f6b995e44c0af6', '@ROOT@/code/blog', 0, 'user', 1744448524.097, 'person', 68);
INSERT INTO turns VALUES (30, 'claude', 'aa1fac65-c959-4947-a5d4-d228b446470e', 3, 3, 'f9f6b995e44c0af6', '@ROOT@/code/blog', 0, 'assistant', 1744448525.097, 'person', 5);
INSERT INTO turns VALUES (31, 'claude', 'cb10d7e3-1779-4c5f-8338-c74eb7e8aad0', 4, 4, 'f9f6b995e44c0af6', '@ROOT@/code/blog', 0, 'user', 1744448644.804, 'person', 42);
INSERT INTO turns VALUES (32, 'claude', 'c304aa73-2348-4a02-b388-1c32232e1133', 4, 4, 'f9f6b995e44c0af6', '@ROOT@/code/blog', 0, 'assistant', 1744448645.804, 'person', 5);
INSERT INTO turns VALUES (33, 'claude', '56807c10-f91d-40b4-ab7c-20e85a94ed29', 5, 5, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1744448706.04, 'person', 21);
INSERT INTO turns VALUES (34, 'claude', 'be4630da-93f4-4566-a57d-e64467a92aff', 5, 5, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1744448707.04, 'person', 5);
INSERT INTO turns VALUES (35, 'claude', 'aed0878d-a782-4cfa-a52b-d1af21e7fae5', 6, 6, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1744448766.346, 'script', 0);
INSERT INTO turns VALUES (36, 'claude', '168dc915-716a-4d90-bee1-0193cfd05f94', 6, 6, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1744448767.346, 'script', 0);
INSERT INTO turns VALUES (37, 'claude', 'e9c2bddd-8544-4357-84a0-1a5d4ee656c7', 7, 7, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1744448766.347, 'purged', 20);
INSERT INTO turns VALUES (38, 'claude', '59943f04-5e09-48c1-9e17-fcdca39352d5', 7, 7, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1744448767.347, 'purged', 5);
INSERT INTO turns VALUES (39, 'claude', 'c56c39d8-62e7-4c10-b3a9-03aad0ab3324', 8, 8, '2f0e096d8a3e64e5', '/srv/example/attic', 0, 'user', 1744448766.746, 'person', 29);
INSERT INTO turns VALUES (40, 'claude', '09886566-e85c-47e8-81e3-e6cf357a1995', 8, 8, '2f0e096d8a3e64e5', '/srv/example/attic', 0, 'assistant', 1744448767.746, 'person', 5);
INSERT INTO turns VALUES (41, 'claude', 'f2a7e0b4-a7d1-4f53-b1dc-46cc877df49a', 9, 9, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1744448767.516, 'person', 52);
INSERT INTO turns VALUES (42, 'claude', '14095a1a-9fa7-4a4a-b056-e82a01142bb7', 9, 9, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1744448768.516, 'person', 5);
INSERT INTO turns VALUES (43, 'claude', '7a8d1c14-eb7d-4001-8023-8d501b3e317f', 10, 10, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1744448888.251, 'person', 65);
INSERT INTO turns VALUES (44, 'claude', 'bed12690-e141-448b-b80a-907811cb7053', 10, 10, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1744448889.251, 'person', 5);
INSERT INTO turns VALUES (45, 'claude', '1b6e55bf-08d3-4337-9a41-5b3eca3e55ff', 11, 11, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1744449008.991, 'person', 66);
INSERT INTO turns VALUES (46, 'claude', '4d078d81-f95e-489d-888e-bdec11fcac3f', 11, 11, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1744449009.991, 'person', 5);
INSERT INTO turns VALUES (47, 'claude', 'f6844616-d751-4735-a759-220197024aca', 12, 12, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1744449129.823, 'person', 61);
INSERT INTO turns VALUES (48, 'claude', 'c2eb2cb3-213c-4f9f-a94d-6c3461934d30', 12, 12, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1744449130.823, 'person', 5);
INSERT INTO turns VALUES (49, 'claude', 'eb809df5-610b-40e0-a150-1c78a154e63b', 13, 13, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1744449251.281, 'person', 27);
INSERT INTO turns VALUES (50, 'claude', '111bb15a-f085-4048-9a1c-a61b51cbc920', 13, 13, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1744449252.281, 'person', 5);
INSERT INTO turns VALUES (51, 'claude', '61f38edf-178a-4bc2-9667-e56275d9ce06', 13, 13, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1744449253.281, 'person', 62);
INSERT INTO turns VALUES (52, 'claude', '779055d5-e0c5-4b89-b626-d5cfb45ff192', 13, 13, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1744449254.281, 'person', 5);
INSERT INTO turns VALUES (53, 'claude', '3ce0a8a1-0033-4f50-bd5c-43ed534f01ca', 13, 13, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1744449255.281, 'person', 56);
INSERT INTO turns VALUES (54, 'claude', '065d7793-5949-4dac-8740-9b077a8ee030', 13, 13, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1744449256.281, 'person', 5);
INSERT INTO turns VALUES (55, 'claude', 'c937a6e1-9a88-4fc4-8f6b-d57dc98fbe34', 14, 14, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1744449372.13, 'person', 62);
INSERT INTO turns VALUES (56, 'claude', '7f7c54c3-2fb7-4c0e-b21c-d600e0c8a9c8', 14, 14, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1744449373.13, 'person', 5);
INSERT INTO turns VALUES (57, 'claude', '7ce895bf-182f-4c22-969c-943a71eef83d', 14, 14, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1744449374.13, 'person', 56);
INSERT INTO turns VALUES (58, 'claude', '36c4afb1-87c3-4e11-bc42-c3b0c9bdc2d5', 14, 14, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1744449375.13, 'person', 5);
INSERT INTO turns VALUES (59, 'claude', '98a5251a-8d7f-4ba9-a05e-0cb11653a036', 14, 14, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1744449376.13, 'person', 56);
INSERT INTO turns VALUES (60, 'claude', 'ec886842-6113-4af8-a9b9-a36185310ba6', 14, 14, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1744449377.13, 'person', 5);
INSERT INTO turns VALUES (61, 'claude', '47f054b8-3aa0-4034-b340-343a2d8c080b', 15, 15, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1744449494.053, 'person', 38);
INSERT INTO turns VALUES (62, 'claude', '4c610e55-0369-40b3-9c43-ba1d714955f3', 15, 15, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1744449495.053, 'person', 5);
INSERT INTO turns VALUES (63, 'claude', '65631896-3bfa-4826-8427-37baa9c64f0b', 16, 16, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1744449614.883, 'person', 54);
INSERT INTO turns VALUES (64, 'claude', '578cd277-c37a-4640-ada5-78865292d0a2', 16, 16, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1744449615.883, 'person', 5);
INSERT INTO turns VALUES (65, 'claude', 'ccb86f87-1c6d-4da1-b8c8-fcbdaa1f1163', 17, 17, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1744449735.758, 'person', 56);
INSERT INTO turns VALUES (66, 'claude', '90acaf24-0bb4-49ac-86ef-1977625ff5b5', 17, 17, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1744449736.758, 'person', 5);
INSERT INTO turns VALUES (67, 'claude', '8c7788f3-081e-4fdc-9dd5-4b6d74ade6a6', 18, 18, '7555e4c5091ea4d1', '@ROOT@/code/shop', 0, 'user', 1744449856.564, 'person', 52);
INSERT INTO turns VALUES (68, 'claude', '6cca71d4-1d80-412e-bf32-373de3bca36c', 18, 18, '7555e4c5091ea4d1', '@ROOT@/code/shop', 0, 'assistant', 1744449857.564, 'person', 5);
INSERT INTO turns VALUES (69, 'claude', '5e6494c7-9627-4830-bde3-c8ed1ca31277', 18, 18, '7555e4c5091ea4d1', '@ROOT@/code/shop', 0, 'user', 1744449858.564, 'person', 46);
INSERT INTO turns VALUES (70, 'claude', '85b46711-fbef-4771-88df-431252df7da7', 18, 18, '7555e4c5091ea4d1', '@ROOT@/code/shop', 0, 'assistant', 1744449859.564, 'person', 5);
INSERT INTO turns VALUES (71, 'claude', '4cbe14ba-9e29-44e3-8f21-3b9c390167b8', 19, 19, '7555e4c5091ea4d1', '@ROOT@/code/shop', 0, 'user', 1744450044.576, 'person', 43);
INSERT INTO turns VALUES (72, 'claude', 'abb6aa7e-0a34-4beb-b777-096264a80708', 19, 19, '7555e4c5091ea4d1', '@ROOT@/code/shop', 0, 'assistant', 1744450045.576, 'person', 5);
INSERT INTO turns VALUES (73, 'claude', 'a336ce4f-2701-4aff-8508-4b1f95d2ac99', 19, 19, '7555e4c5091ea4d1', '@ROOT@/code/shop', 0, 'user', 1744450046.576, 'person', 57);
INSERT INTO turns VALUES (74, 'claude', '66477cf4-d02c-4d45-8e17-b887140e12f3', 19, 19, '7555e4c5091ea4d1', '@ROOT@/code/shop', 0, 'assistant', 1744450047.576, 'person', 5);
INSERT INTO turns VALUES (75, 'claude', '9a1f6001-dcf7-4af6-9bbf-73d49b50bbbb', 20, 20, 'f9f6b995e44c0af6', '@ROOT@/code/blog', 0, 'user', 1744450173.292, 'person', 31);
INSERT INTO turns VALUES (76, 'claude', 'ded450ec-000e-4943-8d4b-620c1d3ba51d', 20, 20, 'f9f6b995e44c0af6', '@ROOT@/code/blog', 0, 'assistant', 1744450174.292, 'person', 5);
INSERT INTO turns VALUES (77, 'claude', '335289d9-aa86-412c-8f43-d3c0d3d83742', 21, 21, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1744450174.23, 'person', 57);
INSERT INTO turns VALUES (78, 'claude', '33b450fb-2372-43fb-867b-c15b10c87dce', 21, 21, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1744450175.23, 'person', 5);
INSERT INTO turns VALUES (79, 'claude', '76980c95-28bc-49f9-9b77-a7bbef8d7aa1', 21, 21, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1744450176.23, 'person', 66);
INSERT INTO turns VALUES (80, 'claude', '5cf52abc-a6e1-4176-8cba-41102fe35be8', 21, 21, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1744450177.23, 'person', 5);
INSERT INTO turns VALUES (81, 'claude', '8ed1ad1b-d7d2-4cb7-98e5-e70faee0961d', 22, 22, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'user', 1744450174.91, 'person', 65);
INSERT INTO turns VALUES (82, 'claude', 'f277485a-7388-4103-ab59-b16b22302cd1', 22, 22, '3e5db84033c13ff3', '@ROOT@/code/billing', 0, 'assistant', 1744450175.91, 'person', 5);
INSERT INTO turns VALUES (83, 'claude', '5f9eb142-b1e3-49b2-8601-c4ac5ff19c9b', 23, 23, '7555e4c5091ea4d1', '@ROOT@/code/shop', 0, 'user', 1744450174.91, 'person', 50);
INSERT INTO turns VALUES (84, 'claude', '6d1daf70-311d-45a2-8f5b-8ffe678e098c', 23, 23, '7555e4c5091ea4d1', '@ROOT@/code/shop', 0, 'assistant', 1744450175.91, 'person', 5);
INSERT INTO turns VALUES (85, 'inbox', '49183b53110dd960c5cc91e2466e976e', 24, 24, 'f9f6b995e44c0af6', '@ROOT@/code/blog', 0, 'user', 1744459200.0, 'person', 22);
INSERT INTO turns VALUES (86, 'inbox', '2afe0d26e665403f218e033563f51280', 24, 24, 'f9f6b995e44c0af6', '@ROOT@/code/blog', 0, 'assistant', 1744459200.0, 'person', 6);
INSERT INTO texts VALUES (1, 'The export dies with KeyError: ''settlement_date'', please look');
INSERT INTO texts VALUES (2, 'Cancelled orders in `export/rows.py` lack that column. They are skipped now.');
INSERT INTO texts VALUES (3, 'Always write my commit messages in British English');
INSERT INTO texts VALUES (4, 'Done.');
INSERT INTO texts VALUES (5, 'Store prices as integer cents, floats drift');
INSERT INTO texts VALUES (6, 'Done.');
INSERT INTO texts VALUES (7, 'To close the month, run make close and then make report');
INSERT INTO texts VALUES (8, 'Done.');
INSERT INTO texts VALUES (9, 'The nightly job is slow and nobody knows why');
INSERT INTO texts VALUES (10, 'Done.');
INSERT INTO texts VALUES (11, 'In all my work I indent with four spaces');
INSERT INTO texts VALUES (12, 'Done.');
INSERT INTO texts VALUES (13, 'My travel bookings are kept in the Trips folder');
INSERT INTO texts VALUES (14, 'Done.');
INSERT INTO texts VALUES (15, 'Invoice numbers restart every January with the year as their prefix');
INSERT INTO texts VALUES (16, 'Done.');
INSERT INTO texts VALUES (17, 'Customers may ask for a refund within fourteen days of delivery');
INSERT INTO texts VALUES (18, 'Done.');
INSERT INTO texts VALUES (19, 'Reminders leave through an old fax gateway in the basement');
INSERT INTO texts VALUES (20, 'Done.');
INSERT INTO texts VALUES (21, 'The ledger is copied to cold storage each Friday evening');
INSERT INTO texts VALUES (22, 'Done.');
INSERT INTO texts VALUES (23, 'Paper statements are printed by a bureau across town');
INSERT INTO texts VALUES (24, 'Done.');
INSERT INTO texts VALUES (25, 'Tax is rounded once for each line and never on the total');
INSERT INTO texts VALUES (26, 'Done.');
INSERT INTO texts VALUES (27, 'Paper statements are no longer printed by the bureau');
INSERT INTO texts VALUES (28, 'Done.');
INSERT INTO texts VALUES (29, 'Unpublished posts stay hidden from the feed until their date arrives');
INSERT INTO texts VALUES (30, 'Done.');
INSERT INTO texts VALUES (31, 'Never edit a migration after it is merged.');
INSERT INTO texts VALUES (32, 'Done.');
INSERT INTO texts VALUES (33, 'Said during the pause');
INSERT INTO texts VALUES (34, 'Done.');
INSERT INTO texts VALUES (39, 'Said in a folder that is gone');
INSERT INTO texts VALUES (40, 'Done.');
INSERT INTO texts VALUES (41, 'About Invoice numbers: Invoice numbers never restart');
INSERT INTO texts VALUES (42, 'Done.');
INSERT INTO texts VALUES (43, 'About Refund window: A refund may be asked for within thirty days');
INSERT INTO texts VALUES (44, 'Done.');
INSERT INTO texts VALUES (45, 'About Ledger backups: The ledger is copied to cold storage nightly');
INSERT INTO texts VALUES (46, 'Done.');
INSERT INTO texts VALUES (47, 'About The freeze lasts until May: The freeze lasts until June');
INSERT INTO texts VALUES (48, 'Done.');
INSERT INTO texts VALUES (49, 'Here are some odds and ends');
INSERT INTO texts VALUES (50, 'Done.');
INSERT INTO texts VALUES (51, 'The ferns beside the printer get watered on alternate mornings');
INSERT INTO texts VALUES (52, 'Done.');
INSERT INTO texts VALUES (53, 'Exchange rates are fetched at noon from the central bank');
INSERT INTO texts VALUES (54, 'Done.');
INSERT INTO texts VALUES (55, 'The ferns beside the printer get watered on alternate mornings');
INSERT INTO texts VALUES (56, 'Done.');
INSERT INTO texts VALUES (57, 'Exchange rates are fetched at noon from the central bank');
INSERT INTO texts VALUES (58, 'Done.');
INSERT INTO texts VALUES (59, 'Dunning letters come in three grades of rising sternness');
INSERT INTO texts VALUES (60, 'Done.');
INSERT INTO texts VALUES (61, 'Tax is no longer rounded for each line');
INSERT INTO texts VALUES (62, 'Done.');
INSERT INTO texts VALUES (63, 'Auditors read a separate replica that lags by one hour');
INSERT INTO texts VALUES (64, 'Done.');
INSERT INTO texts VALUES (65, 'A credit note always points back at its original invoice');
INSERT INTO texts VALUES (66, 'Done.');
INSERT INTO texts VALUES (67, 'Gift cards cannot be combined with seasonal vouchers');
INSERT INTO texts VALUES (68, 'Done.');
INSERT INTO texts VALUES (69, 'A basket holds at most fifty distinct articles');
INSERT INTO texts VALUES (70, 'Done.');
INSERT INTO texts VALUES (71, 'Returns go to the front entrance these days');
INSERT INTO texts VALUES (72, 'Done.');
INSERT INTO texts VALUES (73, 'Parcel labels need the recipient''s postcode in large type');
INSERT INTO texts VALUES (74, 'Done.');
INSERT INTO texts VALUES (75, 'This one makes the model ramble');
INSERT INTO texts VALUES (76, 'Done.');
INSERT INTO texts VALUES (77, 'Late fees begin accruing after a grace period of ten days');
INSERT INTO texts VALUES (78, 'Done.');
INSERT INTO texts VALUES (79, 'Direct debits skip bank holidays and move to the following weekday');
INSERT INTO texts VALUES (80, 'Done.');
INSERT INTO texts VALUES (81, 'Wholesale buyers settle their accounts at the end of each quarter');
INSERT INTO texts VALUES (82, 'Done.');
INSERT INTO texts VALUES (83, 'Warehouse shelves are counted by hand every spring');
INSERT INTO texts VALUES (84, 'Done.');
INSERT INTO texts VALUES (85, 'Dropped into the inbox');
INSERT INTO texts VALUES (86, 'Noted.');
INSERT INTO members VALUES (1, 1, 0);
INSERT INTO members VALUES (1, 2, 1);
INSERT INTO members VALUES (1, 3, 2);
INSERT INTO members VALUES (1, 4, 3);
INSERT INTO members VALUES (1, 5, 4);
INSERT INTO members VALUES (1, 6, 5);
INSERT INTO members VALUES (1, 7, 6);
INSERT INTO members VALUES (1, 8, 7);
INSERT INTO members VALUES (1, 9, 8);
INSERT INTO members VALUES (1, 10, 9);
INSERT INTO members VALUES (1, 11, 10);
INSERT INTO members VALUES (1, 12, 11);
INSERT INTO members VALUES (1, 13, 12);
INSERT INTO members VALUES (1, 14, 13);
INSERT INTO members VALUES (1, 15, 14);
INSERT INTO members VALUES (1, 16, 15);
INSERT INTO members VALUES (1, 17, 16);
INSERT INTO members VALUES (1, 18, 17);
INSERT INTO members VALUES (1, 19, 18);
INSERT INTO members VALUES (1, 20, 19);
INSERT INTO members VALUES (1, 21, 20);
INSERT INTO members VALUES (1, 22, 21);
INSERT INTO members VALUES (1, 23, 22);
INSERT INTO members VALUES (1, 24, 23);
INSERT INTO members VALUES (1, 25, 24);
INSERT INTO members VALUES (1, 26, 25);
INSERT INTO members VALUES (2, 27, 0);
INSERT INTO members VALUES (2, 28, 1);
INSERT INTO members VALUES (3, 29, 0);
INSERT INTO members VALUES (3, 30, 1);
INSERT INTO members VALUES (4, 31, 0);
INSERT INTO members VALUES (4, 32, 1);
INSERT INTO members VALUES (5, 33, 0);
INSERT INTO members VALUES (5, 34, 1);
INSERT INTO members VALUES (6, 35, 0);
INSERT INTO members VALUES (6, 36, 1);
INSERT INTO members VALUES (7, 37, 0);
INSERT INTO members VALUES (7, 38, 1);
INSERT INTO members VALUES (8, 39, 0);
INSERT INTO members VALUES (8, 40, 1);
INSERT INTO members VALUES (9, 41, 0);
INSERT INTO members VALUES (9, 42, 1);
INSERT INTO members VALUES (10, 43, 0);
INSERT INTO members VALUES (10, 44, 1);
INSERT INTO members VALUES (11, 45, 0);
INSERT INTO members VALUES (11, 46, 1);
INSERT INTO members VALUES (12, 47, 0);
INSERT INTO members VALUES (12, 48, 1);
INSERT INTO members VALUES (13, 49, 0);
INSERT INTO members VALUES (13, 50, 1);
INSERT INTO members VALUES (13, 51, 2);
INSERT INTO members VALUES (13, 52, 3);
INSERT INTO members VALUES (13, 53, 4);
INSERT INTO members VALUES (13, 54, 5);
INSERT INTO members VALUES (14, 55, 0);
INSERT INTO members VALUES (14, 56, 1);
INSERT INTO members VALUES (14, 57, 2);
INSERT INTO members VALUES (14, 58, 3);
INSERT INTO members VALUES (14, 59, 4);
INSERT INTO members VALUES (14, 60, 5);
INSERT INTO members VALUES (15, 61, 0);
INSERT INTO members VALUES (15, 62, 1);
INSERT INTO members VALUES (16, 63, 0);
INSERT INTO members VALUES (16, 64, 1);
INSERT INTO members VALUES (17, 65, 0);
INSERT INTO members VALUES (17, 66, 1);
INSERT INTO members VALUES (18, 67, 0);
INSERT INTO members VALUES (18, 68, 1);
INSERT INTO members VALUES (18, 69, 2);
INSERT INTO members VALUES (18, 70, 3);
INSERT INTO members VALUES (19, 71, 0);
INSERT INTO members VALUES (19, 72, 1);
INSERT INTO members VALUES (19, 73, 2);
INSERT INTO members VALUES (19, 74, 3);
INSERT INTO members VALUES (20, 75, 0);
INSERT INTO members VALUES (20, 76, 1);
INSERT INTO members VALUES (21, 77, 0);
INSERT INTO members VALUES (21, 78, 1);
INSERT INTO members VALUES (21, 79, 2);
INSERT INTO members VALUES (21, 80, 3);
INSERT INTO members VALUES (22, 81, 0);
INSERT INTO members VALUES (22, 82, 1);
INSERT INTO members VALUES (23, 83, 0);
INSERT INTO members VALUES (23, 84, 1);
INSERT INTO members VALUES (24, 85, 0);
INSERT INTO members VALUES (24, 86, 1);
INSERT INTO backlog VALUES ('extractive', 1, 0, 61, NULL);
INSERT INTO backlog VALUES ('extractive', 2, 0, 76, NULL);
INSERT INTO backlog VALUES ('extractive', 3, 0, 50, NULL);
INSERT INTO backlog VALUES ('extractive', 4, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 5, 0, 43, NULL);
INSERT INTO backlog VALUES ('extractive', 6, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 7, 0, 55, NULL);
INSERT INTO backlog VALUES ('extractive', 8, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 9, 0, 44, NULL);
INSERT INTO backlog VALUES ('extractive', 10, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 11, 0, 40, NULL);
INSERT INTO backlog VALUES ('extractive', 12, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 13, 0, 47, NULL);
INSERT INTO backlog VALUES ('extractive', 14, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 15, 0, 67, NULL);
INSERT INTO backlog VALUES ('extractive', 16, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 17, 0, 63, NULL);
INSERT INTO backlog VALUES ('extractive', 18, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 19, 0, 58, NULL);
INSERT INTO backlog VALUES ('extractive', 20, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 21, 0, 56, NULL);
INSERT INTO backlog VALUES ('extractive', 22, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 23, 0, 52, NULL);
INSERT INTO backlog VALUES ('extractive', 24, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 25, 0, 56, NULL);
INSERT INTO backlog VALUES ('extractive', 26, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 27, 0, 52, NULL);
INSERT INTO backlog VALUES ('extractive', 28, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 33, 0, 21, NULL);
INSERT INTO backlog VALUES ('extractive', 34, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 39, 0, 29, NULL);
INSERT INTO backlog VALUES ('extractive', 40, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 41, 0, 52, NULL);
INSERT INTO backlog VALUES ('extractive', 42, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 43, 0, 65, NULL);
INSERT INTO backlog VALUES ('extractive', 44, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 45, 0, 66, NULL);
INSERT INTO backlog VALUES ('extractive', 46, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 47, 0, 61, NULL);
INSERT INTO backlog VALUES ('extractive', 48, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 49, 0, 27, NULL);
INSERT INTO backlog VALUES ('extractive', 50, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 51, 0, 62, NULL);
INSERT INTO backlog VALUES ('extractive', 52, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 53, 0, 56, NULL);
INSERT INTO backlog VALUES ('extractive', 54, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 55, 0, 62, NULL);
INSERT INTO backlog VALUES ('extractive', 56, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 57, 0, 56, NULL);
INSERT INTO backlog VALUES ('extractive', 58, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 59, 0, 56, NULL);
INSERT INTO backlog VALUES ('extractive', 60, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 61, 0, 38, NULL);
INSERT INTO backlog VALUES ('extractive', 62, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 63, 0, 54, NULL);
INSERT INTO backlog VALUES ('extractive', 64, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 65, 0, 56, NULL);
INSERT INTO backlog VALUES ('extractive', 66, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 67, 0, 52, NULL);
INSERT INTO backlog VALUES ('extractive', 68, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 69, 0, 46, NULL);
INSERT INTO backlog VALUES ('extractive', 70, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 71, 0, 43, NULL);
INSERT INTO backlog VALUES ('extractive', 72, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 73, 0, 57, NULL);
INSERT INTO backlog VALUES ('extractive', 74, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 75, 0, 31, NULL);
INSERT INTO backlog VALUES ('extractive', 76, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 77, 0, 57, NULL);
INSERT INTO backlog VALUES ('extractive', 78, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 79, 0, 66, NULL);
INSERT INTO backlog VALUES ('extractive', 80, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 81, 0, 65, NULL);
INSERT INTO backlog VALUES ('extractive', 82, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 83, 0, 50, NULL);
INSERT INTO backlog VALUES ('extractive', 84, 0, 5, NULL);
INSERT INTO backlog VALUES ('extractive', 85, 0, 22, NULL);
INSERT INTO backlog VALUES ('extractive', 86, 0, 6, NULL);
INSERT INTO backlog VALUES ('model', 32, 0, 5, NULL);
INSERT INTO backlog VALUES ('model', 33, 0, 21, NULL);
INSERT INTO backlog VALUES ('model', 34, 0, 5, NULL);
INSERT INTO backlog VALUES ('model', 75, 0, 31, 19);
INSERT INTO backlog VALUES ('model', 76, 0, 5, 19);
INSERT INTO backlog VALUES ('model', 77, 0, 57, 20);
INSERT INTO backlog VALUES ('model', 78, 0, 5, 20);
INSERT INTO backlog VALUES ('model', 79, 0, 66, 20);
INSERT INTO backlog VALUES ('model', 80, 0, 5, 20);
INSERT INTO backlog VALUES ('model', 81, 0, 65, NULL);
INSERT INTO backlog VALUES ('model', 82, 0, 5, NULL);
INSERT INTO backlog VALUES ('model', 83, 0, 50, NULL);
INSERT INTO backlog VALUES ('model', 84, 0, 5, NULL);
INSERT INTO backlog VALUES ('model', 85, 0, 22, NULL);
INSERT INTO backlog VALUES ('model', 86, 0, 6, NULL);
INSERT INTO batches VALUES (18, 'open', 'line 1 is text outside an operation', '', 0, NULL);
INSERT INTO batches VALUES (19, 'parked', 'line 1 is text outside an operation', 'the reply broke the protocol: line 1 is text outside an operation', 0, NULL);
INSERT INTO batches VALUES (20, 'answered', '', '', 0, '[{"operation":"add","entry_id":"01JRMNAEX79AD9H7E3JHPJQBBB","project":{"id":"3e5db84033c13ff3","label":"billing","aliases":["remote:example.com/acme/billing","root:b035a8df923e68046de2c252f0aa252d07137ebd"]},"kind":"note","fields":{"title":"Late fees","text":"Late fees begin accruing after a grace period of ten days","type":"fact","scope":"project"},"receipts":[{"quote":"Late fees begin accruing after a grace period of ten days","role":"user","agent":"claude","session":"3b6174b1","date":"2025-04-12"}],"date":"2025-04-12","origin":"distiller","hold":"","redone":false,"sources":[["claude","3b6174b1"]],"expires":"","draft":false,"for_review":false},{"operation":"add","entry_id":"01JRMNAEX84ACKPA3CJ5154SXS","project":{"id":"3e5db84033c13ff3","label":"billing","aliases":["remote:example.com/acme/billing","root:b035a8df923e68046de2c252f0aa252d07137ebd"]},"kind":"note","fields":{"title":"Bank holidays","text":"Direct debits skip bank holidays and move to the following weekday","type":"fact","scope":"project"},"receipts":[{"quote":"Direct debits skip bank holidays and move to the following weekday","role":"user","agent":"claude","session":"3b6174b1","date":"2025-04-12"}],"date":"2025-04-12","origin":"distiller","hold":"","redone":false,"sources":[["claude","3b6174b1"]],"expires":"","draft":false,"for_review":false},{"operation":"add","entry_id":"01JRMNAEX82G7TZB52TYZMAXK0","project":{"id":"3e5db84033c13ff3","label":"billing","aliases":["remote:example.com/acme/billing","root:b035a8df923e68046de2c252f0aa252d07137ebd"]},"kind":"note","fields":{"title":"Held in the saved reply","text":"Badgers sign the cheques.","type":"fact","scope":"project"},"receipts":[],"date":"2025-04-12","origin":"distiller","hold":"its receipts fail: quote 1 is not in the dialogue","redone":false,"sources":[["claude","3b6174b1"]],"expires":"","draft":false,"for_review":false}]');
INSERT INTO pauses VALUES (1744448644.9346688, 1744448765.254918);
INSERT INTO calls VALUES (1740992521.4209287, 'command', 1896, 724, 0.0, 1);
INSERT INTO calls VALUES (1744448522.9859347, 'command', 1831, 37, 0.0, 1);
INSERT INTO calls VALUES (1744448643.6283548, 'command', 1656, 63, 0.0, 1);
INSERT INTO calls VALUES (1744448644.3762984, 'extractive', 0, 0, 0.0, 0);
INSERT INTO calls VALUES (1744448766.2794797, 'command', 1653, 5, 0.0, 1);
INSERT INTO calls VALUES (1744448766.3474972, 'command', 1431, 5, 0.0, 1);
INSERT INTO calls VALUES (1744448887.0523071, 'command', 1795, 38, 0.0, 1);
INSERT INTO calls VALUES (1744449007.8154657, 'command', 1799, 45, 0.0, 1);
INSERT INTO calls VALUES (1744449128.6434667, 'command', 1799, 45, 0.0, 1);
INSERT INTO calls VALUES (1744449249.4581628, 'command', 1798, 40, 0.0, 1);
INSERT INTO calls VALUES (1744449370.8176506, 'command', 1834, 206, 0.0, 1);
INSERT INTO calls VALUES (1744449491.675098, 'command', 1841, 164, 0.0, 1);
INSERT INTO calls VALUES (1744449613.5826137, 'command', 1796, 29, 0.0, 1);
INSERT INTO calls VALUES (1744449734.4008396, 'command', 1800, 56, 0.0, 1);
INSERT INTO calls VALUES (1744449855.270738, 'command', 1801, 57, 0.0, 1);
INSERT INTO calls VALUES (1744449976.0491228, 'command', 1471, 101, 0.0, 1);
INSERT INTO calls VALUES (1744450164.0541852, 'command', 1607, 91, 0.0, 1);
INSERT INTO calls VALUES (1744450172.8583133, 'command', 1663, 6, 0.0, 1);
INSERT INTO calls VALUES (1744450172.9045777, 'command', 1708, 6, 0.0, 1);
INSERT INTO calls VALUES (1744450173.8662, 'command', 1870, 151, 0.0, 1);
INSERT INTO runs VALUES (1, 1740992521.2338781, 1740992521.462218, 0, '{"calls": 1, "added": 13, "updated": 0, "retired": 0, "merged": 0, "dropped": 0, "held": 1, "parked": 0, "pending_sessions": 0}', '[]', '[]');
INSERT INTO runs VALUES (2, 1744448522.730557, 1744448523.015157, 0, '{"calls": 1, "added": 0, "updated": 0, "retired": 1, "merged": 0, "dropped": 0, "held": 0, "parked": 0, "pending_sessions": 0}', '[]', '[["archived", "1 held item waited over 30 days.", "They have been archived."]]');
INSERT INTO runs VALUES (3, 1744448643.3529522, 1744448643.663952, 0, '{"calls": 1, "added": 1, "updated": 0, "retired": 0, "merged": 0, "dropped": 0, "held": 0, "parked": 0, "pending_sessions": 0}', '[]', '[]');
INSERT INTO runs VALUES (4, 1744448644.1697636, 1744448644.4402895, 0, '{"calls": 1, "added": 1, "updated": 0, "retired": 0, "merged": 0, "dropped": 0, "held": 0, "parked": 0, "pending_sessions": 2}', '[]', '[]');
INSERT INTO runs VALUES (5, 1744448765.987213, 1744448766.3562055, 0, '{"calls": 2, "added": 0, "updated": 0, "retired": 0, "merged": 0, "dropped": 0, "held": 0, "parked": 0, "pending_sessions": 0}', '[]', '[]');
INSERT INTO runs VALUES (6, 1744448886.7796235, 1744448887.0959253, 0, '{"calls": 1, "added": 0, "updated": 0, "retired": 0, "merged": 0, "dropped": 0, "held": 1, "parked": 0, "pending_sessions": 0}', '[]', '[]');
INSERT INTO runs VALUES (7, 1744449007.5097344, 1744449007.85993, 0, '{"calls": 1, "added": 0, "updated": 0, "retired": 0, "merged": 0, "dropped": 0, "held": 1, "parked": 0, "pending_sessions": 0}', '[]', '[]');
INSERT INTO runs VALUES (8, 1744449128.3045554, 1744449128.6761088, 0, '{"calls": 1, "added": 0, "updated": 0, "retired": 0, "merged": 0, "dropped": 0, "held": 1, "parked": 0, "pending_sessions": 0}', '[]', '[]');
INSERT INTO runs VALUES (9, 1744449249.172201, 1744449249.487541, 0, '{"calls": 1, "added": 0, "updated": 0, "retired": 0, "merged": 0, "dropped": 0, "held": 1, "parked": 0, "pending_sessions": 0}', '[]', '[]');
INSERT INTO runs VALUES (10, 1744449370.5662746, 1744449370.8491788, 0, '{"calls": 1, "added": 0, "updated": 0, "retired": 0, "merged": 0, "dropped": 0, "held": 5, "parked": 0, "pending_sessions": 0}', '[]', '[]');
INSERT INTO runs VALUES (11, 1744449491.44317, 1744449491.6965208, 0, '{"calls": 1, "added": 0, "updated": 0, "retired": 0, "merged": 0, "dropped": 0, "held": 3, "parked": 0, "pending_sessions": 0}', '[]', '[]');
INSERT INTO runs VALUES (12, 1744449613.3591542, 1744449613.606241, 0, '{"calls": 1, "added": 0, "updated": 0, "retired": 0, "merged": 0, "dropped": 0, "held": 1, "parked": 0, "pending_sessions": 0}', '[]', '[]');
INSERT INTO runs VALUES (13, 1744449734.1654422, 1744449734.4160078, 0, '{"calls": 1, "added": 0, "updated": 0, "retired": 0, "merged": 0, "dropped": 0, "held": 1, "parked": 0, "pending_sessions": 0}', '[]', '[["at_cap", "New entries are held because billing is at its cap of 2 entries (`limits.project_entries`).", "Raise that setting or prune it, then approve them. Drafts and the oldest: `metadocs forget F25R9Y3T M1J31W14 R7TEFEJK MFDJ8QB1 M6M8A4P4 --reason pruned`."]]');
INSERT INTO runs VALUES (14, 1744449855.0490313, 1744449855.2896311, 0, '{"calls": 1, "added": 0, "updated": 0, "retired": 0, "merged": 0, "dropped": 0, "held": 1, "parked": 0, "pending_sessions": 0}', '[]', '[]');
INSERT INTO runs VALUES (15, 1744449975.823381, 1744449976.083017, 0, '{"calls": 1, "added": 2, "updated": 0, "retired": 0, "merged": 0, "dropped": 0, "held": 0, "parked": 0, "pending_sessions": 0}', '[]', '[]');
INSERT INTO runs VALUES (16, 1744450163.8345275, 1744450164.3281293, 0, '{"calls": 1, "added": 0, "updated": 0, "retired": 0, "merged": 0, "dropped": 0, "held": 2, "parked": 0, "pending_sessions": 0}', '[]', '[]');
INSERT INTO runs VALUES (17, 1744450171.9426413, 1744450172.1768525, 1, '{"calls": 0, "added": 0, "updated": 0, "retired": 0, "merged": 0, "dropped": 0, "held": 0, "parked": 0, "pending_sessions": 0}', '[]', '[]');
INSERT INTO runs VALUES (18, 1744450172.5524635, 1744450172.9977367, 0, '{"calls": 2, "added": 0, "updated": 0, "retired": 0, "merged": 0, "dropped": 0, "held": 0, "parked": 1, "pending_sessions": 0}', '[["parked", "1 batch is parked, such as one of blog: the reply broke the protocol: line 1 is text outside an operation.", "Parked dialogue is kept and costs nothing. Try it again with `metadocs run --retry`."]]', '[]');
INSERT INTO runs VALUES (19, 1744450173.528483, NULL, 0, '{}', '[]', '[]');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES ('batches', 20);
COMMIT;
PRAGMA journal_mode = wal;
