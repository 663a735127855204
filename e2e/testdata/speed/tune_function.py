"""A Ray Tune experiment of 20 trials, each of which reports ten times and computes for about 0.1 s."""

from ray import tune


def train(config: dict[str, float]) -> None:
    for epoch in range(1, 11):
        sum(range(500_000))
        tune.report({"loss": config["lr"] + 1 / epoch})


search = tune.TuneConfig(metric="loss", mode="min", num_samples=20)
results = tune.Tuner(train, param_space={"lr": tune.loguniform(1e-4, 0.1)}, tune_config=search).fit()
print(results.get_best_result().config)
