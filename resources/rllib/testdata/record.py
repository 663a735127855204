"""Print what the installed RLlib reserves for generated configurations."""

import json
import random

import ray
from ray.tune.registry import get_trainable_cls

CHOICES: dict[str, list[float]] = {
    "num_env_runners": [0, 1, 3, 8],
    "num_cpus_per_env_runner": [0.5, 1, 2],
    "num_gpus_per_env_runner": [0, 0.25],
    "num_cpus_for_main_process": [1, 2, 4],
    "num_gpus": [0, 1],
    "num_learners": [0, 1, 2],
    "num_cpus_per_learner": [1, 3],
    "num_gpus_per_learner": [0, 0.5, 1],
    "num_aggregator_actors_per_learner": [0, 2],
    "evaluation_num_env_runners": [0, 1, 2],
    "evaluation_interval": [1, 5],
    "enable_rl_module_and_learner": [True, True, False],
}


def main() -> None:
    rng = random.Random(0)
    lines: list[str] = []
    while len(lines) < 60:
        algo = rng.choice(["PPO", "DQN", "SAC", "IMPALA", "APPO"])
        config = {key: rng.choice(values) for key, values in CHOICES.items() if rng.random() < 0.5}
        try:
            bundles = get_trainable_cls(algo).default_resource_request(dict(config)).bundles
        except ValueError:  # RLlib refuses this combination.
            continue
        lines.append(json.dumps({"ray": ray.__version__, "algo": algo, "config": config, "bundles": bundles}))
    print("[\n" + ",\n".join(lines) + "\n]")


if __name__ == "__main__":
    main()
