"""Trains RLlib's PPO on CartPole, and prints each iteration as a line of JSON."""

import argparse
import itertools
import json

import ray
from ray.rllib.algorithms.ppo import PPOConfig


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lr", type=float, default=3e-4)
    parser.add_argument("--workers", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    # In a trial this starts a Ray of its own, with just the trial's share.
    ray.init(include_dashboard=False)
    print(f"Ray sees {ray.cluster_resources()['CPU']:g} CPUs")

    algorithm = (
        PPOConfig()
        .environment("CartPole-v1")
        .env_runners(num_env_runners=args.workers)
        .training(lr=args.lr, train_batch_size_per_learner=1000, num_epochs=8)
        .debugging(seed=args.seed)
        .build_algo()
    )
    for iteration in itertools.count(1):
        returns = algorithm.train()["env_runners"]["episode_return_mean"]
        print(json.dumps({"training_iteration": iteration, "episode_return_mean": float(returns)}))


if __name__ == "__main__":
    main()
