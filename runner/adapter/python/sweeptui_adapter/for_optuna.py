"""Takes over the first search of an Optuna script: for init, as a worker, or in the closing run."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Sequence
from typing import Any

import optuna
from optuna.trial import TrialState

from . import optuna_storage, sweep, trial, worker
from .memory import Memory
from .optuna_space import Sampler, with_added_choices
from .optuna_study import Search, StudyRecord, ended_trial, ended_trials
from .optuna_worker import StudyWorker, reports
from .patching import replace


def install(_: object) -> None:
    optuna_storage.shadow_storages()
    adapter = Closing() if sweep.CLOSING else Probe() if sweep.PROBING else Trials(optuna.Study.tell)
    for method in ("add_trial", "optimize", "ask", "tell", "stop"):
        if hasattr(adapter, method):
            replace(optuna.Study, method, getattr(adapter, method))
    for method in ("report", "should_prune", "suggest_categorical"):
        if hasattr(adapter, method):
            replace(optuna.Trial, method, getattr(adapter, method))


class Adapter:
    """The public methods of its subclasses take the place of Optuna's of the same name."""

    def __init__(self) -> None:
        # The study that is searched. Any other after that is inside its objective or follows it, and is left alone.
        self.study: Any = None
        self.enqueued: list[dict[str, Any]] = []

    def add_trial(self, original: Callable[..., None], /, study: Any, trial: Any) -> None:
        """Holds back an enqueued trial, which the sweep file has as a baseline."""
        if trial.state == TrialState.WAITING and self.study is None:
            self.enqueued.append(trial.system_attrs.get("fixed_params", {}))
        else:
            original(study, trial)

    def optimize(self, original: Callable[..., None], /, study: Any, *args: Any, **kwargs: Any) -> None:
        if self.study is not None and not self._is_part_of_search(study):
            original(study, *args, **kwargs)
        else:
            self._search(study, Search(*args, **kwargs))

    def _is_part_of_search(self, study: Any) -> bool:
        """A script may spread one search over a pool, whose members each call optimize."""
        return trial.in_pool() and (study is self.study or study.study_name == self.study.study_name)

    def _search(self, study: Any, search: Search) -> None:
        raise NotImplementedError


class Probe(Adapter):
    def __init__(self) -> None:
        from .optuna_probe import StudyProbe

        super().__init__()
        self.probe = StudyProbe(self.enqueued)

    def _take_over(self, study: Any) -> None:
        reports.begin()
        self.study = study
        self.probe.take_over(study)

    def _search(self, study: Any, search: Search) -> None:
        if trial.claim():
            self._take_over(study)
            self.probe.explore(search)
            trial.leave()

    def ask(self, original: Callable[..., Any], /, study: Any, *args: Any, **kwargs: Any) -> Any:
        if self.study is None:
            self._take_over(study)
        return original(study, *args, **kwargs)

    def tell(self, original: Callable[..., Any], /, study: Any, *args: Any, **kwargs: Any) -> Any:
        told = original(study, *args, **kwargs)
        if study is self.study:
            self.probe.save()
            trial.leave()
        return told

    def stop(self, original: Callable[..., None], /, study: Any) -> None:
        if study is not self.study:
            original(study)

    def report(self, original: Callable[..., None], /, running: Any, value: float, step: int) -> None:
        original(running, value, step)
        if running.study is self.study and os.getpid() == self.probe.pid:
            self.probe.heard_report(int(step))
        elif isinstance(running.study.sampler, Sampler):
            self.probe.heard_report_elsewhere()


class Trials(Adapter):
    def __init__(self, tell: Callable[..., Any]) -> None:
        super().__init__()
        self.new_worker = functools.partial(StudyWorker, tell=tell)
        self.runs: StudyWorker | None = None
        # In a loop of ask and tell: the trial, and whether it runs in a fork.
        self.asked: Any = None
        self.forked = False

    def _search(self, study: Any, search: Search) -> None:
        if trial.claim():
            self.study, runs = study, self.new_worker(study)
            worker.serve(functools.partial(runs.run, search, Memory(search.callables())), runs.catch_up)

    def ask(self, original: Callable[..., Any], /, study: Any, fixed_distributions: Any = None) -> Any:
        """The script's own loop would run out before the sweep has, so it makes one turn in each fork."""
        if self.study is not None:
            return original(study, fixed_distributions)
        self.study, self.runs = study, self.new_worker(study)
        self.forked = worker.begin(self.runs.catch_up).fork_for_each_trial()
        self.asked = self.runs.ask()
        for name, distribution in (fixed_distributions or {}).items():
            suggest(self.asked, name, distribution)
        return self.asked

    def tell(self, original: Callable[..., Any], /, study: Any, trial: Any, values: Any = None, state: Any = None, **more: Any) -> Any:
        if study is not self.study or self.runs is None:
            return original(study, trial, values, state, **more)
        told = self.runs.end(self.asked, state or TrialState.COMPLETE, values)
        self._leave(1 if state == TrialState.FAIL else 0)
        return told

    def _leave(self, code: int) -> None:
        if code:
            trial.say("the script told Optuna that this trial has failed")
        if self.forked:
            worker.leave_fork(code)
        trial.leave(code)

    def stop(self, original: Callable[..., None], /, study: Any) -> None:
        if study is self.study:
            sweep.end_search("the script called study.stop")
        else:
            original(study)

    def report(self, original: Callable[..., None], /, running: Any, value: float, step: int) -> None:
        original(running, value, step)
        if hasattr(running, "sweeptui_attempt"):
            running.sweeptui_attempt.report(float(value), int(step))

    def should_prune(self, original: Callable[..., bool], /, running: Any) -> bool:
        return original(running) or hasattr(running, "sweeptui_attempt") and running.sweeptui_attempt.should_prune()

    def suggest_categorical(self, original: Callable[..., Any], /, running: Any, name: str, choices: Sequence[Any]) -> Any:
        return original(running, name, with_added_choices(name, choices) if hasattr(running, "sweeptui_attempt") else choices)


class Closing(Adapter):
    def _search(self, study: Any, search: Search | None) -> None:
        if self.study is None:
            self.study = study
            optuna_storage.stop_shadowing(study, ended_trials(1, max(sweep.journal.ended())))
            if search:
                self._recall(study, search)

    def _recall(self, study: Any, search: Search) -> None:
        def changes(number: int) -> bytes:
            return StudyRecord(sweep.trial_folder(number)).read_memory()

        ended = {number: ended_trial(number, status) for number, status in sorted(sweep.journal.ended().items())}
        values = {number: t.values[0] for number, t in ended.items() if t.state == TrialState.COMPLETE}
        best = max if study.directions[0] == optuna.study.StudyDirection.MAXIMIZE else min
        Memory(search.callables()).replay(map(changes, ended), changes(best(values, key=values.__getitem__)) if values else b"")

    def ask(self, original: Callable[..., Any], /, study: Any, *args: Any, **kwargs: Any) -> Any:
        if self.study is None:
            self._search(study, None)
            trial.say("the code after a loop of ask and tell cannot run, since the loop would repeat its trials first")
            trial.leave()
        return original(study, *args, **kwargs)


def suggest(running: Any, name: str, distribution: Any) -> None:
    if isinstance(distribution, optuna.distributions.CategoricalDistribution):
        running.suggest_categorical(name, distribution.choices)
    else:
        ask_for = running.suggest_int if isinstance(distribution, optuna.distributions.IntDistribution) else running.suggest_float
        ask_for(name, distribution.low, distribution.high, step=distribution.step, log=distribution.log)
