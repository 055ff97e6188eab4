"""Which names a lesson's cells share, and where that makes the order of running matter."""

import ast
import builtins
import symtable
from collections import defaultdict

import numpy as np

METHODS_THAT_CHANGE = {
    *("append", "extend", "insert", "pop", "remove", "reverse", "sort", "clear", "update", "setdefault"),
    *("fill", "step", "zero_grad", "backward"),
    *(draw for draw in dir(np.random.Generator) if not draw.startswith("_")),
}
DEFINITIONS = ast.FunctionDef | ast.ClassDef
COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


class Names(ast.NodeVisitor):
    """The names that a cell `binds`, and those whose values it `takes` from the notebook.

    A name that the cell binds before it reads it is not taken, unless a function reads it: the function
    looks it up afresh whenever it is called.
    """

    def __init__(self, source):
        self.binds, self.takes, self.imports = set(), set(), set()
        self.tree = ast.parse(source)
        self.visit(self.tree)

    def visit(self, node):
        if isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Load):
                self.takes |= {node.id} - self.binds
            else:
                self.binds.add(node.id)
        elif isinstance(node, ast.alias):
            self.imports.add(node.asname or node.name.partition(".")[0])
            self.binds |= self.imports
        elif isinstance(node, DEFINITIONS):
            self.takes |= _global_names(ast.unparse(node))
            self.binds.add(node.name)
        elif isinstance(node, ast.Lambda | COMPREHENSIONS):
            self.takes |= _global_names(f"lambda: ({ast.unparse(node)})") - self.binds
        else:
            if isinstance(node, ast.AugAssign):
                self.takes |= {_owner(node.target)} - self.binds
            elif isinstance(node, ast.ExceptHandler) and node.name:
                self.binds.add(node.name)
            # The tree lists an assignment's or a loop's targets first, but Python binds them second.
            first = getattr(node, "iter", None) or getattr(node, "value", None)
            for child in sorted(ast.iter_child_nodes(node), key=lambda child: child is not first):
                self.visit(child)

    def changes(self, modules):
        """The names from other cells whose objects this cell changes in place."""
        changed = set()
        for node in ast.walk(self.tree):
            match node:
                case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store() | ast.Del()):
                    changed.add(_owner(node))
                case ast.Call(func=ast.Name(id="next"), args=[steps, *_]):
                    changed.add(_owner(steps))
                case ast.Call(func=ast.Attribute(attr=method) as call):
                    is_in_place = method in METHODS_THAT_CHANGE or method.endswith("_")
                    if method.startswith("set_") or (is_in_place and _owner(call) not in modules):
                        changed.add(_owner(call))
        return (changed & self.takes) - self.binds


def faults(sources):
    """Why the code cells, given as {label: source}, might give other results when they are run again."""
    cells = {label: Names(source) for label, source in sources.items()}
    modules = set().union(*(cell.imports for cell in cells.values()))
    binders = defaultdict(list)
    for label, cell in cells.items():
        for name in cell.binds:
            binders[name].append(label)
    found, defined = [], set(dir(builtins))
    for label, cell in cells.items():
        defined |= cell.binds
        for name in sorted(cell.takes):
            if len(binders[name]) > 1:
                found.append(f"cell {label} reads `{name}`, which the cells {binders[name]} all bind")
            elif name not in defined:
                found.append(f"cell {label} reads `{name}`, which no cell has bound yet")
        found += [f"cell {label} changes `{name}` in place" for name in sorted(cell.changes(modules))]
    return found


def _global_names(source):
    names, tables = set(), [symtable.symtable(source, "cell", "exec")]
    for table in tables:
        tables += table.get_children()
        names |= {it.get_name() for it in table.get_symbols() if it.is_global() and it.is_referenced()}
    return names


def _owner(node):
    """The `a` of `a.b[0].c`."""
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return getattr(node, "id", None)
