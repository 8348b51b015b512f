"""Calls the owner's DashboardService once, and prints one line of JSON.

Arguments: exists|todos|chores MODULE PATH USER_KEY
"""

from __future__ import annotations

import datetime
import enum
import importlib
import importlib.util
import json
import os
import sys
import traceback
from collections.abc import Coroutine, Iterable
from typing import Any

TODO_FIELDS = ("id", "title", "status", "priority", "due_at", "category")
TODO_FLAGS = ("completed",)
CHORE_FIELDS = ("id", "title", "next_due_at")
CHORE_FLAGS = ("completed_current_interval", "skipped_current_interval")


def plain(value: object) -> object:
    """Spell a value that JSON has no type for."""
    if isinstance(value, datetime.date):
        return value.isoformat()
    return value.value if isinstance(value, enum.Enum) else str(value)


def pick(
    rows: Any, fields: Iterable[str], flags: Iterable[str]
) -> list[dict[str, object]]:
    """Keep only the named fields of mappings or objects, so that no other leaves."""
    if isinstance(rows, Coroutine):
        rows = importlib.import_module("asyncio").run(rows)
    if isinstance(rows, (str, bytes, dict)):
        raise TypeError
    picked: list[dict[str, object]] = []
    for row in rows:
        if hasattr(row, "keys"):
            values = dict(row)
        else:
            values = {name: getattr(row, name, None) for name in (*fields, *flags)}
        if values.get("title") is None:
            raise TypeError
        picked.append({name: values.get(name) for name in fields})
        picked[-1].update({name: bool(values.get(name)) for name in flags})
    return picked


def todos(service: Any, user: dict[str, str]) -> list[dict[str, object]]:
    """Return the module's usual list, and the completed to-dos if that hides them.

    include_all may also bring in other people's, so no open one is taken from it.
    """
    rows = pick(service.list_todos(user, include_all=False), TODO_FIELDS, TODO_FLAGS)
    if any(row["completed"] for row in rows):
        return rows
    wider = pick(service.list_todos(user, include_all=True), TODO_FIELDS, TODO_FLAGS)
    return rows + [row for row in wider if row["completed"]]


def run(operation: str, module: str, path: str, user_key: str) -> object:
    """Return the result of one operation."""
    if path:
        sys.path.insert(0, path)
    if operation == "exists":
        return importlib.util.find_spec(module) is not None
    service = importlib.import_module(module).DashboardService()
    user = {"user_key": user_key, "role": "admin"}
    if operation == "todos":
        return todos(service, user)
    return pick(service.chores(user), CHORE_FIELDS, CHORE_FLAGS)


def main() -> None:
    """Reply on the real stdout, and send whatever the module prints to stderr."""
    out = os.fdopen(os.dup(1), "w", encoding="ascii")
    os.dup2(2, 1)
    arguments, sys.argv[1:] = sys.argv[1:], []
    try:
        reply = json.dumps({"result": run(*arguments)}, default=plain)
    except BaseException as error:  # noqa: BLE001 - sys.exit() is a failure too
        frame = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{os.path.basename(frame.filename)}:{frame.lineno}"
        reply = json.dumps({"raised": type(error).__name__, "where": where})
    out.write("\n" + reply)
    out.flush()
    os._exit(0)  # threads that the module started must not hold up the reply


if __name__ == "__main__":
    main()
