"""An Optuna study of 60 trials, each of which trains a small network with PyTorch."""

import optuna
from perceptron import train


def objective(trial: optuna.Trial) -> float:
    *_, last = train(trial.suggest_float("lr", 1e-3, 0.3, log=True), 10)
    return last


study = optuna.create_study()
study.optimize(objective, n_trials=60)
print(study.best_params)
