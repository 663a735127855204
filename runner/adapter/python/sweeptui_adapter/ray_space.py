"""Reads the variables of a Ray Tune config, and puts values in their place."""

from __future__ import annotations

import math
import random
from collections.abc import Iterator
from typing import Any

import numpy
from ray.tune.search import sample

from . import trial
from .space import MOST_LISTED, Domain


def is_grid(node: object) -> bool:
    return isinstance(node, dict) and list(node) == ["grid_search"]


def is_variable(node: object) -> bool:
    return isinstance(node, (sample.Domain, Domain)) or is_grid(node)


def variables(node: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    if is_variable(node):
        yield path, node
    elif isinstance(node, (dict, list, tuple)):
        for key, child in node.items() if isinstance(node, dict) else enumerate(node):
            yield from variables(child, (*path, str(key)))


def domain_of(variable: Any) -> Domain | None:
    """Returns None for a variable that only Ray can draw, such as sample_from."""
    if isinstance(variable, Domain):
        return variable
    if is_grid(variable):
        return Domain("choice", list(variable["grid_search"]))
    if isinstance(variable, sample.Categorical):
        return Domain("choice", variable.categories)
    sampler, q = variable.get_sampler(), None
    if isinstance(sampler, sample.Quantized):
        sampler, q = sampler.sampler, sampler.q
    if isinstance(sampler, sample.Normal):
        return Domain("normal", [sampler.mean, sampler.sd], round=q and float(q))
    if not isinstance(sampler, (sample.Uniform, sample.LogUniform)):
        return None
    log = "log" if isinstance(sampler, sample.LogUniform) else ""
    if isinstance(variable, sample.Integer) and q in (None, 1):
        return Domain(log + "int", [variable.lower, variable.upper - 1])  # Ray leaves out the upper bound
    if isinstance(variable, sample.Integer) and q:
        return Domain(log + "int", [math.ceil(variable.lower / q) * q, variable.upper // q * q], step=q)
    bounds = [variable.lower, variable.upper]
    return Domain("loguniform", bounds, round=q and float(q)) if log else Domain("uniform", bounds, step=q)


def as_variables(mutations: Any) -> Any:
    """Turns PBT's hyperparam_mutations into the variables of a config."""
    if isinstance(mutations, dict) and not is_grid(mutations):
        return {key: as_variables(mutation) for key, mutation in mutations.items()}
    if isinstance(mutations, (list, tuple)):
        return sample.Categorical(mutations)
    if is_variable(mutations):
        return mutations
    # A function shows its range only by being called.
    drawn = [mutations() for _ in range(1000)]
    distinct = [value for i, value in enumerate(drawn[:200]) if value not in drawn[:i]]
    if len(distinct) <= MOST_LISTED or not all(isinstance(value, (int, float)) for value in drawn):
        return sample.Categorical(distinct)
    return Domain("int" if all(isinstance(value, int) for value in drawn) else "uniform", [min(drawn), max(drawn)])


def merge(node: Any, given: Any, name: str = "") -> Any:
    """Returns the config with the given values in it. They may also replace constants, or add keys."""
    if is_variable(node):
        domain = domain_of(node)
        return domain.restore(name, given) if domain else given
    if not isinstance(given, dict) or not isinstance(node, (dict, list, tuple)):
        return given
    if not isinstance(node, dict):
        return type(node)(merge(item, given[str(i)], f"{name}.{i}") if str(i) in given else item for i, item in enumerate(node))
    keys = {str(key): key for key in node}
    return {
        **node,
        **{
            keys.get(key, key): merge(node.get(keys.get(key)), value, f"{name}.{key}".lstrip(".")) for key, value in given.items()
        },
    }


def nest(flat: dict[tuple[str, ...], Any]) -> dict[str, Any]:
    nested: dict[str, Any] = {}
    for path, value in flat.items():
        group = nested
        for key in path[:-1]:
            group = group.setdefault(key, {})
        group[path[-1]] = value
    return nested


def draw_rest(config: dict[str, Any]) -> dict[str, Any]:
    """Draws the variables that are left, from the trial's seed.

    With the script's own seed, every trial would draw the same values.
    """
    states = random.getstate(), numpy.random.get_state()
    seed = trial.seed()
    random.seed(seed)
    numpy.random.seed(seed)
    while left := list(variables(config)):
        # A sample_from may read the other values, so it comes last.
        path, variable = min(left, key=lambda found: isinstance(found[1], sample.Function))
        domain = domain_of(variable)
        value = random.choice(domain.listed()) if domain and domain.kind == "choice" else variable.sample(config)
        config = merge(config, nest({path: value}))
    random.setstate(states[0])
    numpy.random.set_state(states[1])
    return config
