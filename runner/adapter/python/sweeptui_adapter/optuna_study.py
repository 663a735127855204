"""An Optuna study as the script has set it up, and its trials as their records have them."""

from __future__ import annotations

import contextlib
import datetime
import functools
import math
import os
import pathlib
import pickle
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from optuna.distributions import CategoricalDistribution
from optuna.trial import FrozenTrial, TrialState

from . import sweep, trial
from .optuna_space import with_added_choices
from .space import label, labels


@dataclass
class Search:
    """The arguments of study.optimize."""

    func: Callable[[Any], Any]
    n_trials: int | None = None
    timeout: float | None = None
    n_jobs: int = 1
    catch: Any = ()
    callbacks: Iterable[Callable[[Any, Any], None]] | None = None
    gc_after_trial: bool = False
    show_progress_bar: bool = False

    def callables(self) -> list[Any]:
        return [self.func, *(self.callbacks or [])]

    def catches(self, error: Exception) -> bool:
        return isinstance(error, tuple(self.catch) if isinstance(self.catch, Iterable) else self.catch)


def objective_names(study: Any) -> list[str]:
    """Returns the names that Optuna's own tables give to the objectives."""
    count = len(study.directions)
    return list(getattr(study, "metric_names", None) or (["value"] if count == 1 else [f"values_{i}" for i in range(count)]))


def constraints_of(sampler: Any) -> Callable[[Any], Any] | None:
    """Looks inside a sampler that wraps another too. Optuna has no public way to ask."""
    inner = getattr(sampler, "_base_sampler", None)
    return getattr(sampler, "_constraints_func", None) or (constraints_of(inner) if inner else None)


def now() -> datetime.datetime:
    return datetime.datetime.now()  # noqa: DTZ005 - Optuna keeps local times


class StudyRecord(trial.Record):
    def begin(self) -> None:
        self.clear()
        self.add("began", now())

    def add_param(self, name: str, distribution: Any, internal: float) -> None:
        try:
            self.add("param", name, distribution, internal)
        except (pickle.PicklingError, AttributeError, TypeError):  # choices such as lambdas
            self.add("param", name, CategoricalDistribution(labels(distribution.choices)), internal)

    def add_attribute(self, key: str, value: object) -> None:
        try:
            self.add("attribute", key, value)
        except (pickle.PicklingError, AttributeError, TypeError):
            self.add("attribute", key, label(value))

    def add_memory(self, changes: bytes) -> None:
        """Puts a model into a file of its own, which clean may delete and other workers need not read."""
        if len(changes) > 64 << 10:
            pathlib.Path(self.memory_file()).write_bytes(changes)
            self.add("memory", None)
        elif changes:
            self.add("memory", changes)

    def memory_file(self) -> str:
        return os.path.join(os.path.dirname(self.path), "memory.pickle")

    def read_memory(self) -> bytes:
        for kind, *entry in self.entries():
            if kind == "memory":
                with contextlib.suppress(FileNotFoundError):
                    return bytes(entry[0] or pathlib.Path(self.memory_file()).read_bytes())
        return b""

    def read(self) -> Any:
        """Returns the trial as it stands: running, unless its objective has returned."""
        found = FrozenTrial(0, TrialState.RUNNING, None, now(), None, {}, {}, {}, {}, {}, 0)
        for kind, *entry in self.entries():
            if kind == "began":
                (found.datetime_start,) = entry
            elif kind == "param":
                name, distribution, internal = entry
                found.params[name] = distribution.to_external_repr(internal)
                if isinstance(distribution, CategoricalDistribution):
                    choices = with_added_choices(name, distribution.choices)
                    distribution = distribution if choices is distribution.choices else CategoricalDistribution(choices)
                found.distributions[name] = distribution
            elif kind == "attribute":
                found.user_attrs[entry[0]] = entry[1]
            elif kind == "report":
                found.intermediate_values.setdefault(*entry)
            elif kind == "constraints":
                found.system_attrs["constraints"] = entry[0]
            elif kind == "returned":
                found.values, found.datetime_complete = entry
        return found


def ended_trial(number: int, status: str) -> Any:
    """Returns a trial of the sweep in the state that Optuna has for its status."""
    ended = StudyRecord(sweep.trial_folder(number)).read()
    ended.datetime_complete = ended.datetime_complete or now()
    ended.state = {"completed": TrialState.COMPLETE, "pruned": TrialState.PRUNED}.get(status, TrialState.FAIL)
    # One that was ended at a rung, or at max_t, stands at its last report.
    if ended.last_step is not None and (ended.values is None or ended.state == TrialState.PRUNED):
        ended.values = [ended.intermediate_values[ended.last_step]]
    if ended.state == TrialState.FAIL or any(map(math.isnan, ended.values or [])):
        ended.values = None
    if ended.state == TrialState.COMPLETE and ended.values is None:
        ended.state = TrialState.FAIL
    return ended


def ended_trials(first: int, last: int) -> dict[str, Callable[[], Any]]:
    """Returns a way to read each of these trials, under the mark by which a storage knows it."""
    statuses = {number: sweep.journal.statuses.get(number, "unfinished") for number in range(first, last + 1)}
    return {f"{number} {status}": functools.partial(ended_trial, number, status) for number, status in statuses.items()}
