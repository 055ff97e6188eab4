"""Lets a learner run any cell of a lesson on a new kernel, by first running the cells above that it needs.

Those cells come from the learner's saved notebook. They only add names to the kernel, each with the value
that Run All would give it at this point. Where that is in doubt, the learner is told what to do.
kernel_start.py attaches this to the kernels of lessons, and to no other.
"""

import ast
import html
from collections.abc import Iterable
from contextlib import suppress
from importlib import invalidate_caches
from pathlib import Path
from typing import Any

from IPython.core.error import InputRejected
from IPython.display import display
from IPython.utils.capture import capture_output

from ottools.course import arrival, notebook
from ottools.course.kernel_needs import Cell, trace

RUN_ABOVE = "Run → Run All Above Selected Cell, and then run this cell again."


class NotRun(InputRejected):
    """Stops a cell before it starts. IPython shows the message in place of a traceback."""

    def _render_traceback_(self) -> list[str]:
        return [str(self)]


class Companion(ast.NodeTransformer):
    """Follows one kernel: which cells have run in it, and which cell each name comes from."""

    def __init__(self, shell: Any, path: Path, file_number: int) -> None:
        self.shell, self.path, self.file_number = shell, path, file_number
        self.namespace: dict[str, Any] = shell.user_ns
        self.origins: dict[str, str] = {}  # for each name, the id of the cell that set it last
        self.supplied: set[str] = set()  # the names that we have set, and no cell of the learner's since
        self.finished: set[str] = set()  # the cells that the learner has run without an error
        self.edits: dict[str, tuple[str, str]] = {}  # a cell's code as saved, and as the learner ran it
        self.deleted: set[str] = set()
        self.has_helped = False
        self.refusal = ""  # why the cell that is about to run must not
        self.cell: Cell | None = None  # the one that the learner is running
        shell.events.register("pre_run_cell", self.before)
        shell.events.register("post_run_cell", self.after)
        shell.ast_transformers.append(self)
        shell.set_custom_exc((ModuleNotFoundError,), _show_import_error)

    def before(self, info: Any) -> None:
        if not info.cell_id:  # a console, or a magic that runs code of its own
            return
        self.refusal, self.has_advised, self.cell = "", False, None
        self.names_before: dict[str, Any] = {}
        try:
            invalidate_caches()  # torch may have arrived since the last cell
            self.read_notebook(info.cell_id, notebook.text_of({"source": info.raw_cell}))
            self.prepare()
        except KeyboardInterrupt:
            self.refusal = "Interrupted while the cells above were running. This cell has not been run."
        self.names_before = dict(self.namespace)

    def visit(self, node: ast.AST) -> ast.AST:
        """IPython runs a cell whatever `before` raises, but lets a transformer of its code refuse it."""
        refusal, self.refusal = self.refusal, ""
        if refusal:
            raise NotRun(refusal)
        return node

    def after(self, result: Any) -> None:
        if not (result and result.info.cell_id and result.info.raw_cell.strip() and self.cell):
            return
        before, self.names_before = self.names_before, {}
        changed = {name for name, now in self.namespace.items() if before.get(name, self) is not now}
        if result.success:
            self.finished.add(self.cell.id)
            changed |= self.cell.sets
        else:
            self.finished.discard(self.cell.id)
        self.origins |= dict.fromkeys(changed, self.cell.id)
        self.supplied -= changed
        if isinstance(error := result.error_in_exec, NameError) and not self.has_advised:
            skipped = [cell for cell in self.cells[: self.place] if cell.id not in self.finished]
            if not self.is_readable:
                self.advise(f"If a cell above defines that name, choose {RUN_ABOVE}")
            elif any(error.name in cell.sets or "*" in cell.imports for cell in skipped):
                self.advise(f"A cell above has not been run yet. Choose {RUN_ABOVE}")

    def advise(self, text: str) -> None:
        self.has_advised = True
        _say(text, "#D55E00")

    # The notebook

    def saved_cells(self) -> list[Cell]:
        with suppress(OSError, IndexError):
            if not self.path.exists():  # renamed, and the kernel is not told
                same = [f for f in self.path.parent.glob("*.ipynb") if f.stat().st_ino == self.file_number]
                self.path = same[0]
            self.file_number = self.path.stat().st_ino
        return [
            Cell(cell.get("id", f"#{number}"), notebook.text_of(cell), _has_result(cell))
            for number, cell in enumerate((notebook.read(self.path) or {}).get("cells", ()))
            if cell["cell_type"] == "code"
        ]

    def read_notebook(self, cell_id: str, code: str) -> None:
        """The saved cells, with what we know of changes since. A cell that is not among them goes last."""
        self.deleted.update(self.shell.kernel.get_parent().get("metadata", {}).get("deletedCells", ()))
        self.deleted.discard(cell_id)
        saved = self.saved_cells()
        self.deleted &= {cell.id for cell in saved}  # once it is saved without them, an undo brings them back
        self.cells = [cell for cell in saved if cell.id not in self.deleted]
        # Other editors than JupyterLab have ids of their own, so there a cell is known by its code.
        found = [cell for cell in self.cells if cell.id == cell_id]
        found = found or [cell for cell in self.cells if cell.code == code]
        self.is_readable, self.is_saved = bool(saved), len(found) == 1
        current = found[0] if self.is_saved else Cell(cell_id, code, has_result=True)
        self.edits[current.id] = current.code, code
        self.cells += [] if self.is_saved else [current]
        for cell in self.cells:
            as_saved, as_run = self.edits.get(cell.id, ("", ""))
            cell.code = as_run if cell.code == as_saved else cell.code
        trace(self.cells)
        self.place, self.cell = self.cells.index(current), current

    def setters(self, name: str, place: int) -> list[int]:
        return [k for k, cell in enumerate(self.cells[:place]) if name in cell.sets]

    def is_right(self, name: str, place: int) -> bool:
        """Whether the kernel has the name as the cell at that place would find it in Run All."""
        setter = self.cells[self.setters(name, place)[-1]]
        is_module = all(name in cell.imports for cell in self.cells if name in cell.sets)
        return name in self.namespace and (is_module or self.origins.get(name) == setter.id)

    # Catching up

    def prepare(self) -> None:
        needs = {name for name in self.cells[self.place].needs if self.setters(name, self.place)}
        # If its cell has run and a name is missing all the same, it was meant to go.
        missing = {
            name
            for name in needs - self.namespace.keys()
            if self.cells[self.setters(name, self.place)[-1]].id not in self.finished
        }
        if not self.is_saved and (unsure := self.set_twice(missing | (needs & self.supplied))):
            self.advise(
                f"Several cells set {_listed(unsure)}, and we cannot tell which comes last before this one. "
                f"Save the notebook and run it again, or choose {RUN_ABOVE}"
            )
            missing -= unsure
        doubts = self.catch_up(missing) if missing else set()
        if self.has_helped and self.is_saved:
            # Setting a name in a cell that is not yet saved, or running a cell twice, is done on purpose.
            others = {cell.id for cell in self.cells} - {self.cells[self.place].id}
            doubts |= {
                name
                for name in needs & self.namespace.keys()
                if not self.is_right(name, self.place)
                and (name in self.supplied or self.origins.get(name) in others)
            }
        if doubts and not (self.has_advised or self.refusal):
            self.advise(
                f"The cells that set {_listed(doubts)} have not run in the lesson's order, so this result "
                f"may not be the lesson's. To be sure of it, choose {RUN_ABOVE}"
            )

    def set_twice(self, wanted: set[str]) -> set[str]:
        setters = {name: [self.cells[k] for k in self.setters(name, self.place)] for name in wanted}
        return {n for n, cells in setters.items() if cells[1:] and any(n not in c.imports for c in cells)}

    def cells_for(self, missing: set[str], reuse: bool = True) -> dict[int, set[str]]:
        """The places of the cells to run, in order, each with the names that it can take from the kernel."""
        plan: dict[int, set[str]] = {}
        waiting = [self.setters(name, self.place)[-1] for name in missing]
        while waiting:
            if (place := waiting.pop()) not in plan:
                needs = {name for name in self.cells[place].needs if self.setters(name, place)}
                plan[place] = {name for name in needs if reuse and self.is_right(name, place)}
                waiting += [self.setters(name, place)[-1] for name in needs - plan[place]]
        if reuse and any(self.cells[place].changes for place in plan):
            return self.cells_for(missing, reuse=False)  # or the learner's own objects could be changed
        return dict(sorted(plan.items()))

    def catch_up(self, missing: set[str]) -> set[str]:
        """Run the cells that give these names. Returns the names whose unsaved values they passed over."""
        plan, before, done = self.cells_for(missing), dict(self.namespace), []
        count = "1 cell" if len(plan) == 1 else f"{len(plan)} cells"
        _say(
            f"Running {count} of {self.path.name} first, as last saved, to get {_listed(missing)}.", "#888888"
        )
        self.has_helped = True
        try:
            with capture_output():
                try:
                    for place, ready in plan.items():
                        self.namespace.update({name: before[name] for name in ready})
                        self.run(self.cells[place].code)
                        done.append(place)
                finally:
                    self.shell.events.trigger("post_execute")  # or pyplot's figures would show in this cell
        except (Exception, SystemExit) as error:
            self.refusal = _arrival_news(error)
            if not self.refusal:
                first_line = self.cells[place].code.partition("\n")[0]
                self.advise(
                    f"The cell that starts “{first_line}” failed with {type(error).__name__}. To see why, "
                    f"choose {RUN_ABOVE}"
                )
        finally:
            self.keep(before, done, is_complete=len(done) == len(plan))
        saved = {cell.id for cell in self.cells}
        used = {name for place in plan for name in self.cells[place].needs if self.setters(name, place)}
        passed_over = (used & before.keys()).difference(*plan.values())
        return {name for name in passed_over if self.origins.get(name) not in saved}

    def run(self, code: str) -> None:
        python = self.shell.transform_cell(code)
        with self.shell.builtin_trap:
            exec(compile(python, self.shell.compile.cache(python, raw_code=code), "exec"), self.namespace)

    def keep(self, before: dict[str, Any], done: list[int], is_complete: bool) -> None:
        """Put back every name that was there, and of the new ones keep those that are right at this point."""
        self.namespace.update(before)
        for name in self.namespace.keys() - before.keys():
            setters = self.setters(name, self.place)
            if setters and setters[-1] in done:
                self.origins[name] = self.cells[setters[-1]].id
                self.supplied.add(name)
            elif setters or not is_complete:
                del self.namespace[name]


def _has_result(cell: notebook.Cell) -> bool:
    return any(output["output_type"] == "execute_result" for output in cell.get("outputs", ()))


def _listed(wanted: Iterable[str]) -> str:
    *first, last = sorted(wanted)
    if len(first) > 3:
        first, last = first[:3], f"{len(first) - 2} more names"
    return f"{', '.join(first)} and {last}" if first else last


def _say(text: str, colour: str) -> None:
    bar = f"border-left: 4px solid {colour}; padding: 4px 10px"
    page = f'<div class="tex2jax_ignore" style="{bar}">{html.escape(text)}</div>'
    display({"text/html": page, "text/plain": text}, raw=True)


def _arrival_news(error: BaseException) -> str:
    """How far the installation has got, if that is the cause of this error."""
    is_awaited = isinstance(error, ModuleNotFoundError) and error.name in arrival.LIBRARIES
    return arrival.status() if is_awaited else ""


def _show_import_error(
    shell: Any, kind: type, error: Any, traceback: Any, tb_offset: int | None = None
) -> None:
    if news := _arrival_news(error):
        error._render_traceback_ = lambda: [news]
    shell.showtraceback((kind, error, traceback), tb_offset=tb_offset)
