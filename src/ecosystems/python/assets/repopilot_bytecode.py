"""Spares each fresh copy the compiling of files that are as they were at set-up. Run as a script, it compiles them.

Bytecode is found by the hash of its source, and lies in the sealed environment, where no test can write.
"""

import _imp
import contextlib
import importlib.machinery
import importlib.util
import marshal
import os
import re
import sys
import time
import warnings
from hashlib import sha256

FOLDER = os.path.join(sys.prefix, "repopilot-bytecode")
NOT_THE_PROJECTS = re.compile(r"\.|node_modules$")
# pytest compiles these itself, and its plug-ins too, to explain their assertions.
TESTS = re.compile(r"test_|.*_test\.py$|conftest\.py$")
PLAIN, REWRITTEN = b"plain", b"rewritten"
# Generated tests of megabytes, which no suite may run, take minutes to rewrite.
MOST_TEST_BYTES = 200000
MOST_SECONDS = 20
STORED = set(os.listdir(FOLDER)) if os.path.isdir(FOLDER) else ()


def read(path):
    """The import system's own way, which a test's fake file system leaves alone."""
    return importlib.machinery.SourceFileLoader.get_data(None, os.fspath(path))


def name_of(kind, source):
    return sha256(importlib.util.MAGIC_NUMBER + bytes([sys.flags.optimize]) + kind + source).hexdigest()


def stored_code(kind, source, path):
    name = name_of(kind, source)
    if name not in STORED:
        return None
    code = marshal.loads(read(FOLDER + "/" + name))
    _imp._fix_co_filename(code, os.fsdecode(path))
    return code


def use_stored_bytecode():
    usual = importlib.machinery.SourceFileLoader.source_to_code

    def source_to_code(loader, data, path, *rest, **options):
        code = isinstance(data, bytes) and not options and stored_code(PLAIN, data, path)
        return code or usual(loader, data, path, *rest, **options)

    importlib.machinery.SourceFileLoader.source_to_code = source_to_code


def pytests_rewriter():
    """None for a pytest before 6, and for one that is the project's own code, which a patch may change."""
    with contextlib.suppress(ImportError):
        from _pytest import __version__
        from _pytest.assertion import rewrite

        if "/site-packages/" in rewrite.__file__ and int(__version__.split(".")[0]) >= 6:
            return rewrite
    return None


def use_stored_assertions():
    """Answers in place of pytest's own cache, which a fresh copy lacks."""
    rewriter = pytests_rewriter()
    usual = getattr(rewriter, "_read_pyc", None)

    def read_pyc(path, *rest, **options):
        hooks = [each for each in sys.meta_path if isinstance(each, rewriter.AssertionRewritingHook)]
        is_usual = not any(hook.config.getini("enable_assertion_pass_hook") for hook in hooks)
        return (is_usual and stored_code(REWRITTEN, read(path), path)) or usual(path, *rest, **options)

    if usual:
        rewriter._read_pyc = read_pyc


def own_files():
    for folder, inner, names in os.walk("."):
        inner[:] = [name for name in inner if not NOT_THE_PROJECTS.match(name)]
        for name in names:
            if name.endswith(".py"):
                yield REWRITTEN if TESTS.match(name) else PLAIN, os.path.join(folder, name)


def plugin_files():
    with contextlib.suppress(ImportError):
        from importlib.metadata import distributions

        for each in distributions():
            if any(point.group == "pytest11" for point in each.entry_points):
                yield from ((REWRITTEN, str(file.locate())) for file in each.files or () if file.suffix == ".py")


def store(kind, path, rewriter):
    from pathlib import Path

    # A file that warns is left out, so that it warns on the base as it would after an edit.
    with contextlib.suppress(Exception), warnings.catch_warnings():
        warnings.simplefilter("error")
        source = read(path)
        if kind == PLAIN:
            code = compile(source, path, "exec", dont_inherit=True)
        elif len(source) > MOST_TEST_BYTES:
            return
        else:
            code = rewriter._rewrite_test(Path(path), None)[1]
        with open(os.path.join(FOLDER, name_of(kind, source)), "xb") as file:
            marshal.dump(code, file)


if __name__ == "__main__":
    os.makedirs(FOLDER, exist_ok=True)
    rewriter = pytests_rewriter()
    files = [each for each in [*plugin_files(), *own_files()] if rewriter or each[0] == PLAIN]
    files.sort(key=lambda each: each[0] != PLAIN)
    # Two processes, each with every other file.
    is_child = os.fork() == 0
    for each in files[is_child::2]:
        if each[0] == PLAIN or time.process_time() < MOST_SECONDS:
            store(*each, rewriter)
    if not is_child:
        os.wait()
