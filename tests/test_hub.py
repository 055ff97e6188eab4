"""The shipped hub's settings, as Jupyter's own loader reads them. tools/benchmarks/hub.py runs the hub."""

import os
import runpy
import stat
from pathlib import Path
from types import SimpleNamespace

import pytest
from tornado.web import HTTPError
from traitlets.config.loader import PyFileConfigLoader

from ottools.course.edition import lessons, pages
from sinkhorn_course import cli, lab

pwd = pytest.importorskip("pwd", reason="A hub runs on Linux.")
HUB = Path(__file__).parents[1] / "hub"


@pytest.fixture
def load(tmp_path, monkeypatch):
    def load(**settings):
        defaults = dict.fromkeys(("GROUP", "URL", "CERT", "KEY"), "") | {"STATE": tmp_path / "state"}
        for name, value in (defaults | settings).items():
            monkeypatch.setenv(f"SINKHORN_HUB_{name}", str(value))
        return PyFileConfigLoader(str(HUB / "jupyterhub_config.py")).load_config()

    return load


@pytest.fixture
def tls(tmp_path):
    files = {"CERT": tmp_path / "certificate.pem", "KEY": tmp_path / "key.pem"}
    for path in files.values():
        path.touch()
    return files


@pytest.fixture
def server(load, tmp_path, monkeypatch):
    """The names in the program that the hub starts, in the environment that the hub gives it."""
    spawner = load().Spawner
    (tmp_path / "home").mkdir()
    for name, value in (spawner.environment | {"HOME": str(tmp_path / "home")}).items():
        monkeypatch.setenv(name, value)
    return SimpleNamespace(**runpy.run_path(spawner.cmd[-1]))


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize(("given", "group"), [("", "sinkhorn"), ("maths", "maths")])
def test_only_a_member_of_the_group_gets_in_and_only_by_password(load, given, group):
    config = load(GROUP=given)
    assert config.JupyterHub.authenticator_class == "pam"
    assert config.JupyterHub.spawner_class == "localprocess"
    # Each of JupyterHub's other ways to allow someone would show up here.
    assert config.Authenticator | config.LocalAuthenticator | config.PAMAuthenticator == {
        "allowed_groups": {group},
        "blocked_users": {"root"},
        "pam_normalize_username": True,
    }


def test_by_default_nothing_listens_beyond_loopback(load):
    hub = load().JupyterHub
    assert (hub.bind_url, hub.hub_ip) == ("http://127.0.0.1:8000", "127.0.0.1")


@pytest.mark.parametrize(
    "url", ["http://:8000", "http://0.0.0.0", "http://[::]:80", "http://127.0.0.1.example.org", "example.org"]
)
def test_passwords_never_cross_a_network_in_the_clear(load, url):
    with pytest.raises(SystemExit, match="must start with https://"):
        load(URL=url)


@pytest.mark.parametrize("lacking", ["CERT", "KEY"])
def test_https_needs_both_files(load, tls, lacking):
    tls[lacking].unlink()
    with pytest.raises(SystemExit, match="must name a certificate and its key"):
        load(URL="https://:443", **tls)


def test_a_certificate_goes_with_https(load, tls):
    hub = load(URL="https://:443", **tls).JupyterHub
    assert (hub.bind_url, hub.ssl_cert, hub.ssl_key) == ("https://:443", str(tls["CERT"]), str(tls["KEY"]))
    assert hub.hub_ip == "127.0.0.1"
    with pytest.raises(SystemExit, match="with no certificate"):
        load(**tls)


def test_the_hubs_secrets_are_in_a_closed_folder(load, tmp_path):
    hub, state = load().JupyterHub, (tmp_path / "state").resolve()
    assert Path(hub.db_url.removeprefix("sqlite:///")).parent == Path(hub.cookie_secret_file).parent == state
    assert mode(state) == 0o700
    state.chmod(0o755)
    with pytest.raises(SystemExit, match="Others can open"):
        load()


def test_a_server_starts_only_for_a_member_with_a_home_of_their_own(load, tmp_path, monkeypatch):
    check = load().Spawner.pre_spawn_hook

    def start(name="ada", home=tmp_path, uid=None):
        account = SimpleNamespace(pw_dir=str(home), pw_uid=uid or os.geteuid())
        monkeypatch.setattr(pwd, "getpwnam", {name: account}.get)
        members = SimpleNamespace(check_allowed={"ada"}.__contains__)
        check(SimpleNamespace(user=SimpleNamespace(name=name), authenticator=members))

    start()
    with pytest.raises(HTTPError, match="bob is no longer in the group sinkhorn") as refusal:
        start("bob")
    assert refusal.value.jupyterhub_message == "bob is no longer in the group sinkhorn."
    for wrong in ({"home": tmp_path / "missing"}, {"uid": os.geteuid() + 1}):
        with pytest.raises(HTTPError, match="ada needs a home folder of their own"):
            start(**wrong)


def test_a_learner_has_one_thread_and_makes_private_files(load):
    config = load()
    for library in ("OMP", "OPENBLAS", "MKL"):
        assert config.Spawner.environment[f"{library}_NUM_THREADS"] == "1"
    assert config.LocalProcessSpawner.popen_kwargs["umask"] == 0o077


def test_signing_in_closes_the_home_and_copies_only_what_is_missing(server):
    Path.home().chmod(0o755)
    folder = server.move_in()
    assert mode(Path.home()) == 0o700
    assert sorted(folder.iterdir()) == sorted(Path.home() / "my-course" / page.name for page in pages())
    (worked := folder / lessons()[0].name).write_text("my work")
    server.move_in()
    assert worked.read_text() == "my work"


def test_update_finds_the_lessons_from_any_folder(server, tmp_path, monkeypatch, capsys):
    folder = server.move_in()
    monkeypatch.chdir(tmp_path)
    cli.main(["update"])
    assert f"The lessons in {folder.resolve()} are up to date." in capsys.readouterr().out


def test_the_server_opens_lesson_00_and_its_kernels_open_no_port(server, tmp_path):
    from jupyter_client.manager import KernelManager
    from jupyter_server.serverapp import ServerApp

    config = server.configuration(tmp_path)
    app = ServerApp(config=config)
    assert (app.root_dir, app.default_url) == (str(tmp_path), "/lab/tree/00_start_here.ipynb")
    assert KernelManager(config=config).transport == "ipc"
    disabled = server.without_debugger({"disabledExtensions": ["another"]})["disabledExtensions"]
    assert disabled == ["another", *lab.SWITCHED_OFF, "@jupyterlab/debugger-extension"]
