"""Every small change to a function: a sign, an operator, an axis, a constant, a name or a dropped term."""

import ast
import copy
import textwrap

OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add, ast.MatMult],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.MatMult: [ast.Mult],
    ast.Pow: [ast.Mult],
    ast.And: [ast.Or],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE, ast.Eq],
    ast.Gt: [ast.GtE, ast.Lt, ast.NotEq],
    ast.GtE: [ast.Gt, ast.LtE, ast.Eq],
    ast.Eq: [ast.NotEq, ast.LtE, ast.GtE],
}
TWINS = [
    ("sum", "mean", "max"),
    ("min", "max"),
    ("argmin", "argmax"),
    ("all", "any"),
    ("ones", "zeros"),
    ("exp", "log", "exp2"),
    ("hstack", "vstack"),
    ("tile", "repeat"),
]


def mutants(source):
    """The source of each distinct mutant of the one function in `source`."""
    function = ast.parse(textwrap.dedent(source)).body[0]
    function.returns = None
    for argument in function.args.args:
        argument.annotation = None
    stored = [
        node.id
        for node in ast.walk(function)
        if isinstance(getattr(node, "ctx", 0), ast.Store) and hasattr(node, "id")
    ]
    names = sorted({argument.arg for argument in function.args.args} | set(stored) - {"_"})
    original = ast.unparse(function)
    found = {ast.unparse(ast.fix_missing_locations(mutant)) for mutant in _within(function, names)}
    return sorted(found - {original})


def _within(node, names):
    """Copies of the node with one change, to itself or to something inside it."""
    yield from _changes(node, names)
    for field, value in ast.iter_fields(node):
        if isinstance(value, ast.AST):
            yield from (_but(node, **{field: changed}) for changed in _within(value, names))
        elif isinstance(value, list):
            for k, child in enumerate(value):
                for changed in _within(child, names):
                    yield _but(node, **{field: [*value[:k], changed, *value[k + 1 :]]})


def _but(node, **fields):
    other = copy.copy(node)
    vars(other).update(fields)
    return other


def _changes(node, names):
    yield from (other() for other in OPERATORS.get(type(node), []))
    match node:
        case ast.BinOp(left, _, right):
            yield from (left, right, _but(node, left=right, right=left), ast.UnaryOp(ast.USub(), node))
        case ast.BoolOp(_, values):
            yield from (_but(node, values=values[:k] + values[k + 1 :]) for k in range(len(values)))
        case ast.UnaryOp(_, operand):
            yield operand
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield from map(ast.Constant, (value + 1, value - 1, 2 * value, 0))
        case ast.Name(name, ast.Load()) if name in names:
            yield from (ast.Name(other, ast.Load()) for other in names)
            yield ast.UnaryOp(ast.USub(), node)
            yield ast.Attribute(node, "T", ast.Load())
        case ast.Name(name, ast.Load()):
            yield from (ast.Name(twin, ast.Load()) for twin in _twins(name))
        case ast.Attribute(value, "T" | "mT"):
            yield value
        case ast.Attribute(_, name):
            yield from (_but(node, attr=twin) for twin in _twins(name))
        case ast.Subscript(value, index, ast.Load()):
            yield value
            if isinstance(index, ast.Tuple):
                *first, second, third = index.elts
                yield _but(node, slice=_but(index, elts=[*first, third, second]))
        case ast.Call(function, arguments, keywords):
            yield from arguments[:1]
            yield from (_but(node, keywords=[k for k in keywords if k is not gone]) for gone in keywords)
            yield _but(node, args=arguments[::-1])
            if isinstance(function, ast.Attribute):
                yield function.value
        case ast.Assign() | ast.AugAssign() | ast.If():
            yield ast.Pass()


def _twins(name):
    return [twin for twins in TWINS if name in twins for twin in twins]
