"""Finding an exercise or a question by its name, in the course's modules and in a lecturer's."""

import ast
import linecache
import sys
import warnings
from contextlib import suppress
from difflib import get_close_matches
from functools import cache
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import Any

PACKAGE = Path(__file__).resolve().parent
# The lessons are inside the package if it is installed, and beside it in a clone.
LESSONS = PACKAGE / "lessons" if (PACKAGE / "lessons").is_dir() else PACKAGE.parent / "notebooks"
FOLDERS = [LESSONS / "material", LESSONS]  # these are searched first, and then the working folder


class LazyModule:
    """A library that is imported when it is first used, so that hints and questions can do without it."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, attribute: str) -> Any:
        if attribute.startswith("_"):  # tools that inspect a module ask every value for such names
            raise AttributeError(attribute)
        return getattr(import_module(self._name), attribute)


@cache
def defined_in(code: str | bytes, kind: str) -> tuple[str, ...]:
    """The names of the exercises or questions that the code defines. It is parsed, and not run."""
    with warnings.catch_warnings(action="ignore"):  # about somebody's script, which we will never run
        tree = ast.parse(code)
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            arguments = node.args[:1] + [it.value for it in node.keywords if it.arg in ("oracle", "name")]
            match kind, _last_name(node.func), arguments:
                case "exercise", "Exercise", [ast.Name(name)]:
                    names.append(name)
                case "question", "Choice", [ast.Constant(str(name))]:
                    names.append(name)
        elif isinstance(node, ast.FunctionDef) and kind == "question":
            names += [node.name for it in node.decorator_list if _last_name(it) == "calculation"]
    return tuple(names)


def _last_name(node: ast.expr) -> str:
    """`Choice`, for both `Choice` and `ottools.questions.Choice`."""
    return getattr(node, "attr", "") or getattr(node, "id", "")


def _sources(mentioning: str) -> dict[Path, bytes]:
    found = {}
    for path in (path for folder in (*FOLDERS, Path.cwd()) for path in sorted(folder.glob("*.py"))):
        with suppress(OSError):
            if b"ottools" in (code := path.read_bytes()) and mentioning.encode() in code:
                found[path] = code
    return found


def modules(kind: str, mentioning: str = "") -> dict[str, list[Path]]:
    """For each name, the modules that define it. `mentioning` narrows the search to files with that text.

    A module with the file name of an earlier one, or with all the same names, is a copy of it. Then the
    earlier one counts.
    """
    found: dict[str, list[Path]] = {}
    defined: dict[Path, set[str]] = {}
    for path, code in _sources(mentioning).items():
        with suppress(SyntaxError, ValueError):
            defined[path] = set(names := defined_in(code, kind))
            for name in names:
                earlier = found.setdefault(name, [])
                if not any(path.name == it.name or defined[path] == defined[it] for it in earlier):
                    earlier.append(path)
    return found


def find(kind: str, name: str) -> Any:
    """The exercise or the question, from its module's list EXERCISES or QUESTIONS."""
    if not (paths := modules(kind, str(name)).get(name)):
        raise ValueError(f"There is no {kind} called {name!r}.{_why_not(kind, str(name))}")
    path, *others = paths
    if others:
        raise ValueError(f"Two {kind}s are called {name!r}, in {path} and {others[0]}. Rename one.")
    listed = f"{kind.upper()}S"
    for item in getattr(_load(path, path.read_bytes()), listed, ()):
        if item.name == name:
            return item
    raise ValueError(f"{path.name} defines the {kind} {name!r}, but its list {listed} does not hold it.")


def _why_not(kind: str, name: str) -> str:
    for path, code in _sources(name).items():
        try:
            defined_in(code, kind)
        except (SyntaxError, ValueError) as error:
            return f" {path.name} mentions it, but is not valid Python: {error}."
    return "".join(f" Did you mean {match!r}?" for match in get_close_matches(name, modules(kind), n=1))


@cache
def _load(path: Path, code: bytes) -> ModuleType:
    """The module. It is run again whenever its code has changed."""
    spec = spec_from_file_location(f"material_{path.stem}", path)
    assert spec
    linecache.cache.pop(str(path), None)  # so that `solution()` shows the new code
    sys.modules[spec.name] = module = module_from_spec(spec)
    exec(compile(code, path, "exec"), vars(module))
    return module
