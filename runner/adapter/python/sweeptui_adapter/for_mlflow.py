"""Reports what a script logs to MLflow. The fluent calls and autologging all go through the client."""

from __future__ import annotations

from collections.abc import Sequence
from types import ModuleType
from typing import Any

from . import trial
from .patching import tap

reports = trial.Reports("mlflow")


def install(mlflow: ModuleType) -> None:
    tap(mlflow.tracking.MlflowClient, "log_metric", report_one)
    tap(mlflow.tracking.MlflowClient, "log_batch", report_batch)


def report_one(key: str, value: float, step: int | None) -> None:
    reports.send({"step": step or 0, key: value})


def report_batch(metrics: Sequence[Any]) -> None:
    by_step: dict[int, dict[str, float]] = {}
    for metric in metrics:
        by_step.setdefault(metric.step, {"step": metric.step})[metric.key] = metric.value
    for values in by_step.values():
        reports.send(values)
