"""Starts to listen for the script's settings, and then loads the sitecustomize that this file hides."""

import importlib.machinery
import importlib.util
import os
import sys

import sweeptui_settings

sweeptui_settings.listen()

sys.path[:] = [path for path in sys.path if path != os.path.dirname(__file__)]
hidden = importlib.machinery.PathFinder.find_spec("sitecustomize")
if hidden and hidden.loader:
    sys.modules["sitecustomize"] = importlib.util.module_from_spec(hidden)
    hidden.loader.exec_module(sys.modules["sitecustomize"])
