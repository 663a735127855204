"""What a probe has learned of a script's sweep, for "sweeptui init" to write as a sweep file."""

from __future__ import annotations

import functools
import json
import math
import os
import time
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from . import BEGAN, trial
from .space import Domain, label


def seconds_left() -> float:
    """Returns the time until the probe is stopped."""
    return float(os.environ["SWEEPTUI_PROBE_UNTIL"]) - time.time()


@functools.cache
def start_up_seconds() -> float:
    """Returns how long the script took to reach its search, which is when this is first called."""
    return time.monotonic() - BEGAN


@dataclass
class Param:
    path: list[str]
    domain: dict[str, Any]
    when: str = ""


@dataclass
class Findings:
    """Their tables are those of the sweep file. The Go type of the same name reads them."""

    adapter: str
    notes: list[str] = field(default_factory=list)
    refusals: list[str] = field(default_factory=list)
    trials: int | None = None
    params: list[Param] = field(default_factory=list)
    metric: dict[str, Any] = field(default_factory=dict)
    objectives: list[dict[str, str]] = field(default_factory=list)
    search: dict[str, Any] = field(default_factory=dict)
    scheduler: dict[str, Any] = field(default_factory=dict)
    stop: dict[str, Any] = field(default_factory=dict)
    resources: dict[str, Any] = field(default_factory=dict)
    bundles: dict[str, Any] = field(default_factory=dict)
    limits: dict[str, Any] = field(default_factory=dict)
    env: dict[str, str] = field(default_factory=dict)
    # The numbers that the script reads from wandb.config.
    defaults: dict[str, Any] = field(default_factory=dict)
    # The configuration given to wandb.sweep, and whether wandb.agent was given a function.
    wandb_sweep: dict[str, Any] | None = None
    runs_function: bool = False

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def refuse(self, text: str) -> None:
        if text not in self.refusals:
            self.refusals.append(text)

    def set_objectives(self, names: list[str], modes: list[str]) -> None:
        """Ranks by the last value alone, as all the libraries do unless told otherwise."""
        self.metric.update(name=names[0], mode=modes[0], score="last", window=1)
        # The script's own code takes the best single trial, which further seeds would have the sweep disagree with.
        self.search["confirm"] = 0
        self.objectives = [{"name": name, "mode": mode} for name, mode in zip(names[1:], modes[1:])]

    def set_asha(self, grace_period: float, reduction_factor: float, brackets: int = 1) -> None:
        self.scheduler = {"type": "asha", "grace_period": grace_period, "reduction_factor": reduction_factor}
        if brackets > 1:
            self.scheduler["brackets"] = brackets

    def set_budget(self, seconds: float | None) -> None:
        """A library's clock starts with the search. A sweep's also runs while its first worker starts, and then the others."""
        if seconds:
            self.limits["budget"] = f"{math.ceil(seconds + 2 * start_up_seconds())}s"

    def set_baseline(self, points: Iterable[Mapping[str, Any]], domains: Mapping[str, Domain]) -> None:
        kept = []
        for point in points:
            if all(name in domains and domains[name].holds(value) for name, value in point.items()):
                kept.append(label(point))
            else:
                self.note(f"the starting point {label(point)} lies outside the search space, and is not carried over")
        if kept:
            self.search["baseline"] = kept if len(kept) > 1 else kept[0]

    def save(self) -> None:
        """Replaces the file in one step, since the probe may be stopped at any moment."""
        path = os.path.join(trial.folder(), self.adapter + ".json")
        with open(f"{path}.{os.getpid()}", "w", encoding="utf-8") as file:
            json.dump(label(asdict(self)), file)
        os.replace(file.name, path)
