"""Runs an Optuna study's objective once, with the trial's values, in a storage of its own."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable
from typing import Any

import optuna
from optuna.trial import TrialState

from . import trial
from .optuna_plan import StudyProbe, objective_names
from .optuna_space import Sampler, given_value
from .patching import replace

reports = trial.Reports("optuna")


def install(_: object) -> None:
    keep_studies_in_memory()
    adapter = Adapter()
    for method in ("add_trial", "optimize", "ask", "tell"):
        replace(optuna.Study, method, getattr(adapter, method))
    replace(optuna.Trial, "report", adapter.report)


@functools.cache
def keep_studies_in_memory() -> None:
    memory, open_real_storage = optuna.storages.InMemoryStorage(), optuna.storages.get_storage

    def load(original: Callable[..., None], /, study: Any, study_name: str, storage: Any, *args: Any, **kwargs: Any) -> None:
        if storage is not memory:
            real = open_real_storage(storage)
            with contextlib.suppress(optuna.exceptions.DuplicatedStudyError, KeyError):
                memory.create_new_study(real.get_study_directions(real.get_study_id_from_name(study_name)), study_name)
        original(study, study_name, memory, *args, **kwargs)

    replace(optuna.storages, "get_storage", lambda *_, **__: memory)
    replace(optuna.Study, "__init__", load)


class Adapter:
    """Its public methods take the place of Optuna's of the same name."""

    def __init__(self) -> None:
        # The study whose objective is running. Any other is a study inside that objective, and is left alone.
        self.study: Any = None
        self.reported: set[int] = set()
        self.probe = StudyProbe()

    def _take_over(self, study: Any) -> None:
        reports.begin()
        self.study = study
        if trial.PROBING:
            self.probe.take_over(study)
            return
        study.sampler, study.pruner = Sampler(given_value), optuna.pruners.NopPruner()
        # Scripts name their files after trial.number, so it must be the trial's own.
        for _ in range(len(study.trials), trial.NUMBER):
            study.add_trial(optuna.trial.create_trial(state=TrialState.FAIL))

    def add_trial(self, original: Callable[..., None], /, study: Any, trial: Any) -> None:
        """Holds back an enqueued trial, whose values would take the place of ours."""
        if trial.state == TrialState.WAITING and self.study is None:
            self.probe.enqueued.append(trial.system_attrs.get("fixed_params", {}))
        else:
            self.probe.has_history |= self.study is None
            original(study, trial)

    def optimize(self, original: Callable[..., None], /, *args: Any, **kwargs: Any) -> None:
        if self.study is not None:
            original(*args, **kwargs)
        elif trial.claim():
            self._optimize_once(original, *args, **kwargs)
            self.study = None
            trial.finish()

    def _optimize_once(
        self,
        original: Callable[..., None],
        /,
        study: Any,
        func: Callable[[Any], Any],
        n_trials: int | None = None,
        timeout: float | None = None,
        n_jobs: int = 1,
        catch: object = (),
        callbacks: Any = None,
        *_: object,
        **__: object,
    ) -> None:
        def objective(running: Any) -> Any:
            try:
                result = func(running)
            except optuna.TrialPruned as pruned:
                trial.fail(f"the objective raised {pruned!r} of its own accord, so it has no final value")
            self._report_result(running, result)
            return result

        self._take_over(study)
        if trial.PROBING:
            self.probe.explore(func, n_trials, timeout, list(callbacks or []))
        else:
            original(study, objective, n_trials=1, callbacks=callbacks)

    def ask(self, original: Callable[..., Any], /, study: Any, *args: Any, **kwargs: Any) -> Any:
        if self.study is None:
            self._take_over(study)
        return original(study, *args, **kwargs)

    def tell(self, original: Callable[..., Any], /, study: Any, *args: Any, **kwargs: Any) -> Any:
        told = original(study, *args, **kwargs)
        if study is not self.study:
            return told
        if trial.PROBING:
            self.probe.save()
        elif told.state != TrialState.COMPLETE:
            trial.fail(f"the script told Optuna that this trial's state is {told.state.name}")
        else:
            self._report_result(told, told.values)
        trial.finish()
        return told

    def report(self, original: Callable[..., None], /, running: Any, value: float, step: int) -> None:
        original(running, value, step)
        if running.study is not self.study:
            return
        if trial.PROBING:
            self.probe.heard_report(int(step))
        elif int(step) not in self.reported:  # Optuna keeps the first value of a step
            self.reported.add(int(step))
            reports.send({objective_names(self.study)[0]: float(value), "step": int(step)})

    def _report_result(self, finished: Any, result: Any) -> None:
        try:
            values = [float(value) for value in (result if isinstance(result, (list, tuple)) else [result])]
        except (TypeError, ValueError):
            trial.fail(f"the objective returned {result!r}, which is no number")
        for name in sorted(set(trial.params()) - {asked.partition(".")[0] for asked in finished.params} - set(finished.params)):
            trial.say(f"the objective never asked for {name}, so its value had no effect")
        step = max(self.reported, default=0)
        reports.send({**finished.user_attrs, **dict(zip(objective_names(self.study), values)), "step": step})
