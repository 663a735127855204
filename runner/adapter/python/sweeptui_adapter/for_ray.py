"""Takes over the first experiment of a Ray Tune script, and runs its trainable in the script's own process."""

from __future__ import annotations

import contextlib
import copy
import functools
import inspect
import os
import sys
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any

from ray import tune

from . import ray_experiment, ray_session, ray_start, sweep, trial, worker
from .patching import relying_on, replace, tap
from .ray_experiment import DEFAULT_METRIC, Experiment
from .ray_session import reports

# Any experiment after the first is inside a trial or follows the search, and is left to Tune.
is_taken_over = False


def install(library: ModuleType) -> None:
    if library is not tune:
        return install_for_ray_train(library.TuneReportCallback)
    ray_start.install()
    ray_session.install()
    tap(tune, "register_trainable", lambda name, trainable: ray_experiment.registered.update({name: trainable}))
    replace(tune, "run", run)
    replace(tune.Tuner, "__init__", create_tuner)
    replace(tune.Tuner, "fit", fit)
    replace(tune.Tuner, "get_results", lambda original, tuner: getattr(tuner, "sweeptui_results", None) or original(tuner))
    replace(tune.Tuner, "can_restore", lambda original, *args, **options: is_taken_over and original(*args, **options))
    replace(tune.Tuner, "restore", restore)
    # OptunaSearch creates its study, in the user's storage, as soon as it is given a space.
    replace(tune.search.Searcher, "__init__", create_searcher)


def install_for_ray_train(callback: type) -> None:
    """Ray Train's controller is an actor of the trial's own Ray, and reports from there."""

    def after_report(_: object, self: object, run_context: object, metrics: list[dict[str, Any]], checkpoint: Any) -> None:
        with contextlib.suppress(SystemExit):
            tune.report({**metrics[0], **({"checkpoint_path": checkpoint.path} if checkpoint else {})})

    if not sweep.CLOSING:
        replace(callback, "__init__", lambda *_: None)
        replace(callback, "after_report", after_report)


def create_tuner(original: Callable[..., None], /, tuner: Any, trainable: Any = None, **options: Any) -> None:
    """Puts off making the real Tuner, which would write over an earlier experiment of the same name."""
    # Ray Train's first version runs each trainer through a Tuner, which is no search.
    if is_taken_over or ray_start.called_by_ray():
        original(tuner, trainable, **options)
    else:
        tuner.sweeptui_arguments = original, trainable, options


def fit(original: Callable[..., Any], /, tuner: Any) -> Any:
    if not hasattr(tuner, "sweeptui_arguments"):
        return original(tuner)
    create, trainable, options = vars(tuner).pop("sweeptui_arguments")
    if is_taken_over:
        create(tuner, trainable, **options)
        return original(tuner)
    from .ray_results import Results

    tuner.sweeptui_results = Results(take_over(trainable, ray_experiment.options_of_tuner(**options)))
    return tuner.sweeptui_results


def run(original: Callable[..., Any], /, run_or_experiment: Any, **options: Any) -> Any:
    return original(run_or_experiment, **options) if is_taken_over else take_over(run_or_experiment, options)


def restore(original: Callable[..., Any], /, *args: Any, **options: Any) -> Any:
    if not is_taken_over:
        trial.fail('an experiment that Tune has begun cannot go on as a sweep; create a Tuner, and use "sweeptui resume"')
    return original(*args, **options)


def create_searcher(original: Callable[..., None], /, *args: Any, **options: Any) -> None:
    if "optuna" in sys.modules and not is_taken_over:
        from .optuna_storage import shadow_storages

        shadow_storages()
    original(*args, **options)


def take_over(trainable: Any, options: dict[str, Any]) -> Any:
    """Returns the sweep's results in the closing run. Otherwise it ends the script."""
    global is_taken_over
    is_taken_over = True
    with relying_on("ray"):
        experiment = Experiment(trainable, options)
    if sweep.CLOSING:
        from .ray_results import Analysis

        return Analysis(experiment)
    reports.begin()
    if sweep.PROBING:
        probe(experiment)
    else:
        worker.serve(functools.partial(run_trial, experiment), StopperFeed(options.get("stop")), fork=True)
    sys.exit(0)


def probe(experiment: Experiment) -> None:
    from .ray_probe import describe

    found = describe(experiment)
    found.save()
    if "name" not in found.metric and not found.refusals:
        with contextlib.suppress(worker.Stopped):
            train(experiment, experiment.config_at(experiment.first_point()))  # to see what it reports


class StopperFeed:
    """Shows a Stopper the results of trials that ran in other processes, as it would have seen them in Tune."""

    def __init__(self, stopper: Any) -> None:
        self.stopper = stopper
        self.shown: set[int] = set()

    def __call__(self) -> None:
        if not isinstance(self.stopper, tune.Stopper):
            return
        from .ray_results import EndedTrial

        for number, status in sweep.journal.ended().items():
            if number not in self.shown:
                self.shown.add(number)
                for result in EndedTrial(number, status, "").results:
                    if result["pid"] != os.getpid():
                        self.stopper(result["trial_id"], {**result, **trial.numbers_in(result)})


def run_trial(experiment: Experiment) -> None:
    reports.begin()
    home = os.getcwd()
    try:
        train(experiment, experiment.config_for(trial.params()))
    finally:
        os.chdir(home)
        ray_start.end_trials_ray()
    with ray_session.progress() as now:
        if sweep.settings.metric and not now.iteration:
            raise worker.Failed(f'AdapterError: the trainable ended with no result; call tune.report({{"{sweep.settings.metric}": ...}})')


def train(experiment: Experiment, config: dict[str, Any]) -> None:
    goals = {**experiment.goals(), **sweep.settings.goals}
    ray_session.begin(experiment.name, config, experiment.resources(config), goals, experiment.options.get("stop"))
    os.environ["TUNE_ORIG_WORKING_DIR"] = os.getcwd()
    if os.environ.get("RAY_CHDIR_TO_TRIAL_DIR") != "0":
        os.chdir(ray_session.own_dir())
    (train_class if experiment.is_class else train_function)(experiment, copy_of(config))


def copy_of(config: dict[str, Any]) -> dict[str, Any]:
    """Keeps a trainable that changes its config from changing the next trial's. Data in it is not copied."""
    return {key: copy_of(value) if type(value) is dict else copy.copy(value) if type(value) is list else value for key, value in config.items()}


def train_function(experiment: Experiment, config: dict[str, Any]) -> None:
    returned = experiment.trainable(config)
    for result in returned if inspect.isgenerator(returned) else [returned]:
        if result is not None and result != {}:
            ray_session.report(result if isinstance(result, Mapping) else {DEFAULT_METRIC: result})


def train_class(experiment: Experiment, config: dict[str, Any]) -> None:
    options = {}
    # Where Tune still has this argument, a trainable without it logs to the home folder.
    if "logger_creator" in inspect.signature(tune.Trainable.__init__).parameters:
        options["logger_creator"] = lambda config: tune.logger.NoopLogger(config, ray_session.own_dir())
    trainable = experiment.trainable(config=config, **options)
    with ray_session.progress() as now:
        restored, earlier = now.restored, now.iteration
    if restored:
        trainable.restore(restored)
    every, at_end = experiment.checkpointing()

    def save(folder: str, is_last: bool) -> bool:
        wanted = is_last and (at_end or ray_session.carried_dir()) or every and (earlier + trainable.iteration) % every == 0
        if wanted:
            trainable.save(folder)
        return bool(wanted)

    try:
        while True:
            result = trainable.train()
            ray_session.take({**result, "training_iteration": earlier + trainable.iteration}, save)
    except worker.Stopped:
        trainable.stop()
        raise
