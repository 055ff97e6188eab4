"""The kernel that the launcher starts: it advises, and runs nothing by itself."""

import os

import nbformat
import pytest
from jupyter_client.manager import KernelManager

from ottools.course.edition import FOLDER
from sinkhorn_course.kernels import OwnPython

pytestmark = pytest.mark.slow
ADVICE = "Run → Run All Above Selected Cell"


@pytest.fixture
def start(tmp_path):
    """Starts a kernel, and gives a function that runs a cell in it and returns all that the cell shows."""
    started = []

    def start(notebook="", **options):
        manager = KernelManager(**options)
        env = os.environ | {"IPYTHONDIR": str(tmp_path), "JPY_SESSION_NAME": str(notebook)}
        manager.start_kernel(cwd=tmp_path, env=env)
        client = manager.client()
        started.append((manager, client))
        client.start_channels()
        client.wait_for_ready(180)

        def run(code):
            shown = []

            def keep(message):
                content = message["content"]
                shown.extend(content[key] for key in ("ename", "text") if key in content)
                shown.extend([content["data"].get("text/plain")] if "data" in content else [])

            client.execute_interactive(code, output_hook=keep, stop_on_error=False, timeout=180)
            return shown

        return run

    yield start
    for manager, client in started:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_a_middle_cell_is_told_to_run_all_above_and_nothing_runs_unseen(start):
    lesson = FOLDER / "05_derivation.ipynb"
    cells = [cell for cell in nbformat.read(lesson, 4).cells if cell.cell_type == "code"]
    place = next(k for k, cell in enumerate(cells) if "the dual at its prices" in cell.source)
    run = start(lesson, kernel_spec_manager=OwnPython())
    error, advice = run(cells[place].source)
    assert error == "NameError" and ADVICE in advice
    assert run("%who_ls") == ["['dual']"]  # which that cell defines
    for cell in cells[:place]:
        run(cell.source)
    assert "".join(run(cells[place].source)) == cells[place].outputs[0].text


def test_other_errors_get_no_advice(start):
    run = start(kernel_spec_manager=OwnPython())
    assert run("1 / 0") == ["ZeroDivisionError"]
    assert run("import no_such_module") == ["ModuleNotFoundError"]
    assert run("def f(): x += 1\nf()") == ["UnboundLocalError"]


def test_a_lesson_opened_before_torch_arrives_says_so_and_then_works(start, tmp_path):
    run = start(kernel_spec_manager=OwnPython())
    run("import sys\nsys.modules['torch'] = None")  # hides the real one
    error, advice = run("import torch")
    assert error == "ModuleNotFoundError" and "PyTorch is not installed" in advice
    (tmp_path / "torch.py").write_text("answer = 42")
    assert run("sys.path.insert(0, '')\ndel sys.modules['torch']\nimport torch\ntorch.answer") == ["42"]


def test_the_users_own_settings_hold_and_numpy_is_not_loaded(start, tmp_path):
    (tmp_path / "profile_default").mkdir()
    (tmp_path / "profile_default" / "ipython_config.py").write_text(
        "c.InteractiveShellApp.exec_lines = ['mine = 1']\nc.InteractiveShellApp.extensions = ['autoreload']"
    )
    run = start(kernel_spec_manager=OwnPython())
    state = "import sys\nmine, bool(get_ipython().find_magic('autoreload')), 'numpy' in sys.modules"
    assert run(state) == ["(1, True, False)"]
    assert ADVICE in run("absent")[1]


def test_a_kernel_that_the_course_did_not_start_is_unchanged(start):
    run = start(FOLDER / "05_derivation.ipynb")
    assert run("cost_matrix") == ["NameError"]
    assert run("import sys\n[name for name in sys.modules if 'ottools' in name or 'sinkhorn' in name]") == [
        "[]"
    ]
