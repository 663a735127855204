"""Finds the space of a function that asks for its parameters as it runs, by running it along each branch."""

from __future__ import annotations

import contextlib
import random
import signal
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from .findings import seconds_left
from .space import Domain


class Enough(BaseException):
    """Ends a run that has shown its parameters. It is no Exception, so that the script lets it pass."""


@dataclass
class Run:
    """The parameters that one call asked for, in order."""

    domains: dict[str, Domain] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)
    # Only a whole run shows that a parameter is not asked for.
    whole: bool = False


class Explorer:
    """Tries each choice and both ends of each range once, and then, if runs are quick, random mixes."""

    def __init__(self, call: Callable[[], object], on_news: Callable[[], None]) -> None:
        self.call, self.on_news = call, on_news
        self.runs: list[Run] = []
        self.errors: list[Exception] = []
        self.timed_out = False
        self.pending: list[dict[str, Any]] = [{}]
        self.given: dict[str, Any] = {}
        self.known: set[str] = set()
        self.rng: random.Random | None = None

    def choose(self, name: str, domain: Domain) -> Any:
        """Answers the function, and queues a run for each other answer that has not been tried."""
        run, samples = self.runs[-1], domain.samples()
        value = self.rng.choice(samples) if self.rng else samples[0]
        if name in self.given and self.given[name] in samples:
            value = self.given[name]
        is_news = name not in self.known
        if is_news:
            self.known.add(name)
            others = [{**run.values, name: other} for other in samples if other is not value]
            # Choices are what scripts branch on, so they go first in case time runs out.
            self.pending = others + self.pending if domain.listed() else self.pending + others
        run.domains[name], run.values[name] = domain, value
        if is_news:
            self.on_news()
        return domain.restore(name, value)

    def explore(self) -> None:
        most_mixes, mixing_seconds, seconds_to_exit = 200, 2.0, 1.0
        while self.pending and (not self.runs or seconds_left() > seconds_to_exit):
            self.run(self.pending.pop(0))
            self.on_news()
        self.rng = random.Random(0)
        until = time.monotonic() + min(mixing_seconds, seconds_left() / 2)
        for _ in range(most_mixes):
            if self.timed_out or time.monotonic() > until:
                break
            self.run(self.pending.pop(0) if self.pending else {})
        if len(self.errors) == len(self.runs):
            raise self.errors[0]

    def run(self, given: dict[str, Any]) -> None:
        self.given = given
        self.runs.append(Run())
        # The first run also pays for loading data, and shows how many others there will be.
        shares = len(self.pending) + 3
        try:
            with self.time_limit(max(seconds_left() / shares, 0.2)):
                self.call()
        except Enough:
            pass
        except Exception as error:  # noqa: BLE001 - an extreme value may well break the script
            self.errors.append(error)
            return
        self.runs[-1].whole = True

    @contextlib.contextmanager
    def time_limit(self, seconds: float) -> Iterator[None]:
        def interrupt(*_: object) -> None:
            if self.runs[-1].values:
                self.timed_out = True
                raise Enough

        if threading.current_thread() is not threading.main_thread():
            yield
            return
        before = signal.signal(signal.SIGALRM, interrupt)
        # It rings again for a run that had not yet asked for anything.
        signal.setitimer(signal.ITIMER_REAL, seconds, seconds)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, before)
