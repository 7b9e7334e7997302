"""Finds which of the project's functions each test runs.

A probe is compiled into the start of each function, which costs far less than a profiler and works on every Python
from 3.8. Code whose effect may outlive its test, at import or below a cache, is marked as run for every test.
"""

import ast
import builtins
import collections
import importlib.machinery
import multiprocessing.process
import os
import re
import sys

NAME = "__repopilot_trace__"
CACHING = re.compile("cache|memo|lazy|once|singleton", re.I)
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
SPAWNING = {"subprocess.Popen", "os.system", "os.fork", "os.forkpty", "os.exec", "os.posix_spawn", "os.spawn"}
WHOLE_FILE = 0
ELSEWHERE = -1


def statements_in(node):
    """Those of one scope, with the functions that it defines but not their bodies."""
    for field in ("body", "orelse", "finalbody", "handlers", "cases"):
        for inner in getattr(node, field, ()):
            yield inner
            if not isinstance(inner, FUNCTIONS):
                yield from statements_in(inner)


def owner_of(target):
    """`table` for `table[key].value`, and None for a plain name."""
    inner = target
    while isinstance(inner, (ast.Attribute, ast.Subscript)):
        inner = inner.value
    return inner.id if inner is not target and isinstance(inner, ast.Name) else None


def keeps_state(function, statements):
    """Whether it is a cache, or stores into something that is not its own. Replacing `sys.stdout` caches nothing."""
    # A generator would count all that its caller does meanwhile.
    if any(isinstance(getattr(each, "value", None), ast.Yield) for each in statements):
        return False
    decorators = (part for each in function.decorator_list for part in ast.walk(each))
    if any(CACHING.search(getattr(part, "id", None) or getattr(part, "attr", "")) for part in decorators):
        return True
    if any(isinstance(each, ast.Global) for each in statements):
        return True
    targets = [part for each in statements for part in getattr(each, "targets", None) or [getattr(each, "target", None)]]
    calls = [getattr(getattr(each, "value", None), "func", None) for each in statements]
    stored = targets + [call for call in calls if getattr(call, "attr", "") == "setdefault"]
    owners = {owner_of(each) for each in stored} - {None, "self", "os", "sys"}
    return bool(owners) and bool(owners - (set(local_names(function)) - {"cls"}))


def local_names(function):
    for part in ast.walk(function):
        if isinstance(part, ast.arg):
            yield part.arg
        elif isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
            yield part.id


def placed(source, at):
    statement = ast.parse(source).body[0]
    for part in ast.walk(statement):
        part.lineno = part.end_lineno = at.lineno
        part.col_offset = part.end_col_offset = at.col_offset
    return statement


def ranges_of(numbers):
    """ "3-5,9" for the ascending 3, 4, 5 and 9."""
    ranges = []
    for number in numbers:
        if ranges and ranges[-1][1] == number - 1:
            ranges[-1][1] = number
        else:
            ranges.append([number, number])
    return ",".join(str(first) if first == last else "%d-%d" % (first, last) for first, last in ranges)


class Tracer:
    def __init__(self, root):
        self.root = os.path.join(root, "")
        self.places = {}
        self.loaded = set()
        self.lasting = set()
        self.current = self.lasting
        self.add = self.current.add
        self.depth = 0
        self.is_loading = False
        self.tests = []
        self.runners = collections.defaultdict(list)

    def start(self):
        setattr(builtins, NAME, self)
        usual = importlib.machinery.SourceFileLoader.get_code

        def get_code(loader, name):
            path = os.path.abspath(loader.path)
            return self.compile(loader, path) if self.is_own(path) else usual(loader, name)

        importlib.machinery.SourceFileLoader.get_code = get_code
        sys.addaudithook(self.audit)
        # The `spawn` and `forkserver` methods raise no audit event.
        start_process = multiprocessing.process.BaseProcess.start

        def start(process):
            self.current.add(ELSEWHERE)
            return start_process(process)

        multiprocessing.process.BaseProcess.start = start

    def is_own(self, path):
        """The environment lies inside the project."""
        return path.startswith(self.root) and "/site-packages/" not in path

    def place(self, path, line):
        return self.places.setdefault((path, line), len(self.places))

    def compile(self, loader, path):
        self.is_loading = True
        try:
            tree = ast.parse(loader.get_data(path), loader.path)
        finally:
            self.is_loading = False
        self.probe(statements_in(tree), path)
        self.loaded.add(path)
        return loader.source_to_code(tree, loader.path)

    def probe(self, scope, path=None):
        """An inner function counts as a part of the outermost, and so has no path."""
        for function in (each for each in scope if isinstance(each, FUNCTIONS)):
            statements = list(statements_in(function))
            self.probe(statements)
            start = 0 if ast.get_docstring(function, clean=False) is None else 1
            body, first = function.body[start:], (function.body[start:] or function.body)[0]
            if path:
                body.insert(0, placed("%s.add(%d)" % (NAME, self.place(path, function.lineno)), first))
            if body and keeps_state(function, statements):
                block = placed("with %s: pass" % NAME, first)
                block.body, body = body, [block]
            function.body[start:] = body

    def audit(self, event, arguments):
        if event == "open":
            name = arguments[0]
            # After the tests, a coverage report reads every file.
            is_report = self.current is self.lasting and self.tests
            if isinstance(name, str) and name.endswith(".py") and not self.is_loading and not is_report:
                path = os.path.abspath(name)
                if self.is_own(path):
                    self.add(self.place(path, WHOLE_FILE))
        elif event in SPAWNING:
            self.current.add(ELSEWHERE)

    def __enter__(self):
        self.depth += 1
        self.add = self.lasting.add

    def __exit__(self, *_):
        self.depth -= 1
        self.collect_into(self.current)

    def collect_into(self, places):
        """Returns the set that was being filled."""
        earlier, self.current = self.current, places
        self.add = (self.lasting if self.depth > 0 else places).add
        return earlier

    def record(self, test, seconds, places):
        for place in places:
            self.runners[place].append(len(self.tests))
        self.tests.append((test, round(seconds * 1000, 1)))

    def result(self, folder):
        files = {path: {} for path in self.loaded}
        for (path, line), place in self.places.items():
            if place in self.lasting or place in self.runners:
                files.setdefault(path, {})[line] = "*" if place in self.lasting else ranges_of(self.runners[place])
        return {
            "tests": self.tests,
            "files": {os.path.relpath(path, folder): lines for path, lines in files.items()},
            "spawning": ranges_of(self.runners[ELSEWHERE]),
        }
