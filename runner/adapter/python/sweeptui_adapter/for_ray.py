"""Runs a Ray Tune experiment's trainable once, in the script's own process.

No Ray cluster starts unless the script or the trainable asks for one.
"""

from __future__ import annotations

import copy
import functools
import json
import os
import sys
import types
from collections.abc import Callable, Mapping
from typing import Any

import ray
from ray import tune
from ray.train._internal.storage import StorageContext
from ray.tune.experiment.trial import _noop_logger_creator
from ray.tune.impl import tuner_internal
from ray.tune.result import RESULT_DUPLICATE, TRIAL_INFO
from ray.tune.trainable import FunctionTrainable

from . import trial
from .patching import relying_on, replace
from .ray_experiment import Experiment
from .ray_plan import describe

reports = trial.Reports("ray")
# What Tune adds to each result that says nothing about the trial.
BOOKKEEPING = {"config", "pid", "timestamp", "done", "should_checkpoint", "time_since_restore", "iterations_since_restore"}


def install(_: object) -> None:
    replace(ray, "init", init)
    replace(tune.Tuner, "__init__", create_tuner)
    replace(tune.Tuner, "can_restore", lambda *_, **__: False)
    for module in (tune, sys.modules["ray.tune.tune"], tuner_internal):
        replace(module, "run", run)
    # OptunaSearch creates its study, in the user's storage, as soon as it is given a space.
    replace(tune.search.Searcher, "__init__", create_searcher)


def init(original: Callable[..., Any], /, address: str | None = None, **options: Any) -> Any:
    """Starts a Ray inside the trial, where it is contained, whatever cluster the script names."""
    # The trainable would have had these in its worker.
    os.environ.update((options.get("runtime_env") or {}).get("env_vars", {}))
    return original("local" if address else None, **{**options, "include_dashboard": False})


def is_for_ray_train(options: Mapping[str, Any]) -> bool:
    """Ray Train's first version runs each trainer as a Tune experiment, which is no search."""
    return getattr(options.get("_entrypoint"), "name", "") == "TRAINER"


def create_tuner(original: Callable[..., None], /, *args: Any, **options: Any) -> None:
    """Keeps a Tuner from writing over the user's earlier experiment of the same name."""
    if not is_for_ray_train(options):
        options["run_config"] = copy.copy(options.get("run_config") or tune.RunConfig())
        options["run_config"].storage_path, options["run_config"].storage_filesystem = trial.FOLDER, None
        options["run_config"].name = "ray"
    original(*args, **options)


def create_searcher(original: Callable[..., None], /, *args: Any, **options: Any) -> None:
    if "optuna" in sys.modules:
        from .for_optuna import keep_studies_in_memory

        keep_studies_in_memory()
    original(*args, **options)


def run(original: Callable[..., Any], /, run_or_experiment: Any, **options: Any) -> Any:
    if is_for_ray_train(options):
        return original(run_or_experiment, **options)
    reports.begin()
    with relying_on("ray"):
        experiment = Experiment(run_or_experiment, options)
    if not trial.PROBING:
        train(experiment, experiment.config_for(trial.params()))
    else:
        plan = describe(experiment)
        plan.save()
        if "name" not in plan.metric:
            train(experiment, experiment.config_at(experiment.first_point()))  # to see what it reports
    sys.exit(0)


class Storage(StorageContext):  # type: ignore[misc]
    """Keeps the working folder beside the checkpoints. Ray's own lies in a running cluster's session."""

    def _get_session_path(self) -> str:
        return str(self.experiment_fs_path)

    @property
    def trial_working_directory(self) -> str:
        return str(self.trial_fs_path)


def train(experiment: Experiment, config: dict[str, Any]) -> None:
    name = f"{trial.NUMBER:05d}"
    storage = Storage(trial.FOLDER, "ray", trial_dir_name=name)
    info = types.SimpleNamespace(
        trial_id=name, trial_name=f"{experiment.name}_{name}", experiment_name="ray", trial_resources=experiment.resources(config)
    )
    create_logger = functools.partial(_noop_logger_creator, logdir=storage.trial_working_directory)
    trainable = experiment.trainable(config={**config, TRIAL_INFO: info}, logger_creator=create_logger, storage=storage)
    # A function saves its checkpoints as it reports them.
    every, at_end = (0, False) if isinstance(trainable, FunctionTrainable) else experiment.checkpointing()
    goals = {**experiment.goals(), **json.loads(os.environ.get("SWEEPTUI_GOALS", "{}"))}
    stopper = experiment.options.get("stop")
    done = False
    while not done:
        result = trainable.train()
        if RESULT_DUPLICATE in result:  # the function has returned
            break
        numbers = trial.numbers_in({key: value for key, value in result.items() if key not in BOOKKEEPING})
        reports.send(numbers)
        reached = any(key in numbers and numbers[key] >= goal for key, goal in goals.items())
        done = bool(result.get("done") or reached or callable(stopper) and stopper(name, result))
        if done and at_end or every and trainable.iteration % every == 0:
            trainable.save()
    trainable.stop()
