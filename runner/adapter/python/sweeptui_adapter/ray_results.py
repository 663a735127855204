"""The sweep's results as Tune returns them. Tune's own classes can be filled only by its controller."""

from __future__ import annotations

import math
import os
import shutil
from typing import Any

import pandas
import pyarrow.fs
import ray
from ray import tune
from ray.tune.utils import flatten_dict

from . import ray_session, sweep, trial
from .ray_experiment import DEFAULT_METRIC, Experiment


class EndedTrial:
    """Has the attributes of Tune's Trial that scripts and ExperimentAnalysis read."""

    def __init__(self, number: int, status: str, name: str) -> None:
        folder = sweep.trial_folder(number)
        self.trial_id, self.path = ray_session.trial_id(number), ray_session.trial_dir(folder, number)
        self.trainable_name, self.local_path = name, self.path
        self.status = "TERMINATED" if status in ("completed", "pruned") else "ERROR"
        self.error = tune.TuneError(f"trial {number} {status}; see {folder}") if self.status == "ERROR" else None
        self.config: dict[str, Any] = {}
        self.results: list[dict[str, Any]] = []
        for kind, pickled in trial.Record(folder).entries():
            if kind == "config":
                self.config = ray.cloudpickle.loads(pickled)
                continue
            result = {**ray.cloudpickle.loads(pickled), "config": self.config}
            # A retry repeats what came after its checkpoint.
            while self.results and self.results[-1]["training_iteration"] >= result["training_iteration"]:
                self.results.pop()
            self.results.append(result)
        if status == "pruned":
            self.drop_results_after(sweep.journal.pruned_at.get(number, math.inf))
        self.last_result: dict[str, Any] = self.results[-1] if self.results else {"config": self.config, "trial_id": self.trial_id}
        self.last_result["done"] = self.status == "TERMINATED"

    def drop_results_after(self, step: float) -> None:
        """A process that reports from elsewhere runs on until the signal comes."""
        self.results = [r for r in self.results if flatten_dict(r).get(sweep.settings.step or "training_iteration", 0) <= step]

    def __repr__(self) -> str:
        return f"{self.trainable_name}_{self.trial_id}"

    @property
    def metric_analysis(self) -> dict[str, dict[str, float]]:
        if "analysis" not in vars(self):
            curves: dict[str, list[float]] = {}
            for result in self.results:
                for name, value in trial.numbers_in(result).items():
                    curves.setdefault(name, []).append(value)
            self.analysis = {name: scopes(curve) for name, curve in curves.items()}
        return self.analysis

    @property
    def checkpoints(self) -> list[tuple[Any, dict[str, Any]]]:
        saved = [result for result in self.results if result["checkpoint_dir_name"]]
        return [(tune.Checkpoint.from_directory(os.path.join(self.path, result["checkpoint_dir_name"])), result) for result in saved]

    @property
    def checkpoint(self) -> Any:
        return self.checkpoints[-1][0] if self.checkpoints else None

    def dataframe(self) -> Any:
        return pandas.json_normalize(self.results, sep="/")


def scopes(curve: list[float]) -> dict[str, float]:
    means = {"avg": curve, "last-5-avg": curve[-5:], "last-10-avg": curve[-10:]}
    return {"max": max(curve), "min": min(curve), "last": curve[-1], **{name: sum(v) / len(v) for name, v in means.items()}}


class Analysis(tune.ExperimentAnalysis):  # type: ignore[misc]
    def __init__(self, experiment: Experiment) -> None:
        options, ended = experiment.options, sweep.journal.ended()
        self.default_mode = options.get("mode")
        self.default_metric = options.get("metric") or self.default_mode and DEFAULT_METRIC
        # In Tune, a member that PBT replaces lives on as the copy.
        replaced = "pruned" if experiment.mutations else None
        self.trials = [EndedTrial(number, ended[number], experiment.name) for number in sorted(ended) if ended[number] != replaced]
        self.path = os.path.join(sweep.FOLDER, "trials")
        storage = os.path.expanduser(options.get("storage_path") or "")
        if storage and "://" not in storage:
            self.move_to(os.path.join(os.path.abspath(storage), options.get("name") or os.path.basename(sweep.FOLDER)))
        self.dataframes = {t.trial_id: t.dataframe() for t in self.trials}

    def move_to(self, path: str) -> None:
        """Gives the script's own storage each trial's folder, beside whatever an earlier experiment left there."""
        self.path = path
        for ended in self.trials:
            stored = os.path.join(path, f"{ended}_{os.path.basename(sweep.FOLDER)}")
            if os.path.isdir(ended.path):
                shutil.copytree(ended.path, stored, symlinks=True, copy_function=link_or_copy, dirs_exist_ok=True)
                ended.path = ended.local_path = stored

    @property
    def experiment_path(self) -> str:
        return self.path

    @property
    def trial_dataframes(self) -> dict[str, Any]:
        return self.dataframes

    def get_best_checkpoint(self, trial: EndedTrial, metric: str | None = None, mode: str | None = None) -> Any:
        metric = metric or self.default_metric or "training_iteration"
        scored = [(flatten_dict(result).get(metric, math.nan), checkpoint) for checkpoint, result in trial.checkpoints]
        best = min if (mode or self.default_mode) == "min" else max
        return best((pair for pair in scored if not math.isnan(pair[0])), key=lambda pair: pair[0], default=(0, None))[1]

    def __getstate__(self) -> dict[str, Any]:
        return dict(vars(self))


def link_or_copy(source: str, target: str) -> None:
    if os.path.lexists(target):
        os.remove(target)
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


class Results(tune.ResultGrid):  # type: ignore[misc]
    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.results = [
            tune.Result(
                metrics=dict(ended.last_result),
                checkpoint=ended.checkpoint,
                error=ended.error,
                path=ended.path,
                metrics_dataframe=analysis.dataframes[ended.trial_id],
                best_checkpoints=ended.checkpoints,
            )
            for ended in analysis.trials
        ]

    @property
    def experiment_path(self) -> str:
        return self.analysis.experiment_path

    @property
    def filesystem(self) -> Any:
        return pyarrow.fs.LocalFileSystem()

    @property
    def num_errors(self) -> int:
        return len(self.errors)

    @property
    def num_terminated(self) -> int:
        return len(self) - self.num_errors

    def get_best_result(
        self, metric: str | None = None, mode: str | None = None, scope: str = "last", filter_nan_and_inf: bool = True
    ) -> Any:
        best = self.analysis.get_best_trial(metric, mode, scope, filter_nan_and_inf)
        if best is None:
            raise RuntimeError(f"no trial has a value of {metric or self.analysis.default_metric}")
        return self.results[self.analysis.trials.index(best)]

    def get_dataframe(self, filter_metric: str | None = None, filter_mode: str | None = None) -> Any:
        return self.analysis.dataframe(filter_metric, filter_mode)

    def __len__(self) -> int:
        return len(self.results)

    def __getitem__(self, i: int) -> Any:
        return self.results[i]

    def __repr__(self) -> str:
        return f"ResultGrid<{self.results!r}>"
