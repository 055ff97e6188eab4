"""course.py with the real pip, on a miniature course whose packages come from an index on loopback."""

import ast
import inspect
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
import zipfile
from contextlib import contextmanager, nullcontext
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from tools.install import installers, pytorch

ROOT = Path(__file__).parents[2]
UV = shutil.which("uv", path=os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]))
linux = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, the usual build is the CPU build")

PROJECT = """
[build-system]
requires = []
[project]
dependencies = ["library"]
[project.optional-dependencies]
torch = ["scikit-learn", "torch>=2.6,<3"]
teach = ["lectern"]
dev = ["pytest"]
homework = ["nbgrader"]
"""
LINK = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]'
BACKEND = """
import zipfile
from pathlib import Path
{wheel}
def build_wheel(folder, *_, **__):
    return wheel(Path(folder), "sinkhorn_course", "1", {{}}).name
"""
# In place of JupyterLab and its kernel: a process that stays open, and evaluates what it is sent.
CLI = """
import os, sys, library
from ottools.course.arrival import status
print("open", __file__, os.environ["SINKHORN_COURSE_FOLDER"], *sys.argv[1:], flush=True)
for line in sys.stdin:
    try:
        answer = eval(line)
    except ImportError as error:
        answer = str(error)
    os.write(1, os.fsencode(os.linesep + ascii(answer) + os.linesep))  # at once, for course.py prints too
"""


def wheel(folder, name, version, files, requires=""):
    info = f"{name}-{version}.dist-info"
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
    files = files | {
        f"{info}/METADATA": metadata + (f"Requires-Dist: {requires}\n" if requires else ""),
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    record = "".join(f"{path},,{len(text.encode())}\n" for path, text in files.items())
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as archive:
        for path, text in (files | {f"{info}/RECORD": f"{record}{info}/RECORD,,\n"}).items():
            archive.writestr(path, text)
    return Path(archive.filename)


class Index(ThreadingHTTPServer):
    """Serves `folder`, notes each request, and holds torch's download half way until `gate` is set."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), partial(Handler, directory=folder))
        self.folder, self.url = folder, f"http://127.0.0.1:{self.server_port}"
        self.requests, self.gate = [], threading.Event()
        self.gate.set()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        for name in ("library", "lectern", "pytest"):
            self.publish(name, "1.0")
        self.publish("nbgrader", "1.0", requires="library\nRequires-Dist: notebook")
        self.publish("scikit_learn", "1.0", module="sklearn")
        self.publish("torch", "2.9.0", requires="library")

    def publish(self, name, version, where="simple", module=None, requires=""):
        files = {
            f"{module or name}/__init__.py": f"__version__ = {version!r}",
            f"{module or name}/__main__.py": f"import sys; print('{name} ran', *sys.argv[1:])",
            f"{module or name}/weights": "0" * 4_000_000 * (name == "torch"),
        }
        return wheel(self.folder / where / name.replace("_", "-"), name, version, files, requires)

    def handle_error(self, *_):
        """A download that is killed resets its connection."""


class Handler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        self.server.requests.append(self.path)

    def copyfile(self, source, destination):
        if "/torch-" in self.path:
            destination.write(source.read(2_200_000))
            self.server.gate.wait()
        super().copyfile(source, destination)


class Course:
    """A clone, and a user who has told pip of one index."""

    def __init__(self, root, index):
        self.root, self.index = root, index
        self.env = {
            name: value for name, value in os.environ.items() if not name.startswith(("PIP_", "SINK"))
        }
        self.env |= {
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_INDEX_URL": f"{index.url}/simple",
            "PIP_RETRIES": "1",
        }
        self.env |= {"PIP_NO_CACHE_DIR": "1", "no_proxy": "127.0.0.1", "PYTHONIOENCODING": "utf-8"}

    @contextmanager
    def start(self, *arguments):
        with subprocess.Popen(
            [sys.executable, self.root / "course.py", *arguments],
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            start_new_session=True,
        ) as process:
            yield process

    def run(self, *arguments, status=0):
        with self.start(*arguments) as process:
            said = process.communicate()[0]
        assert process.returncode == status, said
        return said

    @contextmanager
    def open(self):
        """Give a function that evaluates an expression in the open course."""
        with self.start() as process:
            assert any(line.startswith("open") for line in process.stdout)

            def ask(expression):
                print(expression, file=process.stdin, flush=True)
                return ast.literal_eval(next(line for line in process.stdout if line[0] in "'\""))

            ask.process = process
            yield ask

    def version(self, module):
        return self.python(f"import {module}; print({module}.__version__)")

    def python(self, code):
        """What the environment's own Python prints, as an editor would start it. None if it fails."""
        program = self.root / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
        done = subprocess.run(
            [program, "-I", "-X", "utf8", "-c", code], capture_output=True, encoding="utf-8"
        )
        return None if done.returncode else done.stdout.strip()

    @property
    def site(self):
        return Path(self.python("import sysconfig; print(sysconfig.get_path('purelib'))"))


def until(ask, condition):
    """Wait for `status()` to meet the condition, and return it."""
    deadline = time.monotonic() + 120
    while not condition(said := ask("status()")):
        assert "being installed" in said and time.monotonic() < deadline, said
        time.sleep(0.05)
    return said


def nobody_home():
    with socket.create_server(("127.0.0.1", 0)) as closed:
        return f"http://127.0.0.1:{closed.getsockname()[1]}"


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """A fresh clone that was started twice at once, and what each start said."""
    root = tmp_path_factory.mktemp("first") / "a clone"
    shutil.copytree(ROOT / "tools" / "install", root / "tools" / "install")
    (root / "ottools" / "course").mkdir(parents=True)
    for name in ("course.py", "tools/__init__.py", "ottools/course/arrival.py"):
        shutil.copy(ROOT / name, root / name)
    (root / "pyproject.toml").write_text(PROJECT)
    (root / "tools/install/link/pyproject.toml").write_text(LINK)
    (root / "sinkhorn_course").mkdir()
    for package in ("ottools", "sinkhorn_course"):
        (root / package / "__init__.py").touch()
    (root / "tools/install/link/backend.py").write_text(BACKEND.format(wheel=inspect.getsource(wheel)))
    (root / "sinkhorn_course/cli.py").write_text(CLI)
    (root / "ottools/course/edition.py").write_text("torch_lessons = list")
    with Index(root.parent / "index") as index:
        course = Course(root, index)
        with course.start("--no-open") as one, course.start("--no-open") as other:
            course.said = [process.communicate()[0] for process in (one, other)]
        index.shutdown()
    shutil.copytree(root, root.with_name("as it was"), symlinks=True)
    return course


@pytest.fixture
def course(first, tmp_path):
    """That clone as it was after its first start, with an index of its own."""
    shutil.rmtree(first.root, ignore_errors=True)
    shutil.copytree(first.root.with_name("as it was"), first.root, symlinks=True)
    with Index(tmp_path / "index") as index:
        yield Course(first.root, index)
        index.gate.set()
        index.shutdown()


@pytest.mark.slow
def test_two_first_starts_quietly_install_the_first_part_once(first):
    for said in first.said:
        assert said.splitlines()[-1].endswith(f"{first.root / 'my-course'} --no-open"), said
        assert len(said.splitlines()) <= 3, said
    fetched = [path for path in first.index.requests if path.endswith(".whl")]
    assert fetched == ["/simple/library/library-1.0-py3-none-any.whl"]


@pytest.mark.slow
def test_a_folder_that_moved_or_has_no_record_needs_no_network(course, tmp_path):
    course.root = course.root.rename(tmp_path / "Ángel и Иван")
    assert f"open {course.root / 'sinkhorn_course'}" in course.run("--no-open")
    assert course.python("import ottools; print(ottools.__file__)") == str(
        course.root / "ottools/__init__.py"
    )
    assert {path.name for path in course.site.glob("*.pth")} <= {"distutils-precedence.pth"}  # setuptools'
    (course.site / "course.json").unlink()  # as in a .venv from the first release
    course.run("--no-open")
    for command in ("update", "progress"):
        assert course.run(command, "mine").count("\n") == 1
    assert course.index.requests == []


@pytest.mark.slow
def test_commands_install_their_tools_and_setup_all_the_rest(course):
    (course.root / "tools" / "publish.py").write_text("import lectern")
    course.run("publish")
    assert [course.version(name) for name in ("lectern", "pytest", "torch")] == ["1.0", None, None]
    assert "Everything is installed" in course.run("setup")
    assert course.version("nbgrader") == "1.0"  # without notebook, which the index lacks
    course.index.requests.clear()
    assert course.run("test", "-k", "word") == "pytest ran -k word\n"
    with course.open() as ask:
        assert ask("status()") == ""
    assert course.index.requests == []


@linux
@pytest.mark.slow
def test_a_cpu_build_arrives_in_an_open_course_and_changes_nothing_else(course):
    course.index.publish("library", "2.0")
    course.index.publish("torch", "2.8.0+cpu", where="cpu", requires="library")
    course.index.publish("torch", "2.8.1+cpu", where="cpu", requires="library>=2")
    course.env["SINKHORN_COURSE_TORCH_INDEX"] = f"{course.index.url}/cpu"
    course.index.gate.clear()
    with course.open() as ask:
        until(ask, lambda said: "downloading torch, 4.0 MB" in said)
        assert ask("__import__('torch')") == "No module named 'torch'"
        assert course.run("--no-open").count("\n") == 1  # a second start does not wait
        course.index.gate.set()
        until(ask, lambda said: not said)
        assert ask("__import__('torch').__version__") == "2.8.0+cpu"
    assert course.version("library") == "1.0"


@linux
@pytest.mark.slow
def test_an_interrupted_download_costs_nothing_and_leaves_no_process(course):
    course.env["PIP_FIND_LINKS"] = f"{course.index.url}/wheels/torch/"
    course.index.publish("torch", "2.7.0+cpu", where="wheels")
    course.index.gate.clear()
    with course.open() as ask:
        until(ask, lambda said: "downloading torch" in said)
        family = psutil.Process(ask.process.pid).children(recursive=True)
        ask.process.terminate()
    assert len(family) >= 2 and not any(process.is_running() for process in family)
    with course.open() as ask:
        until(ask, lambda said: "downloading torch" in said)
        for process in [ask.process, *psutil.Process(ask.process.pid).children(recursive=True)]:
            process.kill()
    assert (course.version("library"), course.version("torch")) == ("1.0", None)
    course.index.gate.set()
    with course.open() as ask:
        until(ask, lambda said: not said)
    assert course.version("torch") == "2.7.0+cpu"
    assert not [path for path in course.index.requests if "library-" in path]


@linux
@pytest.mark.slow
def test_a_ctrl_c_in_the_terminal_does_not_reach_the_download(course):
    course.index.gate.clear()
    with course.open() as ask:
        until(ask, lambda said: "downloading torch" in said)
        ask("str(__import__('signal').signal(2, lambda *_: None))")  # as JupyterLab does
        os.killpg(ask.process.pid, signal.SIGINT)
        course.index.gate.set()
        until(ask, lambda said: not said)


@pytest.mark.slow
def test_without_the_cpu_index_pip_chooses_within_the_users_constraints(course):
    course.index.publish("torch", "2.10.0")
    (course.index.folder / "constraints.txt").write_text("torch<2.10")
    course.env["PIP_CONSTRAINT"] = f"{course.index.url}/constraints.txt"
    course.env["SINKHORN_COURSE_TORCH_INDEX"] = nobody_home()
    with course.open() as ask:
        until(ask, lambda said: not said)
    assert course.version("torch") == "2.9.0"


@pytest.mark.slow
def test_a_system_that_has_only_an_old_torch_is_told_so(course):
    shutil.rmtree(course.index.folder / "simple" / "torch")
    course.index.publish("torch", "2.2.2")
    with course.open() as ask:
        said = until(ask, lambda said: "could not be installed" in said)
    assert f"no recent build of it for Python {sys.version.split()[0]}" in said
    assert "from versions: 2.2.2" in (course.root / ".venv" / "course.log").read_text(encoding="utf-8")


@pytest.mark.slow
def test_offline_the_log_and_the_cause_are_shown_and_what_worked_still_does(course):
    (course.root / "pyproject.toml").write_text(PROJECT.replace('["library"]', '["library", "lectern"]'))
    online, course.env["PIP_INDEX_URL"] = course.env["PIP_INDEX_URL"], nobody_home()
    said = course.run("--no-open")
    assert "No matching distribution found for lectern" in said and "Check your network" in said
    assert said.splitlines()[-1].startswith("open")
    course.env["PIP_INDEX_URL"] = online
    course.run("--no-open")
    assert course.version("lectern") == "1.0"


@pytest.mark.slow
@pytest.mark.parametrize("has_unpacked", [False, True])
def test_after_a_kill_the_environment_is_made_again_only_if_it_is_half_made(course, has_unpacked):
    course.index.publish("library", "2.0")
    half = "(environment.site() / 'half').mkdir()" if has_unpacked else "pass"
    code = (
        f"import os\nfrom tools.install import environment\nwith environment.changing(): {half}; os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=course.root).returncode == 9
    course.run("--no-open")
    assert (
        course.version("library") == ("2.0" if has_unpacked else "1.0")
        and not (course.site / "half").exists()
    )
    assert "python course.py setup" in course.python(
        "from ottools.course import arrival; print(arrival.status())"
    )
    assert course.run("--no-open").count("\n") == 1


@pytest.mark.slow
@pytest.mark.skipif(not UV, reason="uv is in the dev extra")
def test_uv_follows_the_files_and_the_variables_that_configure_pip(course, tmp_path):
    index, site = course.index, course.site
    code = f"import subprocess, sys; sys.exit(subprocess.call([{UV!r}, *sys.argv[1:]]))"
    wheel(index.folder / "simple" / "uv", "uv", "1", {"uv/__main__.py": code})
    for name in ("library-1.0", "sinkhorn_course-1"):
        shutil.rmtree(site / f"{name}.dist-info")
    for version in ("2.0", "3.0"):
        index.publish("library", version, where="extra", requires="helper")
    index.publish("helper", "1.0", where="wheels")
    (index.folder / "constraints.txt").write_text("library<3")
    usual = course.env.pop("PIP_INDEX_URL")
    (tmp_path / "pip.conf").write_text(
        f"[global]\nindex-url = {nobody_home()}\nextra-index-url =\n  {index.url}/none\n  {index.url}/extra\n"
        f"[install]\nindex-url = {usual}\nconstraint = {index.url}/constraints.txt\n"
    )
    course.env |= {
        "PIP_CONFIG_FILE": str(tmp_path / "pip.conf"),
        "PIP_FIND_LINKS": f"{index.url}/wheels/helper/",
    }
    course.env["UV_DEFAULT_INDEX"] = nobody_home()
    (site / "course.json").unlink()
    course.run("--no-open")
    assert (course.version("library"), course.version("helper")) == ("2.0", "1.0")
    assert (site / "library-2.0.dist-info" / "INSTALLER").read_text() == "uv"


def test_pips_settings_are_read_in_their_order_and_a_doubt_keeps_uv_out(monkeypatch):
    lines = [
        ":env:.cert='a b'",
        "download.user='1'",
        "global.cert='c'",
        "global.proxy='p'",
        "install.proxy='q'",
    ]
    monkeypatch.setattr(installers.environment, "ask", lambda *_: "\r\n".join(lines))
    assert installers.pip_settings() == {"cert": "a b", "proxy": "q"}
    lines.append("install.proxy='from another file'")
    assert installers.for_uv(installers.pip_settings()) is None


def test_uv_is_given_the_proxy_and_certificate_and_is_not_used_with_a_setting_that_it_lacks():
    variables = installers.for_uv({"proxy": "http://127.0.0.1:3128", "cert": "my company.pem", "quiet": "1"})
    assert (variables["HTTPS_PROXY"], variables["SSL_CERT_FILE"]) == (
        "http://127.0.0.1:3128",
        "my company.pem",
    )
    for settings in ({"no-index": "true"}, {"require-hashes": "true"}, {"only-binary": ":all:"}):
        assert installers.for_uv(settings) is None


@pytest.mark.parametrize(
    ("system", "settings", "order"),
    [
        ("linux", {}, ["own CPU", "PyTorch's CPU", "usual"]),
        ("linux", {"no-index": "1"}, ["own CPU", "usual"]),
        ("linux", {"index-url": "http://127.0.0.1/simple"}, ["own CPU", "usual"]),
        ("darwin", {}, ["usual", "PyTorch's CPU"]),
        ("win32", {}, ["usual", "PyTorch's CPU"]),
    ],
)
def test_the_order_in_which_builds_are_tried(monkeypatch, system, settings, order):
    monkeypatch.delenv("SINKHORN_COURSE_TORCH_INDEX", raising=False)
    monkeypatch.setattr(pytorch, "pip_settings", lambda: settings)
    monkeypatch.setattr(pytorch, "sys", SimpleNamespace(platform=system))
    job = SimpleNamespace(environment=None, run=lambda *_, **__: "Available versions: 2.9.0, 2.8.0+cpu\n")
    builds = {
        "usual": [],
        "own CPU": ["torch==2.8.0+cpu"],
        "PyTorch's CPU": ["torch==2.8.0+cpu", "--find-links", f"{pytorch.CPU_INDEX}/torch/"],
    }
    assert list(pytorch.builds(job)) == [builds[name] for name in order]


def test_torch_is_moved_in_after_all_that_it_needs(tmp_path, monkeypatch):
    files = ["site/torch/nn.py", "site/sympy/core.py", "site/zoo.py", "site/shared/new.py"]

    def pip(*_, **__):
        for path in [*(tmp_path / "t/p" / file for file in files), tmp_path / "site/shared/old.py"]:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()

    moved, rename = [], Path.rename
    environment = SimpleNamespace(FOLDER=tmp_path, packages=lambda: {"torch": "2"}, changing=nullcontext)
    monkeypatch.setattr(pytorch, "environment", environment)
    monkeypatch.setattr(pytorch, "STAGE", tmp_path / "t")
    monkeypatch.setattr(Path, "rename", lambda old, new: moved.append(new.name) or rename(old, new))
    pytorch.install_torch(SimpleNamespace(run=pip))
    found = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.py")}
    assert found == {*files, "site/shared/old.py"} and moved[-1] == "torch"


def test_an_old_python_can_read_course_py_far_enough_to_refuse():
    code = ast.unparse(ast.parse((ROOT / "course.py").read_bytes(), feature_version=(3, 6)))
    old = "import sys; sys.version_info = (3, 10)\n"
    refusal = subprocess.run([sys.executable, "-c", old + code], capture_output=True, text=True)
    assert refusal.stderr.startswith("The course needs Python 3.11 or newer")
