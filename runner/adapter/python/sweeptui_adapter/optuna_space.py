"""Hands our values to Optuna's suggest calls."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import optuna
from optuna.distributions import CategoricalDistribution, IntDistribution

from . import sweep, trial
from .space import Domain, fail_for_lack_of, is_plain, labels


def domain_of(distribution: Any) -> Domain:
    if isinstance(distribution, CategoricalDistribution):
        return Domain("choice", distribution.choices)
    kind = "int" if isinstance(distribution, IntDistribution) else "uniform"
    return Domain(("log" if distribution.log else "") + kind, [distribution.low, distribution.high], distribution.step)


class Sampler(optuna.samplers.BaseSampler):  # type: ignore[misc]
    def __init__(self, choose: Callable[[str, Domain], Any]) -> None:
        self.choose = choose

    def __getstate__(self) -> dict[str, Any]:
        """A probe's way of choosing cannot go along to another process."""
        return {"choose": first_value if sweep.PROBING else self.choose}

    def infer_relative_search_space(self, *_: object) -> dict[str, Any]:
        return {}

    def sample_relative(self, *_: object) -> dict[str, Any]:
        return {}

    def sample_independent(self, study: object, trial: object, param_name: str, param_distribution: Any) -> Any:
        return self.choose(param_name, domain_of(param_distribution))


def first_value(name: str, domain: Domain) -> Any:
    return domain.restore(name, domain.samples()[0])


def given_value(params: dict[str, Any], name: str, domain: Domain) -> Any:
    # In the sweep file, a dotted name may stand in quotes or nest.
    value: Any = params
    for key in [name] if name in value else name.split("."):
        if not isinstance(value, dict) or key not in value:
            fail_for_lack_of([name], domain)
        value = value[key]
    if domain.kind != "choice" and not domain.holds(value):
        trial.say(f"{name} = {value} is outside the script's range {list(domain.values)}; the sweep file's value is used")
    return domain.restore(name, value)


def with_added_choices(name: str, choices: Sequence[Any]) -> Sequence[Any]:
    """Adds those that only the sweep file lists. Optuna takes no other value, and wants the same list in each trial."""
    if not all(map(is_plain, choices)):
        return choices
    known = labels(choices)
    added = [choice for choice in sweep.settings.choices.get(name, []) if choice not in known]
    return [*choices, *added] if added else choices
