"""An Optuna study of 200 trials, each of which takes scikit-learn about 20 ms."""

import optuna
from sklearn.datasets import load_digits
from sklearn.svm import SVC

images, labels = load_digits(return_X_y=True)


def objective(trial: optuna.Trial) -> float:
    model = SVC(C=trial.suggest_float("c", 1, 100, log=True), gamma=trial.suggest_float("gamma", 2e-4, 1e-3, log=True))
    return float(model.fit(images[:700], labels[:700]).score(images[700:1000], labels[700:1000]))


study = optuna.create_study(direction="maximize")
study.optimize(objective, n_trials=200)
print(study.best_params)
