"""find REQUEST: prints the modules that a solution imports, however indirectly. Both are JSON.

Imports are read from the text, and sought by Python's own finders. Only a run can tell what code
adds to `sys.path` or `__path__`, or imports by a computed name. So where there is such code, the
solution is run once with no input, under `watch.py`, and the search is made again.
"""

from __future__ import annotations

import sys

if sys.path[0] == "":
    del sys.path[0]

import ast
import contextlib
import io
import json
import re
import subprocess
import tempfile
import tokenize
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import resolve_name
from pathlib import Path

REQUEST = json.loads(sys.argv[1])
SOLUTION = Path(REQUEST["solution"])
WATCH_SECONDS = 3
CHANGES_PATH = re.compile(r"\bsys\.path\b|from sys import .*\bpath\b|__path__|addsitedir")
CATCH_IMPORT_ERROR = {"ImportError", "ModuleNotFoundError", "Exception", "BaseException"}
# These flags hide the user's folders and the installed packages.
BARE_PATH = [sys.executable, "-I", "-S", "-c", "import json, sys; print(json.dumps(sys.path))"]
STANDARD_FOLDERS = [Path(folder) for folder in json.loads(subprocess.check_output(BARE_PATH))]


def name_of(node: ast.AST) -> object:
    """The `b` of `b` or of `a.b`, or the value of a constant."""
    return getattr(node, "id", None) or getattr(node, "attr", None) or getattr(node, "value", None)


def is_never_true_in_a_module(test: ast.expr) -> bool:
    if isinstance(test, ast.Compare):
        sides = {name_of(side) for side in [test.left, *test.comparators]}
        return isinstance(test.ops[0], ast.Eq) and sides == {"__name__", "__main__"}
    return name_of(test) == "TYPE_CHECKING"


def catches_import_error(handler: ast.ExceptHandler) -> bool:
    return handler.type is None or any(
        name_of(it) in CATCH_IMPORT_ERROR for it in ast.walk(handler.type)
    )


def imports(
    node: ast.AST, is_solution: bool, is_tried: bool = False
) -> Iterator[tuple[int, str | None, bool]]:
    """The line and the name of each import, and whether it is right under a `try`.

    `from a import b` gives `a.b`, which may be no module. A computed name is None.
    """
    if isinstance(node, ast.Import):
        yield from ((node.lineno, alias.name, is_tried) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        package = "." * node.level + (node.module + "." if node.module else "")
        yield from ((node.lineno, package + alias.name, is_tried) for alias in node.names)
    elif (
        isinstance(node, ast.Call)
        and node.args
        and name_of(node.func) in ("import_module", "__import__")
    ):
        name = node.args[0]
        yield node.lineno, str(name.value) if isinstance(name, ast.Constant) else None, False

    children = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.If) and not is_solution and is_never_true_in_a_module(node.test):
        children = list(node.orelse)
    tried = (
        node.body
        if isinstance(node, ast.Try) and any(map(catches_import_error, node.handlers))
        else []
    )
    if isinstance(node, ast.ExceptHandler) and not is_solution:
        tried = node.body
    for child in children:
        yield from imports(child, is_solution, child in tried)


def home_of(spec: ModuleSpec) -> Path:
    """The folder in which a top-level module was found."""
    return Path(next(iter(spec.submodule_search_locations or [spec.origin or ""]))).parent


def record_of(spec: ModuleSpec) -> Path | None:
    """The folder in which pip describes the package that holds a top-level module."""
    for record in home_of(spec).glob("*.dist-info/RECORD"):
        if re.search(rb"^%b[/.]" % spec.name.encode(), record.read_bytes(), re.MULTILINE):
            return record.parent
    return None


class Search:
    def __init__(self, watched: list[tuple[str, list[str]]]) -> None:
        self.watched = watched
        self.specs: dict[str, ModuleSpec | None] = {}
        self.modules: list[dict[str, object]] = []
        self.left: list[dict[str, object]] = []
        self.changes_path = False
        self.read(SOLUTION, solution_text, None)
        if any(left["why"] == "computed" for left in self.left):
            for name, _ in watched:
                if name and all(left["name"] != name.split(".")[0] for left in self.left):
                    self.follow(name, None, True)

    def read(self, file: Path, text: str, package: str | None) -> None:
        self.changes_path |= bool(CHANGES_PATH.search(text))
        found = []
        # Such a module fails when it is imported, in the paste as here.
        with contextlib.suppress(SyntaxError, ValueError):
            found = list(imports(ast.parse(text), package is None))
        # What is imported both ways is needed.
        for line, name, is_tried in sorted(found, key=lambda it: it[2]):
            place = (str(file), line)
            if name is None:
                self.leave("", "computed", place)
            else:
                with contextlib.suppress(ImportError, ValueError):
                    self.follow(resolve_name(name, package), place, is_tried)

    def leave(self, name: str, why: str, place: tuple[str, int] | None) -> None:
        if place:
            self.left.append({"name": name, "why": why, "file": place[0], "line": place[1]})

    def seek(self, name: str) -> ModuleSpec | None:
        package, _, last = name.rpartition(".")
        folders = [
            it
            for sought, path in self.watched
            if sought.rpartition(".")[0] == package
            for it in path
        ]
        folders = [it for sought, path in self.watched if sought == name for it in path] + folders
        if package:
            parent = self.specs[package]
            folders += parent and parent.submodule_search_locations or []
            # By its whole name, a folder with no `__init__.py` is found only if its parent is loaded.
            return PathFinder.find_spec(last, list(dict.fromkeys(folders)))
        sys.path[:] = dict.fromkeys(folders + search_path)
        specs = (finder.find_spec(name, None) for finder in sys.meta_path)
        spec = next(filter(None, specs), None)
        if spec and spec.submodule_search_locations:
            # Those of a folder with no `__init__.py` would change with `sys.path`.
            spec.submodule_search_locations = list(spec.submodule_search_locations)
        sys.path[:] = own_path
        return spec

    def is_pasted(self, top: str, place: tuple[str, int] | None, is_tried: bool) -> bool:
        spec = self.seek(top)
        if spec is None:
            is_standard = top in getattr(sys, "stdlib_module_names", ()) or top.startswith("__")
            if not is_standard and not is_tried:
                self.leave(top, "missing", place)
            return False
        home = home_of(spec)
        if (
            spec.origin in ("built-in", "frozen")
            or home in STANDARD_FOLDERS
            or home == Path(REQUEST["judges"])
        ):
            return False
        if top.lower() in REQUEST["bundled"]:
            return True
        if is_tried and place and place[0] == str(SOLUTION):
            self.leave(top, "tried", place)
        elif home.name.endswith("-packages") or record_of(spec):
            self.leave(top, "tried" if is_tried else "installed", place)
        else:
            return True
        return False

    def follow(self, name: str, place: tuple[str, int] | None, is_tried: bool) -> ModuleSpec | None:
        """Adds a module, after the packages above it."""
        if name in self.specs:
            return self.specs[name]
        package, _, last = name.rpartition(".")
        if package:
            parent = self.follow(package, place, is_tried)
            if parent is None or parent.submodule_search_locations is None:
                return None
            if last == "*":
                # `__all__` may name modules.
                for word in re.findall(r"""["'](\w+)["']""", source_of(parent) or ""):
                    self.follow(package + "." + word, place, True)
        elif not self.is_pasted(name, place, is_tried):
            return None

        spec = self.specs[name] = self.seek(name)
        if spec is None:
            return None
        text = source_of(spec)
        if text is None:
            self.leave(name, "tried" if is_tried else "compiled", place)
            return None
        is_package = spec.submodule_search_locations is not None
        file = Path(spec.origin or next(iter(spec.submodule_search_locations or []), ""))
        record = None if package else record_of(spec)
        licences = record and [str(it) for it in record.rglob("LICEN[CS]E*") if it.is_file()]
        module: dict[str, object] = {
            "name": name,
            "file": str(file),
            "text": text,
            "minified": minified(text),
            "is_package": is_package,
            "licences": licences,
        }
        self.modules.append(module)
        self.read(file, text, name if is_package else package)
        return spec


def source_of(spec: ModuleSpec) -> str | None:
    """None for a module that is not Python text."""
    if not spec.has_location:
        return ""
    try:
        text: str | None = spec.loader.get_source(spec.name)  # type: ignore[union-attr]
    except (ImportError, SyntaxError, ValueError, AttributeError):
        return None
    return text


def minified(text: str) -> str:
    """Empties comments and docstrings, unless they are on copyright. Each line keeps its number."""
    try:
        tokens = list(tokenize.generate_tokens(io.StringIO(text).readline))
        strings = {
            (node.lineno, node.col_offset, node.end_lineno)
            for node in ast.walk(ast.parse(text))
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        }
    except (SyntaxError, ValueError, tokenize.TokenError):
        return text
    lines = text.split("\n")
    for kind, word, (first, start), (last, end), _ in reversed(tokens):
        if re.search("copyright|licen[cs]e", word, re.IGNORECASE):
            continue
        before, after = lines[first - 1 : first], lines[last - 1 : last]
        if kind == tokenize.COMMENT:
            lines[first - 1] = before[0][:start].rstrip()
        elif (
            kind == tokenize.STRING
            and (first, start, last) in strings
            and not after[0][end:].strip()
        ):
            lines[first - 1 : last] = [before[0][:start] + '""'] + [""] * (last - first)
    return "\n".join(lines)


def watch() -> list[tuple[str, list[str]]]:
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log")
        command = [
            sys.executable,
            "-B",
            "-c",
            REQUEST["watch"],
            str(log),
            str(SOLUTION),
            *search_path,
        ]
        quiet = subprocess.DEVNULL
        with contextlib.suppress(subprocess.TimeoutExpired):
            subprocess.run(
                command,
                stdin=quiet,
                stdout=quiet,
                stderr=quiet,
                cwd=folder,
                timeout=WATCH_SECONDS,
                check=False,
            )
        return [json.loads(line) for line in log.read_text().splitlines()]


def first_free_line() -> int:
    """Only comments, a docstring and imports from `__future__` are above it, as those must be first."""
    tree = ast.parse(solution_text)
    body = tree.body[ast.get_docstring(tree) is not None :]
    code = [it for it in body if getattr(it, "module", None) != "__future__"]
    return min(getattr(part, "lineno", sys.maxsize) for part in ast.walk(code[0])) if code else 1


with tokenize.open(SOLUTION) as source:
    solution_text, is_utf8 = source.read(), source.encoding.startswith("utf-8")
own_path = list(sys.path)
installed = [at for at, folder in enumerate(own_path) if folder.endswith("-packages")]
at = min(installed, default=len(own_path)) if REQUEST["standard_comes_first"] else 0
search_path = own_path[:at] + REQUEST["folders"] + own_path[at:]

search = Search([])
if search.changes_path or any(left["why"] == "computed" for left in search.left):
    search = Search(watch())
answer = {"modules": search.modules, "left": search.left, "changes_path": search.changes_path}
print(json.dumps({**answer, "first_free_line": first_free_line(), "is_utf8": is_utf8}))
