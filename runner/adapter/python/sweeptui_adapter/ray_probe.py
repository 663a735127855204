"""Turns a Ray Tune experiment into findings for its sweep file."""

from __future__ import annotations

import ast
import datetime
import itertools
import math
import random
import sys
from collections.abc import Mapping
from typing import Any

from ray.tune import schedulers
from ray.tune.utils import flatten_dict

from . import conditions
from .branches import Explorer
from .findings import Findings, Param
from .patching import relying_on
from .ray_bundles import describe_resources
from .ray_experiment import DEFAULT_METRIC, Experiment, derives_from
from .ray_space import is_grid, variables
from .space import Domain, name_of, toml_key

ALGORITHMS = {"OptunaSearch": "tpe", "HyperOptSearch": "tpe", "BayesOptSearch": "gp", "AxSearch": "gp"}
# What each scope of get_best_result comes to under [metric].
SCOPES: dict[str, dict[str, Any]] = {
    "all": {"score": "best"},
    "avg": {"window": "100%"},
    "last-5-avg": {"window": 5},
    "last-10-avg": {"window": 10},
}
MOST_BASELINES = 100
# PBT needs a last step, even for a trainable that ends by itself.
NO_END = 1_000_000


def describe(experiment: Experiment) -> Findings:
    found = Findings("ray")
    domains = describe_space(experiment, found)
    with relying_on("ray"):
        describe_metric(experiment, found)
        describe_search(experiment, domains, found)
        if isinstance(experiment.scheduler, schedulers.PopulationBasedTraining):
            describe_population(experiment, domains, found)
        else:
            describe_scheduler(experiment, found)
        describe_run(experiment.options, found)
    describe_resources(experiment, found)
    return found


def describe_space(experiment: Experiment, found: Findings) -> dict[str, Domain]:
    domains = {}
    for path, _ in variables(experiment.config):
        domain, key = experiment.domains.get(path), toml_key(path)
        if domain is None:
            found.note(f"{key} is a sample_from, which each trial calls and logs; to search it, give it values under [params]")
            continue
        if any(variables(list(domain.values))):
            found.note(f"the variables inside the choices of {key} are not searched: each trial draws them, and logs the values")
        found.params.append(Param(list(path), domain.table()))
        domains[".".join(path)] = domain
    if experiment.define_by_run:
        explorer: Explorer = Explorer(lambda: experiment.suggested(explorer.choose), lambda: None)
        explorer.explore()
        domains.update(conditions.describe(explorer.runs, found))
    return domains


def describe_metric(experiment: Experiment, found: Findings) -> None:
    def setting(name: str) -> Any:
        holders = [experiment.scheduler, *experiment.searchers]
        return next(
            filter(None, [experiment.options.get(name), *(getattr(holder, "_" + name, None) for holder in holders)]), None
        )

    name, mode = setting("metric"), setting("mode")
    if isinstance(name, list):
        found.set_objectives(name, mode)
        name, mode = name[0], mode[0]
    asked = best_result_asked_for()
    name, mode = name or asked.get("metric"), mode or asked.get("mode")
    if not name and derives_from(experiment.trainable, "Algorithm"):
        name, mode = "env_runners/episode_return_mean", "max"
    name = name or mode and DEFAULT_METRIC
    step = getattr(experiment.scheduler, "_time_attr", "training_iteration")
    ranking = {"name": name, "mode": mode, "step": step, "score": "last", "window": 1}
    found.metric = {key: value for key, value in ranking.items() if value}
    if asked.get("metric", name) == name:
        found.metric.update(SCOPES.get(asked.get("scope", "last"), {}))


def best_result_asked_for() -> dict[str, str]:
    """Many scripts name their metric only afterwards, in a call such as get_best_result("loss", "min")."""
    main = sys.modules["__main__"]
    if not str(getattr(main, "__file__", "")).endswith(".py"):
        return {}
    with open(str(main.__file__), "rb") as source:
        calls = [node for node in ast.walk(ast.parse(source.read())) if isinstance(node, ast.Call)]
    for call in calls:
        if getattr(call.func, "attr", "") in ("get_best_result", "get_best_trial", "get_best_config"):
            arguments = [
                *zip(("metric", "mode", "scope"), call.args),
                *((keyword.arg, keyword.value) for keyword in call.keywords),
            ]
            values = {
                name: vars(main).get(node.id) if isinstance(node, ast.Name) else getattr(node, "value", None)
                for name, node in arguments
            }
            return {str(name): value for name, value in values.items() if isinstance(value, str)}
    return {}


def describe_search(experiment: Experiment, domains: dict[str, Domain], found: Findings) -> None:
    searcher, samples = experiment.searchers[-1], experiment.options.get("num_samples", 1)
    name = type(searcher).__name__
    grids = [variable for _, variable in variables(experiment.config) if is_grid(variable)]
    given = getattr(searcher, "_points_to_evaluate", None) or []
    points = [{name.replace("/", "."): value for name, value in flatten_dict(point).items()} for point in given]
    if searcher is not None and name != "BasicVariantGenerator":
        if name in ALGORITHMS and getattr(searcher, "_sampler", None) is None:
            found.search["algorithm"] = ALGORITHMS[name]
        else:
            custom = type(getattr(searcher, "_sampler", None) or searcher).__name__
            found.note(f"sweeptui's own search takes the place of {custom}")
        if not domains:
            found.refuse(f"the space that was given to {name} cannot be read; give it as param_space, with tune.uniform and the like")
    elif len(grids) == len(domains) and samples > 0:
        found.search["algorithm"] = "grid"
        if samples > 1:
            found.search["repeats"] = samples
    else:
        found.search["algorithm"] = "random"
        if grids:
            points += grid_points(experiment, found)
    if samples > 0 and found.search.get("algorithm") != "grid":
        found.trials = samples * math.prod(len(list(grid["grid_search"])) for grid in grids)
    if samples < 0 and not experiment.options.get("time_budget_s"):
        found.note("the experiment would go on until stopped; set trials or limits.budget")
    for wrapper in experiment.searchers:
        if getattr(wrapper, "max_concurrent", 0):
            found.limits["max_concurrent"] = wrapper.max_concurrent
        if getattr(wrapper, "repeat", 1) > 1:
            found.search["repeats"] = wrapper.repeat
    found.set_baseline(points, domains)


def grid_points(experiment: Experiment, found: Findings) -> list[dict[str, Any]]:
    """Returns each point of a grid that stands beside random variables, with a draw of those. A random search could miss some."""
    searched = {path: variable for path, variable in variables(experiment.config) if path in experiment.domains}
    grid = {path: experiment.domains[path].listed() for path, variable in searched.items() if is_grid(variable)}
    if math.prod(map(len, grid.values())) > MOST_BASELINES:
        found.note("grid_search beside random variables became random choices, so some of its points may never be tried")
        return []
    found.note(
        "grid_search beside random variables became choices: search.baseline tries each point once, and the rest are random"
    )
    points = []
    for values in itertools.product(*grid.values()):
        drawn = {path: draw(experiment.domains[path], variable) for path, variable in searched.items() if path not in grid}
        points.append({".".join(path): value for path, value in [*zip(grid, values), *drawn.items()]})
    return points


def draw(domain: Domain, variable: Any) -> Any:
    return random.choice(domain.listed()) if domain.kind == "choice" else variable.sample()


def describe_scheduler(experiment: Experiment, found: Findings) -> None:
    scheduler, name = experiment.scheduler, type(experiment.scheduler).__name__
    if type(scheduler) is schedulers.AsyncHyperBandScheduler:
        lowest_rung, _ = scheduler._brackets[0]._rungs[-1]
        found.set_asha(lowest_rung, scheduler._reduction_factor, len(scheduler._brackets))
    elif isinstance(scheduler, schedulers.HyperBandScheduler):
        found.set_asha(max(scheduler._get_r0(scheduler._s_max_1 - 1), 1), scheduler._eta, max(scheduler._s_max_1 - 1, 1))
        found.note(f"{name} became ASHA, which stops trials without pausing them")
    elif type(scheduler) is schedulers.MedianStoppingRule:
        found.set_asha(scheduler._grace_period or 1, 2)
        found.note(f"{name} became ASHA, which keeps the better half at each rung rather than at each step")
    elif scheduler is not None and type(scheduler) is not schedulers.FIFOScheduler:
        found.note(f"the scheduler {name} is not carried over, so each trial runs to its end with its first values")
    if found.scheduler and experiment.max_t():
        found.scheduler["max_t"] = experiment.max_t()


def describe_population(experiment: Experiment, domains: dict[str, Domain], found: Findings) -> None:
    pbt = experiment.scheduler
    if pbt._custom_explore_fn:
        found.refuse("the sweep's own PBT cannot call a custom_explore_fn; do what it does at the start of the trainable")
    if type(pbt) is not schedulers.PopulationBasedTraining:
        found.note(f"{name_of(pbt)} became plain PBT within the same bounds")
    found.scheduler = {
        "type": "pbt",
        "population": max(found.trials or experiment.options.get("num_samples", 1), 2),
        "interval": pbt._perturbation_interval,
        "max_t": experiment.goals().get(pbt._time_attr, NO_END),
        "mutate": [".".join(path) for path, _ in variables(experiment.mutations)],
    }
    found.trials, found.search = None, {}
    found.set_baseline([experiment.starting_point] if experiment.starting_point else [], domains)
    found.env = {"SWEEPTUI_UNTIL": "{until}", "SWEEPTUI_CHECKPOINT_DIR": "{checkpoint_dir}"}


def describe_run(options: Mapping[str, Any], found: Findings) -> None:
    stop = options.get("stop")
    if isinstance(stop, Mapping):
        # A stop on a flag stays in force in the script. It is no amount to edit.
        found.stop = {key: goal for key, goal in stop.items() if not isinstance(goal, bool)}
    if found.metric.get("mode") != "max":
        # So does one on a metric that is minimised, which under [stop] would have to fall to the value.
        found.stop.pop(found.metric.get("name", ""), None)
    budget = options.get("time_budget_s")
    found.set_budget(budget.total_seconds() if isinstance(budget, datetime.timedelta) else budget)
    if options.get("max_concurrent_trials"):
        found.limits["max_concurrent"] = options["max_concurrent_trials"]
    if options.get("max_failures", 0) > 0:
        found.limits["retries"] = options["max_failures"]
    elif options.get("max_failures"):
        found.note("max_failures = -1 is not carried over; limits.retries takes a number")
    for callback in options.get("callbacks") or []:
        found.note(f"the callback {type(callback).__name__} is not carried over, since it runs in Tune's controller")
    if options.get("keep_checkpoints_num") or getattr(options.get("checkpoint_config"), "num_to_keep", None):
        found.note("num_to_keep is not carried over, so every checkpoint stays in its trial's folder")
    for name in ("export_formats", "fail_fast"):
        if options.get(name):
            found.note(f"{name} is not carried over")
    if options.get("restore"):
        found.refuse("trials would not begin from the checkpoint given as restore; load it in the trainable")
