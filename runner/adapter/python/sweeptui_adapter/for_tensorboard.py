"""Reports the scalars that PyTorch's or tensorboardX's SummaryWriter is given, which it may hold back for minutes."""

from __future__ import annotations

import atexit
import os
import re
from collections.abc import Mapping
from types import ModuleType
from typing import Any

from . import sweep, trial
from .patching import tap

reports = trial.Reports("tensorboard")
curves: set[str] = set()
# The open writers, each with the name that tells it from the others.
writers: dict[int, str] = {}
# The writer that has given the metric under its plain tag.
metric_writer: list[str] = []


def install(library: ModuleType) -> None:
    tap(library.SummaryWriter, "__init__", note_writer)
    tap(library.SummaryWriter, "close", lambda self: writers.pop(id(self), None))
    tap(library.SummaryWriter, "add_scalar", lambda self, tag, scalar_value, global_step: report(self, {tag: scalar_value}, global_step))
    tap(library.SummaryWriter, "add_scalars", report_scalars)
    tap(library.SummaryWriter, "add_hparams", report_at_exit)


def note_writer(self: Any) -> None:
    """Names a writer by the split in its folder's name. The rest of that is often the time, and differs in each trial."""
    folder = os.path.basename(os.path.normpath(str(getattr(self, "log_dir", None) or getattr(self, "logdir", ""))))
    split = re.search(r"(?<![a-z])(train|val|eval|test|dev)[a-z]*", folder.lower())
    writers[id(self)] = split[0] if split else f"writer{len(writers) + 1}"


def report_scalars(self: object, main_tag: str, tag_scalar_dict: Mapping[str, object], global_step: int | None) -> None:
    report(self, {f"{main_tag}/{tag}": value for tag, value in tag_scalar_dict.items()}, global_step)


def report(writer: object, values: Mapping[str, object], step: int | None) -> None:
    curves.update(values)
    reports.send({"step": step or 0, **{series(writers.get(id(writer), ""), tag): value for tag, value in values.items()}})


def series(writer: str, tag: str) -> str:
    """TensorBoard draws a curve for each writer of a tag, so with several writers the tag alone names none."""
    metric = sweep.settings.metric
    if tag != metric:
        return f"{writer}/{tag}" if writer and len(writers) > 1 or metric == f"{writer}/{tag}" else tag
    if metric_writer and metric_writer != [writer] and metric_writer[0] in writers.values():
        trial.fail(f'two writers log {tag}; set metric.name to "{metric_writer[0]}/{tag}" or "{writer}/{tag}"')
    metric_writer[:] = [writer]
    return tag


def report_at_exit(metric_dict: Mapping[str, object]) -> None:
    """Beside a curve of the same name, a value of add_hparams is a placeholder or a summary, and no point of it."""

    def report_rest() -> None:
        reports.send({tag: value for tag, value in metric_dict.items() if tag not in curves})
        curves.update(metric_dict)

    # The last call is the first to run at exit, and so its values are the ones that count.
    atexit.register(report_rest)
