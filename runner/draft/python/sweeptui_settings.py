"""Tells "sweeptui init" which settings a running script has.

It notes the options that the script parses and uses, the files of the project that
it reads, the functions that it calls, and the numbers that it takes from the
environment. Each finding is one line of JSON, which asked.go reads. Nothing here
changes what the script does.
"""

from __future__ import annotations

import builtins
import contextlib
import enum
import functools
import itertools
import json
import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    Option = dict[str, object]

FINDINGS = os.environ.get("SWEEPTUI_SETTINGS_FILE", os.devnull)
PROJECT = os.path.join(os.environ.get("SWEEPTUI_SETTINGS_DIR", ""), "")
SETTINGS_FILES = (".py", ".yaml", ".yml", ".json", ".toml", ".ini", ".cfg", ".conf", ".gin")


def tell(**finding: object) -> None:
    line = json.dumps({"process": os.getpid(), **finding}) + "\n"
    with contextlib.suppress(OSError), open(FINDINGS, "ab", buffering=0) as findings:
        findings.write(line.encode())


def scalar(value: object) -> object:
    """Returns a value as the command line would give it, or None."""
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, os.PathLike):
        return str(value)
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return value if isinstance(value, (bool, int, float, str)) else None


def option(flags: Iterable[str], value: object, kind: object = None, choices: Iterable[object] = ()) -> Option:
    """A flag that ends in "=" is joined to its value. The kind is the type that the parser converts to."""
    value = scalar(value)
    # A default need not have the type: default=1e6 is common beside type=int.
    if kind is float and isinstance(value, int):
        value = float(value)
    elif kind is int and isinstance(value, float):
        value = int(value)
    return {
        "flags": sorted(flags, key=len, reverse=True),
        "value": value,
        "integer": kind is int,
        "choices": [scalar(choice) for choice in itertools.islice(choices, 20)],
    }


def after(owner: object, name: str, listener: Callable[..., None]) -> None:
    """Calls the listener with the result and the arguments of each call of a function."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def tapped(*args: Any, **kwargs: Any) -> Any:
        # Some parsers use up the list that they are given.
        given = [list(arg) if type(arg) is list else arg for arg in args]
        result = original(*args, **kwargs)
        # A library that is not as expected costs its options, and not the run.
        with contextlib.suppress(Exception):
            listener(result, *given, **kwargs)
        return result

    setattr(owner, name, tapped)


def leaves(name: str, value: object, hint: object = None, depth: int = 0) -> Iterator[tuple[str, object, object]]:
    """Yields the dotted name, the value and the type hint of each entry of nested settings."""
    hints: Mapping[str, object] = {}
    if hasattr(value, "__dataclass_fields__") or hasattr(value, "model_fields_set") or hasattr(value, "__attrs_attrs__"):
        hints = hints_of(type(value))
        value = {field: getattr(value, field, None) for field in hints}
    elif hasattr(value, "to_dict") and type(value).__name__.endswith("ConfigDict"):
        value = value.to_dict()
    if not isinstance(value, Mapping):
        yield name, value, hint
    elif depth < 8:
        for key, inner in value.items():
            yield from leaves(f"{name}.{key}".lstrip("."), inner, hints.get(key), depth + 1)


def hints_of(annotated: object) -> Mapping[str, object]:
    import typing

    try:
        return typing.get_type_hints(annotated)
    except (NameError, TypeError):
        return getattr(annotated, "__annotations__", {})


def hinted_option(flag: str, value: object, hint: object) -> Option:
    members = [member for member in getattr(hint, "__args__", ()) if member is not type(None)]
    if isinstance(hint, enum.EnumMeta):
        return option([flag], value, choices=hint)
    if "Literal" in str(getattr(hint, "__origin__", "")):
        return option([flag], value, choices=members)
    return option([flag], value, members[0] if len(members) == 1 else hint)


def watch_argparse(argparse: Any) -> None:
    """This serves HfArgumentParser and the other subclasses too."""

    def parsed(result: Any, parser: Any, args: list[str] | None = None, namespace: object = None) -> None:
        options = [
            dict(
                option(action.option_strings, getattr(result[0], action.dest, None), action.type, action.choices or ()),
                attribute=action.dest if type(result[0]) is argparse.Namespace else "",
            )
            for action in parser._actions
            if action.option_strings and action.nargs in (None, "?") and not isinstance(action, argparse._AppendAction)
        ]
        # What follows a subcommand, or starts a list of the rest, is no longer this parser's.
        hands_on = any(action.nargs in (argparse.PARSER, argparse.REMAINDER) for action in parser._actions)
        tell(options=options, followed_by=len(sys.argv[1:] if args is None else args) if hands_on else 0)

    after(argparse.ArgumentParser, "parse_known_args", parsed)
    watch_namespace(argparse)


def watch_namespace(argparse: Any) -> None:
    """Tells which parsed options the script reads, and which it overwrites without having read them."""
    seen: set[str] = set()

    def get(namespace: object, name: str) -> object:
        # Printing the options is no use of them.
        if name not in seen and sys._getframe(1).f_globals.get("__name__") not in ("argparse", __name__):
            seen.add(name)
            tell(read=name)
        return object.__getattribute__(namespace, name)

    def put(namespace: object, name: str, value: object) -> None:
        caller = sys._getframe(1)
        # By setattr a script merges a file with its options, and may well let those win.
        if name not in seen and name in caller.f_code.co_names and in_project(os.path.abspath(caller.f_code.co_filename)):
            tell(overwritten=name)
        object.__setattr__(namespace, name, value)

    argparse.Namespace.__getattribute__, argparse.Namespace.__setattr__ = get, put


def watch_torch(torch: Any) -> None:
    def compiled(*args: object, **kwargs: object) -> None:
        # The compiler cannot trace a watched namespace, so any option may be read from now on.
        tell(read="__dict__")
        del sys.modules["argparse"].Namespace.__getattribute__

    after(torch, "compile", compiled)


def watch_optparse(optparse: Any) -> None:
    def parsed(result: Any, parser: Any, *args: object, **kwargs: object) -> None:
        kinds = {"int": int, "float": float}
        valued = [o for o in parser._get_all_options() if o.action == "store"]
        tell(options=[option(o._long_opts + o._short_opts, getattr(result[0], o.dest), kinds.get(o.type)) for o in valued])

    after(optparse.OptionParser, "parse_args", parsed)


def watch_click(core: Any) -> None:
    def parsed(rest: object, command: Any, context: Any, args: list[str]) -> None:
        options = []
        for param in command.params:
            if param.param_type_name == "option" and not param.is_flag and not param.multiple and param.nargs == 1:
                kind = {"integer": int, "int": int, "float": float}.get(param.type.name.split()[0])
                options.append(option(param.opts, context.params.get(param.name), kind, getattr(param.type, "choices", ())))
        tell(options=options, followed_by=len(args) if hasattr(command, "commands") else 0)

    after(core.Command, "parse_args", parsed)


def watch_absl(flags: Any) -> None:
    def parsed(rest: object, values: Any, *args: object, **kwargs: object) -> None:
        options = []
        for module, its_flags in values.flags_by_module_dict().items():
            if module.partition(".")[0] in ("absl", "tensorflow", "jax", "chex"):
                continue
            for flag in its_flags:
                kind = {"int": int, "float": float}.get(flag.flag_type())
                choices = getattr(flag.parser, "enum_values", None) or ()
                # The value may be a whole configuration of ml_collections.
                options += [option([f"--{name}="], value, kind, choices) for name, value, _ in leaves(flag.name, flag.value)]
        tell(options=options)

    after(flags.FlagValues, "__call__", parsed)


def watch_hydra(hydra_config: Any) -> None:
    def composed(_: None, singleton: object, cfg: object) -> None:
        config = sys.modules["omegaconf"].OmegaConf.to_container(cfg)
        del config["hydra"]
        tell(options=[option([name + "="], value) for name, value, _ in leaves("", config)], hydra=True)

    after(hydra_config.HydraConfig, "set_config", composed)


def telling_arguments(function: Any, flag_of: Callable[[str], str]) -> Any:
    """Wraps a function whose parameters are the options. A class or a table of commands is returned as it is."""
    import inspect

    if not inspect.isfunction(function):
        return function

    @functools.wraps(function)
    def told(*args: Any, **kwargs: Any) -> Any:
        with contextlib.suppress(Exception):
            call = inspect.signature(function).bind(*args, **kwargs)
            call.apply_defaults()
            hints = hints_of(function)
            entries = [leaf for name, value in call.arguments.items() for leaf in leaves(name, value, hints.get(name))]
            tell(options=[hinted_option(flag_of(name), value, hint) for name, value, hint in entries])
        return function(*args, **kwargs)

    return told


def wrap_first_argument(owner: object, name: str, flag_of: Callable[[str], str]) -> None:
    original = getattr(owner, name)

    @functools.wraps(original)
    def wrapped(*args: Any, **kwargs: Any) -> Any:
        return original(*(telling_arguments(arg, flag_of) for arg in args[:1]), *args[1:], **kwargs)

    setattr(owner, name, wrapped)


def watch_tyro(tyro: Any) -> None:
    def flag_of(name: str) -> str:
        return "--" + name.replace("_", "-")

    def parsed(result: object, *args: object, **kwargs: object) -> None:
        tell(options=[hinted_option(flag_of(name), value, hint) for name, value, hint in leaves("", result) if name])

    wrap_first_argument(tyro, "cli", flag_of)
    after(tyro, "cli", parsed)


def watch_fire(fire: Any) -> None:
    def flag_of(name: str) -> str:
        return f"--{name}="

    # Without an argument, Fire looks at its caller's frame, which must stay the script's.
    if "Fire()" not in source_of_main():
        wrap_first_argument(fire, "Fire", flag_of)


def source_of_main() -> str:
    with open(sys.argv[0], errors="replace") as script:
        return script.read()


UNWATCHED: dict[str, Callable[[Any], None]] = {
    "argparse": watch_argparse,
    "optparse": watch_optparse,
    "click.core": watch_click,
    "typer._click.core": watch_click,
    "absl.flags": watch_absl,
    "hydra.core.hydra_config": watch_hydra,
    "torch": watch_torch,
    "tyro": watch_tyro,
    "fire": watch_fire,
}


def watch_imports() -> None:
    def imported(*args: object, **kwargs: object) -> None:
        for name in [name for name in UNWATCHED if name in sys.modules]:
            if not getattr(sys.modules[name].__spec__, "_initializing", False):
                UNWATCHED.pop(name)(sys.modules[name])

    after(builtins, "__import__", imported)


def in_project(path: str) -> bool:
    return path.startswith(PROJECT) and "site-packages" not in path


def watch_files() -> None:
    told: set[str] = set()

    def audit(event: str, args: tuple[Any, ...]) -> None:
        if event == "open" and isinstance(args[0], (str, os.PathLike)) and not args[2] & (os.O_WRONLY | os.O_RDWR):
            name = str(args[0])
        elif event == "exec":  # also where a module comes from its cached bytecode
            name = getattr(args[0], "co_filename", "")
        else:
            return
        if name.endswith(SETTINGS_FILES) and len(told) < 500:
            with contextlib.suppress(OSError):
                if in_project(path := os.path.abspath(name)) and path not in told:
                    told.add(path)
                    tell(file=path[len(PROJECT) :])

    sys.addaudithook(audit)


def watch_calls() -> None:
    """Tells of each function of the project when it is first called, with the numbers that it got."""
    seen: set[object] = set()

    def called(frame: Any, *_: object) -> None:
        code = frame.f_code
        if code in seen:
            return
        seen.add(code)
        with contextlib.suppress(OSError):
            if not code.co_name.startswith("<") and in_project(path := os.path.abspath(code.co_filename)):
                # The code begins at its first decorator.
                with open(path, "rb") as source:
                    lines = itertools.islice(enumerate(source, 1), code.co_firstlineno - 1, None)
                    line = next((n for n, text in lines if text.lstrip().startswith((b"def ", b"class "))), 0)
                numbers = {name: scalar(value) for name, value in frame.f_locals.items() if type(value) in (int, float)}
                tell(file=path[len(PROJECT) :], function=line, arguments=numbers)

    # Unlike a trace, which Python before 3.12 needs, a monitor costs nothing after the first call.
    monitoring: Any = getattr(sys, "monitoring", None)
    if monitoring is None:
        sys.settrace(called)
        return

    def started(*_: object) -> object:
        called(sys._getframe(1))
        return monitoring.DISABLE

    unclaimed_tool = 4
    monitoring.use_tool_id(unclaimed_tool, "sweeptui")
    monitoring.register_callback(unclaimed_tool, monitoring.events.PY_START, started)
    monitoring.set_events(unclaimed_tool, monitoring.events.PY_START)


def watch_environment() -> None:
    def read(value: Any, key: str, default: object = None) -> None:
        caller = sys._getframe(2)
        if caller.f_code.co_name == "getenv" and caller.f_back:
            caller = caller.f_back
        # Whatever is no number raises here, so no text of the environment is told.
        if in_project(os.path.abspath(caller.f_code.co_filename)) and math.isfinite(float(value)):
            tell(variable=key, value=str(value))

    after(os.environ, "get", read)


def listen() -> None:
    watch_imports()
    watch_files()
    watch_calls()
    watch_environment()
