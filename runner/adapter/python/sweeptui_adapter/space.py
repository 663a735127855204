"""Search spaces in the sweep file's terms, and the way back from its values to the script's objects."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from . import trial

# A range of integers up to this long is tried value by value, as a list of choices is.
MOST_LISTED = 12


@dataclass
class Domain:
    """The values of one parameter: its choices, or the two numbers of a range such as "loguniform"."""

    kind: str
    values: Sequence[Any]
    step: float | None = None
    round: float | None = None

    def table(self) -> dict[str, Any]:
        if self.kind == "choice":
            return {"choice": labels(self.values)}
        step = None if self.is_integer() and self.step == 1 else self.step
        table = {self.kind: label(self.values), "step": label(step), "round": label(self.round)}
        return {key: value for key, value in table.items() if value is not None}

    def is_integer(self) -> bool:
        return self.kind in ("int", "logint")

    def listed(self) -> list[Any]:
        """Returns every value as the sweep file has it, or nothing if there are too many."""
        if self.kind == "choice":
            return labels(self.values)
        if not self.is_integer():
            return []
        integers = range(int(self.values[0]), int(self.values[1]) + 1, int(self.step or 1))
        return list(integers) if len(integers) <= MOST_LISTED else []

    def samples(self) -> list[Any]:
        """Returns the values worth trying on a script: all of them, or else the ends."""
        return self.listed() or list(self.values[:1] if self.kind == "normal" else self.values)

    def holds(self, value: Any) -> bool:
        if self.kind == "choice":
            return label(value) in labels(self.values)
        return self.kind == "normal" or bool(self.values[0] <= value <= self.values[1])

    def restore(self, name: str, value: Any) -> Any:
        """Returns the script's own object, such as a class or a tuple, for a value of the sweep file."""
        if self.kind != "choice":
            return value
        known = labels(self.values)
        for choice, choice_label in zip(self.values, known):
            # As JSON, 1, 1.0 and true all differ.
            if json.dumps(choice_label, sort_keys=True) == json.dumps(value, sort_keys=True):
                return choice
        if not all(map(is_plain, self.values)):
            trial.fail(f"{name} = {toml(value)} names none of the script's choices, which are {toml(known)}")
        return value


def is_plain(value: object) -> bool:
    if isinstance(value, (list, tuple, dict)):
        return all(map(is_plain, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) or not isinstance(label(value), str)


def label(value: Any) -> Any:
    """Returns a value as JSON can hold it. An object that it cannot hold is given a name."""
    if type(value).__module__ == "numpy" and hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, (list, tuple, range)):
        return [label(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): label(item) for key, item in value.items()}
    if value is None or isinstance(value, (int, str)) or isinstance(value, float) and math.isfinite(value):
        return value
    # An address would differ in the next process.
    return getattr(value, "__name__", repr(value) if re.fullmatch(r"(?!.* at 0x).{1,60}", repr(value)) else type(value).__name__)


def name_of(function_or_object: object) -> str:
    return getattr(function_or_object, "__name__", type(function_or_object).__name__)


def labels(choices: Sequence[Any]) -> list[Any]:
    """Numbers the objects that would share a name, as lambdas do."""
    named = [label(choice) for choice in choices]
    return [f"{name} #{i + 1}" if not is_plain(choices[i]) and named.count(name) > 1 else name for i, name in enumerate(named)]


def toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{toml_key([key])} = {toml(item)}" for key, item in value.items()) + " }"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return "{ null = true }" if value is None else json.dumps(value, ensure_ascii=False)


def toml_key(path: Sequence[str]) -> str:
    return ".".join(part if re.fullmatch(r"[A-Za-z0-9_-]+", part) else toml(part) for part in path)


def literal(value: Any) -> str:
    """Spells a value for an expression of the sweep file."""
    return f"'{value}'" if isinstance(value, str) and re.fullmatch(r"[\w .+-]*", value) else json.dumps(value, ensure_ascii=False)


def fail_for_lack_of(path: Sequence[str], domain: Domain) -> NoReturn:
    line = f"{toml_key(path)} = {toml(domain.table())}"
    trial.fail(f"the script needs a parameter that this trial lacks; under [params], add this line, or drop its `when`: {line}")
