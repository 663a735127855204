"""Explores random branching functions, and holds the drafted conditions to the functions themselves."""

import itertools
import random
from collections.abc import Callable, Iterator
from typing import Any

from sweeptui_adapter import conditions
from sweeptui_adapter.branches import Explorer
from sweeptui_adapter.findings import Findings
from sweeptui_adapter.space import Domain

DOMAINS = [
    Domain("choice", ["a", "b", "c"]),
    Domain("choice", [True, False]),
    Domain("int", [1, 4], 1),
    Domain("uniform", [0.0, 1.0]),
]
# A parameter, and the blocks that run for some of its values.
Block = list[tuple[str, Domain, list[tuple[list[Any], "Block"]]]]


def random_block(rng: random.Random, names: Iterator[str], depth: int) -> Block:
    block: Block = []
    for _ in range(rng.randint(1, 2)):
        name, domain = next(names), rng.choice(DOMAINS)
        values = domain.listed()
        arms = range(rng.randint(0, 2) if depth and values else 0)
        block.append(
            (
                name,
                domain,
                [(rng.sample(values, rng.randint(1, len(values) - 1)), random_block(rng, names, depth - 1)) for _ in arms],
            )
        )
    return block


def execute(block: Block, choose: Callable[[str, Domain], Any]) -> dict[str, Any]:
    asked = {}
    for name, domain, arms in block:
        asked[name] = choose(name, domain)
        for values, inner in arms:
            if asked[name] in values:
                asked.update(execute(inner, choose))
    return asked


def holds(when: str, values: dict[str, Any]) -> bool:
    try:
        return bool(eval(when or "true", {"true": True, "false": False}, values))
    except NameError:  # it reads a parameter that is inactive
        return False


def check(seed: int) -> None:
    rng = random.Random(seed)
    block = random_block(rng, (f"p{i}" for i in itertools.count()), 3)
    explorer: Explorer = Explorer(lambda: execute(block, explorer.choose), lambda: None)
    explorer.explore()
    found = Findings("optuna")
    conditions.describe(explorer.runs, found)
    assert not found.notes, (seed, found.notes)
    for _ in range(50):
        asked = execute(block, lambda _, domain: rng.choice(domain.samples()))
        active = {param.path[0] for param in found.params if holds(param.when, asked)}
        assert active == set(asked), (seed, asked, found.params)


for seed in range(30):
    check(seed)
