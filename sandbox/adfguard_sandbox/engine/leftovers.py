"""Ends what a command leaves running. Pulumi detaches its plugins, so they are found by their environment."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

from adfguard_core.arm.sign_in import SANDBOX_TOKEN

_PATIENCE_SECONDS = 5


@contextmanager
def ending_leftovers(token: str) -> Iterator[None]:
    earlier = set(psutil.process_iter())
    try:
        yield
    finally:
        killed: set[psutil.Process] = set()
        deadline = time.monotonic() + _PATIENCE_SECONDS
        # A kill takes time, and a process may start another just before it.
        while _sweep(token, earlier, killed) and time.monotonic() < deadline:
            time.sleep(0.005)


def _sweep(token: str, earlier: set[psutil.Process], killed: set[psutil.Process]) -> bool:
    """Returns whether to look again."""
    again = False
    for process in set(psutil.process_iter()) - earlier:
        with suppress(psutil.Error):
            if process.status() == psutil.STATUS_ZOMBIE:
                continue
            environment = process.environ()
            if process in killed or environment.get(SANDBOX_TOKEN) == token:
                again = True
                killed.add(process)
                process.kill()
            # A program that is still being loaded shows neither arguments nor environment.
            elif not environment and not process.cmdline() and process.exe():
                again = True
    return again
