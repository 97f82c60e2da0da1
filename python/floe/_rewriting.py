"""Rewrites the everyday Python that numba lacks into what it has, with the same meaning and the same line numbers."""

import ast
import functools
import inspect
import linecache
import types
from collections.abc import Callable
from typing import Any

from floe import _idioms

PREFIX = "_floe_"
SUPER = PREFIX + "super_"
HOLE = "\ufffc"
"""Where a value goes in the message of a compiled `raise`."""

HELPERS: dict[str, Callable[..., Any]] = {
    PREFIX + helper.__name__: helper
    for helper in (
        _idioms.power, _idioms.extreme, _idioms.extreme_or, _idioms.first_or, _idioms.in_order, _idioms.is_same,
        _idioms.raise_flag, _idioms.show,
    )
}  # fmt: skip


def rewritten(function: types.FunctionType, is_compiled: bool) -> types.CodeType:
    """Its code as it is if that needs no change, or if its source cannot be had."""
    code = function.__code__
    if "source" not in vars(function):
        # Kept on the function, it goes with that to another process.
        lines = linecache.getlines(code.co_filename, function.__globals__)[code.co_firstlineno - 1 :]
        vars(function)["source"] = "".join(inspect.getblock(lines)) if code.co_name != "<lambda>" else ""
    return _rewritten(code, code.co_filename, vars(function)["source"], is_compiled)


@functools.lru_cache(4096)
def _rewritten(code: types.CodeType, file: str, source: str, is_compiled: bool) -> types.CodeType:
    is_indented = source[:1].isspace()
    try:
        [*_, definition] = ast.parse(f"if 1:\n{source}" if is_indented else source).body
        definition = definition.body[0] if isinstance(definition, ast.If) else definition
        ast.increment_lineno(definition, code.co_firstlineno - 1 - is_indented)
    except (SyntaxError, ValueError):
        return code
    if not isinstance(definition, ast.FunctionDef) or _outline(_compiled(definition, code)) != _outline(code):
        # The file has changed since it was imported.
        return code
    before, rewriter = ast.dump(definition), _ForTheCompiler(definition) if is_compiled else _ForTheInterpreter()
    definition = ast.fix_missing_locations(rewriter.visit(definition))
    return code if ast.dump(definition) == before else _compiled(definition, code)


def _compiled(definition: Any, like: types.CodeType) -> types.CodeType:
    outer: Any = ast.parse(f"def outer({', '.join(like.co_freevars)}): global {definition.name}")
    outer.body[0].body[int(definition.name not in like.co_freevars) :] = [definition]
    codes = compile(outer, like.co_filename, "exec", dont_inherit=True).co_consts
    for name in ("outer", definition.name):
        found = next(code for code in codes if isinstance(code, types.CodeType) and code.co_name == name)
        codes = found.co_consts
    return found.replace(co_qualname=like.co_qualname)


def _outline(code: types.CodeType) -> object:
    numbers = [value for value in code.co_consts if isinstance(value, int | float)]
    return code.co_name, code.co_names, code.co_varnames, numbers


def _filled(template: str, at: ast.AST, **parts: ast.AST) -> Any:
    """An expression or a statement, with these nodes in place of their names."""

    class Filler(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.AST:
            return parts.get(node.id, node)

    statement = ast.parse(template).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, at)
    return Filler().visit(statement.value if isinstance(statement, ast.Expr) else statement)


class _ForBoth(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> Any:
        self.generic_visit(node)
        if not isinstance(node.op, ast.Pow):
            return node
        # To the compiler an int's power is an int, so one that is plainly negative is made a float's.
        is_negative = (
            isinstance(node.right, ast.UnaryOp)
            and isinstance(node.right.op, ast.USub)
            and isinstance(node.right.operand, ast.Constant)
        )
        return _filled(f"{PREFIX}power({'1.0 * ' * is_negative}A, B)", node, A=node.left, B=node.right)

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        self.generic_visit(node)
        if not isinstance(node.op, ast.Pow) or any(isinstance(part, ast.Call) for part in ast.walk(node.target)):
            return node
        return _filled(f"T = {PREFIX}power({ast.unparse(node.target)}, B)", node, T=node.target, B=node.value)


class _ForTheInterpreter(_ForBoth):
    def visit_Compare(self, node: ast.Compare) -> Any:
        self.generic_visit(node)
        match node.ops, node.comparators:
            case [ast.Is() | ast.IsNot() as sign], [other] if not isinstance(other, ast.Constant):
                return _filled(
                    f"{'not ' * isinstance(sign, ast.IsNot)}{PREFIX}is_same(A, B)", node, A=node.left, B=other
                )
        return node


class _ForTheCompiler(_ForBoth):
    def __init__(self, definition: ast.FunctionDef) -> None:
        self.first = [argument.arg for argument in [*definition.args.posonlyargs, *definition.args.args]][:1]

    def visit_Call(self, node: ast.Call) -> Any:
        self.generic_visit(node)
        keywords = {keyword.arg: keyword.value for keyword in node.keywords}
        match node.func, node.args:
            case ast.Attribute(ast.Call(ast.Name("super"), []), method), _ if self.first:
                call = _filled(f"{SUPER}{method}({self.first[0]})", node)
                call.args, call.keywords = call.args + node.args, node.keywords
                return call
            case ast.Name("any" | "all" as name), [ast.GeneratorExp() | ast.ListComp() as items]:
                return self.quantified(name, items)
            case ast.Name("next"), [ast.GeneratorExp() as items, default]:
                return _filled(f"{PREFIX}first_or(I, D)", node, I=self.first_of(items), D=default)
            case ast.Name("min" | "max" as name), [items] if set(keywords) <= {"key", "default"}:
                call = f"extreme_or(P, {name == 'max'}, D)" if "default" in keywords else f"extreme(P, {name == 'max'})"
                return _filled(
                    PREFIX + call, node, P=self.keyed(items, keywords.get("key")), D=keywords.get("default", node)
                )
            case ast.Name("sorted"), [items] if set(keywords) <= {"key", "reverse"}:
                pairs = self.keyed(items, keywords.get("key"))
                return _filled(f"{PREFIX}in_order(P, R)", node, P=pairs, R=keywords.get("reverse", ast.Constant(False)))
            case ast.Name("sum" | "list"), [ast.GeneratorExp() as items, *_]:
                node.args[0] = _listed(items)
        return node

    def visit_Expr(self, node: ast.Expr) -> Any:
        match node.value:
            case ast.Call(ast.Attribute(ast.Name(name), "sort"), [], keywords):
                assignment = _filled(f"{name}[:] = sorted({name})", node)
                assignment.value.keywords = keywords
                return self.visit(assignment)
        return self.generic_visit(node)

    def first_of(self, items: ast.GeneratorExp | ast.ListComp) -> Any:
        """A list. A generator is asked no further than its first item, which matters if it draws from the dice."""
        flag = f"{PREFIX}flag"
        first = _filled(f"[E for {flag} in [[False]]]", items, E=items.elt)
        if isinstance(items, ast.GeneratorExp):
            for loop in items.generators:
                loop.ifs.insert(0, _filled(f"not {flag}[0]", items))
        items.generators[-1].ifs.append(_filled(f"{PREFIX}raise_flag({flag})", items))
        first.generators += items.generators
        return first

    def quantified(self, name: str, items: ast.GeneratorExp | ast.ListComp) -> Any:
        items.generators[-1].ifs.append(_filled("E" if name == "any" else "not E", items, E=items.elt))
        items.elt = _filled("True", items)
        return _filled("len(D) > 0" if name == "any" else "len(D) == 0", items, D=self.first_of(items))

    def keyed(self, items: ast.expr, key: ast.expr | None) -> Any:
        """Pairs of a key and its item."""
        if key is None and isinstance(items, ast.GeneratorExp | ast.ListComp):
            pairs = _filled(f"[({PREFIX}item, {PREFIX}item) for {PREFIX}item in (E,)]", items, E=items.elt)
            pairs.generators[:0] = items.generators
            return pairs
        items, key = (
            _listed(items) if isinstance(items, ast.GeneratorExp) else items,
            key or _filled("lambda item: item", items),
        )
        match key:
            case ast.Lambda(ast.arguments(args=[ast.arg(name)], defaults=[]), body):
                return _filled(
                    f"[({PREFIX}key, {name}) for {name} in {PREFIX}items]",
                    items,
                    **{f"{PREFIX}key": body, f"{PREFIX}items": items},
                )
        return _filled(f"[(K({PREFIX}item), {PREFIX}item) for {PREFIX}item in I]", items, K=key, I=items)

    def visit_Assert(self, node: ast.Assert) -> Any:
        failure = _filled("raise AssertionError(M)" if node.msg else "raise AssertionError", node, M=node.msg or node)
        return self.visit(ast.copy_location(ast.If(_filled("not T", node, T=node.test), [failure], []), node))

    def visit_Raise(self, node: ast.Raise) -> Any:
        self.generic_visit(node)
        match node.exc:
            case ast.Call(_, [ast.JoinedStr(parts)]) as call:
                shown = [
                    _filled(f"{PREFIX}show(V)", node, V=part.value)
                    for part in parts
                    if isinstance(part, ast.FormattedValue)
                ]
                call.args = [
                    ast.Constant("".join(str(part.value) if isinstance(part, ast.Constant) else HOLE for part in parts))
                ]
                return [*(ast.copy_location(ast.Expr(value), node) for value in shown), node]
        return node


def _listed(items: ast.GeneratorExp) -> ast.ListComp:
    return ast.copy_location(ast.ListComp(items.elt, items.generators), items)
