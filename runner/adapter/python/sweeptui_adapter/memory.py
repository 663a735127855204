"""Carries what an objective leaves in memory, such as its best model, to the code after the search.

That code runs in another process than the trials. So each trial records how it has changed the variables that this
code names, and the closing run makes the same changes: in the order of the trials, and the winner's last.
"""

from __future__ import annotations

import functools
import inspect
import linecache
import os
import pickle
import re
import sys
import types
from collections.abc import Iterable, Iterator
from typing import Any

from . import trial

# The names and keys that lead to a value.
Path = tuple[Any, ...]
# The values that were set, and the items that were appended.
Changes = tuple[dict[Path, Any], dict[Path, list[Any]]]
DEEPEST, LARGEST = 4, 10_000


class Unsaved(Exception):
    """Names a variable whose value cannot be taken to another process."""


def is_own(module_name: str) -> bool:
    """Tells the script's modules from libraries."""
    path = getattr(sys.modules.get(module_name), "__file__", None) or sys.base_prefix
    return not path.startswith((sys.base_prefix + os.sep + "lib", os.path.dirname(__file__))) and path.endswith(".py") and "-packages" not in path


def names_in(code: types.CodeType) -> set[str]:
    return set(code.co_names).union(*(names_in(inner) for inner in code.co_consts if isinstance(inner, types.CodeType)))


def later_words() -> set[str]:
    """Returns the words of the callers' code that is still to run, and of the functions that it names."""
    words: set[str] = set()
    for frame in inspect.stack(0):
        scope = frame.frame.f_globals
        if is_own(scope.get("__name__", "")):
            words.update(re.findall(r"\w+", "".join(linecache.getlines(frame.filename)[frame.lineno :])))
            for function in filter(inspect.isfunction, map(scope.get, list(words))):
                words |= names_in(function.__code__)
    return words


def entries_of(holder: Any) -> dict[Any, Any]:
    if isinstance(holder, types.CellType):
        return {"cell_contents": holder.cell_contents} if holder != types.CellType() else {}
    if isinstance(holder, dict):
        return holder if len(holder) <= LARGEST else {}
    return getattr(holder, "__dict__", {}) if is_own(type(holder).__module__) else {}


class Memory:
    """What the given functions can reach, as far as the code after the search names it."""

    def __init__(self, callables: Iterable[Any]) -> None:
        self.words = later_words()
        # Each has a holder, and which of its entries count.
        self.roots: dict[str, tuple[Any, set[str] | None]] = {}
        self.seen: set[int] = set()
        for i, given in enumerate(callables):
            self.reach(f"callable {i}", given)

    def reach(self, name: str, given: Any) -> None:
        if id(given) in self.seen:
            return
        self.seen.add(id(given))
        if isinstance(given, functools.partial):
            for i, part in enumerate([given.func, *given.args, *given.keywords.values()]):
                self.reach(f"{name}.{i}", part)
        elif inspect.ismethod(given):
            self.reach(name, given.__self__)
        elif inspect.isfunction(given) and is_own(given.__module__):
            names, module = names_in(given.__code__), "module " + given.__module__
            known = self.roots.get(module, (None, None))[1] or set()
            self.roots[module] = given.__globals__, known | names
            for variable, cell in zip(given.__code__.co_freevars, given.__closure__ or ()):
                self.roots[variable] = cell, None
            for value in filter(inspect.isfunction, map(given.__globals__.get, sorted(names))):
                self.reach("function " + value.__name__, value)
        elif not inspect.isfunction(given):
            self.roots[name] = given, None
            self.reach(name, vars(type(given)).get("__call__", given))

    def walk(self, path: Path, holder: Any, only: set[str] | None = None) -> Iterator[tuple[Path, Any]]:
        for key, value in list(entries_of(holder).items()):
            if only is None or key in only:
                yield (*path, key), value
                if len(path) < DEEPEST and not inspect.isroutine(value):
                    yield from self.walk((*path, key), value)

    def look(self) -> dict[Path, tuple[Any, int]]:
        """Returns each value that matters, and its length if it is a list."""
        found = (entry for name, (holder, only) in self.roots.items() for entry in self.walk((name,), holder, only))
        return {path: (value, len(value) if type(value) is list else 0) for path, value in found if not self.words.isdisjoint(path)}

    def changes_since(self, before: dict[Path, tuple[Any, int]]) -> bytes:
        """Returns nothing if there are none."""
        assigned: dict[Path, Any] = {}
        appended: dict[Path, list[Any]] = {}
        for path, (value, length) in self.look().items():
            if any(path[:end] in assigned for end in range(2, len(path))):
                continue
            if path not in before or before[path][0] is not value:
                assigned[path] = value
            elif length > before[path][1]:
                appended[path] = value[before[path][1] :]
        try:
            return pickle.dumps((assigned, appended)) if assigned or appended else b""
        except Exception as error:  # noqa: BLE001 - a model's own code may raise anything
            names = ", ".join(sorted({str(path[-1]) for path in [*assigned, *appended]}))
            return pickle.dumps(Unsaved(f"{names}: {error!r}"))

    def replay(self, recorded: Iterable[bytes], winners: bytes) -> None:
        for data in filter(None, recorded):
            self.apply(*self.load(data))
        if winners:
            self.apply(self.load(winners)[0], {})

    def load(self, data: bytes) -> Changes:
        changes: Changes | Unsaved = pickle.loads(data)
        if isinstance(changes, Unsaved):
            trial.fail(f"the code after the search cannot run, since it needs what the trials kept in memory and could not pickle ({changes}); save that to a file")
        return changes

    def apply(self, assigned: dict[Path, Any], appended: dict[Path, list[Any]]) -> None:
        for path, value in assigned.items():
            holder = self.at(path[:-1])
            if isinstance(holder, types.CellType):
                holder.cell_contents = value
            else:
                entries_of(holder)[path[-1]] = value
        for path, items in appended.items():
            entries_of(self.at(path[:-1])).setdefault(path[-1], []).extend(items)

    def at(self, path: Path) -> Any:
        holder = self.roots.get(path[0], (None,))[0]
        for key in path[1:]:
            holder = entries_of(holder).get(key)
        return holder
