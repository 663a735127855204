"""Trains PPO with Stable-Baselines3."""

import argparse

from stable_baselines3 import PPO


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--env", default="CartPole-v1")
    parser.add_argument("--lr", type=float, default=3e-4)
    parser.add_argument("--gamma", type=float, default=0.99)
    parser.add_argument("--batch-size", type=int, default=64)
    parser.add_argument("--timesteps", type=int, default=20_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    model = PPO(
        "MlpPolicy",
        args.env,
        learning_rate=args.lr,
        gamma=args.gamma,
        batch_size=args.batch_size,
        n_steps=1024,
        seed=args.seed,
        verbose=1,
    )
    model.learn(args.timesteps)


if __name__ == "__main__":
    main()
