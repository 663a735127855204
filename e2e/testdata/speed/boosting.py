"""Trains LightGBM on made-up data, with as many threads as it finds cores, and prints its loss."""

import argparse

import lightgbm
import numpy

parser = argparse.ArgumentParser()
parser.add_argument("--lr", type=float, default=0.05)
rng = numpy.random.default_rng(0)
inputs = rng.normal(size=(60_000, 40))
targets = numpy.sin(inputs) @ rng.normal(size=40)
model = lightgbm.LGBMRegressor(n_estimators=200, learning_rate=parser.parse_args().lr, verbose=-1)
model.fit(inputs[:50_000], targets[:50_000])
print(f"val_loss={numpy.mean((model.predict(inputs[50_000:]) - targets[50_000:]) ** 2):.4f}")
