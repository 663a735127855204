"""Writes what Tune would reserve for a trial as bundles, with formulas where that depends on the config."""

from __future__ import annotations

import contextlib
import itertools
import random
import re
import sys
from typing import Any

from .findings import Findings, Param
from .ray_experiment import Experiment
from .space import Domain, literal

# Ray's name for each figure of a bundle, and the sweep file's.
KEYS = {"count": "count", "CPU": "cpu", "GPU": "gpu", "memory": "memory"}
Path = tuple[str, ...]
Point = dict[Path, Any]
# A bundle in Ray's terms, with the number of its copies.
Group = dict[str, float]
# One figure of a bundle at each point that was tried.
Figures = list[tuple[Point, float]]


def describe_resources(experiment: Experiment, found: Findings) -> None:
    request = experiment.resources(experiment.config_at(experiment.first_point()))
    counts = counts_that_matter(experiment, request)
    found.params += [Param(list(path), {"choice": values[:1]}) for path, values in counts.items()]
    shapes = []
    for point in points_to_try({**{path: spread(domain) for path, domain in experiment.domains.items()}, **counts}):
        with contextlib.suppress(ValueError):  # RLlib refuses some mixes of values
            shapes.append((point, groups_of(experiment.resources(experiment.config_at(point)).bundles)))

    listed = [path for path, domain in experiment.domains.items() if domain.listed()]
    names = ["driver", "worker", *(f"worker{n}" for n in range(2, 100))][request.head_bundle_is_empty :]
    for i in range(max(len(groups) for _, groups in shapes)):
        groups = [(point, groups[i] if i < len(groups) else {}) for point, groups in shapes]
        found.bundles[names[i]] = describe_bundle(names[i], groups, listed, found)
    if list(found.bundles) == ["driver"]:
        found.resources = found.bundles.pop("driver")
    elif request.strategy != "PACK":
        found.resources["strategy"] = request.strategy
    if "ray.tune.integration.ray_train" in sys.modules:
        found.note("Tune does not reserve Ray Train's workers; add them under [resources], or the trial's Ray will wait for them")


def describe_bundle(name: str, groups: list[tuple[Point, Group]], listed: list[Path], found: Findings) -> dict[str, float | str]:
    bundle: dict[str, float | str] = {}
    for ray_key, key in KEYS.items():
        # Where the bundle is absent, its count is 0 and its size does not matter.
        figures = [(point, group.get(ray_key, 0)) for point, group in groups if group or key == "count"]
        figure = linear(figures)
        if figure is None:
            figure = by_cases(figures, listed)
        if figure is None:
            figure = max(figure for _, figure in figures)
            found.note(f"{name}.{key} depends on the config by no simple rule, so each trial reserves the most that was seen")
        if key == "cpu" or figure != (1 if key == "count" else 0):
            bundle[key] = figure
    for custom in sorted({key for _, group in groups for key in group} - set(KEYS)):
        found.note(f"the custom resource {custom} is not carried over; limits.max_concurrent can ration it")
    return bundle


def counts_that_matter(experiment: Experiment, usual: object) -> dict[Path, list[Any]]:
    """Finds constants such as num_env_runners = 12, and returns values to try for each.

    They become parameters, so that lowering one in the sweep file reaches the script too.
    """
    counts: dict[Path, list[Any]] = {}
    for key, value in experiment.config.items():
        if type(value) is int and value > 1 and re.search("workers|runners|learners|actors|cpus|gpus", str(key)):
            with contextlib.suppress(ValueError):
                if experiment.resources(experiment.config_at({**experiment.first_point(), (key,): value - 1})) != usual:
                    counts[(key,)] = [value, value - 1, value + 1]
    return counts


def spread(domain: Domain) -> list[Any]:
    """Adds a value between the ends of a range, since a line fits any two points."""
    samples = domain.samples()
    if domain.listed() or len(samples) == 1:
        return samples
    return [*samples, sum(samples) // 2 if domain.is_integer() else sum(samples) / 2]


def points_to_try(samples: dict[Path, list[Any]]) -> list[Point]:
    """Varies one parameter at a time, and then all at once to show how they interact."""
    rng = random.Random(0)
    first = {path: values[0] for path, values in samples.items()}
    alone = [{**first, path: value} for path, values in samples.items() for value in values[1:]]
    mixed = [{path: rng.choice(values) for path, values in samples.items()} for _ in range(20 if len(samples) > 1 else 0)]
    return [first, *alone, *mixed]


def groups_of(bundles: list[dict[str, float]]) -> list[Group]:
    """Counts equal bundles in a row. The first stays by itself, since it is the trainable's own."""
    rest = [{**bundle, "count": len(list(equal))} for bundle, equal in itertools.groupby(bundles[1:])]
    return [{key: tidy(value) for key, value in group.items()} for group in [{**bundles[0], "count": 1}, *rest]]


def tidy(number: float) -> float:
    return round(number) if abs(number - round(number)) < 1e-9 else round(number, 9)


def linear(figures: Figures) -> float | str | None:
    """Returns a number, or a sum such as "1 + 2 * workers", that gives every figure."""
    base, base_figure = figures[0]
    numeric = [path for path in base if all(type(point[path]) in (int, float) for point, _ in figures)]
    slopes: dict[Path, float] = {}
    for point, figure in figures:
        changed = [path for path in point if point[path] != base[path]]
        if len(changed) == 1 and changed[0] in numeric and figure != base_figure:
            slopes[changed[0]] = tidy((figure - base_figure) / (point[changed[0]] - base[changed[0]]))

    def sum_at(point: Point) -> float:
        return float(sum(slope * point[path] for path, slope in slopes.items()))

    offset = tidy(base_figure - sum_at(base))
    if any(abs(offset + sum_at(point) - figure) > 1e-12 for point, figure in figures):
        return None
    terms = [".".join(path) if slope == 1 else f"{slope} * {'.'.join(path)}" for path, slope in slopes.items()]
    return " + ".join([str(offset), *terms] if offset else terms) if terms else offset


def by_cases(figures: Figures, listed: list[Path]) -> str | None:
    """Returns an expression that lists the figure for each value of one parameter."""
    for path in listed:
        table = {literal(point[path]): figure for point, figure in figures}
        if all(table[literal(point[path])] == figure for point, figure in figures):
            *cases, (_, otherwise) = table.items()
            return "".join(f"{'.'.join(path)} == {value} ? {figure} : " for value, figure in cases) + str(otherwise)
    return None
