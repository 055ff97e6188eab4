"""Running a lesson's cells out of order, in real kernels that are spoken to as JupyterLab does."""

import os
import shutil
import sys
import sysconfig
import tomllib
import venv
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import nbformat
import pytest
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpec

from ottools.course.edition import lessons
from ottools.course.kernel_needs import Cell, trace

ROOT = Path(__file__).parents[2]
ADVICE = "Run → Run All Above Selected Cell"
MARK = '# ottools.exercise("amounts_sent")'


def cells_of(*codes):
    cells = [Cell(str(number), code) for number, code in enumerate(codes)]
    trace(cells)
    return cells


@pytest.mark.parametrize(
    ("codes", "needs"),
    [
        (["a = 1\nb = a + c"], "c"),
        (["a = a + 1"], "a"),
        (["a += b"], "a b"),
        (["for a in b:\n    c = a\n    d(c)"], "b d"),
        (["[a * b for a in c], a"], "a b c"),
        (["[a for a in b]"], "b"),
        (["if a:\n    b = 1"], "a b"),
        (["def f(a, b=c):\n    return a + d"], "c"),
        (["def f(a):\n    return g(a) + b", "def g(b):\n    return b + c", "f(1)"], "b c f g"),
        (["def f():\n    return a", "for a in b:\n    f()"], "b f"),
        (["class A(B):\n    def f(self):\n        return c", "a = {1: A()}", "a[1].f()"], "a c __name__"),
        (["f(lambda a: a + b)"], "b f"),
        (["%%time\na = b"], "b"),
        (["%timeit -n 3 f(a)"], "a f"),
        (["import a.b as c, d.e\nc(d)"], ""),
    ],
)
def test_the_names_that_a_cell_needs(codes, needs):
    assert cells_of(*codes)[-1].needs == set(needs.split())


@pytest.mark.parametrize(
    ("codes", "changes"),
    [
        (["a[0].b = 1"], "a"),
        (["a *= 2"], "a"),
        (["a = []\na.append(1)"], ""),
        (["b = random.normal()"], "random"),
        (["b = next(steps)"], "steps"),
        (["import numpy as np", "np.fill_diagonal(a, 0)"], "a"),
        (["b = a.costs", "b[0] = 1"], "a b"),
        (["b = a.costs.copy()", "b[0] = 1"], "b"),
        (["def f():\n    global a\n    a = 1\n    b.append(c)", "d = f()"], "a b"),
        (["print(a)\nplots.plan(a)\nb = a.sum()"], ""),
    ],
)
def test_the_names_that_a_cell_changes_in_place(codes, changes):
    assert cells_of(*codes)[-1].changes == set(changes.split())


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    """A Python with this one's packages, and with the files that the wheel puts in its etc/."""
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    Path(paths["purelib"], "outer.pth").write_text("\n".join([str(ROOT), *filter(None, sys.path)]), "utf-8")
    build = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["hatch"]["build"]
    for source, target in build["targets"]["wheel"]["shared-data"].items():
        (folder / target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(ROOT / source, folder / target)
    return shutil.which("python", path=paths["scripts"])


@dataclass
class Outcome:
    shown: str = ""  # everything but what the cell printed, its value and its error
    printed: str = ""
    value: str = ""
    error: str = ""
    traceback: str = ""


class Lesson:
    """A saved notebook and its kernel."""

    def __init__(self, python, path, named=True):
        self.path, self.manager = path, KernelManager()
        self.manager._kernel_spec = KernelSpec(argv=[python, "-m", "ipykernel", "-f", "{connection_file}"])
        env = os.environ | {"IPYTHONDIR": str(path.parent), "JPY_SESSION_NAME": str(path) * named}
        self.manager.start_kernel(cwd=path.parent, env=env)
        self.client = self.manager.client()
        self.client.start_channels()

    def close(self):
        self.client.stop_channels()
        self.manager.shutdown_kernel(now=True)

    def run(self, index):
        cell = nbformat.read(self.path, 4).cells[index]
        return self.send(cell.source, cellId=cell.id)

    def send(self, code, interrupt=False, **metadata):
        content = {"code": code, "silent": False, "stop_on_error": False}
        request, outcome = self.client.session.msg("execute_request", content, metadata=metadata), Outcome()
        self.client.shell_channel.send(request)
        while True:
            message = self.client.get_iopub_msg(timeout=300)
            if message["parent_header"].get("msg_id") != request["msg_id"]:
                continue
            match message["msg_type"], message["content"]:
                case "status", {"execution_state": "idle"}:
                    return outcome
                case "stream", {"text": text}:
                    outcome.printed += text
                case "display_data", {"data": data}:
                    outcome.shown += data["text/plain"] + "\n"
                case "execute_result", {"data": data}:
                    outcome.value = data["text/plain"]
                case "error", {"ename": name, "traceback": lines}:
                    outcome.error, outcome.traceback = name, "\n".join(lines)
                case "comm_open", _ if interrupt:  # a sign of life that is not captured
                    self.manager.interrupt_kernel()


def write(path, *codes):
    cells = [nbformat.v4.new_code_cell(code, id=f"cell-{k}") for k, code in enumerate(codes)]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), path)


@pytest.fixture
def start(python, tmp_path):
    """Opens a notebook of these cells, or a copy of one of the course's lessons."""
    with ExitStack() as stack:

        def start(*codes, lesson=None, mark=MARK, **options):
            path = tmp_path / "my lesson é.ipynb"
            if lesson:
                shutil.copyfile(next(file for file in lessons() if file.name.startswith(lesson)), path)
            else:
                write(path, *codes, mark)
            opened = Lesson(python, path, **options)
            stack.callback(opened.close)
            opened.client.wait_for_ready(300)
            return opened

        yield start


@pytest.mark.slow
def test_only_the_cells_needed_run_quietly_and_as_the_learner_saved_them(start):
    codes = [
        "import math\nprint('noise')\ndisplay('noise')",
        "scale = 2",
        "unused = 1 / 0",
        "def f(x):\n    return scale * math.sqrt(x) + offset",
        "offset = 100",
        "f(9)",
        "later = 1",
    ]
    lesson = start(*codes)
    codes[1] = "scale = 5"
    write(lesson.path, *codes)
    lesson.path = lesson.path.rename(lesson.path.with_name("renamed.ipynb"))
    line = "Running 4 cells of renamed.ipynb first, as last saved, to get f, math, offset and scale.\n"
    assert lesson.run(5) == Outcome(shown=line, value="115.0")
    assert lesson.run(5) == Outcome(value="115.0")
    assert lesson.send("len(In), 'later' in dir()").value == "(4, False)"

    for typo in ("scael", "later"):
        outcome = lesson.send(typo, cellId="cell-5")
        assert (outcome.error, outcome.shown) == ("NameError", "")


@pytest.mark.slow
def test_a_name_that_is_set_again_has_run_alls_value_or_a_message(start):
    lesson = start("x = 1\ny = 10", "x = x + 1", "z = x * y", "x = 50", "x + z", "x = 7", "x", "y = 0")
    outcome = lesson.run(4)
    assert outcome.value == "70" and ADVICE not in outcome.shown
    outcome = lesson.run(6)  # x is there already, from cell 3
    assert outcome.value == "50" and "The cells that set x " in outcome.shown and ADVICE in outcome.shown
    assert [lesson.run(index).shown for index in range(8)] == [""] * 8


@pytest.mark.slow
def test_what_is_in_the_kernel_is_never_changed(start):
    lesson = start("a = [1]\nb = 2", "a.append(b)", "c = sum(a)", "c", "d = 10 * b", "d")
    lesson.run(0)
    outcome = lesson.run(3)
    assert outcome.value == "3" and ADVICE not in outcome.shown
    assert lesson.send("a").value == "[1]"

    lesson.send("b = 99", cellId="not saved")
    outcome = lesson.run(5)
    assert outcome.value == "20" and "The cells that set b " in outcome.shown
    assert lesson.send("b").value == "99"


@pytest.mark.slow
def test_changes_that_are_not_saved_yet(start):
    lesson = start("a = 1", "b = 2", "b = 3", "c = 4", "d = a + 1", "d", "e = 5")
    outcome = lesson.send("b", cellId="new")
    assert outcome.error == "NameError" and "Save the notebook" in outcome.shown and ADVICE in outcome.shown
    assert lesson.send("c", cellId="new").value == "4"
    lesson.send("a = 40", cellId="cell-0")
    assert lesson.run(5).value == "41"
    outcome = lesson.send("e", cellId="new", deletedCells=["cell-6"])
    assert (outcome.error, outcome.shown) == ("NameError", "")


@pytest.mark.slow
def test_what_cannot_be_done_is_explained_beside_the_name_error(start):
    codes = ["a = 1\n1 / 0", "a", "b = 1", "b = (", "b", "from math import *", "tau"]
    lesson = start(*codes)
    for index, cause in (
        (1, "“a = 1” failed with ZeroDivisionError"),
        (4, "SyntaxError"),
        (6, "not been run"),
    ):
        outcome = lesson.run(index)
        assert outcome.error == "NameError" and cause in outcome.shown and outcome.shown.count(ADVICE) == 1
    lesson.path.write_text("half a notebook")
    outcome = lesson.send("a", cellId="cell-1")
    assert outcome.error == "NameError" and ADVICE in outcome.shown


@pytest.mark.slow
def test_an_interrupt_stops_the_cell_too_and_leaves_nothing_half_made(start):
    endless = "import comm, os\na = 1\ncomm.create_comm()\nwhile not os.path.exists('go'):\n    pass\na = 2"
    lesson = start(endless, "print('ran')\na")
    outcome = lesson.send("print('ran')\na", interrupt=True, cellId="cell-1")
    assert outcome.printed == "" and outcome.traceback.startswith("Interrupted")
    (lesson.path.parent / "go").touch()
    assert lesson.run(1).value == "2"


@pytest.mark.slow
def test_a_lesson_opened_before_torch_arrives_says_so_and_then_works(start, tmp_path):
    lesson = start("import torch", "torch.answer", "import no_such_module")
    lesson.send("import sys\nsys.modules['torch'] = None")  # hides the real one
    for index in (0, 1):
        outcome = lesson.run(index)
        assert outcome.traceback.startswith("PyTorch is not installed") and ADVICE not in outcome.shown
    assert "Traceback" in lesson.run(2).traceback
    (tmp_path / "torch.py").write_text("answer = 42")
    lesson.send("del sys.modules['torch']")
    assert lesson.run(1).value == "42"


@pytest.mark.slow
def test_other_notebooks_and_the_users_own_settings_are_left_alone(start, tmp_path):
    (tmp_path / "profile_default").mkdir()
    (tmp_path / "profile_default" / "ipython_config.py").write_text(
        "c.InteractiveShellApp.exec_lines = ['mine = 1']\nc.InteractiveShellApp.extensions = ['autoreload']"
    )
    state = "import sys\nmine, bool(get_ipython().find_magic('autoreload')), 'numpy' in sys.modules"
    other = start("a = 1", "a", state, mark="import ottools")
    outcome = other.run(1)
    assert (outcome.error, outcome.shown) == ("NameError", "")
    assert other.run(2).value == "(1, True, False)"

    lesson = start("a = 1", "a", state)
    for _ in range(2):  # nbclient and nbval send no id, before and after a cell that has one
        outcome = lesson.send("a")
        assert (outcome.error, outcome.shown) == ("NameError", "")
        assert lesson.run(2).value == "(1, True, True)"
    assert lesson.run(1).value == "1"


@pytest.mark.slow
def test_an_editor_that_names_the_notebook_later_and_has_its_own_ids(start):
    lesson = start("a = 1", "a + 1", "a = 5", named=False)
    lesson.send(f"__vsc_ipynb_file__ = {str(lesson.path)!r}")
    assert lesson.send("a + 1", cellId="vscode-notebook-cell:/lesson#W1").value == "2"


@pytest.mark.slow
def test_an_answer_that_uses_numpy_is_checked_on_a_new_kernel(start):
    lesson = start(lesson="01")
    cell = next(cell for cell in nbformat.read(lesson.path, 4).cells if "def amounts_sent" in cell.source)
    answer = cell.source.replace("...  # your code here", "return np.sum(plan, axis=1)")
    shown = lesson.send(answer, cellId=cell.id).shown.splitlines()
    assert shown[0].endswith("to get np and ottools.") and shown[1].startswith("Correct")
