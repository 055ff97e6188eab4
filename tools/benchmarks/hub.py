"""Try the hub of docs/hub.md on loopback, with a class of scripted learners. Run it as root, on Linux.

python -m tools.benchmarks.hub --learners 20

It installs the last commit in a temporary folder, and makes accounts whose names start with
`sinkhorn-trial-`. It removes both afterwards.
"""

import argparse
import grp
import json
import os
import pwd
import re
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import psutil  # type: ignore[import-untyped]
import requests
import websocket

from ottools import examples, explorers
from ottools.course.edition import lessons, torch_lessons
from ottools.course.notebook import text_of
from tools import browser

ROOT = Path(__file__).resolve().parents[2]
PREFIX = "sinkhorn-trial-"
GROUP = f"{PREFIX}class"
LESSON = "06_sinkhorn.ipynb"
MOVES = [{"type": "nudge", "panel": 0, "handle": 0, "notches": [way, 0]} for way in [1] * 5 + [-1] * 4]
PATIENCE = 600  # seconds
# The page says so before JupyterLab reads it, so that the hub needs no setting for the trial's sake.
EXPOSE = """document.addEventListener("readystatechange", () => {
    const data = document.getElementById("jupyter-config-data");
    if (data) data.text = JSON.stringify({ ...JSON.parse(data.text), exposeAppInBrowser: true });
})"""


def run(*words: str | Path, **options: Any) -> None:
    subprocess.run(words, check=True, **options)


def check(holds: object, claim: str) -> None:
    if not holds:
        raise RuntimeError(f"Not so: {claim}")
    print(f"ok: {claim}", flush=True)


def install(clone: Path, environment: Path, python: str) -> None:
    """The steps of docs/hub.md."""
    run(python, "-m", "venv", environment)
    run(environment / "bin/pip", "install", "--quiet", f"{clone}[torch]", "jupyterhub>=6,<7")
    run("npm", "install", "--silent", "--global", "--prefix", environment, "configurable-http-proxy@5")


@contextmanager
def accounts(members: list[str], outsider: str, homes: Path) -> Iterator[dict[str, str]]:
    """New accounts, and their passwords. Their homes start open to all, so the hub has to close them."""
    passwords = {name: secrets.token_urlsafe() for name in [*members, outsider]}
    with ExitStack() as undo:
        run("groupadd", GROUP)
        undo.callback(run, "groupdel", GROUP)
        for name, password in passwords.items():
            home = ["--create-home", "--home-dir", str(homes / name), "--key", "HOME_MODE=0755"]
            groups = ["--groups", GROUP] if name in members else []
            run("useradd", "--no-log-init", "--shell", "/bin/bash", *home, *groups, name)
            undo.callback(run, "userdel", name)
            run("chpasswd", input=f"{name}:{password}\n", text=True)
        yield passwords


def free_addresses(count: int) -> list[str]:
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [f"http://127.0.0.1:{one.getsockname()[1]}" for one in sockets]


class Visitor(requests.Session):
    def __init__(self) -> None:
        super().__init__()
        self.trust_env = False  # no proxy has a say

    def request(self, *arguments: Any, **options: Any) -> Any:
        options["timeout"] = PATIENCE
        return super().request(*arguments, **options)


class Hub(ExitStack):
    """The shipped configuration, on ports that are free."""

    def __init__(self, clone: Path, environment: Path, scratch: Path) -> None:
        super().__init__()
        self.url, inner, self.proxy_api = free_addresses(3)
        command = [environment / "bin/jupyterhub", "-f", clone / "hub/jupyterhub_config.py"]
        ports = [f"--JupyterHub.hub_bind_url={inner}", f"--ConfigurableHTTPProxy.api_url={self.proxy_api}"]
        env = {name: value for name, value in os.environ.items() if not name.startswith("SINKHORN_HUB_")}
        env |= {"SINKHORN_HUB_URL": self.url, "SINKHORN_HUB_GROUP": GROUP}
        env |= {"SINKHORN_HUB_STATE": str(scratch / "state")}
        self.log = scratch / "hub.log"
        with self.log.open("wb") as log:
            self.process = psutil.Popen([*command, *ports], env=env, cwd=scratch, stdout=log, stderr=log)
        self.push(self._stop)

    def wait(self) -> None:
        while "JupyterHub is now running" not in self.log.read_text():
            if self.process.poll() is not None:
                raise RuntimeError("The hub did not start.")
            time.sleep(0.2)

    def processes(self, name: str) -> list[psutil.Process]:
        found = []
        for process in [self.process, *self.process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                found += [process] * (process.username() == name and process.status() != "zombie")
        return found

    def megabytes(self, name: str, kind: str = "pss") -> float:
        return float(sum(getattr(one.memory_full_info(), kind) for one in self.processes(name)) / 1e6)

    def _stop(self, failure: object, *_: object) -> None:
        if failure:
            print(*self.log.read_text().splitlines()[-30:], sep="\n", file=sys.stderr)
        if self.process.poll() is None:
            started = [self.process, *self.process.children(recursive=True)]
            self.process.terminate()
            for left in psutil.wait_procs(started, timeout=60)[1]:
                with suppress(psutil.NoSuchProcess):
                    left.kill()
            psutil.wait_procs(started, timeout=10)


class Learner:
    """Does what JupyterLab's page would, through the same addresses."""

    def __init__(self, hub: Hub, name: str, password: str) -> None:
        self.hub, self.name, self.password, self.web = hub, name, password, Visitor()
        self.url, self.token = f"{hub.url}/user/{name}/", ""
        self.laps: list[float] = []

    def send_password(self) -> Any:
        self.web.get(login := f"{self.hub.url}/hub/login")
        form = {"username": self.name, "password": self.password, "_xsrf": self.web.cookies["_xsrf"]}
        return self.web.post(login, form)

    def sign_in(self) -> None:
        page = self.send_password()
        while page.ok and "/spawn-pending/" in page.url:
            time.sleep(0.5)
            page = self.web.get(page.url)
        if not (page.ok and page.url.startswith(f"{self.url}lab/tree/{lessons()[0].name}")):
            raise RuntimeError(f"{self.name} landed at {page.url}, with status {page.status_code}.")
        self.token = re.findall(r'"token": "(\w+)"', page.text)[0]

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"token {self.token}"}

    def ask(self, method: str, path: str, /, **body: Any) -> Any:
        reply = self.web.request(method, f"{self.url}api/{path}", json=body or None, headers=self.headers)
        reply.raise_for_status()
        return reply.json() if reply.content else None

    def connect(self, path: str) -> websocket.WebSocket:
        address = f"ws{self.url.removeprefix('http')}{path}"
        return websocket.create_connection(address, PATIENCE, header=self.headers, http_no_proxy=["*"])

    def cells(self, lesson: str) -> list[dict[str, Any]]:
        return list(self.ask("GET", f"contents/{lesson}")["content"]["cells"])

    def tell_kernel(self, kind: str, content: dict[str, Any], **metadata: str) -> list[dict[str, Any]]:
        """The content of each message that the kernel publishes in answer."""
        header = {"msg_id": secrets.token_hex(), "msg_type": kind, "session": self.name, "version": "5.3"}
        parts = {"header": header, "parent_header": {}, "metadata": metadata, "content": content}
        self.kernel.send(json.dumps(parts | {"channel": "shell"}))
        answers: list[dict[str, Any]] = []
        while {"execution_state": "idle"} not in answers:
            message = json.loads(self.kernel.recv())
            if message["channel"] == "iopub" and message["parent_header"].get("msg_id") == header["msg_id"]:
                if message["header"]["msg_type"] == "error":
                    raise RuntimeError(f"A cell of {self.name} failed: {message['content']['evalue']}")
                answers.append(message["content"])
        return answers

    def execute(self, code: str, cell: str = "added") -> list[dict[str, Any]]:
        return self.tell_kernel("execute_request", {"code": code, "silent": False}, cellId=cell)

    def run_lesson(self, lesson: str = LESSON) -> None:
        self.session = self.ask("POST", "sessions", path=lesson, name=lesson, type="notebook", kernel={})
        self.kernel = self.connect(f"api/kernels/{self.session['kernel']['id']}/channels")
        for cell in self.cells(lesson):
            for output in self.execute(text_of(cell), cell["id"]) if cell["cell_type"] == "code" else ():
                if widget := output.get("data", {}).get("application/vnd.jupyter.widget-view+json"):
                    self.last_explorer = widget["model_id"]

    def close_lesson(self) -> None:
        self.kernel.close()
        self.ask("DELETE", f"sessions/{self.session['id']}")

    def move_explorer(self) -> None:
        self.headlines = []
        for move in MOVES:
            content = {"comm_id": self.last_explorer, "data": {"method": "custom", "content": move}}
            began = time.monotonic()
            (answer,) = (one["data"] for one in self.tell_kernel("comm_msg", content) if "data" in one)
            self.laps.append(time.monotonic() - began)
            self.headlines.append(json.loads(answer["content"])["headline"])

    def type_in_terminal(self, line: str) -> tuple[int, str]:
        """The exit status, and all that the terminal showed."""
        name, shown = self.ask("POST", "terminals")["name"], ""
        with closing(self.connect(f"terminals/websocket/{name}")) as terminal:
            terminal.send(json.dumps(["stdin", f"{line}; echo status=$?\r"]))
            while not (end := re.search(r"status=(\d+)\s", shown)):
                kind, text = json.loads(terminal.recv())[:2]
                shown += text if kind == "stdout" else ""
        self.ask("DELETE", f"terminals/{name}")
        return int(end[1]), shown


def all_at_once(learners: list[Learner], step: Callable[[Learner], None]) -> list[float]:
    def timed(learner: Learner) -> float:
        began = time.monotonic()
        step(learner)
        return time.monotonic() - began

    with ThreadPoolExecutor(len(learners)) as pool:
        return list(pool.map(timed, learners))


def time_the_class(hub: Hub, learners: list[Learner]) -> None:
    load = os.getloadavg()[0]
    times = {"Sign in, up to lesson 00's page": all_at_once(learners, Learner.sign_in)}
    idle = median(hub.megabytes(one.name) for one in learners)
    times["Start a kernel and run lesson 06"] = all_at_once(learners, Learner.run_lesson)
    all_at_once(learners, Learner.move_explorer)
    times["One move of an explorer"] = [lap for one in learners for lap in one.laps]
    print(f"\n{len(learners)} learners on {os.cpu_count()} cores, with a load of {load:.1f} beforehand\n")
    print("| All at once | Median | Slowest |\n|:--|--:|--:|")
    for step, laps in times.items():
        print(f"| {step} | {median(laps):.2f} s | {max(laps):.2f} s |")
    spent = median(sum(sum(one.cpu_times()[:4]) for one in hub.processes(who.name)) for who in learners)
    print(f"\nOne learner took {spent:.1f} s of processor time. The load is now {os.getloadavg()[0]:.1f}.")
    working = [hub.megabytes(one.name) for one in learners]
    print(
        f"\nPSS of the hub and its proxy: {hub.megabytes('root'):.0f} MB. Of a server alone: {idle:.0f} MB."
    )
    print(f"Of a server and lesson 06: {median(working):.0f} MB, and at most {max(working):.0f} MB.\n")
    twin = explorers.Playground(examples.cement())
    expected = [json.loads(twin.answer(move))["headline"] for move in MOVES]
    agree = all(one.headlines == expected for one in learners)
    check(agree and len(set(expected)) > 1, "every move gets the answer that it gets without a hub")


def check_the_door(hub: Hub, learner: Learner, outsider: Learner) -> None:
    page = Visitor().get(f"{learner.url}files/{LESSON}")
    check(page.url.startswith(f"{hub.url}/hub/login"), "an anonymous request for a file is sent to sign in")
    for address in (f"{learner.url}api/contents", f"{hub.url}/hub/api/users", f"{hub.proxy_api}/api/routes"):
        check(Visitor().get(address).status_code == 403, f"{address} is refused without a token")
    for who, stranger in {
        "a wrong password": Learner(hub, learner.name, outsider.password),
        "an empty password": Learner(hub, learner.name, ""),
        "an account outside the class": outsider,
        "a name with no account": Learner(hub, f"{PREFIX}nobody", outsider.password),
    }.items():
        check(stranger.send_password().status_code == 403, f"{who} is refused")


def check_the_walls(hub: Hub, learner: Learner, other: Learner) -> None:
    server = next(one for one in hub.processes(other.name) if one.ppid() == hub.process.pid)
    direct = server.environ()["JUPYTERHUB_SERVICE_URL"]
    for route, address, signed in (
        ("with a cookie", f"{other.url}files/{LESSON}", False),
        ("with a token", f"{other.url}api/contents/{LESSON}", True),
        ("at the server's own port", f"{direct}api/contents/{LESSON}", True),
    ):
        owner, neighbour = (
            Visitor().get(address, headers=one.headers) if signed else one.web.get(address)
            for one in (other, learner)
        )
        check((owner.status_code, neighbour.status_code) == (200, 403), f"only its owner gets a file {route}")
    sockets = [one.laddr for kernel in server.children() for one in kernel.net_connections("unix")]
    sockets = sorted({path for path in sockets if "-ipc-" in path})
    check(len(sockets) == 5, "a kernel's five channels are files, and not ports")
    for what, line in {
        "list a home": f"ls ~{other.name}",
        "read a lesson": f"cat ~{other.name}/my-course/{LESSON} >/dev/null",
        "reach a kernel's socket": f"stat {sockets[0]}",
    }.items():
        (refused, said), (status, _) = (one.type_in_terminal(f"LC_ALL=C {line}") for one in (learner, other))
        check(refused and "Permission denied" in said and not status, f"only its owner can {what}")
    threads = "import threadpoolctl; print({one['num_threads'] for one in threadpoolctl.threadpool_info()})"
    said = "".join(output.get("text", "") for output in learner.execute(threads))
    check(said.strip() == "{1}", "a kernel has one BLAS thread")


def check_the_update(learner: Learner, clone: Path, environment: Path) -> None:
    mine, new = "# My own working.", "A sentence of the new edition."
    copy = learner.ask("GET", f"contents/{LESSON}")["content"]
    next(cell for cell in copy["cells"] if "your code here" in cell["source"])["source"] += f"\n{mine}"
    learner.ask("PUT", f"contents/{LESSON}", type="notebook", content=copy)
    edition = json.loads((lesson := clone / "notebooks" / LESSON).read_bytes())
    edition["cells"][0]["source"] += f"\n\n{new}"
    lesson.write_text(json.dumps(edition))
    run(environment / "bin/pip", "install", "--quiet", clone)
    check(new not in str(learner.cells(LESSON)), "a new edition changes no copy by itself")
    status, _ = learner.type_in_terminal("sinkhorn-course update")
    after = str(learner.cells(LESSON))
    check(not status and new in after and mine in after, "update brings the change, and keeps the work")


def check_the_homes(learners: list[Learner]) -> None:
    def is_their_own(name: str) -> bool:
        home = Path(f"~{name}").expanduser()
        return not home.stat().st_mode & 0o077 and {path.owner() for path in home.rglob("*")} == {name}

    check(all(is_their_own(one.name) for one in learners), "homes are closed, and hold only their own files")


def in_chromium(learner: Learner, screenshot: Path | None) -> None:
    """The explorer's cell is run first, on a new kernel, so the kernel has to catch up."""
    with browser.new_page() as page:
        page.add_init_script(EXPOSE)
        page.goto(learner.hub.url)
        page.get_by_label("Username").fill(learner.name)
        page.get_by_label("Password").fill(learner.password)
        page.get_by_role("button", name="Sign in").click()
        page.locator(".jp-NotebookPanel h1", has_text="00").first.wait_for()
        browser.open_lesson(page, {"url": learner.url, "token": ""}, LESSON)
        place = next(k for k, cell in enumerate(learner.cells(LESSON)) if "Playground(" in cell["source"])
        browser.run_all_above(page, place)
        explorer = browser.run_cell(page, place).locator(".ot-explorer")
        before = browser.shown(explorer)["headline"]
        browser.drag(explorer, str(explorer.locator(".ot-handle").first.get_attribute("aria-label")), 60, 40)
        if screenshot:
            page.screenshot(path=screenshot)
        check(browser.shown(explorer)["headline"] != before, "in Chromium, an explorer answers a drag")
        offered = page.evaluate("jupyterapp.commands.hasCommand('debugger:continue')")
        check(not offered, "JupyterLab offers no debugger")


def weigh_torch(hub: Hub, learner: Learner) -> None:
    for lesson in torch_lessons():
        learner.run_lesson(lesson.name)
        print(f"PSS of a server and lesson {lesson.name[:2]}: {hub.megabytes(learner.name):.0f} MB")
        learner.close_lesson()


def check_leaving(hub: Hub, learner: Learner) -> None:
    run("gpasswd", "--delete", learner.name, GROUP, stdout=subprocess.DEVNULL)
    button = {"X-XSRFToken": learner.web.cookies.get("_xsrf", path="/hub/") or ""}  # Stop My Server
    learner.web.delete(f"{hub.url}/hub/api/users/{learner.name}/server", headers=button).raise_for_status()
    psutil.wait_procs(hub.processes(learner.name), timeout=PATIENCE)
    page = learner.web.get(f"{hub.url}/hub/spawn")
    check("no longer in the group" in page.text, "someone who has left cannot start a server again")


def trial(scratch: Path, options: argparse.Namespace) -> None:
    clone, homes = scratch / "clone", scratch / "homes"
    environment = (options.keep or scratch).resolve() / f"{PREFIX}environment"
    *names, outsider = (f"{PREFIX}{number:02}" for number in range(options.learners + 1))
    homes.mkdir()
    run("git", "clone", "--quiet", ROOT, clone)
    shutil.copytree(ROOT / "hub", clone / "hub", dirs_exist_ok=True)  # to try a change before its commit
    install(clone, environment, options.python)
    with accounts(names, outsider, homes) as passwords, Hub(clone, environment, scratch) as hub:
        hub.wait()
        *learners, stranger = (Learner(hub, name, password) for name, password in passwords.items())
        time_the_class(hub, learners)
        first, second = learners[:2]
        check_the_door(hub, first, stranger)
        check_the_walls(hub, first, second)
        all_at_once(learners, Learner.close_lesson)
        check_the_update(first, clone, environment)
        in_chromium(first, options.screenshot)
        weigh_torch(hub, second)
        check_the_homes(learners)
        check_leaving(hub, second)


def main() -> None:
    parser = argparse.ArgumentParser(description="Try the shipped hub on loopback, with throwaway accounts.")
    parser.add_argument("--learners", type=int, default=20, metavar="NUMBER")
    parser.add_argument("--python", default="/usr/bin/python3", help="one that every user can run")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the environment for the next trial")
    parser.add_argument("--screenshot", type=Path, metavar="FILE")
    options = parser.parse_args()
    if options.learners < 2:
        parser.error("--learners must be at least 2")
    if os.geteuid():
        parser.error("only root can make accounts, and start a server for each")
    known = [account.pw_name for account in pwd.getpwall()] + [group.gr_name for group in grp.getgrall()]
    if taken := sorted({name for name in known if name.startswith(PREFIX)}):
        sys.exit(f"The trial touches no account or group that exists already: {', '.join(taken)}")
    for ending in (signal.SIGTERM, signal.SIGHUP):  # the accounts are removed then too
        signal.signal(ending, signal.default_int_handler)
    os.umask(0o022)
    with TemporaryDirectory(prefix=PREFIX) as scratch:
        Path(scratch).chmod(0o755)
        trial(Path(scratch), options)


if __name__ == "__main__":
    main()
