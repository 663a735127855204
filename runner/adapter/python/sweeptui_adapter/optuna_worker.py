"""Runs an Optuna study's objective with the values of the sweep's trials, in a study that holds those that have ended."""

from __future__ import annotations

import contextlib
import functools
import gc
import math
import traceback
from collections.abc import Callable, Sequence
from typing import Any

import optuna
from optuna.trial import TrialState

from . import sweep, trial, worker
from .memory import Memory
from .optuna_space import Sampler, given_value
from .optuna_study import (
    Search,
    StudyRecord,
    constraints_of,
    ended_trial,
    ended_trials,
    now,
    objective_names,
)

reports = trial.Reports("optuna")
# The pruners that init turns into a [scheduler]. Any other goes on working in the script.
SCHEDULED = (optuna.pruners.SuccessiveHalvingPruner, optuna.pruners.HyperbandPruner)


class Attempt:
    """The sweep's side of an optuna.Trial, which takes it along into any process that it is given to."""

    def __init__(self, trial_id: int, names: list[str]) -> None:
        self.trial_id, self.folder, self.names = trial_id, trial.folder(), names
        self.record = StudyRecord(self.folder)
        self.steps: set[int] = set()
        self.step = -1
        # A report that could end the trial waits here until the objective shows that it has not finished.
        self.held: float | None = None
        self.sent = -1
        self.pruned = False

    def report(self, value: float, step: int) -> None:
        if step in self.steps:  # Optuna keeps the first value of a step
            return
        self.release()
        if self.pruned:
            raise optuna.TrialPruned()
        self.steps.add(step)
        self.record.add("report", step, value)
        # Steps may also number test instances, in any order. The sweep needs them to rise.
        self.step, self.held = max(step, self.step + 1), value
        if not worker.passes_rung(self.sent, self.step) and not self.is_at_goal():
            self.release()

    def is_at_goal(self) -> bool:
        return self.step >= sweep.settings.goals.get("step", math.inf)

    def release(self) -> None:
        if self.held is None:
            return
        value, self.held, before, self.sent = self.held, None, self.sent, self.step
        try:
            with worker.awaiting_verdict(before, self.step):
                reports.send({self.names[0]: value, "step": self.step}, self.folder)
        except worker.Stopped:
            self.pruned = True
        self.pruned = self.pruned or self.is_at_goal()

    def should_prune(self) -> bool:
        if not self.is_at_goal():
            self.release()
        return self.pruned


class StudyWorker:
    """Runs the sweep's trials in the script's study, each under the number that it would have there."""

    def __init__(self, study: Any, tell: Callable[..., Any]) -> None:
        self.tell = tell
        self.study, self.storage = study, study.sweeptui_shadow
        self.study_id = self.storage.get_study_id_from_name(study.study_name)
        self.constraints = constraints_of(study.sampler)
        if sweep.settings.scheduled or sweep.settings.rerun or type(study.pruner) in SCHEDULED:
            study.pruner = optuna.pruners.NopPruner()
        self.added = self.storage.added_by_script(study.study_name)
        # Optuna's id for each of the sweep's trials, from the first on.
        self.ids: list[int] = []
        self.taken: set[int] = set()
        self.stored = 0

    def id_of(self, number: int) -> int:
        while len(self.ids) < number:
            self.ids.append(self.storage.create_new_trial(self.study_id))
        return self.ids[number - 1]

    def catch_up(self) -> None:
        ended = sweep.journal.ended()
        for number in ended.keys() - self.taken:
            self.taken.add(number)
            other = ended_trial(number, ended[number])
            self.fill(self.id_of(number), other)
            self.storage.set_trial_state_values(self.id_of(number), other.state, other.values)
        # In the order of their numbers, after which scripts name their files.
        whole = self.stored
        while whole + 1 in ended:
            whole += 1
        if whole > self.stored and self.storage.given is not None and not sweep.ISOLATED and not sweep.settings.rerun:
            try:
                self.storage.store(self.study.study_name, {**self.added, **ended_trials(self.stored + 1, whole)})
            except Exception as error:  # noqa: BLE001 - it is no fault of this trial, and the closing run tries again
                trial.say(f"the study's storage could not be brought up to date: {error!r}")
                return
        self.stored = whole

    def fill(self, trial_id: int, ended: Any) -> None:
        for name, distribution in ended.distributions.items():
            with contextlib.suppress(ValueError):  # choices that the record could only name
                self.storage.set_trial_param(trial_id, name, distribution.to_internal_repr(ended.params[name]), distribution)
        for key, value in ended.user_attrs.items():
            self.storage.set_trial_user_attr(trial_id, key, value)
        for key, value in ended.system_attrs.items():
            self.storage.set_trial_system_attr(trial_id, key, value)
        for step, value in ended.intermediate_values.items():
            self.storage.set_trial_intermediate_value(trial_id, step, value)

    def ask(self) -> Any:
        reports.begin()
        number = trial.number()
        # Optuna cannot open a trial again, so a further attempt in the same worker gets a new one.
        trial_id = self.storage.create_new_trial(self.study_id) if number in self.taken else self.id_of(number)
        self.taken.add(number)
        attempt = Attempt(trial_id, objective_names(self.study))
        attempt.record.begin()
        self.storage.records = {trial_id: attempt.record}
        self.study.sampler = Sampler(functools.partial(given_value, trial.params()))
        running = optuna.Trial(self.study, trial_id)
        running.sweeptui_attempt = attempt
        return running

    def run(self, search: Search, memory: Memory) -> None:
        running, failure, before = self.ask(), "", memory.look()
        try:
            result = search.func(running)
        except optuna.TrialPruned as pruned:
            told = self.end(running, TrialState.PRUNED, reason=str(pruned))
        except Exception as error:
            told = self.end(running, TrialState.FAIL)
            if not search.catches(error):
                raise
            failure = traceback.format_exc()
        else:
            told = self.end(running, TrialState.COMPLETE, result)
        if search.gc_after_trial:
            gc.collect()
        for callback in search.callbacks or []:
            callback(self.study, told)
        running.sweeptui_attempt.record.add_memory(memory.changes_since(before))
        if failure:
            raise worker.Failed(failure)

    def end(self, running: Any, state: Any, result: Any = None, reason: str = "") -> Any:
        """Tells the sweep and the study how a trial has ended, and returns it as the study has it."""
        attempt: Attempt = running.sweeptui_attempt
        values = self.values_of(result) if state == TrialState.COMPLETE else None
        # Other processes may have added to the trial.
        self.storage.records = {}
        recorded = attempt.record.read()
        self.fill(attempt.trial_id, recorded)
        if attempt.pruned:
            state, values = TrialState.PRUNED, None
        elif state != TrialState.COMPLETE:
            attempt.release()
        if state == TrialState.PRUNED and not attempt.pruned:
            trial.give_up("the script pruned it" + (reason and ": " + reason))
        extras = dict(recorded.user_attrs)
        if self.constraints and state != TrialState.FAIL:
            extras.update(self.check_constraints(attempt))
        if values:
            attempt.record.add("returned", values, now())
            step = functools.reduce(lambda before, step: max(step, before + 1), recorded.intermediate_values, -1)
            reports.send({**extras, **dict(zip(attempt.names, values)), "step": max(step, 0), "returned": 1})
            self.name_unused(recorded.params)
        if values and any(map(math.isnan, values)):
            state, values = TrialState.FAIL, None
        return self.tell(self.study, running, values, state)

    def values_of(self, result: Any) -> list[float]:
        try:
            values = [float(value) for value in (result if isinstance(result, Sequence) else [result])]
        except (TypeError, ValueError):
            trial.fail(f"the objective returned {result!r}, which is no number")
        if len(values) != len(self.study.directions):
            trial.fail(f"the objective returned {len(values)} values, and the study has {len(self.study.directions)} directions")
        return values

    def check_constraints(self, attempt: Attempt) -> dict[str, float]:
        """Each is met at 0 or below. The worst has a name of its own, since init cannot tell how many there are."""
        assert self.constraints
        constraints = [float(value) for value in self.constraints(self.storage.get_trial(attempt.trial_id))]
        attempt.record.add("constraints", constraints)
        self.storage.set_trial_system_attr(attempt.trial_id, "constraints", constraints)
        return {**{f"constraint_{i}": value for i, value in enumerate(constraints)}, "violation": max(constraints, default=0)}

    def name_unused(self, asked: dict[str, Any]) -> None:
        for name in sorted(set(trial.params()) - {name.partition(".")[0] for name in asked} - set(asked)):
            trial.say(f"the objective never asked for {name}, so its value had no effect")
