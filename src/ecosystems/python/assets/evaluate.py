"""Evaluates programs and writes down what each did. Usage: evaluate.py ROOT FOLDER

src/proof/deep/behaviour/evaluator.ts is the other end.
"""

import builtins
import collections.abc
import contextlib
import functools
import importlib
import inspect
import io
import itertools
import json
import linecache
import math
import os
import signal
import sys
import time
import traceback
import warnings

from repopilot_bytecode import use_stored_bytecode

RESULT = "\0"
CALL_SECONDS = 1
LONGEST_LITERAL = 2000
MOST_ITEMS = 200
MOST_VIEWS = 80
MOST_DEPTH = 3
ROOT, FOLDER = sys.argv[1:]
ADDRESS = " at 0x"

# The probes that the running call has passed.
places = set()


class NoAnswer(BaseException):
    pass


def literal(it, depth=0):
    """The source of plain data, the same for equal values. Raises ValueError for anything else."""
    kind = type(it)
    if it is None or kind in (bool, int, str, bytes) or (kind is float and math.isfinite(it)):
        return repr(it)
    if depth > 8 or kind not in (list, tuple, set, dict) or len(it) > MOST_ITEMS:
        raise ValueError
    if kind is dict:
        return "{%s}" % ", ".join(sorted("%s: %s" % (literal(key), literal(each, depth + 1)) for key, each in it.items()))
    items = [literal(each, depth + 1) for each in it]
    if kind is set:
        return "{%s}" % ", ".join(sorted(items)) if items else "set()"
    return ("[%s]" if kind is list else "(%s,)" if len(items) == 1 else "(%s)") % ", ".join(items)


def is_own(file):
    return bool(file) and file.startswith(ROOT) and "site-packages" not in file


def failure(error):
    kind = next(each for each in type(error).__mro__ if "<" not in each.__qualname__)
    frame, line = list(traceback.walk_tb(error.__traceback__))[-1]
    file = frame.f_code.co_filename
    return {
        "raises": kind.__qualname__ if kind.__module__ == "builtins" else kind.__module__ + "." + kind.__qualname__,
        "message": str(error).partition(ADDRESS)[0][:LONGEST_LITERAL],
        "isAccidental": not (is_own(file) and "raise" in linecache.getline(file, line).split()),
    }


def parts_of(it, code):
    """The ways in which a test could look at an object: each as code, and as a function that does it."""
    if inspect.iscoroutine(it):
        yield '__import__("asyncio").run(%s)' % code, lambda: importlib.import_module("asyncio").run(it)
    elif type(it) in (io.StringIO, io.BytesIO):
        yield "%s.getvalue()" % code, it.getvalue
    elif isinstance(it, collections.abc.Iterator) and not hasattr(it, "read"):
        yield "list(%s)" % code, lambda: drained(it)
    elif type(it) in (list, tuple, dict, str, bytes):
        yield "len(%s)" % code, lambda: len(it)
        keys = it if type(it) is dict else range(len(it)) if type(it) in (list, tuple) else []
        for key in itertools.islice(keys, 12):
            if type(key) in (str, int):
                yield "%s[%r]" % (code, key), functools.partial(it.__getitem__, key)
    elif not inspect.isroutine(it) and not inspect.ismodule(it):
        for show in (repr, str):
            with contextlib.suppress(Exception):
                text = show(it)
                if ADDRESS not in text:
                    yield "%s(%s)" % (show.__name__, code), lambda: text
        files = (getattr(sys.modules.get(each.__module__), "__file__", None) for each in type(it).__mro__)
        for name in dir(it) if any(map(is_own, files)) else ():
            is_stored = name in getattr(it, "__dict__", ()) or inspect.isdatadescriptor(getattr(type(it), name, None))
            if is_stored and not name.startswith("_"):
                yield "%s.%s" % (code, name), functools.partial(getattr, it, name)


def drained(iterator):
    items = list(itertools.islice(iterator, MOST_ITEMS + 1))
    if len(items) > MOST_ITEMS:
        raise NoAnswer
    return items


def views_of(code, compute):
    """Breadth first, so that the plainest views are kept and come first."""
    views, queue = {}, collections.deque([([(code, compute)], 0)])
    while queue:
        parts, depth = queue.popleft()
        for code, compute in itertools.islice(parts, max(0, MOST_VIEWS - len(views))):
            try:
                it = compute()
            except MemoryError:
                raise NoAnswer from None
            except (Exception, SystemExit) as error:
                views[code] = failure(error)
                continue
            text = None
            with contextlib.suppress(ValueError):
                text = literal(it)
            is_plain = text is not None and len(text) <= LONGEST_LITERAL and ADDRESS not in text
            views[code] = {"returns": text if is_plain else "<%s>" % type(it).__name__}
            if depth == 0:
                # One kind of iterator is as good as another.
                is_iterator = isinstance(it, collections.abc.Iterator)
                views['hasattr(%s, "__next__")' % code] = {"returns": repr(is_iterator)}
                if not is_iterator:
                    views["type(%s).__name__" % code] = {"returns": repr(type(it).__name__)}
            if not is_plain and depth < MOST_DEPTH:
                queue.append((parts_of(it, code), depth + 1))
    return views


def scope_of(program):
    names = {each["name"]: getattr(importlib.import_module(each["from"]), each["name"]) for each in program["imports"]}
    return dict(names, __name__="__main__")


def answer_to(program, scope):
    outside = []

    def compute():
        try:
            exec("\n".join(program["setup"]), scope)
            return eval(program["expression"], scope)
        except (TypeError, AttributeError, SyntaxError) as error:
            # No code of the project's began: it has no such parameter, or no such method.
            if len(list(traceback.walk_tb(error.__traceback__))) <= 2:
                outside.append(str(error))
            raise

    signal.setitimer(signal.ITIMER_REAL, CALL_SECONDS, 0.1)
    try:
        views = views_of(RESULT, compute)
        for name in program["watch"] if "returns" in views[RESULT] else ():
            views.update(views_of(name, functools.partial(scope.get, name)))
        return dict({"views": views}, **({"unavailable": outside[0]} if outside else {}))
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def clock():
    """Mostly CPU time, so that a busy machine makes as many calls as an idle one. Waiting counts a little."""
    return time.process_time() + time.monotonic() / 20


def give_up(*_):
    raise NoAnswer


def load(programs, unloadable):
    """Before the fork, so that later requests find it loaded. Notes why some imports fail."""
    for needs, program in {json.dumps(each["imports"]): each for each in programs}.items():
        try:
            if needs not in unloadable:
                scope_of(program)
        except (Exception, SystemExit) as error:
            unloadable[needs] = "%s: %s" % (type(error).__name__, error)


def answer(request, answers, unloadable):
    def write(index, fields):
        answers.write(json.dumps(dict(fields, index=index)) + "\n")
        answers.flush()

    def run(index, program, scope):
        with contextlib.suppress(NoAnswer, Exception):
            places.clear()
            write(index, dict(answer_to(program, scope), places=list(places)))

    spent = collections.Counter()
    share = 2 * request["seconds"] / len({json.dumps(each["imports"]) for each in request["programs"]})
    for index, program in enumerate(request["programs"]):
        needs = json.dumps(program["imports"])
        # Slow calls must not use up the time of the quick ones.
        if spent[needs] > max(share, request["seconds"] / 5):
            continue
        if needs in unloadable:
            write(index, {"unavailable": unloadable[needs]})
            continue
        scope, started = scope_of(program), clock()
        if "repeats" not in request:
            run(index, program, scope)
        for _ in range(request.get("repeats", 0)):
            if os.fork() == 0:
                run(index, program, scope)
                os._exit(0)
            os.wait()
        spent[needs] += clock() - started
        if sum(spent.values()) > request["seconds"]:
            break


def serve(names, codes):
    unloadable = {}
    for name in names:
        path = os.path.join(FOLDER, name.strip())
        with open(path, encoding="utf-8") as file:
            request = json.load(file)
        load(request["programs"], unloadable)
        child = os.fork()
        if child == 0:
            answer(request, open(path + ".answers", "a", encoding="utf-8"), unloadable)
            os._exit(0)
        print(os.waitpid(child, 0)[1], file=codes, flush=True)


if __name__ == "__main__":
    if os.environ.get("PYTHONHASHSEED") != os.environ["REPOPILOT_SEED"]:
        os.execve(sys.executable, [sys.executable] + sys.argv, dict(os.environ, PYTHONHASHSEED=os.environ["REPOPILOT_SEED"]))
    names, codes = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    use_stored_bytecode()
    del sys.argv[1:]
    # As under the test runner.
    sys.path[0] = os.getcwd()
    sys.path.append(os.path.abspath("src"))
    for stream in range(3):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGALRM, give_up)
    builtins.repopilot_reach = places.add
    serve(names, codes)
    # Threads that an import started must not keep the process.
    os._exit(0)
