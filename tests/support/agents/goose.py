from tests.support.agents import NOISE, SESSION, Edit, database, insert, write_lines


def calls_of(turn):
    for key, act in turn.calls():
        if isinstance(act, Edit):
            name, given = "text_editor", {"command": "write", "path": act.path}
            result = {"content": [{"text": NOISE}], "isError": not act.made}
        else:
            name, given = "shell", {"command": act.command}
            result = {"content": [{"text": act.output}], "isError": bool(act.exit_code)}
        call = {"status": "success", "value": {"name": f"developer__{name}", "arguments": given}}
        yield "assistant", [{"type": "toolRequest", "id": key, "toolCall": call}], True
        answer = {"status": "success", "value": result}
        yield "user", [{"type": "toolResponse", "id": key, "toolResult": answer}], True


def messages_of(turns, drifted):
    def text(words):
        return {"type": "prose", "value": words} if drifted else {"type": "text", "text": words}

    for turn in turns:
        said = [
            ("user", [text(turn.prompt)], True),
            ("user", [text(NOISE)], False),
            ("assistant", [text(NOISE), {"type": "toolRequest"}], True),
            ("user", [{"type": "toolResponse"}], True),
            *calls_of(turn),
            *[("assistant", [text(turn.answer)], True)] * bool(turn.answer),
        ]
        for place, (role, content, visible) in enumerate(said):
            yield turn.id(place), role, content, turn.seconds, {"userVisible": visible}


def write_database(home, folder, turns, drifted=False):
    path = home / ".local/share/goose/sessions/sessions.db"
    messages = "session_id, message_id, role, content_json, created_timestamp, metadata_json"
    with database(path, sessions="id, working_dir, session_type", messages=messages) as db:
        insert(db, "sessions", SESSION, folder, "user")
        for message in messages_of(turns, drifted):
            insert(db, "messages", SESSION, *message)
    return path


def write_file(home, folder, turns, drifted=False):
    keys = ("role", "content", "created", "metadata")
    lines = [dict(zip(keys, message[1:], strict=True)) for message in messages_of(turns, drifted)]
    path = home / f".local/share/goose/sessions/{SESSION}.jsonl"
    return write_lines(path, [{"working_dir": folder}, *lines])


WRITERS = {"database": write_database, "file": write_file}
