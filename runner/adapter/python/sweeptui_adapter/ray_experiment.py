"""A Ray Tune experiment, as the arguments of tune.run or of a Tuner describe it."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any

from ray import tune
from ray.tune.execution.placement_groups import resource_dict_to_pg_factory
from ray.tune.registry import get_trainable_cls
from ray.tune.trainable import wrap_function
from ray.tune.utils import flatten_dict

from . import trial
from .ray_space import as_variables, domain_of, draw_rest, merge, nest, variables
from .space import fail_for_lack_of

# The name under which Tune keeps a bare number that a function returns.
DEFAULT_METRIC = "_metric"
OF_SEARCH = ("metric", "mode", "num_samples", "search_alg", "scheduler", "max_concurrent_trials", "time_budget_s")
# Tune wraps a function that is registered, and only the function itself can run outside an actor.
registered: dict[str, Any] = {}


def options_of_tuner(param_space: Any = None, tune_config: Any = None, run_config: Any = None, **_: object) -> dict[str, Any]:
    """Returns a Tuner's settings under the names that tune.run has for them."""
    search, run = tune_config or tune.TuneConfig(), run_config or tune.RunConfig()
    failures = run.failure_config or tune.FailureConfig()
    checkpoints = run.checkpoint_config or tune.CheckpointConfig()
    return {
        **{name: getattr(search, name) for name in OF_SEARCH},
        **{name: getattr(run, name) for name in ("name", "stop", "callbacks")},
        # A Tuner that is given no storage has the default one by now.
        "storage_path": None if run.storage_path == tune.RunConfig().storage_path else run.storage_path,
        "config": param_space,
        "max_failures": failures.max_failures,
        "fail_fast": failures.fail_fast,
        "checkpoint_config": checkpoints,
        "checkpoint_at_end": checkpoints.checkpoint_at_end is not False,
    }


class Experiment:
    def __init__(self, trainable: Any, options: dict[str, Any]) -> None:
        if isinstance(trainable, (list, tune.Experiment)):
            trial.fail("tune.Experiment and run_experiments cannot be carried over; pass the trainable to tune.Tuner or tune.run")
        if hasattr(trainable, "fit") and not callable(trainable):
            trial.fail("a Trainer cannot be the trainable; as Ray advises, create it and call its fit inside a function")
        self.options = options
        self.name = trainable if isinstance(trainable, str) else getattr(trainable, "__name__", "trainable")
        if isinstance(trainable, str):
            trainable = registered.get(trainable) or get_trainable_cls(trainable)
        self.is_class = isinstance(trainable, type)
        self.trainable: Any = trainable

        scheduler, searcher = options.get("scheduler"), options.get("search_alg")
        self.scheduler: Any = tune.create_scheduler(scheduler) if isinstance(scheduler, str) else scheduler
        # ConcurrencyLimiter and Repeater wrap the searcher proper, which comes last.
        self.searchers: list[Any] = [tune.create_searcher(searcher) if isinstance(searcher, str) else searcher]
        while hasattr(self.searchers[-1], "searcher"):
            self.searchers.append(self.searchers[-1].searcher)

        config = options.get("config") or {}
        self.config: dict[str, Any] = config if isinstance(config, dict) else config.to_dict()
        # What PBT mutates is searched. A constant that the config has in its place is only where the search begins.
        self.mutations = as_variables(getattr(self.scheduler, "_hyperparam_mutations", {}))
        for name, (low, high) in flatten_dict(getattr(self.scheduler, "_hyperparam_bounds", {})).items():
            self.mutations = merge(self.mutations, nest({tuple(name.split("/")): tune.uniform(low, high)}))
        self.starting_point = {}
        for path, mutation in variables(self.mutations):
            given = functools.reduce(child, path, self.config) if has(self.config, path) else mutation
            if not any(variables(given)):
                self.starting_point[".".join(path)], given = given, mutation
            self.config = with_value(self.config, path, given)
        self.define_by_run = None
        self.take_optuna_space()
        self.domains = {path: domain for path, variable in variables(self.config) if (domain := domain_of(variable))}

    def take_optuna_space(self) -> None:
        """OptunaSearch may hold the space itself, as distributions or as a function."""
        if not derives_from(type(self.searchers[-1]), "OptunaSearch"):
            return
        from . import optuna_space

        space = self.searchers[-1]._space
        if callable(space):
            self.define_by_run = space
        elif space:
            self.config = merge(
                self.config, nest({tuple(name.split("/")): optuna_space.domain_of(d) for name, d in space.items()})
            )

    def first_point(self) -> dict[tuple[str, ...], Any]:
        return {path: domain.samples()[0] for path, domain in self.domains.items()}

    def config_at(self, point: dict[tuple[str, ...], Any]) -> dict[str, Any]:
        """Returns a config for probing."""
        config = merge(self.config, nest(point))
        if self.define_by_run:
            config = merge(config, self.suggested(lambda name, domain: domain.restore(name, domain.samples()[0])))
        return draw_rest(config)

    def config_for(self, params: dict[str, Any]) -> dict[str, Any]:
        """Returns the config of a trial."""
        config = merge(self.config, params)
        if self.define_by_run:
            from .optuna_space import given_value

            config = merge(config, self.suggested(functools.partial(given_value, params)))
        left = [path for path, _ in variables(config)]
        for path in left:
            if path in self.domains and not has(params, path):
                fail_for_lack_of(path, self.domains[path])
        config = draw_rest(config)
        for path in left:
            drawn = functools.reduce(child, path, config)
            trial.say(f"the script drew {'.'.join(path)} = {drawn!r}")
            trial.Reports("ray").send({"/".join(("config", *path)): drawn})
        return config

    def suggested(self, choose: Any) -> dict[str, Any]:
        """Runs OptunaSearch's function, and returns what it adds to the config."""
        import optuna

        from .optuna_space import Sampler

        assert self.define_by_run
        optuna.logging.set_verbosity(optuna.logging.WARNING)
        storage = optuna.storages.InMemoryStorage()
        study = optuna.create_study(storage=storage, sampler=Sampler(choose))
        storage = getattr(study, "sweeptui_shadow", storage)
        running = optuna.Trial(study, storage.create_new_trial(storage.get_study_id_from_name(study.study_name)))
        constants = self.define_by_run(running) or {}
        return nest({tuple(name.split("/")): value for name, value in {**running.params, **constants}.items()})

    def resources(self, config: dict[str, Any]) -> Any:
        """Returns the PlacementGroupFactory that Tune would reserve."""
        cls = self.trainable if self.is_class else wrap_function(self.trainable)
        request = cls.default_resource_request(config) or self.options.get("resources_per_trial")
        return request if isinstance(request, tune.PlacementGroupFactory) else resource_dict_to_pg_factory(request)

    def goals(self) -> dict[str, float]:
        """Returns the values at which a trial is complete. In Ray, all of them count up."""
        stop = self.options.get("stop")
        goals = {key: float(goal) for key, goal in stop.items()} if isinstance(stop, Mapping) else {}
        if self.max_t():
            step = self.scheduler._time_attr
            goals[step] = min(self.max_t(), goals.get(step, self.max_t()))
        return goals

    def max_t(self) -> float:
        if not getattr(self.scheduler, "_stop_last_trials", False):
            return 0
        return getattr(self.scheduler, "_max_t", 0) or getattr(self.scheduler, "_max_t_attr", 0)

    def checkpointing(self) -> tuple[int, bool]:
        """Returns how many iterations lie between checkpoints, and whether the end gets one."""
        config = self.options.get("checkpoint_config") or tune.CheckpointConfig()
        every = self.options.get("checkpoint_freq") or config.checkpoint_frequency
        can_save = self.trainable.save_checkpoint is not tune.Trainable.save_checkpoint
        return every, can_save and bool(self.options.get("checkpoint_at_end") or config.checkpoint_at_end)


def with_value(config: dict[str, Any], path: tuple[str, ...], value: Any) -> dict[str, Any]:
    return {**config, path[0]: with_value(config.get(path[0], {}), path[1:], value) if path[1:] else value}


def derives_from(cls: Any, name: str) -> bool:
    """Goes by the name, since importing the class may be slow or impossible."""
    return any(base.__name__ == name for base in getattr(cls, "__mro__", ()))


def has(params: Any, path: tuple[str, ...]) -> bool:
    return not path or isinstance(params, dict) and path[0] in params and has(params[path[0]], path[1:])


def child(node: Any, key: str) -> Any:
    return {str(k): item for k, item in (node.items() if isinstance(node, dict) else enumerate(node))}[key]
