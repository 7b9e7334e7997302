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
import warnings
from hashlib import sha256

FOLDER = os.path.join(sys.prefix, "repopilot-bytecode")
NOT_THE_PROJECTS = re.compile(r"\.|node_modules$")
# pytest compiles these itself, to explain their assertions.
TESTS = re.compile(r"test_|.*_test\.py$")


def name_of(source):
    kind = importlib.util.MAGIC_NUMBER + bytes([sys.flags.optimize])
    return sha256(kind + source).hexdigest()


def use_stored_bytecode():
    usual = importlib.machinery.SourceFileLoader.source_to_code
    stored = set(os.listdir(FOLDER)) if os.path.isdir(FOLDER) else ()

    def source_to_code(loader, data, path, *rest, **options):
        name = isinstance(data, bytes) and not options and name_of(data)
        if name not in stored:
            return usual(loader, data, path, *rest, **options)
        # The import system's own way to read, which a test's fake file system leaves alone.
        code = marshal.loads(importlib.machinery.SourceFileLoader.get_data(loader, FOLDER + "/" + name))
        _imp._fix_co_filename(code, os.fsdecode(path))
        return code

    importlib.machinery.SourceFileLoader.source_to_code = source_to_code


def store(path):
    with open(path, "rb") as file:
        source = file.read()
    code = compile(source, path, "exec", dont_inherit=True)
    with open(os.path.join(FOLDER, name_of(source)), "wb") as file:
        marshal.dump(code, file)


if __name__ == "__main__":
    os.makedirs(FOLDER, exist_ok=True)
    # A file that warns is left out, so that it warns on the base as it would after an edit.
    warnings.simplefilter("error")
    for folder, inner, names in os.walk("."):
        inner[:] = [name for name in inner if not NOT_THE_PROJECTS.match(name)]
        for name in names:
            if name.endswith(".py") and not TESTS.match(name):
                with contextlib.suppress(Exception):
                    store(os.path.join(folder, name))
