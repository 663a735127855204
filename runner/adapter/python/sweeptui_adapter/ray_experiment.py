"""A Ray Tune experiment, read from the arguments of tune.run, which Tuner.fit calls too."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any

from ray import tune
from ray.tune.execution.placement_groups import resource_dict_to_pg_factory
from ray.tune.registry import get_trainable_cls
from ray.tune.trainable import wrap_function

from . import trial
from .ray_space import as_variables, domain_of, draw_rest, merge, nest, variables
from .space import fail_for_lack_of


class Experiment:
    def __init__(self, trainable: Any, options: dict[str, Any]) -> None:
        if isinstance(trainable, (list, tune.Experiment)):
            trial.fail("tune.Experiment and run_experiments cannot be carried over; pass the trainable to tune.Tuner or tune.run")
        self.options = options
        self.name = trainable if isinstance(trainable, str) else getattr(trainable, "__name__", "trainable")
        if isinstance(trainable, str):
            trainable = get_trainable_cls(trainable)
        self.trainable: Any = trainable if isinstance(trainable, type) else wrap_function(trainable)

        scheduler, searcher = options.get("scheduler"), options.get("search_alg")
        self.scheduler: Any = tune.create_scheduler(scheduler) if isinstance(scheduler, str) else scheduler
        # ConcurrencyLimiter and Repeater wrap the searcher proper, which comes last.
        self.searchers: list[Any] = [tune.create_searcher(searcher) if isinstance(searcher, str) else searcher]
        while hasattr(self.searchers[-1], "searcher"):
            self.searchers.append(self.searchers[-1].searcher)

        config = options.get("config") or {}
        self.config: dict[str, Any] = config if isinstance(config, dict) else config.to_dict()
        # PBT draws a first value for whatever it mutates and the config lacks.
        self.config = {**as_variables(getattr(self.scheduler, "_hyperparam_mutations", {})), **self.config}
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

            config = merge(config, self.suggested(given_value))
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
        study = optuna.create_study(sampler=Sampler(choose))
        running = optuna.Trial(study, study._storage.create_new_trial(study._study_id))
        constants = self.define_by_run(running) or {}
        return nest({tuple(name.split("/")): value for name, value in {**running.params, **constants}.items()})

    def resources(self, config: dict[str, Any]) -> Any:
        """Returns the PlacementGroupFactory that Tune would reserve."""
        request = self.trainable.default_resource_request(config) or self.options.get("resources_per_trial")
        return request if isinstance(request, tune.PlacementGroupFactory) else resource_dict_to_pg_factory(request)

    def goals(self) -> dict[str, float]:
        """Returns the values at which a trial is complete. In Ray, all of them count up."""
        stop = self.options.get("stop")
        goals = dict(stop) if isinstance(stop, Mapping) else {}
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


def derives_from(cls: type, name: str) -> bool:
    """Goes by the name, since importing the class may be slow or impossible."""
    return any(base.__name__ == name for base in cls.__mro__)


def has(params: Any, path: tuple[str, ...]) -> bool:
    return not path or isinstance(params, dict) and path[0] in params and has(params[path[0]], path[1:])


def child(node: Any, key: str) -> Any:
    return {str(k): item for k, item in (node.items() if isinstance(node, dict) else enumerate(node))}[key]
