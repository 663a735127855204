"""Turns an Optuna study into a plan for its sweep file."""

from __future__ import annotations

import ast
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
from .optuna_space import Sampler
from .patching import relying_on
from .plan import Plan
from .space import Domain, name_of

ALGORITHMS = {
    "TPESampler": "tpe",
    "RandomSampler": "random",
    "GPSampler": "gp",
    "GridSampler": "grid",
    "BruteForceSampler": "grid",
}


def objective_names(study: Any) -> list[str]:
    """Returns the names that Optuna's own tables give to the objectives."""
    count = len(study.directions)
    return list(getattr(study, "metric_names", None) or (["value"] if count == 1 else [f"values_{i}" for i in range(count)]))


class StudyProbe:
    """Watches a study. It saves a plan at each discovery, since the objective may outlast the probe."""

    def __init__(self) -> None:
        self.enqueued: list[dict[str, Any]] = []
        self.has_history = False
        self.first_step: int | None = None
        # Whether the script calls should_prune. That shows only once it has reported.
        self.prunes = True
        self.objective: Callable[[Any], object] | None = None
        self.trials: int | None = None
        self.timeout: float | None = None
        self.callbacks: list[Any] = []
        self.explored = False
        self.explorer = Explorer(self.call_objective, self.save)

    def take_over(self, study: Any) -> None:
        self.study, self.sampler, self.pruner = study, study.sampler, study.pruner
        study.sampler, study.pruner = Sampler(self.explorer.choose), pruners.NopPruner()
        self.explorer.runs.append(Run())  # for a script that asks for trials itself

    def explore(
        self, objective: Callable[[Any], object], trials: int | None, timeout: float | None, callbacks: list[Any]
    ) -> None:
        self.objective, self.trials, self.timeout, self.callbacks = objective, trials, timeout, callbacks
        self.explorer.runs.clear()
        self.save()
        self.explorer.explore()
        self.explored = not self.explorer.pending
        self.save()

    def call_objective(self) -> None:
        assert self.objective
        self.objective(self.study.ask())

    def heard_report(self, step: int) -> None:
        if self.first_step is None:
            self.first_step, self.prunes = step, callers_ask_whether_to_prune()
        if self.objective:
            raise Enough

    def save(self) -> None:
        plan = Plan("optuna", trials=self.trials)
        plan.set_budget(self.timeout)
        with relying_on("optuna"):
            self.describe_metric(plan)
            self.describe_search(plan)
            if "step" in plan.metric and len(self.study.directions) == 1:
                self.describe_pruning(plan)
        self.describe_gaps(plan)
        plan.save()

    def describe_pruning(self, plan: Plan) -> None:
        if self.prunes:
            describe_pruner(self.pruner, max(self.first_step or 0, 1), plan)
        elif type(self.pruner) is not pruners.NopPruner:
            plan.note(
                "the objective reports, but no call of should_prune was found, so no trial stops early without a [scheduler]"
            )

    def describe_metric(self, plan: Plan) -> None:
        names = objective_names(self.study)
        mode = "max" if self.study.directions[0] == optuna.study.StudyDirection.MAXIMIZE else "min"
        # Optuna ranks by the value returned, which a wider window would blend with the reports.
        plan.metric = {"name": names[0], "mode": mode, "window": 1}
        may_report = self.explorer.timed_out or self.objective is not None and not self.explored
        if self.first_step is not None or may_report:
            plan.metric["step"] = "step"
        plan.note_objectives(names)

    def describe_search(self, plan: Plan) -> None:
        domains = conditions.describe(self.explorer.runs, plan)
        sampler = type(self.sampler).__name__
        if sampler in ALGORITHMS:
            plan.search["algorithm"] = ALGORITHMS[sampler]
        else:
            plan.note(f"the sampler {sampler} is not carried over; sweeptui's own search takes its place")
        if isinstance(self.sampler, samplers.GridSampler):
            for param in plan.params:
                (name,) = param.path
                domains[name] = Domain("choice", self.sampler._search_space.get(name) or domains[name].samples())
                param.domain = domains[name].table()
        if getattr(self.sampler, "_constraints_func", None):
            plan.note("constraints_func is not carried over, so a trial that breaks it can win; see search.constraints")
        plan.set_baseline(self.enqueued, domains)
        for callback in self.callbacks:
            if isinstance(callback, optuna.study.MaxTrialsCallback):
                plan.trials = min(plan.trials or callback._n_trials, callback._n_trials)
            else:
                plan.note(f"the callback {name_of(callback)} sees only the trial that it runs in, and cannot stop the sweep")

    def describe_gaps(self, plan: Plan) -> None:
        if self.objective is None:
            plan.note("a loop of ask and tell shows neither its branches nor its length; check [params], and set trials")
        elif not self.explored:
            plan.note("time ran out before each branch had run, so parameters may be missing; allow more with --probe")
        elif self.explorer.timed_out:
            plan.note("the objective was cut off before its first report; if it asks for parameters later, raise --probe")
        elif plan.trials is None and not plan.limits and plan.search.get("algorithm") != "grid":
            plan.note("the study would go on until stopped; set trials or limits.budget")
        if self.explorer.errors:
            plan.note(f"for some values the objective raised {self.explorer.errors[0]!r}; trials with those will fail")
        if self.trials and trial.in_worker():
            plan.note("the script searches in several workers, and trials is the number that one of them would run")
        if self.has_history:
            plan.note("trials that were added to the study are not carried over")


def callers_ask_whether_to_prune() -> bool:
    """Looks through the source of the present callers, since a run is cut off before it would come to that call."""
    for path in {frame.filename for frame in inspect.stack(0)}:
        if path.endswith(".py") and os.path.dirname(path) != os.path.dirname(__file__):
            tree = ast.parse("".join(linecache.getlines(path)))
            if any(isinstance(node, ast.Attribute) and node.attr == "should_prune" for node in ast.walk(tree)):
                return True
    return False


def describe_pruner(pruner: Any, first_step: int, plan: Plan) -> None:
    name = type(pruner).__name__
    startup = getattr(pruner, "_n_startup_trials", 0)
    if plan.trials and plan.trials <= startup:
        plan.note(
            f"{name} would prune none of {plan.trials} trials with n_startup_trials = {startup}, so there is no [scheduler]"
        )
        return
    for setting, idle in {"n_startup_trials": 1, "n_min_trials": 1, "interval_steps": 1, "bootstrap_count": 0}.items():
        if getattr(pruner, "_" + setting, idle) > idle:
            plan.note(
                f"{setting} = {getattr(pruner, '_' + setting)} of {name} is not carried over, so a trial may be pruned sooner"
            )
    if type(pruner) is pruners.SuccessiveHalvingPruner:
        factor = pruner._reduction_factor
        plan.set_asha((pruner._min_resource or first_step) * factor**pruner._min_early_stopping_rate, factor)
    elif type(pruner) is pruners.HyperbandPruner:
        least, most, factor = pruner._min_resource, pruner._max_resource, pruner._reduction_factor
        plan.set_asha(least, factor, 1 if most == "auto" else math.floor(math.log(most / least, factor)) + 1)
        if most == "auto":
            plan.note(f"{name} with no max_resource became ASHA with one bracket")
    elif type(pruner) in (pruners.MedianPruner, pruners.PercentilePruner) and 0 < pruner._percentile < 100:
        plan.set_asha(max(pruner._n_warmup_steps, first_step), round(100 / pruner._percentile, 2))
        plan.note(f"{name} became ASHA, which keeps the best {pruner._percentile:g}% at each rung rather than at each step")
    elif type(pruner) is pruners.PatientPruner and pruner._wrapped_pruner:
        describe_pruner(pruner._wrapped_pruner, first_step, plan)
        plan.note(f"the patience of {name} is not carried over")
    elif type(pruner) is not pruners.NopPruner:
        plan.note(f"the pruner {name} is not carried over, so no trial stops early without a [scheduler]")
