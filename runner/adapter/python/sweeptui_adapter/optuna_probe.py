"""Turns an Optuna study into findings for its sweep file."""

from __future__ import annotations

import ast
import contextlib
import inspect
import linecache
import math
import os
from collections.abc import Callable
from typing import Any

import optuna
from optuna import pruners, samplers

from . import conditions, trial
from .branches import Enough, Explorer, Run
from .findings import Findings
from .optuna_space import Sampler
from .optuna_study import Search, constraints_of, objective_names
from .patching import relying_on
from .space import Domain, name_of

ALGORITHMS = {
    "TPESampler": "tpe",
    "RandomSampler": "random",
    "GPSampler": "gp",
    "GridSampler": "grid",
    "BruteForceSampler": "grid",
}
REPORTED_ELSEWHERE = os.path.join(trial.folder(), "optuna.reported")


class StudyProbe:
    """Watches a study. It saves its findings at each discovery, since the objective may outlast the probe."""

    def __init__(self, enqueued: list[dict[str, Any]]) -> None:
        self.enqueued = enqueued
        self.pid = os.getpid()
        self.has_history = False
        self.first_step: int | None = None
        # Whether the script calls should_prune. That shows only once it has reported.
        self.prunes = True
        self.objective: Callable[[Any], object] | None = None
        self.trials: int | None = None
        self.timeout: float | None = None
        self.callbacks: list[Any] = []
        self.catches = False
        self.explored = False
        self.explorer = Explorer(self.call_objective, self.save)

    def take_over(self, study: Any) -> None:
        self.study, self.sampler, self.pruner = study, study.sampler, study.pruner
        self.has_history = bool(study.get_trials(deepcopy=False))
        study.sampler, study.pruner = Sampler(self.explorer.choose), pruners.NopPruner()
        self.explorer.runs.append(Run())  # for a script that asks for trials itself

    def explore(self, search: Search) -> None:
        self.objective, self.trials, self.timeout = search.func, search.n_trials, search.timeout
        self.callbacks, self.catches = list(search.callbacks or []), bool(search.catch)
        self.explorer.runs.clear()
        self.save()
        self.explorer.explore()
        self.explored = not self.explorer.pending
        self.save()

    def call_objective(self) -> None:
        assert self.objective
        with contextlib.suppress(optuna.TrialPruned):
            self.objective(self.study.ask())

    def heard_report(self, step: int) -> None:
        if self.first_step is None:
            self.first_step, self.prunes = step, callers_ask_whether_to_prune()
        if self.objective:
            raise Enough

    def heard_report_elsewhere(self) -> None:
        """Is called in a process that the objective has given its trial to."""
        trial.append(REPORTED_ELSEWHERE, b"")

    def save(self) -> None:
        found = Findings("optuna", trials=self.trials)
        found.set_budget(self.timeout)
        with relying_on("optuna"):
            self.describe_metric(found)
            self.describe_search(found)
            if "step" in found.metric and len(self.study.directions) == 1 and self.prunes:
                describe_pruner(self.pruner, max(self.first_step or 0, 1), found)
        self.describe_gaps(found)
        found.save()

    def describe_metric(self, found: Findings) -> None:
        modes = ["max" if direction == optuna.study.StudyDirection.MAXIMIZE else "min" for direction in self.study.directions]
        found.set_objectives(objective_names(self.study), modes)
        may_report = self.explorer.timed_out or self.objective is not None and not self.explored
        if self.first_step is not None or may_report or os.path.exists(REPORTED_ELSEWHERE):
            found.metric["step"] = "step"
        if constraints_of(self.sampler):
            found.metric["require"] = ["violation <= 0"]

    def describe_search(self, found: Findings) -> None:
        domains = conditions.describe(self.explorer.runs, found)
        sampler, lists = self.sampler, {}
        if isinstance(sampler, samplers.PartialFixedSampler):
            sampler, lists = sampler._base_sampler, {name: [value] for name, value in sampler._fixed_params.items()}
        if isinstance(sampler, samplers.GridSampler):
            lists = {**{name: domain.samples() for name, domain in domains.items()}, **sampler._search_space, **lists}
        for param in found.params:
            (name,) = param.path
            if name in lists:
                domains[name] = Domain("choice", lists[name])
                param.domain = domains[name].table()
        if name_of(sampler) in ALGORITHMS:
            found.search["algorithm"] = ALGORITHMS[name_of(sampler)]
        else:
            found.note(f"sweeptui's own search takes the place of {name_of(sampler)}")
        found.set_baseline(self.enqueued, domains)
        for callback in self.callbacks:
            if isinstance(callback, optuna.study.MaxTrialsCallback):
                found.trials = min(found.trials or callback._n_trials, callback._n_trials)
        if self.catches:
            found.limits["fail_fast"] = 0

    def describe_gaps(self, found: Findings) -> None:
        if self.objective is None:
            found.note("a loop of ask and tell shows neither its branches nor its length; check [params], and set trials")
            found.note("the code after that loop will not run, since only study.optimize can return all results at once")
        elif not self.explored:
            found.note("time ran out before each branch had run, so parameters may be missing; allow more with --probe")
        elif self.explorer.timed_out:
            found.note("the objective was cut off before its first report; if it asks for parameters later, raise --probe")
        elif found.trials is None and "budget" not in found.limits and found.search.get("algorithm") != "grid":
            found.note("the study would go on until stopped; set trials or limits.budget")
        if found.trials is not None and found.trials < 1:
            found.refuse(f"it asks for {found.trials} trials; raise n_trials, or give it a new study")
        if self.explorer.errors:
            found.note(f"for some values the objective raised {self.explorer.errors[0]!r}; trials with those will fail")
        if self.trials and trial.in_pool():
            found.note("the script searches in several workers, and trials is the number that one of them would run")
        if self.has_history:
            found.note("the study's earlier trials stay in it, but do not guide the search")


def callers_ask_whether_to_prune() -> bool:
    """Looks through the source of the present callers, since a run is cut off before it would come to that call."""
    for path in {frame.filename for frame in inspect.stack(0)}:
        if path.endswith(".py") and os.path.dirname(path) != os.path.dirname(__file__):
            tree = ast.parse("".join(linecache.getlines(path)))
            if any(isinstance(node, ast.Attribute) and node.attr == "should_prune" for node in ast.walk(tree)):
                return True
    return False


def describe_pruner(pruner: Any, first_step: int, found: Findings) -> None:
    """Other pruners need no [scheduler], since they go on working in the script."""
    if type(pruner) is pruners.SuccessiveHalvingPruner:
        factor = pruner._reduction_factor
        found.set_asha((pruner._min_resource or first_step) * factor**pruner._min_early_stopping_rate, factor)
    elif type(pruner) is pruners.HyperbandPruner:
        least, most, factor = pruner._min_resource, pruner._max_resource, pruner._reduction_factor
        found.set_asha(least, factor, 1 if most == "auto" else math.floor(math.log(most / least, factor)) + 1)
        if most == "auto":
            found.note("HyperbandPruner with no max_resource became ASHA with one bracket")
    if found.scheduler and pruner._bootstrap_count:
        found.note(f"bootstrap_count of {name_of(pruner)} is not carried over, so the first trials are pruned less")
