"""Starts a script that runs unittest's suites, and writes one line for each event.

Usage: run_unittest.py EVENTS REQUEST.json (SCRIPT | -m MODULE) [its arguments]
"""

import collections
import json
import os
import re
import runpy
import sys
import traceback
import unittest

from repopilot_bytecode import use_stored_bytecode
from repopilot_progress import Progress

MESSAGE_LIMIT = 4000
REASON_LIMIT = 200
ROOT = os.getcwd()


def file_of(module):
    """A module that failed to load is looked for where it would have been found."""
    loaded = getattr(sys.modules.get(module), "__file__", None)
    stems = [os.path.join(folder or ROOT, *module.split(".")) for folder in [ROOT] + sys.path]
    paths = [loaded] if loaded else [stem + ending for stem in stems for ending in (".py", "")]
    found = next((path for path in paths if os.path.exists(path)), None)
    return os.path.relpath(found, ROOT) if found else module


def is_placeholder(test):
    """The loader makes one for a module that it could not import, or that skipped itself."""
    return type(test).__module__ == "unittest.loader"


def tests_in(suite):
    for each in suite:
        yield from tests_in(each) if isinstance(each, unittest.TestSuite) else [each]


class Recorder:
    def __init__(self, stream, request):
        self.stream = stream
        self.selection = request.get("selection")
        self.bail = request.get("bail")
        self.progress = Progress(stream.name)
        self.counts = collections.Counter()
        self.has_run = False
        self.is_running = False

    def emit(self, event, **fields):
        self.stream.write(json.dumps(dict(fields, event=event)) + "\n")
        self.stream.flush()

    def describe(self, test):
        kind = type(test)
        if is_placeholder(test):
            file = file_of(test._testMethodName)
            return {"id": file, "file": file}
        is_doctest = kind.__module__ == "doctest"
        file = os.path.relpath(test._dt_test.filename or ".", ROOT) if is_doctest else file_of(kind.__module__)
        name = "::".join([file, test.id()] if is_doctest else [file, kind.__qualname__, test._testMethodName])
        self.counts[name] += 1
        return {"id": name if self.counts[name] == 1 else "%s #%d" % (name, self.counts[name]), "file": file}

    def is_selected(self, test, record):
        if not self.selection:
            return True
        ids, canary = self.selection.get("ids"), self.selection.get("canary")
        is_named = ids is None or record["id"] in ids or bool(canary and canary in record["id"])
        return record["file"] in self.selection["files"] and (is_named or is_placeholder(test))

    def run(self, suite, result, run_suite):
        # The suite lets go of each test that has run, so this list keeps their identities apart.
        every = [(test, self.describe(test)) for test in tests_in(suite)]
        chosen = [(test, record) for test, record in every if self.is_selected(test, record)]
        if self.selection:
            suite._tests = [test for test, _ in chosen]
        for test, record in chosen:
            if not is_placeholder(test):
                self.emit("selected", id=record["id"])
                self.progress.total += 1
        self.listen(result, chosen)
        self.has_run = self.is_running = True
        returned = run_suite()
        self.is_running = False
        for test, record in chosen:
            if is_placeholder(test) and record.get("outcome") == "failed":
                self.emit("load_error", file=record["file"], message=record["message"])
            elif "outcome" in record and not is_placeholder(test):
                self.emit("result", **record)
        return returned

    def listen(self, result, chosen):
        records = {id(test): record for test, record in chosen}

        def note(test, outcome, message=None):
            fields = dict(outcome=outcome, **({"message": message[-MESSAGE_LIMIT:]} if message else {}))
            # A fixture of a class or module answers for all of its tests.
            fixture = re.match(r"(setUp|tearDown)\w+ \((.*)\)$", getattr(test, "description", None) or "")
            if id(test) in records:
                affected = [records[id(test)]]
            elif fixture:
                owners = lambda kind: (kind.__module__, "%s.%s" % (kind.__module__, kind.__qualname__))
                affected = [record for each, record in chosen if fixture.group(2) in owners(type(each))]
                if fixture.group(1) == "setUp" and outcome == "failed":
                    fields["in_setup"] = True
            else:
                affected = []
            for record in affected:
                if record.get("outcome") != "failed":
                    record.update(fields)
            if self.bail and outcome == "failed":
                result.stop()

        def fail(test, error):
            frames = [frame.name for frame in traceback.extract_tb(error[2])]
            note(test, "failed", "".join(traceback.format_exception(*error)))
            if id(test) in records and ("setUp" in frames or "_pre_setup" in frames):
                records[id(test)]["in_setup"] = True

        def stop(test):
            # A test whose every subtest was skipped reports nothing of its own.
            records.get(id(test), {}).setdefault("outcome", "skipped")
            self.progress.finish(records.get(id(test), {}).get("id", ""))

        listeners = {
            "addSuccess": lambda test: note(test, "passed"),
            "addError": fail,
            "addFailure": fail,
            "addSkip": lambda test, reason: note(test, "skipped", str(reason)[:REASON_LIMIT]),
            "addExpectedFailure": lambda test, error: note(test, "skipped"),
            "addUnexpectedSuccess": lambda test: note(test, "failed", "It passed, and is marked as an expected failure."),
            "addSubTest": lambda test, subtest, error: error and fail(test, error),
            "startTest": lambda test: self.progress.start(records.get(id(test), {}).get("id", "")),
            "stopTest": stop,
        }
        for name, listener in listeners.items():
            setattr(result, name, chained(listener, getattr(result, name)))


def chained(first, second):
    def both(*args):
        first(*args)
        return second(*args)

    return both


def start(argv):
    if argv[0] == "-m":
        sys.argv, sys.path[0] = argv[1:], ROOT
        runpy.run_module(argv[1], run_name="__main__", alter_sys=True)
    else:
        sys.argv, sys.path[0] = argv, os.path.dirname(os.path.abspath(argv[0]))
        sys.path.append(ROOT)
        runpy.run_path(argv[0], run_name="__main__")


def main(events, request, argv):
    recorder = Recorder(events, request)
    original = unittest.TestSuite.run

    def run(suite, result, debug=False):
        # A suite inside another, or one that a test itself runs, is not the runner's.
        if recorder.is_running:
            return original(suite, result, debug)
        return recorder.run(suite, result, lambda: original(suite, result, debug))

    unittest.TestSuite.run = run
    try:
        start(argv)
    except BaseException as error:
        is_clean = isinstance(error, SystemExit) and not error.code
        if not recorder.has_run and not is_clean:
            recorder.emit("load_error", file="", message=traceback.format_exc()[-MESSAGE_LIMIT:])
            recorder.has_run = True
        raise
    finally:
        if recorder.has_run and not recorder.is_running:
            recorder.emit("end")


if __name__ == "__main__":
    use_stored_bytecode()
    with open(sys.argv[2], encoding="utf-8") as file, open(sys.argv[1], "w", encoding="utf-8") as stream:
        main(stream, json.load(file), sys.argv[3:])
