"""Train one RLlib configuration, and print each result as a line of JSON."""

import argparse
import json
import numbers
from typing import Any

import ray
from ray.tune.registry import get_trainable_cls


def flatten(result: dict[str, Any], prefix: str = "") -> dict[str, float]:
    flat: dict[str, float] = {}
    for key, value in result.items():
        if isinstance(value, dict) and key != "config":
            flat.update(flatten(value, prefix + str(key) + "/"))
        elif isinstance(value, numbers.Real):
            flat[prefix + str(key)] = float(value)
    return flat


parser = argparse.ArgumentParser()
for option in ("--run", "--env", "--local-dir", "--restore"):
    parser.add_argument(option)
parser.add_argument("--config", type=json.loads)
parser.add_argument("--stop", type=json.loads, default={})
parser.add_argument("--checkpoint-freq", type=int, default=0)
parser.add_argument("--checkpoint-at-end", action="store_true")
args = parser.parse_args()

ray.init(include_dashboard=False)
config = get_trainable_cls(args.run).get_default_config()
# RLlib would take model_config from a dictionary only under a private name.
if "model_config" in args.config:
    config.rl_module(model_config=args.config.pop("model_config"))
algorithm = config.update_from_dict(args.config).environment(args.env).build_algo()
if args.restore:
    algorithm.restore_from_path(args.restore)
done = False
while not done:
    result = flatten(algorithm.train())
    print(json.dumps(result), flush=True)
    done = any(key in result and result[key] >= goal for key, goal in args.stop.items())
    due = args.checkpoint_freq and algorithm.iteration % args.checkpoint_freq == 0
    if due or (done and args.checkpoint_at_end):
        algorithm.save_to_path(args.local_dir + "/checkpoint")
algorithm.stop()
