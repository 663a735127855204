"""Trains a small network on scikit-learn's digits, and times its predictions."""

import argparse
import math
import time

import numpy as np
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier


def latency_ms(model: MLPClassifier, batch: np.ndarray) -> float:
    """Returns the least CPU time of some tries, which other trials hardly disturb."""
    times = []
    for _ in range(5):
        start = time.process_time()
        model.predict(batch)
        times.append(time.process_time() - start)
    return 1000 * min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lr", type=float, default=1e-3)
    parser.add_argument("--width", type=int, default=32)
    parser.add_argument("--depth", type=int, default=1)
    parser.add_argument("--epochs", type=int, default=27)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    images, digits = load_digits(return_X_y=True)
    images = images / 16
    x, x_rest, y, y_rest = train_test_split(images, digits, train_size=0.4, random_state=0)
    x_val, x_test, y_val, y_test = train_test_split(x_rest, y_rest, train_size=0.5, random_state=0)
    model = MLPClassifier(
        [args.width] * args.depth,
        learning_rate_init=args.lr,
        batch_size=64,
        random_state=np.random.RandomState(args.seed),
    )
    latency = math.inf
    for epoch in range(1, args.epochs + 1):
        model.partial_fit(x, y, classes=range(10))
        # Training does not change the latency, so each epoch refines the one figure.
        latency = min(latency, latency_ms(model, images[:1000]))
        print(
            f"epoch={epoch} val_acc={model.score(x_val, y_val):.4f} test_acc={model.score(x_test, y_test):.4f}",
            f"latency_ms={latency:.3f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
