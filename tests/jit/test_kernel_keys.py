"""A kernel's key covers the code that it contains, and not the readers of files and text."""

import ast
import re

from routing.support.digests import PACKAGE_DIR
from routing.support.jit import disk_cache

_COMPILING = re.compile(r"^@(kernel|inline|helper|view|singledispatch|\w+\.register)\b", re.M)
KERNEL_FILES = [
    file for file in PACKAGE_DIR.rglob("*.py") if _COMPILING.search(file.read_text("utf-8"))
]


def names_in_compiled_code(tree):
    """The names that compiled functions use, and those that the module's constants come from."""
    statements = [node for node in tree.body if isinstance(node, ast.Assign)]
    for function in (node for node in tree.body if isinstance(node, ast.FunctionDef)):
        if any(_COMPILING.match(f"@{ast.unparse(each)}") for each in function.decorator_list):
            statements += function.body
    nodes = (node for statement in statements for node in ast.walk(statement))
    return {node.id for node in nodes if isinstance(node, ast.Name)}


def test_compiled_code_takes_nothing_from_the_packages_that_keys_leave_out():
    assert len(KERNEL_FILES) > 50
    for file in KERNEL_FILES:
        tree = ast.parse(file.read_bytes())
        uncovered = {
            alias.asname or alias.name
            for node in tree.body
            if isinstance(node, ast.ImportFrom)
            and node.module.startswith("routing.")
            and not disk_cache._may_be_compiled(node.module.removeprefix("routing."))
            for alias in node.names
        }
        assert not uncovered & names_in_compiled_code(tree), file
        assert disk_cache._may_be_compiled(".".join(file.relative_to(PACKAGE_DIR).parts)), file


def test_a_change_to_the_table_reader_recompiles_nothing():
    sources = set().union(*(disk_cache._sources_of(str(file)) for file in KERNEL_FILES))
    assert str(PACKAGE_DIR / "search/graph.py") in sources
    assert not sources & set(map(str, (PACKAGE_DIR / "io").rglob("*.py")))
