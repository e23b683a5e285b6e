"""Copying definitions out of this package, with all that they use, into the text of one file."""

import ast
import inspect
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from typing import NamedTuple


class _Import(NamedTuple):
    module: str
    name: str | None  # None for `import module`.


class _Definition(NamedTuple):
    line: int
    text: str  # With its decorators, and the comments above it.
    uses: tuple[str, ...]
    is_block: bool  # A class or a function, which blank lines set apart.


def source_of(wanted: Iterable[object]) -> str:
    """Return source that defines these classes and functions, and imports only the standard library."""
    gathered = _Gathered()
    for thing in wanted:
        gathered.add(thing.__module__, thing.__name__)  # type: ignore[attr-defined]
    return gathered.text()


class _Gathered:
    def __init__(self) -> None:
        self.imports: set[_Import] = set()
        self.definitions: defaultdict[str, set[_Definition]] = defaultdict(set)
        self.meanings: dict[str, _Import | _Definition] = {}

    def add(self, module: str, name: str) -> None:
        meaning = _top_level(module).get(name)
        if meaning is None or self.meanings.get(name) == meaning:  # A local or a built-in, or one that is in.
            return
        if isinstance(meaning, _Import) and meaning.module.startswith("separatrix.") and meaning.name == name:
            self.add(meaning.module, name)
            return
        if self.meanings.setdefault(name, meaning) != meaning:
            raise RuntimeError(f"{module}.{name} cannot share a file with another {name}. Rename one.")
        if isinstance(meaning, _Definition):
            self.definitions[module].add(meaning)
            for used in meaning.uses:
                self.add(module, used)
        elif meaning.module.partition(".")[0] in sys.stdlib_module_names and name in meaning:
            self.imports.add(meaning)
        else:
            raise RuntimeError(f"{module} uses {name}, which the standard library has not by that name.")

    def text(self) -> str:
        names = defaultdict(list)
        for module, name in self.imports:
            names[name is not None, module].append(name or "")
        lines = [
            f"from {module} import {', '.join(sorted(each))}" if is_from else f"import {module}"
            for (is_from, module), each in sorted(names.items())
        ]
        for module in self._in_order_of_import():
            after_block = True
            for definition in sorted(self.definitions[module]):
                lines += [""] * (2 if after_block or definition.is_block else 0) + [definition.text]
                after_block = definition.is_block
        return "\n".join(lines) + "\n"

    def _in_order_of_import(self) -> list[str]:
        order: list[str] = []

        def visit(module: str) -> None:
            if module in self.definitions and module not in order:
                for meaning in _top_level(module).values():
                    if isinstance(meaning, _Import):
                        visit(meaning.module)
                order.append(module)

        for module in list(self.definitions):
            visit(module)
        return order


@cache
def _top_level(module: str) -> dict[str, _Import | _Definition]:
    """Return what each global name of a module stands for."""
    source = inspect.getsource(import_module(module))
    lines = source.split("\n")
    meanings: dict[str, _Import | _Definition] = {}
    start = 0
    for node in ast.parse(source).body:
        if isinstance(node, ast.Import):
            meanings |= {alias.asname or alias.name: _Import(alias.name, None) for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            meanings |= {a.asname or a.name: _Import(node.module or "", a.name) for a in node.names}
        else:
            text = "\n".join(lines[start : node.end_lineno]).strip("\n")
            is_block = isinstance(node, ast.FunctionDef | ast.ClassDef)
            definition = _Definition(node.lineno, text, tuple(_names(node, ast.Load)), is_block)
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                meanings[node.name] = definition
            elif isinstance(node, ast.Assign | ast.AnnAssign):
                targets = node.targets if isinstance(node, ast.Assign) else [node.target]
                meanings |= {name: definition for target in targets for name in _names(target, ast.Store)}
        start = node.end_lineno or start
    return meanings


def _names(node: ast.AST, use: type[ast.expr_context]) -> Iterator[str]:
    return (each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, use))
