"""Tells whether a script's start-up has tied it to its first trial. Such a script starts anew for each.

Every worker loads this file before its script, so it imports next to nothing.
"""

import os
import sys
import time

# As in worker.go.
TRIAL_VARIABLES = {
    *("SWEEPTUI_" + name for name in ("TRIAL", "TRIAL_DIR", "SEED", "ATTEMPT", "UNTIL", "CHECKPOINT_DIR")),
    "MASTER_PORT",
    "PET_MASTER_PORT",
}
# Ways to a full path, which would go on leading into the first trial's folder.
FULL_PATHS = ("__file__", "cwd(", "abspath(", "realpath(", "resolve(", "absolute(", "absolute_path(", "PWD")

began = time.time()
Environment = type(os.environ)
variables_read: "set[str]" = set()


class WatchedEnvironment(Environment):  # type: ignore[misc, valid-type]
    def __getitem__(self, name: str) -> str:
        if name in TRIAL_VARIABLES:
            # Code that only copies the whole environment does not spell the name.
            frame = sys._getframe().f_back
            while frame and name not in frame.f_code.co_consts:
                frame = frame.f_back
            if frame:
                variables_read.add(name)
        return str(super().__getitem__(name))


def watch_variables() -> None:
    os.environ.__class__ = WatchedEnvironment


def has_read_variables() -> bool:
    os.environ.__class__ = Environment
    return bool(variables_read)


class Place:
    """Where a worker runs. An isolated one goes on from each trial's copy of the project to the next."""

    def __init__(self, isolated: bool) -> None:
        self.root = os.path.realpath(os.environ.get("PWD", "."))
        self.folders: list[str] = []
        self.is_tied = isolated and (self.look_for_new_files() or self.has_full_paths())

    def look_for_new_files(self) -> bool:
        """The next copy would lack what the start-up has written. Folders can be made again."""
        for folder, _, files in os.walk(self.root):
            self.folders.append(os.path.relpath(folder, self.root))
            if any(os.lstat(os.path.join(folder, name)).st_mtime > began for name in files):
                return True
        return False

    def has_full_paths(self) -> bool:
        for name, module in list(sys.modules.items()):
            path = getattr(module, "__dict__", {}).get("__file__") or ""
            if path.endswith(".py") and "site-packages" not in path and (name == "__main__" or self.holds(path)):
                with open(path, encoding="utf-8", errors="replace") as file:
                    source = file.read()
                if any(word in source for word in FULL_PATHS):
                    return True
        return False

    def holds(self, path: str) -> bool:
        return (path + os.sep).startswith(self.root + os.sep)

    def move_to(self, root: str) -> None:
        root = os.path.realpath(root)
        if root == self.root:
            return
        for folder in self.folders:
            os.makedirs(os.path.join(root, folder), exist_ok=True)

        def moved(path: str) -> str:
            return root + path[len(self.root) :] if self.holds(path) else path

        os.chdir(moved(os.getcwd()))
        sys.path[:] = map(moved, sys.path)
        self.root = os.environ["PWD"] = root
