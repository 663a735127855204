"""What passes between sweeptui and the script: parameters in, and reports out."""

from __future__ import annotations

import json
import multiprocessing
import os
import sys
import threading
from collections.abc import Mapping
from typing import Any, NoReturn

# "sweeptui init" probes a script with all adapters at once, to draft its sweep file.
PROBING = "SWEEPTUI_PROBE_DIR" in os.environ
FOLDER = os.environ["SWEEPTUI_PROBE_DIR" if PROBING else "SWEEPTUI_TRIAL_DIR"]
NUMBER = int(os.environ.get("SWEEPTUI_TRIAL", "0"))


def params() -> dict[str, Any]:
    if PROBING:
        return {}
    with open(os.path.join(FOLDER, "params.json"), encoding="utf-8") as file:
        return dict(json.load(file))


class Reports:
    """The file of JSON lines that sweeptui reads in place of the script's output."""

    def __init__(self, adapter: str) -> None:
        self.path = os.path.join(FOLDER, (adapter if PROBING else "reports") + ".jsonl")
        if PROBING:
            open(os.path.join(FOLDER, adapter + ".imported"), "w").close()

    def begin(self) -> None:
        """Creates the file, which tells sweeptui that the adapter is at work."""
        self.append(b"")

    def send(self, values: Mapping[str, object]) -> None:
        numbers = numbers_in(values)
        if numbers:
            self.append(json.dumps(numbers).encode() + b"\n")

    def append(self, line: bytes) -> None:
        # One unbuffered write keeps a line whole when several processes report.
        with open(self.path, "ab", buffering=0) as file:
            file.write(line)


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


def claim() -> bool:
    """Is true for the first caller alone, since a script may start many workers that all search."""
    try:
        open(os.path.join(FOLDER, ".claimed-" + os.environ.get("SWEEPTUI_ATTEMPT", "1")), "x").close()
    except FileExistsError:
        return False
    return True


def say(message: str) -> None:
    print("sweeptui:", message, file=sys.stderr)


def in_worker() -> bool:
    """A pool would wait forever for a worker that exits, so a worker must return or raise."""
    return multiprocessing.parent_process() is not None or threading.current_thread() is not threading.main_thread()


def finish() -> None:
    """Ends the script: what follows a search expects the results of all trials."""
    if not in_worker():
        sys.exit(0)


class AdapterError(Exception):
    pass


def fail(message: str) -> NoReturn:
    """Ends the script in a way that its own "except Exception" cannot hide."""
    if in_worker():
        raise AdapterError(message)
    sys.exit("AdapterError: " + message)
