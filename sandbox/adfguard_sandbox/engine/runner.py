"""Runs a command so that Pulumi and adfguard's ARM client see only the sandbox."""

import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from adfguard_core.errors import InputError
from adfguard_sandbox import account
from adfguard_sandbox.endpoint import Endpoint
from adfguard_sandbox.engine import backend, cli_shim
from adfguard_sandbox.engine.leftovers import ending_leftovers
from adfguard_sandbox.engine.state_folder import saved_cloud

_STAND_INS = {"pulumi": "cli_shim", "pulumi-resource-azure-native": "plugin"}
_WITHHELD_PREFIXES = ("ARM_", "AZURE_", "ACTIONS_ID_TOKEN_", "PULUMI_", "MSI_", "IDENTITY_", "VAULT_")
_PASSED_ON = ("PULUMI_STACK", "PULUMI_SKIP_CHECKPOINTS", "PULUMI_PARALLEL")


def run_command(command: Sequence[str], state: Path | None) -> int:
    """Returns the command's exit code. Without `state`, the sandbox is thrown away afterwards."""
    if cli_shim.STATE_VARIABLE in os.environ:
        raise InputError("This is already inside `adfguard sandbox`. Run the command directly.")
    with ExitStack() as stack:
        folder = (state or Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="adfguard-")))).resolve()
        endpoint = stack.enter_context(Endpoint(stack.enter_context(saved_cloud(folder))))
        environment = _environment(folder) | endpoint.environment | stack.enter_context(backend.key_service())
        search_path = os.pathsep.join([os.environ.get("PATH", os.defpath), str(Path(sys.executable).parent)])
        is_pulumi = Path(command[0]).name == "pulumi"
        if cli := shutil.which(command[0] if is_pulumi else "pulumi", path=search_path):
            environment[cli_shim.CLI_VARIABLE] = str(Path(cli).absolute())
        environment["PATH"] = os.pathsep.join([str(_write_stand_ins(folder / "bin")), search_path])
        stack.enter_context(ending_leftovers(endpoint.token))
        return _run(["pulumi", *command[1:]] if is_pulumi else command, environment)


def _environment(folder: Path) -> dict[str, str]:
    (folder / "backend").mkdir(exist_ok=True)
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name in _PASSED_ON or not name.startswith(_WITHHELD_PREFIXES)
    }
    return {
        # Checkpoints rewrite the whole state at each step. Without them only a crash loses state.
        "PULUMI_SKIP_CHECKPOINTS": "true",
        **inherited,
        cli_shim.STATE_VARIABLE: str(folder),
        "ARM_SUBSCRIPTION_ID": account.SUBSCRIPTION_ID,
        "ARM_TENANT_ID": account.TENANT_ID,
        "AZURE_CONFIG_DIR": str(folder / "azure-cli"),
        "PULUMI_BACKEND_URL": f"file://{folder / 'backend'}",
        "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION": "true",
        "PULUMI_EXPERIMENTAL": "true",
        "PULUMI_HOME": str(folder / "home"),
        "PULUMI_PYTHON_CMD": sys.executable,
        "PULUMI_SKIP_UPDATE_CHECK": "true",
        "PYTHONDONTWRITEBYTECODE": "1",
    }


def _write_stand_ins(folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    for name, module in _STAND_INS.items():
        command = shlex.join([sys.executable, "-P", "-m", f"{__package__}.{module}"])
        (folder / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (folder / name).chmod(0o755)
    return folder


def _run(command: Sequence[str], environment: dict[str, str]) -> int:
    try:
        process = subprocess.Popen(command, env=environment)
    except OSError as error:
        raise InputError(f"Cannot run {command[0]!r}: {error.strerror}. Check the command after `--`.") from None
    with ExitStack() as handlers:
        # The terminal sends Ctrl-C to the command itself; the sandbox stays up while it winds down.
        handlers.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, lambda *_: None))
        for number in (signal.SIGTERM, signal.SIGHUP):
            earlier = signal.signal(number, lambda received, _: process.send_signal(received))
            handlers.callback(signal.signal, number, earlier)
        code = process.wait()
    return code if code >= 0 else 128 - code
