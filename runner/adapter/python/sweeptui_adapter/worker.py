"""Runs trial after trial in one process, so that a script pays once for its imports and its data.

The other end of the talk is the keeper's worker.go. Without a keeper, as under Slurm, there is one trial.
"""

from __future__ import annotations

import atexit
import contextlib
import gc
import json
import multiprocessing
import os
import resource
import socket
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO, NoReturn, cast

from . import startup, sweep, trial

# Processes that a library starts when it first needs them, and then keeps.
HELPERS = ["resource_tracker", "multiprocessing.forkserver", "joblib.externals.loky", "torch_shm_manager", "compile_worker"]


class Stopped(BaseException):
    """Ends a trial where it reports. It is no Exception, so that the script lets it pass."""


class Failed(Exception):
    """Fails a trial that has left its worker sound."""


class Worker:
    def __init__(self, catch_up: Callable[[], None]) -> None:
        """catch_up learns of the trials that have ended. It is called before each trial, and after the last."""
        self.catch_up = catch_up
        self.place = startup.Place(sweep.ISOLATED)
        # Only this process may take the keeper's offer, and none that a trial starts.
        path = os.environ.pop("SWEEPTUI_WORKER", "")
        self.lasts = bool(path) and not startup.has_read_variables() and not self.place.is_tied
        self.keeper: BinaryIO | None = None
        if path:
            with socket.socket(socket.AF_UNIX) as connection:
                connection.connect(path)
                self.keeper = cast(BinaryIO, connection.makefile("rwb"))
            self.tell("ready", pid=os.getpid(), helpers=HELPERS)
            self.keeper.readline()
        # The thread that runs the present trial's code.
        self.running_in = thread_id()
        sweep.begin_search()
        catch_up()

    def tell(self, state: str, **more: object) -> None:
        assert self.keeper
        self.keeper.write(json.dumps({"state": state, **more}).encode() + b"\n")
        self.keeper.flush()

    def go_on(self, code: int, sound: bool = True) -> bool:
        """Ends a trial and takes the next. If there is none for this worker, it ends the script."""
        if multiprocessing.active_children():
            gc.collect()  # a data loader that nothing refers to any more ends its processes
        # A helper would stay in the folder in which it began.
        last = not (self.lasts and sound) or sweep.ISOLATED and bool(multiprocessing.active_children())
        if self.keeper is None or last and not trial.in_pool():
            trial.leave(code)
            return False
        flush()
        self.tell("done", code=code, last=last, **usage())
        line = self.keeper.readline()
        if line:
            self.take(json.loads(line))
        self.catch_up()
        if not line and trial.in_pool():
            os._exit(0)  # returning would let the script go on to the code after its search
        if not line:
            sys.exit(0)
        return True

    def take(self, job: dict[str, Any]) -> None:
        for change in job["Env"]:
            name, is_set, value = change.partition("=")
            if is_set and name in startup.TRIAL_VARIABLES:
                os.environ[name] = value
        self.place.move_to(job["Dir"])

    def fork_for_each_trial(self) -> bool:
        """Returns true in a fork, which must end with leave_fork, or false at once where forking is unsafe."""
        if not self.lasts or trial.in_pool() or not can_fork():
            return False
        while True:
            flush()
            gc.freeze()  # a collection in the fork would copy every page
            child = os.fork()
            if not child:
                break
            code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            self.go_on(code if code >= 0 else 128 - code)
        self.running_in = thread_id()
        atexit._clear()  # what the script has set up, such as a temporary folder, must outlast this trial
        reseed()
        return True


current: Worker | None = None


def begin(catch_up: Callable[[], None]) -> Worker:
    global current
    current = Worker(catch_up)
    return current


def serve(run: Callable[[], None], catch_up: Callable[[], None] = lambda: None, fork: bool = False) -> None:
    """Runs trials until the sweep has no more for this worker, and then ends the script."""
    worker = begin(catch_up)
    if fork and worker.fork_for_each_trial():
        code = 1
        try:
            code, _ = attempt(run)
        finally:
            leave_fork(code)
    while worker.go_on(*attempt(run)):
        pass


def leave_fork(code: int) -> NoReturn:
    atexit._run_exitfuncs()
    flush()
    os._exit(code)


def attempt(run: Callable[[], None]) -> tuple[int, bool]:
    """Returns a trial's exit code, and whether its process is fit for another."""
    try:
        run()
    except Stopped:
        pass
    except Failed as failure:
        print(failure, file=sys.stderr)
        return 1, True
    except SystemExit as leaving:
        if isinstance(leaving.code, str):
            print(leaving.code, file=sys.stderr)
        return (1 if isinstance(leaving.code, str) else leaving.code or 0), False
    except Exception:  # noqa: BLE001 - the script must not catch it, and go on as if its search were over
        traceback.print_exc()
        return 1, False
    return 0, True


def can_fork() -> bool:
    """A fork keeps no other thread, so a pool of threads or CUDA would be broken in it. The allocator's mends itself."""
    try:
        names = []
        for thread in os.listdir("/proc/self/task"):
            with open(f"/proc/self/task/{thread}/comm") as file:
                names.append(file.read())
    except OSError:
        return False
    return sum(not name.startswith("jemalloc") for name in names) == 1


def reseed() -> None:
    """Keeps all forks from drawing the same numbers."""
    for module, function in ("random", "seed"), ("numpy.random", "seed"), ("torch", "manual_seed"):
        if module in sys.modules:
            getattr(sys.modules[module], function)(trial.seed())


def usage() -> dict[str, int]:
    """Returns nanoseconds and bytes."""
    uses = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    return {
        "cputime": round(sum(use.ru_utime + use.ru_stime for use in uses) * 1e9),
        "peakmemory": max(use.ru_maxrss for use in uses) * (1 if sys.platform == "darwin" else 1024),
    }


def thread_id() -> tuple[int, int]:
    return os.getpid(), threading.get_ident()


def flush() -> None:
    for stream in sys.stdout, sys.stderr:
        with contextlib.suppress(OSError, ValueError):  # the script may have closed it
            stream.flush()


def passes_rung(before: float, step: float) -> bool:
    """Says whether a report that follows one at the earlier step is one to wait at.

    Only the trial's own thread can end it by itself. Where another reports, the keeper ends them all.
    """
    if current is None or current.keeper is None or current.running_in != thread_id():
        return False
    return any(before < rung <= step for rung in sweep.settings.rungs)


@contextlib.contextmanager
def verdict_at(step: float) -> Iterator[None]:
    """Raises Stopped if the report that is sent within prunes the trial. No signal comes then, so the worker lives on."""
    assert current
    current.tell("waiting")
    yield
    if sweep.journal.is_pruned_at(trial.number(), step):
        raise Stopped
    current.tell("running")


def awaiting_verdict(before: float, step: float) -> contextlib.AbstractContextManager[None]:
    return verdict_at(step) if passes_rung(before, step) else contextlib.nullcontext()
