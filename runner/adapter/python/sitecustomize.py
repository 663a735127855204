"""Loads sweeptui's adapter, and then the sitecustomize that this file hides."""

import importlib.machinery
import importlib.util
import os
import sys

import sweeptui_adapter

sweeptui_adapter.watch_imports()

# The test leaves out this folder, and that of a sweep which this one runs inside.
others = [path for path in sys.path if not os.path.isdir(os.path.join(path, "sweeptui_adapter"))]
hidden = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
if hidden and hidden.loader:
    sys.modules["sitecustomize"] = importlib.util.module_from_spec(hidden)
    hidden.loader.exec_module(sys.modules["sitecustomize"])
