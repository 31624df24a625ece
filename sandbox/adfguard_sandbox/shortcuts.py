"""Work that the Pulumi SDK does for the engine's sake, which a run on mocks can skip."""

import gc
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

import pulumi
from pulumi.runtime import resource as sdk
from pulumi.runtime.proto import source_pb2

_LIBRARY = re.compile(r"^<|/(site-packages|components/adfguard)/")
_MODULES_OF_A_SERVICE = 50
_RUNNER = str(Path(__file__).parent)


def drop_aliases(args: pulumi.ResourceTransformationArgs) -> None:
    """azure-native gives each resource an alias for every old API version, and each costs several Outputs."""
    args.opts.aliases = None


@contextmanager
def shortcuts() -> Iterator[None]:
    """Nearly all that a run allocates lives until its end, so collecting garbage finds nothing."""
    full_trace, collecting, modules = sdk._get_stack_trace, gc.isenabled(), len(sys.modules)
    sdk._get_stack_trace = _declaring_line
    gc.disable()
    try:
        yield
    finally:
        sdk._get_stack_trace = full_trace
        # The SDK's classes last as long as the process, and walking them took a fifth of a short one's time.
        if len(sys.modules) > modules + _MODULES_OF_A_SERVICE:
            gc.freeze()
        if collecting:
            gc.enable()


def _declaring_line() -> Any:
    """The user's own line, where the SDK would format the whole stack."""
    frame: FrameType | None = sys._getframe(1)
    while frame and _is_library(frame.f_code.co_filename):
        if frame.f_code.co_name == "deploy_stack":
            return source_pb2.StackTrace()
        frame = frame.f_back
    if not frame or frame.f_code.co_filename.startswith(_RUNNER):
        return source_pb2.StackTrace()
    position = source_pb2.SourcePosition(uri=frame.f_code.co_filename, line=frame.f_lineno)
    return source_pb2.StackTrace(frames=[source_pb2.StackFrame(pc=position)])


@cache
def _is_library(file: str) -> bool:
    return bool(_LIBRARY.search(file)) or file.startswith(sys.base_prefix + "/lib/")
