"""Works out from a function's runs when it asks for each parameter, and within what bounds."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from .branches import Run
from .findings import Findings, Param
from .space import Domain, literal


def describe(runs: list[Run], found: Findings) -> dict[str, Domain]:
    """Adds the parameters to the findings, with their conditions and constraints, and returns their domains."""
    names = dict.fromkeys(name for run in runs for name in run.domains)
    domains = {name: widest([run.domains[name] for run in runs if name in run.domains]) for name in names}
    for name, domain in domains.items():
        asking = [run for run in runs if name in run.domains]
        when = condition(name, asking, [run for run in runs if run.whole and name not in run.domains], domains)
        if when is None:
            found.note(f"the script asks for {name} only at times, by no simple rule, so every trial gets it")
        found.params.append(Param([name], domain.table(), when or ""))
        constrain(name, asking, domains, found)
    return domains


def widest(domains: list[Domain]) -> Domain:
    if domains[0].kind == "choice":
        return domains[0]
    return replace(domains[0], values=[min(d.values[0] for d in domains), max(d.values[1] for d in domains)])


def condition(name: str, inside: list[Run], outside: list[Run], domains: dict[str, Domain]) -> str | None:
    """Returns an expression over earlier parameters that holds for the runs inside and for none outside."""
    earlier = list(inside[0].values)[: list(inside[0].values).index(name)]
    parents = [parent for parent in earlier if domains[parent].listed() and all(parent in run.values for run in inside)]
    seen = {parent: [run.values[parent] for run in inside] for parent in parents}

    def ruled_out(parent: str) -> list[Run]:
        return [run for run in outside if parent not in run.values or run.values[parent] not in seen[parent]]

    clauses = []
    while outside:
        best = max(parents, key=lambda parent: len(ruled_out(parent)), default=None)
        if best is None or not ruled_out(best):
            return None
        # A value that was never tried stays allowed: a needless parameter does less harm than a missing one.
        refused = [run.values[best] for run in ruled_out(best) if best in run.values]
        clauses.append(one_of(best, [value for value in domains[best].listed() if value not in refused], domains[best]))
        outside = [run for run in outside if best in run.values and run.values[best] in seen[best]]
    return " and ".join(clauses)


def one_of(name: str, allowed: list[Any], domain: Domain) -> str:
    if len(allowed) == 1:
        return f"{name} == {literal(allowed[0])}"
    if domain.is_integer() and allowed == domain.listed()[-len(allowed) :]:
        return f"{name} >= {allowed[0]}"
    return f"{name} in [{', '.join(map(literal, allowed))}]"


def constrain(name: str, runs: list[Run], domains: dict[str, Domain], found: Findings) -> None:
    """Keeps a parameter within bounds that differ from run to run."""
    if domains[name].kind == "choice":
        return
    for end, operator in enumerate((">=", "<=")):
        bounds = [run.domains[name].values[end] for run in runs]
        narrower = sorted(set(bounds) - {domains[name].values[end]})
        if not narrower:
            continue
        sources = [other for other in domains if other != name and [run.values.get(other) for run in runs] == bounds]
        if sources:
            found.search.setdefault("constraints", []).append(f"{name} {operator} {sources[0]}")
            continue
        for bound in narrower:
            inside = [run for run, own in zip(runs, bounds) if own == bound]
            when = condition(name, inside, [run for run, own in zip(runs, bounds) if own != bound], domains)
            if when:
                found.search.setdefault("constraints", []).append(f"not ({when}) or {name} {operator} {bound}")
            else:
                found.refuse(
                    f"the bounds of {name} depend on other values by no simple rule, so trials would get values outside them; "
                    f"ask for it within fixed bounds, such as a share from 0 to 1, and work out {name} from that"
                )
