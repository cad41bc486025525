"""The cache's keys change with all the code that builds its entries, and with nothing else."""

import ast
import io
import tokenize

import pytest

from routing.io import sources
from routing.support import digests
from routing.support.digests import PACKAGE_DIR, code_files, without_prose

# These modules only word messages, and name what a geocoder returns.
BUILDS_NOTHING = {PACKAGE_DIR / "errors.py", PACKAGE_DIR / "place.py"}


def module_file(dotted_name):
    path = PACKAGE_DIR.parent.joinpath(*dotted_name.split("."))
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


def imported_files(file):
    """The files of the package that one imports, even inside a function."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "routing":
            for alias in node.names:
                submodule = module_file(f"{node.module}.{alias.name}")
                yield submodule if submodule.exists() else module_file(node.module)


def dependencies(file):
    """A file, and all of the package that it imports directly or through others."""
    visited, waiting = set(), [file]
    while waiting:
        file = waiting.pop()
        if file not in visited:
            visited.add(file)
            waiting += imported_files(file)
    return visited - BUILDS_NOTHING


def files_of(names):
    return {file for name in names for file in code_files(name)}


def test_the_keys_cover_the_code_that_reads_a_file():
    assert dependencies(PACKAGE_DIR / "io/sources.py") - files_of(sources._READING_CODE) == set()


def test_the_keys_cover_the_code_that_preprocesses():
    covered = files_of(sources._READING_CODE + sources._PREPROCESSING_CODE)
    assert dependencies(PACKAGE_DIR / "engine/preprocessing.py") - covered == set()


def test_a_change_to_preprocessing_does_not_have_the_file_read_again(tmp_path, monkeypatch):
    monkeypatch.setenv("ROUTING_CACHE_DIR", str(tmp_path))
    source = sources.NetworkSource.at(PACKAGE_DIR.parent / "tests/files/version-2-car.routing")
    keys = [cache.key for cache in source.load(None, None)]
    monkeypatch.setattr(sources, "_PREPROCESSING_CODE", ("errors.py",))
    monkeypatch.setattr(sources, "_read_saved", None)
    assert not {cache.key for cache in source.load(None, None)} & set(keys)


@pytest.fixture
def code_digest(tmp_path, monkeypatch):
    """`code_digest` for a package in `tmp_path`, and without its memory of earlier calls."""
    monkeypatch.setattr(digests, "PACKAGE_DIR", tmp_path)
    return digests.code_digest.__wrapped__


def test_only_what_code_does_keys_the_cache(code_digest, tmp_path):
    def digest(text):
        (tmp_path / "rules.py").write_text(text)
        return code_digest("rules.py")

    plain = digest("def speed():\n    return 5\n")
    assert digest('"""A.\n\nB.\n"""\ndef speed():\n    """C."""\n    # D\n    return 5\n') == plain
    assert digest("def speed():\n    return 6\n") != plain
    # A line that only begins like a docstring is code, and so is all up to the next docstring.
    text = 'words = (\n    """a b""".split()\n)\nspeed = {}\n"""The speed."""\n'
    assert digest(text.format(5)) != digest(text.format(6))


@pytest.mark.parametrize("name", ["rules/speeds.py", "rules/inner/turns.py", "rules/words.toml"])
def test_every_file_within_a_folder_counts(name, code_digest, tmp_path):
    file = tmp_path / name
    file.parent.mkdir(parents=True)
    file.write_text("speed = 5\n")
    before = code_digest("rules")
    file.write_text("speed = 6\n")
    assert code_digest("rules") != before


@pytest.mark.parametrize("name", ["gone.py", "gone", "emptied"])
def test_a_name_that_stands_for_no_code_is_an_error(name, code_digest, tmp_path):
    (tmp_path / "emptied/__pycache__").mkdir(parents=True)  # Moving a folder leaves this behind.
    with pytest.raises(FileNotFoundError, match=f"{name}, but there is no such code"):
        code_digest(name)


@pytest.mark.slow
def test_no_code_of_the_package_is_taken_for_prose():
    def names_and_numbers(source):
        tokens = tokenize.tokenize(io.BytesIO(source).readline)
        return [token.string for token in tokens if token.type in (tokenize.NAME, tokenize.NUMBER)]

    for file in PACKAGE_DIR.rglob("*.py"):
        source = file.read_bytes()
        assert names_and_numbers(without_prose(source)) == names_and_numbers(source), file
