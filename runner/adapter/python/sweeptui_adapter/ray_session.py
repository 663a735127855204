"""Answers what a trainable asks of Tune, in whichever of the trial's processes it asks.

Its state is in the trial's files, since those processes share nothing else.
"""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import shutil
import socket
import sys
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import ray
from ray import train, tune

from . import sweep, trial, worker
from .patching import replace
from .space import label

reports = trial.Reports("ray")
# What Tune adds to each result that says nothing about the trial.
BOOKKEEPING = {"config", "pid", "timestamp", "done", "should_checkpoint", "time_since_restore", "iterations_since_restore"}
RESULTS_FILE = "result.json"


def trial_id(number: int) -> str:
    return f"{number:05d}"


def trial_dir(trial_folder: str, number: int) -> str:
    return os.path.join(trial_folder, "ray", trial_id(number))


def own_dir() -> str:
    return trial_dir(trial.folder(), trial.number())


def carried_dir() -> str:
    """Returns the folder in which population based training takes a checkpoint from one segment to the next."""
    return trial.variable("CHECKPOINT_DIR")


@dataclass
class Progress:
    name: str = ""
    bundles: list[dict[str, float]] = field(default_factory=list)
    goals: dict[str, float] = field(default_factory=dict)
    iteration: int = 0
    seconds: float = 0
    reported_at: float = 0
    step: float = 0
    checkpoints: int = 0
    # The checkpoint that the trial goes on from, and its latest.
    restored: str = ""
    latest: str = ""
    done: bool = False


@contextlib.contextmanager
def progress() -> Iterator[Progress]:
    """Lends the trial's progress to one of its processes at a time."""
    with open(os.path.join(trial.folder(), ".progress"), "a+", encoding="utf-8") as file:
        with contextlib.suppress(OSError):  # some network file systems have no locks
            fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        before = file.read()
        now = Progress(**json.loads(before or "{}"))
        yield now
        if (after := json.dumps(asdict(now))) != before:
            file.truncate(0)
            file.write(after)


class Session:
    """What only the trial's own process has."""

    def __init__(self, config: dict[str, Any], stopper: Any) -> None:
        self.config, self.stopper = config, stopper
        self.thread = worker.thread_id()


session: Session | None = None


def begin(name: str, config: dict[str, Any], resources: Any, goals: dict[str, float], stopper: Any) -> None:
    global session
    session = Session(config, stopper)
    os.makedirs(own_dir(), exist_ok=True)
    os.environ["SWEEPTUI_TUNING"] = "1"
    record = trial.Record(trial.folder())
    with progress() as now:
        # A retry goes on from the trial's last checkpoint, as in Tune.
        resumed = read_carried() if carried_dir() else last_saved(now.latest)
        vars(now).update(resumed or asdict(Progress()))
        now.name, now.bundles, now.goals = name, resources.bundles, goals
        now.restored, now.reported_at, now.done = now.latest, time.time(), False
    if not resumed:
        record.clear()
        open(os.path.join(own_dir(), RESULTS_FILE), "w").close()
    record.add("config", ray.cloudpickle.dumps(config))


def last_saved(checkpoint: str) -> dict[str, Any] | None:
    path = os.path.join(trial.folder(), ".saved")
    if not os.path.isdir(checkpoint) or not os.path.exists(path):
        return None
    with open(path, encoding="utf-8") as file:
        return dict(json.load(file))


def read_carried() -> dict[str, Any] | None:
    path = os.path.join(carried_dir(), "progress.json")
    if not os.path.exists(path):
        return None
    with open(path, encoding="utf-8") as file:
        carried = dict(json.load(file))
    return {**carried, "latest": carried["latest"] and os.path.join(carried_dir(), "checkpoint")}


def carry(now: Progress) -> None:
    kept = os.path.join(carried_dir(), "checkpoint")
    if now.latest and now.latest != kept:
        shutil.rmtree(kept, ignore_errors=True)
        shutil.copytree(now.latest, kept)
    with open(os.path.join(carried_dir(), "progress.json"), "w", encoding="utf-8") as file:
        json.dump(asdict(now), file)


def take(metrics: Mapping[str, Any], save: Callable[[str, bool], bool]) -> None:
    """Takes one result, and raises Stopped if that ends the trial.

    save is given a folder and whether the result is the last, and says if it has put a checkpoint there.
    """
    with progress() as now:
        if now.done:
            raise worker.Stopped
        result = completed(metrics, now)
        numbers = trial.numbers_in({key: value for key, value in result.items() if key not in BOOKKEEPING})
        before, now.step = now.step, numbers.get(sweep.settings.step, now.iteration)
        pauses = bool(carried_dir()) and now.step >= float(trial.variable("UNTIL", "inf"))
        result["done"] = is_last(result, numbers, now)
        now.done = result["done"] or pauses
        checkpoint = os.path.join(own_dir(), f"checkpoint_{now.checkpoints:06d}")
        result["checkpoint_dir_name"] = None
        if save(checkpoint, now.done):
            now.checkpoints, now.latest = now.checkpoints + 1, checkpoint
            result["checkpoint_dir_name"] = os.path.basename(checkpoint)
            sweep.write(os.path.join(trial.folder(), ".saved"), json.dumps(asdict(now)))
        if pauses:
            carry(now)
        keep(result)
    # A result without the metric is not judged.
    with worker.awaiting_verdict(before if sweep.settings.metric in numbers and not now.done else now.step, now.step):
        reports.send(numbers)
    if now.done:
        raise worker.Stopped


def completed(metrics: Mapping[str, Any], now: Progress) -> dict[str, Any]:
    """Adds the fields that Tune gives every result."""
    moment = time.time()
    seconds = metrics.get("time_this_iter_s") or moment - now.reported_at
    now.iteration, now.seconds, now.reported_at = now.iteration + 1, now.seconds + seconds, moment
    return {
        "training_iteration": now.iteration,
        **metrics,
        "trial_id": trial_id(trial.number()),
        "date": time.strftime("%Y-%m-%d_%H-%M-%S"),
        "timestamp": int(moment),
        "time_this_iter_s": seconds,
        "time_total_s": now.seconds,
        "pid": os.getpid(),
        "hostname": socket.gethostname(),
    }


def is_last(result: dict[str, Any], numbers: dict[str, float], now: Progress) -> bool:
    if session and callable(session.stopper):
        stopper = session.stopper
        ends_trial = stopper(result["trial_id"], {**result, **numbers, "config": session.config})
        if isinstance(stopper, tune.Stopper) and stopper.stop_all() and not sweep.PROBING:
            sweep.end_search(f"the script's {type(stopper).__name__} ended the experiment")
            return True
        if ends_trial:
            return True
    return bool(result.get("done")) or any(key in numbers and numbers[key] >= goal for key, goal in now.goals.items())


def keep(result: dict[str, Any]) -> None:
    """Writes a result for the closing run, and where Tune's own tools look for it."""
    result = {key: value for key, value in result.items() if key != "config"}
    trial.Record(trial.folder()).add("result", ray.cloudpickle.dumps(result))
    line = json.dumps({**label(result), "config": label(session.config) if session else {}})
    trial.append(os.path.join(own_dir(), RESULTS_FILE), line.encode() + b"\n")


def report(metrics: Mapping[str, Any], checkpoint: Any = None, **_: object) -> None:
    def save(folder: str, _: bool) -> bool:
        if checkpoint is not None:
            checkpoint.to_directory(folder)
        return checkpoint is not None

    try:
        take(metrics, save)
    except worker.Stopped:
        if session and session.thread == worker.thread_id():
            raise
        sys.exit(0)  # as Tune ends the thread of a function


def get_checkpoint() -> Any:
    with progress() as now:
        return tune.Checkpoint.from_directory(now.restored) if now.restored else None


class Context:
    """Stands in for tune.TuneContext."""

    def get_trial_id(self) -> str:
        return trial_id(trial.number())

    def get_trial_dir(self) -> str:
        return own_dir()

    def get_experiment_name(self) -> str:
        with progress() as now:
            return now.name

    def get_trial_name(self) -> str:
        return f"{self.get_experiment_name()}_{self.get_trial_id()}"

    def get_trial_resources(self) -> Any:
        with progress() as now:
            return tune.PlacementGroupFactory(now.bundles)

    def get_world_rank(self) -> None:
        """A trial of Tune is no worker of Ray Train."""

    get_world_size = get_local_rank = get_local_world_size = get_node_rank = get_world_rank


def in_actor() -> bool:
    return bool(ray.is_initialized() and ray.get_runtime_context().get_actor_id())


def install() -> None:
    real_context = tune.get_context

    def is_ours(of_train: bool) -> bool:
        """An actor may be a worker of Ray Train, or a trial of a real Tune that runs inside this one."""
        if not trial.variable("TUNING"):
            return False
        if not in_actor():
            return True
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return not of_train and real_context().get_trial_id() is None

    def answer(module: Any, name: str, ours: Callable[..., Any]) -> None:
        replace(module, name, lambda original, *a, **k: (ours if is_ours(module is train) else original)(*a, **k))

    for module in tune, train:
        answer(module, "report", report)
        answer(module, "get_checkpoint", get_checkpoint)
        answer(module, "get_context", Context)

    def answer_property(name: str, ours: Callable[[], object]) -> None:
        original = getattr(tune.Trainable, name)
        setattr(tune.Trainable, name, property(lambda trainable: ours() if session else original.fget(trainable)))

    context = Context()
    answer_property("trial_id", context.get_trial_id)
    answer_property("trial_name", context.get_trial_name)
    answer_property("trial_resources", context.get_trial_resources)
    answer_property("logdir", own_dir)
