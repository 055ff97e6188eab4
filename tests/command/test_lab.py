"""A real server on loopback, started by someone who has a Jupyter configuration of their own."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest

from sinkhorn_course import lab

fetch = build_opener(ProxyHandler({})).open


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path))
    monkeypatch.setenv("JUPYTER_RUNTIME_DIR", str(tmp_path))
    monkeypatch.delenv("JUPYTER_TOKEN", raising=False)
    return tmp_path


@contextmanager
def serving(folder):
    """Give the server's greeting, and its process."""
    command = [sys.executable, "-m", "sinkhorn_course.cli", folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            said = ""
            while "Ctrl+C" not in said:
                line = server.stdout.readline()
                assert line, said
                said += line
            assert not re.search(r"\[[WEC] |Warning|Traceback", said), said
            yield said[said.index("JupyterLab is running") :], server
        finally:
            server.terminate()


@pytest.mark.slow
def test_no_configuration_moves_exposes_or_stops_the_server(home, monkeypatch):
    folder, elsewhere = home / "my cöurse", home / "elsewhere"
    for place, name in ((folder, "mine.txt"), (elsewhere, "private.txt")):
        place.mkdir()
        (place / name).touch()
    kernel = elsewhere / "kernels" / "python3"
    kernel.mkdir(parents=True)
    (kernel / "kernel.json").write_text('{"argv": ["other"], "display_name": "Other", "language": "python"}')
    (home / "empty").touch()
    server = {
        "preferred_dir": str(elsewhere),
        "root_dir": str(elsewhere),
        "file_to_run": str(elsewhere / "private.txt"),
        "ip": "127.0.0.2",
        "base_url": "/other/",
        "token": "",
        "allow_origin": "*",
        "allow_remote_access": True,
        "disable_check_xsrf": True,
        "certfile": str(home / "missing.pem"),
        "contents_manager_class": "not_installed.Manager",
        "jpserver_extensions": {"jupyterlab": False, "not_installed": True},
        "port": "eighty",
        "open_browser": False,
    }
    config = {
        "ServerApp": server,
        "NotebookApp": {"nbserver_extensions": {"not_installed": True}, "no_such_setting": 1},
        "LabApp": {"expose_app_in_browser": True, "default_url": "/tree", "token": ""},
        "FileContentsManager": {"root_dir": str(elsewhere)},
        "IdentityProvider": {"token": ""},
        "PasswordIdentityProvider": {"token": "", "hashed_password": "sha1:0:0"},
    }
    for name in ("jupyter", "jupyter_server", "jupyter_lab", "jupyter_notebook"):
        (home / f"{name}_config.json").write_text(json.dumps(config))
    (home / "jupyter_server_config.py").write_text("import not_installed")
    theme = home / "lab" / "user-settings" / "@jupyterlab" / "apputils-extension"
    theme.mkdir(parents=True)
    (theme / "themes.jupyterlab-settings").write_text('{"theme": "JupyterLab Dark"}')
    monkeypatch.setenv("JUPYTER_TOKEN_FILE", str(home / "empty"))
    monkeypatch.setenv("JUPYTERLAB_DIR", str(elsewhere))
    monkeypatch.setenv("JUPYTER_PATH", str(elsewhere))

    with serving(folder) as (said, _):
        assert len(said.splitlines()) == 3, said
        address = re.search(r"(http://127\.0\.0\.1:\d+/)lab/tree/00_start_here.ipynb\?token=(\w{48})", said)
        root, token = address.groups()

        def api(path):
            return json.load(fetch(f"{root}{path}?token={token}"))

        assert json.loads(next(home.glob("jpserver-*.json")).read_text())["hostname"] == "127.0.0.1"
        with pytest.raises(HTTPError, match="403"):
            fetch(f"{root}api/contents")
        assert {entry["name"] for entry in api("api/contents")["content"]} == set(os.listdir(folder))
        assert "ipykernel_launcher" in api("api/kernelspecs")["kernelspecs"]["python3"]["spec"]["argv"]
        assert api("api/terminals") == []
        assert "Dark" in api("lab/api/settings/@jupyterlab/apputils-extension:themes")["settings"]["theme"]
        page = fetch(address[0])
        assert not page.headers["Access-Control-Allow-Origin"]
        html = page.read().decode()
        assert '"exposeAppInBrowser": true' in html and "apputils-extension:announcements" in html
        assert "@jupyter/nbgrader" in json.loads(re.search(r'"disabledExtensions": (\[.*?\])', html)[1])


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="one process cannot press Ctrl+C in another")
def test_only_a_second_ctrl_c_stops_the_server(home):
    (home / "jupyter_lab_config.py").write_text("c.LabApp.open_browser = False\nc.LabApp.custom_css = True")
    (home / "custom").mkdir()
    (home / "custom" / "custom.css").write_text("/* mine */")
    with serving(home / "lessons") as (said, server):
        server.send_signal(signal.SIGINT)
        assert "press Ctrl+C twice" in server.stdout.readline()
        root, token = re.search(r"(http://\S+/)lab/\S+token=(\w+)", said).groups()
        assert fetch(f"{root}custom/custom.css?token={token}").read() == b"/* mine */"
        for _ in range(2):
            server.send_signal(signal.SIGINT)
            server.stdout.readline()
        assert server.wait(60) in (0, -signal.SIGINT)


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="the stand-in for a browser is a shell script")
def test_the_users_own_browser_is_opened(home):
    os.mkfifo(home / "opened")
    (home / "browser").write_text(f'#!/bin/sh\necho "$1" > "{home / "opened"}"')
    (home / "browser").chmod(0o755)
    config = {"browser": f"'{home / 'browser'}' %s", "use_redirect_file": False}
    (home / "jupyter_server_config.json").write_text(json.dumps({"ServerApp": config}))
    with serving(home) as (said, _):
        opened = subprocess.run(["cat", home / "opened"], capture_output=True, text=True, timeout=60)
    assert "00_start_here" in opened.stdout and opened.stdout.strip() in said


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        ("c.NotebookApp.browser = 'firefox'", {"ServerApp": {"browser": "firefox"}}),
        ("c.LabApp.open_browser = False", {"ServerApp": {"open_browser": False}}),
        ("c.ServerApp.port = 9999", {"ServerApp": {"port": 9999}}),
        ("c.ServerApp.token = 'open-sesame'", {"IdentityProvider": {"token": "open-sesame"}}),
        ("c.ServerApp.port = 99999", {}),
        ("c.ServerApp.token = ''", {}),
        ("c.ServerApp.ip = '*'", {}),
        ("c.ServerApp.sock = 'jupyter.sock'", {}),
        ("this is not Python", {}),
    ],
)
def test_only_harmless_preferences_are_kept(home, line, kept):
    (home / "jupyter_lab_config.py").write_text(line)
    assert lab.preferences() == kept


@pytest.mark.skipif(
    not shutil.which("node"), reason="JupyterLab runs its scripts only where there is Node.js"
)
def test_our_package_json_lets_the_scripts_in_venv_run(tmp_path):
    """Node.js applies the nearest package.json, and JupyterLab runs a CommonJS script as it starts."""
    shutil.copy(Path(__file__).parents[2] / "package.json", tmp_path)
    (tmp_path / ".venv").mkdir()
    (script := tmp_path / ".venv/yarn.js").write_text('console.log(require("util").format("%d", 6 * 7))')
    assert subprocess.check_output(["node", script], text=True).strip() == "42"
