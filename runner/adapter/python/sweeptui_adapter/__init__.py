"""Makes a script that was written for another tool run as a sweep.

Every Python process of a trial loads this file, so it does nothing but wait for
a library to be imported. The module for that library then patches it.
"""

import os
import sys
import time

TYPE_CHECKING = False  # importing typing would slow every start
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

BEGAN = time.monotonic()

# The adapter for each library.
ADAPTERS = {
    "optuna": "optuna",
    "ray.tune": "ray",
    "ray.tune.integration.ray_train": "ray",
    "wandb": "wandb",
    "mlflow": "mlflow",
    "tensorboardX": "tensorboard",
    "torch.utils.tensorboard": "tensorboard",
}


class ImportWatcher:
    """Has a library patched as soon as its own import has run."""

    def __init__(self) -> None:
        self.enabled: set[str] = set()
        self.unpatched: set[str] = set()

    def enable(self, adapter: str) -> None:
        for library, its_adapter in ADAPTERS.items():
            if its_adapter == adapter and adapter not in self.enabled:
                self.unpatched.add(library)
                if library in sys.modules:
                    self.patch(sys.modules[library])
        self.enabled.add(adapter)

    def find_spec(self, name: str, path: "Sequence[str] | None", target: "ModuleType | None" = None) -> "ModuleSpec | None":
        if name not in self.unpatched:
            return None
        finders = [finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec")]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        # A folder of logs that is named like the library has no origin.
        if spec is None or spec.loader is None or spec.origin is None:
            return spec
        execute = spec.loader.exec_module

        def execute_and_patch(module: "ModuleType") -> None:
            execute(module)
            self.patch(module)

        setattr(spec.loader, "exec_module", execute_and_patch)  # noqa: B010
        return spec

    def patch(self, library: "ModuleType") -> None:
        if library.__name__ not in self.unpatched:
            return
        self.unpatched.remove(library.__name__)
        from .patching import install

        install(ADAPTERS[library.__name__], library)


watcher = ImportWatcher()


def watch_imports() -> None:
    sys.meta_path.insert(0, watcher)
    if "SWEEPTUI_WORKER" in os.environ:
        from .startup import watch_variables

        watch_variables()
    for adapter in os.environ.get("SWEEPTUI_ADAPTER", "").split(","):
        watcher.enable(adapter)
