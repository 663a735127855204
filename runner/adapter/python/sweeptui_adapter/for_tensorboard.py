"""Reports the scalars that PyTorch's or tensorboardX's SummaryWriter is given, which it may hold back for minutes."""

from __future__ import annotations

import atexit
from collections.abc import Mapping
from types import ModuleType

from . import trial
from .patching import tap

reports = trial.Reports("tensorboard")
curves: set[str] = set()


def install(library: ModuleType) -> None:
    tap(library.SummaryWriter, "add_scalar", report_scalar)
    tap(library.SummaryWriter, "add_scalars", report_scalars)
    tap(library.SummaryWriter, "add_hparams", report_at_exit)


def report_scalar(tag: str, scalar_value: object, global_step: int | None) -> None:
    curves.add(tag)
    reports.send({"step": global_step or 0, tag: scalar_value})


def report_scalars(main_tag: str, tag_scalar_dict: Mapping[str, object], global_step: int | None) -> None:
    values = {f"{main_tag}/{tag}": value for tag, value in tag_scalar_dict.items()}
    curves.update(values)
    reports.send({"step": global_step or 0, **values})


def report_at_exit(metric_dict: Mapping[str, object]) -> None:
    """Beside a curve of the same name, a value of add_hparams is a placeholder or a summary, and no point of it."""

    def report_rest() -> None:
        reports.send({tag: value for tag, value in metric_dict.items() if tag not in curves})
        curves.update(metric_dict)

    # The last call is the first to run at exit, and so its values are the ones that count.
    atexit.register(report_rest)
