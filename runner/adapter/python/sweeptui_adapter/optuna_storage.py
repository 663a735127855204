"""Keeps a script's studies in memory, and adds the sweep's trials to its real storage once they have ended.

Each run of the script must find its storage as it was before the sweep: it may count the trials there, or create a
study that must not exist yet. And since only whole trials are stored, no crash can leave one running there.
"""

from __future__ import annotations

import contextlib
import copy
import fcntl
import functools
import json
import os
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import optuna

from . import sweep, trial
from .optuna_space import with_added_choices
from .optuna_study import StudyRecord
from .patching import replace

# The system attribute of a study or a trial that a sweep has stored.
MARK = "sweeptui"
open_storage = optuna.storages.get_storage
shadows: dict[object, Shadow] = {}
studies: list[tuple[Any, Shadow]] = []
is_shadowing = True


@functools.cache
def shadow_storages() -> None:
    replace(optuna.storages, "get_storage", lambda original, storage: shadow_of(storage) if is_shadowing else original(storage))
    replace(optuna.Study, "__init__", open_study)


def shadow_of(storage: Any) -> Shadow:
    if isinstance(storage, Shadow):
        return storage
    if storage is None:
        return Shadow(None)
    key = storage if isinstance(storage, str) else getattr(storage, "url", id(storage))
    return shadows.setdefault(key, Shadow(storage))


def open_study(original: Callable[..., None], /, study: Any, study_name: str, storage: Any, *args: Any, **kwargs: Any) -> None:
    if is_shadowing:
        storage = study.sweeptui_shadow = shadow_of(storage)
        if sweep.CLOSING:
            studies.append((study, storage))
    original(study, study_name, storage, *args, **kwargs)


@functools.cache
def identity() -> str:
    return "init" if sweep.PROBING else sweep.journal.identity()


def mark_of(stored: Any) -> str:
    """Returns which of this sweep's trials a stored one is, or nothing for any other."""
    by, _, which = str(stored.system_attrs.get(MARK, "")).rpartition("#")
    return which if by == identity() else ""


class Shadow(optuna.storages.InMemoryStorage):  # type: ignore[misc]
    """Takes the place of one storage, and copies a study from it when the script first asks for that."""

    def __init__(self, given: Any) -> None:
        super().__init__()
        self.given, self.opened = given, None
        if isinstance(given, str) and given.startswith("sqlite:///") and not given.startswith("sqlite:///:"):
            self.given = "sqlite:///" + os.path.abspath(given[len("sqlite:///") :])  # the script may change its folder
        # How many trials each study had that was looked for in the real storage.
        self.copied: dict[str, int] = {}
        self.deleted: set[str] = set()
        # The record of the trial that runs, by Optuna's id. It goes along when a trial is given to another process.
        self.records: dict[int, StudyRecord] = {}

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "opened": None}

    def set_trial_param(self, trial_id: int, param_name: str, param_value_internal: float, distribution: Any) -> None:
        super().set_trial_param(trial_id, param_name, param_value_internal, distribution)
        if trial_id in self.records:
            self.records[trial_id].add_param(param_name, distribution, param_value_internal)

    def set_trial_user_attr(self, trial_id: int, key: str, value: Any) -> None:
        super().set_trial_user_attr(trial_id, key, value)
        if trial_id in self.records:
            self.records[trial_id].add_attribute(key, value)

    def real(self, create: bool = False) -> Any:
        """Returns None if there is none. Merely looking must not create a file."""
        lacks_file = isinstance(self.given, str) and self.given.startswith("sqlite:///") and not os.path.exists(self.file())
        if self.opened is None and self.given is not None and (create or not lacks_file):
            self.opened = open_storage(self.given)
        return self.opened

    def file(self) -> str:
        return str(self.given)[len("sqlite:///") :].partition("?")[0]

    def real_studies(self) -> list[Any]:
        return list(self.real().get_all_studies()) if self.real() else []

    def copy_studies(self, name: str | None = None) -> None:
        if name in self.copied or self.given is None:
            return
        with storage_lock():
            for study in self.real_studies():
                wanted = name in (None, study.study_name) and study.study_name not in self.copied
                if wanted and study.system_attrs.get(MARK) != identity():
                    self.copy_study(study)
        self.copied.setdefault(name or "", 0)

    def copy_study(self, study: Any) -> None:
        copy_id = super().create_new_study(study.directions, study.study_name)
        set_attributes(self, copy_id, study.user_attrs, study.system_attrs)
        earlier = [t for t in self.real().get_all_trials(self.real().get_study_id_from_name(study.study_name)) if not mark_of(t)]
        for template in earlier:
            self.create_new_trial(copy_id, template)
        self.copied[study.study_name] = len(earlier)

    def create_new_study(self, directions: Sequence[Any], study_name: str | None = None) -> int:
        if study_name:
            self.copy_studies(study_name)
        study_id = int(super().create_new_study(directions, study_name))
        if study_name and self.given is not None:
            trial.append(created_file(), json.dumps([study_name, list(directions)]).encode() + b"\n")
        return study_id

    def get_study_id_from_name(self, study_name: str) -> int:
        with contextlib.suppress(KeyError):
            return int(super().get_study_id_from_name(study_name))
        self.copy_studies(study_name)
        # Another process of the script, or another object for the same storage, may have created it.
        with contextlib.suppress(FileNotFoundError, optuna.exceptions.DuplicatedStudyError), open(created_file()) as file:
            for name, directions in map(json.loads, file):
                if name == study_name and name not in self.deleted:
                    super().create_new_study([optuna.study.StudyDirection(d) for d in directions], name)
        return int(super().get_study_id_from_name(study_name))

    def get_all_studies(self) -> list[Any]:
        self.copy_studies()
        return list(super().get_all_studies())

    def delete_study(self, study_id: int) -> None:
        name = self.get_study_name_from_id(study_id)
        super().delete_study(study_id)
        self.deleted.add(name)
        self.copied[name] = 0

    def added_by_script(self, name: str) -> dict[str, Callable[[], Any]]:
        trials = self.get_all_trials(self.get_study_id_from_name(name))[self.copied.get(name, 0) :]
        return {f"added {i}": functools.partial(copy.copy, added) for i, added in enumerate(trials)}

    def store(self, name: str, trials: dict[str, Callable[[], Any]], searched: bool = True, rewrite: bool = False) -> str:
        """Adds those of the trials that the real storage lacks, and returns the study's name there.

        The name of the searched study may differ in each run of the script, as when it has none.
        """
        with storage_lock():
            real, copy_id = self.real(create=True), self.get_study_id_from_name(name)
            found = [
                study
                for study in real.get_all_studies()
                if study.study_name == name or searched and study.system_attrs.get(MARK + " searched") == identity()
            ]
            if found and self.is_outdated(found[0], name, list(trials), rewrite):
                real.delete_study(real.get_study_id_from_name(found.pop().study_name))
            if found:
                stored_name, study_id = found[0].study_name, real.get_study_id_from_name(found[0].study_name)
            else:
                stored_name, study_id = name, real.create_new_study(self.get_study_directions(copy_id), name)
                set_attributes(real, study_id, {}, {MARK: identity(), MARK + " searched": identity() if searched else ""})
            if rewrite or not found:
                set_attributes(real, study_id, self.get_study_user_attrs(copy_id), self.get_study_system_attrs(copy_id))
            present = set(map(mark_of, real.get_all_trials(study_id, deepcopy=False)))
            for mark, read in trials.items():
                if mark not in present:
                    template = read()
                    template.system_attrs = {**template.system_attrs, MARK: f"{identity()}#{mark}"}
                    real.create_new_trial(study_id, template)
            return str(stored_name)

    def is_outdated(self, stored: Any, name: str, marks: list[str], rewrite: bool) -> bool:
        """Only a study that the script has deleted, or one that holds nothing but this sweep's trials, ever is."""
        if stored.system_attrs.get(MARK) != identity():
            return name in self.deleted
        if not rewrite:
            return False
        real = self.real()
        trials = real.get_all_trials(real.get_study_id_from_name(stored.study_name), deepcopy=False)
        present = list(map(mark_of, trials))
        return all(present) and (stored.study_name != name or present != marks[: len(present)] or any(map(lacks_choice, trials)))


def lacks_choice(stored: Any) -> bool:
    """A storage takes only trials that all list the same choices, and the sweep file may have gained one."""
    listed = {name: d.choices for name, d in stored.distributions.items() if hasattr(d, "choices")}
    return any(len(with_added_choices(name, choices)) > len(choices) for name, choices in listed.items())


def set_attributes(storage: Any, study_id: int, user: dict[str, Any], system: dict[str, Any]) -> None:
    for key, value in user.items():
        storage.set_study_user_attr(study_id, key, value)
    for key, value in system.items():
        if not key.startswith(MARK) or value == identity():
            storage.set_study_system_attr(study_id, key, value)


def created_file() -> str:
    return os.path.join(trial.folder(), ".studies")


@contextlib.contextmanager
def storage_lock() -> Iterator[None]:
    with open(os.path.join(sweep.MODULES, "storage.lock"), "w") as lock:
        with contextlib.suppress(OSError):  # some network file systems have no locks
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def stop_shadowing(searched: Any, trials: dict[str, Callable[[], Any]]) -> None:
    """Stores the sweep's trials, and moves the script's studies to their real storages for the rest of the closing run."""
    global is_shadowing
    is_shadowing = False
    for study, shadow in studies:
        name = study.study_name
        is_searched = name == searched.study_name and shadow is searched.sweeptui_shadow
        if shadow.given is None:
            for read in trials.values() if study is searched else ():
                shadow.create_new_trial(shadow.get_study_id_from_name(name), read())
        elif any(name == kept.study_name for kept in optuna.storages.InMemoryStorage.get_all_studies(shadow)):
            all_trials = {**shadow.added_by_script(name), **(trials if is_searched else {})}
            name = shadow.store(name, all_trials, is_searched, rewrite=True)
            optuna.Study.__init__(study, name, shadow.real(), study.sampler, study.pruner)
