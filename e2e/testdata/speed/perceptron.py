"""Trains a small network on made-up data with PyTorch, and prints its loss after each epoch."""

import argparse
from collections.abc import Iterator

import torch

torch.manual_seed(0)
inputs = torch.randn(5120, 64)
labels = (inputs @ torch.randn(64, 10)).argmax(1)


def train(lr: float, epochs: int) -> Iterator[float]:
    model = torch.nn.Sequential(torch.nn.Linear(64, 256), torch.nn.ReLU(), torch.nn.Linear(256, 10))
    optimizer, loss = torch.optim.SGD(model.parameters(), lr), torch.nn.CrossEntropyLoss()
    for _ in range(epochs):
        for batch in torch.randperm(4096).split(64):
            optimizer.zero_grad()
            loss(model(inputs[batch]), labels[batch]).backward()
            optimizer.step()
        yield loss(model(inputs[4096:]), labels[4096:]).item()


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--lr", type=float, default=0.05)
    for epoch, loss in enumerate(train(parser.parse_args().lr, 60), 1):
        print(f"epoch={epoch} val_loss={loss:.4f}")
