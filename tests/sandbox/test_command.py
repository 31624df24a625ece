"""`adfguard sandbox` with commands other than Pulumi."""

import json
import os
import sys
import urllib.error
import urllib.request

import psutil
import pytest

from adfguard_sandbox import Cloud, Endpoint
from adfguard_sandbox.engine.state_folder import saved_cloud
from support import SUBSCRIPTION, command

CALL = f"""
import sys
from adfguard_core.arm.sign_in import SignIn
azure = SignIn({{}}).connect()
print(azure.request(sys.argv[1], "{SUBSCRIPTION}/resourceGroups/rg", "1", {{"location": "eastus"}})["name"])
"""


def test_state_is_kept_only_with_a_folder(tmp_path):
    def call(method, *options):
        return command("sandbox", *options, "--", sys.executable, "-c", CALL, method)

    assert call("PUT", "--state", tmp_path).stdout == call("GET", "--state", tmp_path).stdout == "rg\n"
    assert "ResourceGroupNotFound" in call("GET").stderr


def test_the_command_keeps_its_folder_and_exit_code_but_not_real_credentials(tmp_path):
    real = {"ARM_CLIENT_SECRET": "real", "PULUMI_ACCESS_TOKEN": "real", "PULUMI_BACKEND_URL": "real", "OWN": "kept"}

    result = command("sandbox", "--", "sh", "-c", "pwd; env; exit 7", cwd=tmp_path, env=os.environ | real)

    assert result.returncode == 7
    assert result.stdout.startswith(f"{tmp_path}\n")
    assert "=real" not in result.stdout
    assert "OWN=kept" in result.stdout
    assert f"ARM_SUBSCRIPTION_ID={SUBSCRIPTION.rpartition('/')[2]}" in result.stdout


def running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    "script",
    [
        "sleep 60 & echo $! >> pids",
        "(for _ in $(seq 500); do sleep 60 & echo $! >> pids; done) & until [ -s pids ]; do :; done",
    ],
    ids=["one", "still starting others"],
)
def test_no_process_is_left_behind(tmp_path, script):
    command("sandbox", "--", "sh", "-c", f"exec >/dev/null 2>&1; {script}", cwd=tmp_path)

    pids = [int(line) for line in (tmp_path / "pids").read_text().split()]
    assert pids
    assert not list(filter(running, pids))


def test_state_is_saved_when_the_sandbox_is_told_to_stop(tmp_path):
    script = CALL + "import os, time; os.kill(os.getppid(), 15); time.sleep(30)"

    result = command("sandbox", "--state", tmp_path, "--", sys.executable, "-c", script, "PUT")

    assert result.returncode == 128 + 15
    with saved_cloud(tmp_path) as cloud:
        assert len(cloud.resources()) == 1


def test_unusable_arguments_exit_2_and_lose_nothing(tmp_path):
    def refusal(state, executable="true"):
        result = command("sandbox", "--state", state, "--", executable)
        assert result.returncode == 2
        return result.stderr

    state = tmp_path / "state"
    assert "Cannot run 'no-such-command'" in refusal(state, "no-such-command")
    assert "holds other files" in refusal(tmp_path)
    with saved_cloud(state):
        assert "Another sandbox is using" in refusal(state)
    (state / "azure.json").write_text("{")
    assert "is damaged" in refusal(state)
    assert (state / "azure.json").read_text() == "{"


@pytest.mark.parametrize(
    ("query", "signed_in", "body", "code"),
    [
        ("?api-version=1", False, b"{}", "AuthenticationFailed"),
        ("", True, b"{}", "MissingApiVersionParameter"),
        ("?api-version=1", True, b"{", "InvalidRequestContent"),
        ("?api-version=1", True, b"[1]", "InvalidRequestContent"),
    ],
)
def test_the_endpoint_answers_in_azures_error_format(query, signed_in, body, code):
    with Endpoint(Cloud()) as endpoint:
        headers = {"Authorization": f"Bearer {endpoint.token}"} if signed_in else {}
        url = f"{endpoint.url}{SUBSCRIPTION}/resourceGroups/rg{query}"

        with pytest.raises(urllib.error.HTTPError) as raised:
            urllib.request.urlopen(urllib.request.Request(url, body, headers, method="PUT"))
        assert json.load(raised.value)["error"]["code"] == code
