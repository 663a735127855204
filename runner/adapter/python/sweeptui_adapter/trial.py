"""What passes between sweeptui and one trial: parameters in, and reports out."""

from __future__ import annotations

import contextlib
import json
import multiprocessing
import os
import pickle
import sys
import threading
from collections.abc import Iterator, Mapping
from typing import Any, NoReturn

from . import sweep


def variable(name: str, default: str = "") -> str:
    return os.environ.get("SWEEPTUI_" + name, default)


def folder() -> str:
    """Returns the folder of the present trial, which a worker goes from one to the next of."""
    return variable("PROBE_DIR" if sweep.PROBING else "TRIAL_DIR")


def number() -> int:
    return int(variable("TRIAL", "1"))


def seed() -> int:
    return int(variable("SEED", "0")) % 2**32


def params() -> dict[str, Any]:
    if sweep.PROBING or sweep.CLOSING:
        return {}
    with open(os.path.join(folder(), "params.json"), encoding="utf-8") as file:
        return dict(json.load(file))


def append(path: str, data: bytes) -> None:
    # One unbuffered write stays whole when several processes report.
    with open(path, "ab", buffering=0) as file:
        file.write(data)


class Reports:
    """The file of JSON lines that sweeptui reads in place of the script's output."""

    def __init__(self, adapter: str) -> None:
        self.name = (adapter if sweep.PROBING else "reports") + ".jsonl"
        if sweep.PROBING:
            append(os.path.join(folder(), adapter + ".imported"), b"")

    def begin(self) -> None:
        """Creates the file, which tells sweeptui that the adapter is at work."""
        append(os.path.join(folder(), self.name), b"")

    def send(self, values: Mapping[str, object], trial_folder: str = "") -> None:
        numbers = numbers_in(values)
        if numbers:
            append(os.path.join(trial_folder or folder(), self.name), json.dumps(numbers).encode() + b"\n")


def numbers_in(values: Mapping[str, Any], prefix: str = "") -> dict[str, float]:
    """Flattens nested values, and keeps those that are a single number."""
    numbers: dict[str, float] = {}
    for key, value in values.items():
        if isinstance(value, Mapping):
            numbers.update(numbers_in(value, f"{prefix}{key}/"))
        elif isinstance(value, (int, float)):
            numbers[f"{prefix}{key}"] = int(value) if isinstance(value, bool) else value
        elif hasattr(value, "__float__"):
            try:
                numbers[f"{prefix}{key}"] = float(value.item() if hasattr(value, "item") else value)
            except (TypeError, ValueError, RuntimeError):
                pass  # an array, or a tensor of several numbers
    return numbers


class Record:
    """A trial in its library's terms, for other workers and the closing run.

    It only grows, so any of the trial's processes may add to it, and one that is killed leaves what it had.
    """

    def __init__(self, trial_folder: str) -> None:
        self.path = os.path.join(trial_folder, "record.pickle")

    def clear(self) -> None:
        with contextlib.suppress(FileNotFoundError):
            os.remove(self.path)

    def add(self, *entry: object) -> None:
        append(self.path, pickle.dumps(entry))

    def entries(self) -> Iterator[tuple[Any, ...]]:
        with contextlib.suppress(FileNotFoundError, EOFError, pickle.UnpicklingError), open(self.path, "rb") as file:
            while True:
                yield pickle.load(file)


def give_up(reason: str) -> None:
    """Has the present trial end as pruned."""
    sweep.write(os.path.join(folder(), ".pruned"), reason)


def claim() -> bool:
    """Is true for the first caller alone, since a script may search in many processes at once."""
    try:
        open(os.path.join(folder(), ".claimed-" + variable("ATTEMPT", "1")), "x").close()
    except FileExistsError:
        return False
    return True


def say(message: str) -> None:
    print("sweeptui:", message, file=sys.stderr)


def in_pool() -> bool:
    """A pool would wait for ever for a member that exits, so a member must return or raise."""
    return multiprocessing.parent_process() is not None or threading.current_thread() is not threading.main_thread()


def leave(code: int = 0) -> None:
    """Ends the script: what follows a search is for the closing run."""
    if not in_pool():
        sys.exit(code)
    if code:
        raise AdapterError("the trial has failed")


class AdapterError(Exception):
    pass


def fail(message: str) -> NoReturn:
    """Ends the trial in a way that the script's own "except Exception" cannot hide."""
    if in_pool():
        raise AdapterError(message)
    sys.exit("AdapterError: " + message)
