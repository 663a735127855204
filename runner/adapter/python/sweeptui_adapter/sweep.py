"""What a script may know of its sweep as a whole: the settings, and the journal."""

from __future__ import annotations

import json
import os
import time
from dataclasses import dataclass, field
from typing import Any

# "sweeptui init" probes a script with all adapters at once, to draft its sweep file.
PROBING = "SWEEPTUI_PROBE_DIR" in os.environ
# When the sweep has ended, the script runs once more for the code after its search.
CLOSING = "SWEEPTUI_CLOSING" in os.environ
ISOLATED = "SWEEPTUI_ISOLATED" in os.environ

MODULES = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
FOLDER = os.path.dirname(MODULES)


@dataclass
class Settings:
    """Written by settings.go, which says what each means."""

    metric: str = ""
    step: str = ""
    score: str = ""
    goals: dict[str, float] = field(default_factory=dict)
    rungs: list[float] = field(default_factory=list)
    scheduled: bool = False
    choices: dict[str, list[Any]] = field(default_factory=dict)
    rerun: bool = False


def read_settings() -> Settings:
    if PROBING:
        return Settings()
    with open(os.path.join(MODULES, "settings.json"), encoding="utf-8") as file:
        return Settings(**json.load(file))


settings = read_settings()


def trial_folder(number: int) -> str:
    return os.path.join(FOLDER, "trials", f"{number:04d}")


def write(path: str, text: str = "") -> None:
    with open(path, "w", encoding="utf-8") as file:
        file.write(text)


def begin_search() -> None:
    """Asks script.go for a closing run."""
    write(os.path.join(MODULES, "searched"))


def end_search(reason: str) -> None:
    """Asks that no further trial start."""
    write(os.path.join(MODULES, "enough"), reason)


class Journal:
    """Follows the sweep's events. The runner writes each before it acts on it."""

    def __init__(self) -> None:
        self.path = os.path.join(FOLDER, "events.jsonl")
        self.offset = 0
        self.statuses: dict[int, str] = {}
        # The latest report of each trial that runs.
        self.judged: dict[int, dict[str, Any]] = {}
        self.pruned_at: dict[int, float] = {}

    def identity(self) -> str:
        """Returns what tells this sweep from others, wherever its folder is moved."""
        with open(self.path, "rb") as file:
            return str(json.loads(file.readline())["id"])

    def ended(self) -> dict[int, str]:
        """Returns the status of each trial that is over, in the order of their ends."""
        self.read()
        return self.statuses

    def is_pruned_at(self, number: int, step: float) -> bool:
        """Waits for the verdict on a report. Without one the trial goes on, and a signal may end it."""
        patience, pause = 2.0, 0.002
        for _ in range(int(patience / pause)):
            self.read()
            report = self.judged.get(number)
            if report and (report["step"] >= step or report.get("verdict") == "prune"):
                return report.get("verdict") == "prune"
            time.sleep(pause)
        return False

    def read(self) -> None:
        with open(self.path, "rb") as file:
            file.seek(self.offset)
            for line in file:
                if not line.endswith(b"\n"):
                    return
                self.offset += len(line)
                if b'"ended"' in line or b'"launched"' in line or settings.scheduled and b'"reported"' in line:
                    self.apply(json.loads(line))

    def apply(self, event: dict[str, Any]) -> None:
        if event["event"] == "reported":
            self.judged[event["trial"]] = event
            if event.get("verdict") == "prune":
                self.pruned_at[event["trial"]] = event["step"]
        elif event["event"] in ("launched", "ended"):
            self.judged.pop(event["trial"], None)
            self.statuses.pop(event["trial"], None)
            if event["event"] == "ended":
                self.statuses[event["trial"]] = event["status"]


journal = Journal()
