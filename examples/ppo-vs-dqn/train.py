"""Trains PPO or DQN with Stable-Baselines3, briefly, and evaluates it as it goes."""

import argparse

import gymnasium as gym
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.evaluation import evaluate_policy
from stable_baselines3.common.monitor import Monitor

STEPS_PER_REPORT = 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--algo", choices=["PPO", "DQN"], default="PPO")
    parser.add_argument("--env", default="CartPole-v1")
    parser.add_argument("--lr", type=float, default=1e-3)
    parser.add_argument("--gamma", type=float, default=0.99)
    parser.add_argument("--steps", type=int, default=8192)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    shared = {"learning_rate": args.lr, "gamma": args.gamma, "seed": args.seed, "device": "cpu"}
    if args.algo == "PPO":
        model = PPO("MlpPolicy", args.env, n_steps=512, n_epochs=8, batch_size=128, **shared)
    else:
        model = DQN("MlpPolicy", args.env, target_update_interval=100, exploration_fraction=0.2, batch_size=64, **shared)
    evaluation = Monitor(gym.make(args.env))
    evaluation.reset(seed=args.seed)

    def report(_locals: dict[str, object], _globals: dict[str, object]) -> bool:
        if model.num_timesteps % STEPS_PER_REPORT == 0:
            mean, _ = evaluate_policy(model, evaluation, n_eval_episodes=2)
            print(f"steps={model.num_timesteps} return={mean:.1f}", flush=True)
        return True

    model.learn(args.steps, callback=report)


if __name__ == "__main__":
    main()
