"""Print one of Optuna's figures, for the benchmarks in speed_test.go.

Optuna is at its fastest here: in memory, with a random sampler and no logging.
"""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import optuna

Objective = Callable[[optuna.Trial], float]


def start_subprocess(trial: optuna.Trial) -> float:
    trial.suggest_float("x", 0, 1)
    return subprocess.run(["true"], check=True).returncode


def reporting(steps: int, *, ask: bool = False) -> Objective:
    def objective(trial: optuna.Trial) -> float:
        x: float = trial.suggest_float("x", 0, 1)
        for step in range(steps):
            trial.report(x, step)
            # The answer is ignored, so that each trial makes as many reports.
            if ask:
                trial.should_prune()
        return x

    return objective


def trials_a_second(objective: Objective, trials: int, jobs: int = 1) -> float:
    study = optuna.create_study(
        sampler=optuna.samplers.RandomSampler(seed=1),
        pruner=optuna.pruners.SuccessiveHalvingPruner(),
    )
    start = time.perf_counter()
    study.optimize(objective, n_trials=trials, n_jobs=jobs)
    return trials / (time.perf_counter() - start)


def reports_a_second(*, ask: bool) -> float:
    steps = 100
    return steps * trials_a_second(reporting(steps, ask=ask), 500)


def peak_mebibytes(objective: Objective, trials: int) -> float:
    trials_a_second(objective, trials)
    _, _, rest = Path("/proc/self/status").read_text().partition("VmHWM:")
    return int(rest.split()[0]) / 1024


FIGURES: dict[str, Callable[[], float]] = {
    "subprocesses/s": lambda: trials_a_second(start_subprocess, 2000, jobs=2),
    "reports/s": lambda: reports_a_second(ask=False),
    "reports-with-pruning/s": lambda: reports_a_second(ask=True),
    "1000-trials-MiB": lambda: peak_mebibytes(reporting(20), 1000),
    "100000-trials-MiB": lambda: peak_mebibytes(reporting(1), 100_000),
}

optuna.logging.set_verbosity(optuna.logging.WARNING)
print(FIGURES[sys.argv[1]]())
