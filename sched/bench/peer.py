"""Print the points that a sampler of Optuna's proposes, and read their outcomes."""

import json
import math
import sys
import warnings

import optuna

SETTINGS = json.loads(sys.argv[1])


def objective(trial: optuna.Trial) -> list[float]:
    choices: int = SETTINGS["choices"]
    ranges: int = SETTINGS["parameters"] - bool(choices)
    point = [trial.suggest_float(f"x{d}", 0, 1) for d in range(ranges)]
    if choices:
        point.append(trial.suggest_categorical("choice", list(range(choices))))
    print(json.dumps(point), flush=True)
    outcome = json.loads(input())
    trial.set_user_attr("excess", outcome["excess"])
    return outcome["losses"] or [math.nan]


def excess(trial: optuna.trial.FrozenTrial) -> list[float]:
    return [trial.user_attrs["excess"]]


warnings.simplefilter("ignore")
optuna.logging.set_verbosity(optuna.logging.ERROR)
sampler = getattr(optuna.samplers, SETTINGS["sampler"])(
    seed=SETTINGS["seed"], constraints_func=excess if SETTINGS["limited"] else None
)
study = optuna.create_study(sampler=sampler, directions=["minimize"] * SETTINGS["objectives"])
study.optimize(objective, n_trials=SETTINGS["trials"])
