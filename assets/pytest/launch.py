"""Runs pytest and writes one line for each event. Usage: launch.py REQUEST.json [pytest's arguments]"""

import json
import os
import sys

# Imported before the project's folder is on the path, so that no file there can stand in for it.
import pytest

MESSAGE_LIMIT = 4000


class Recorder:
    def __init__(self, stream, selection):
        self.stream = stream
        self.selection = selection
        self.root = os.getcwd()
        self.open_tests = {}

    def emit(self, event, **fields):
        self.stream.write(json.dumps(dict(fields, event=event)) + "\n")
        self.stream.flush()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(self):
        failure = (yield).excinfo
        if failure and failure[0].__name__ == "ConftestImportFailure":
            self.emit("load_error", file="", message=str(failure[1]))
            self.emit("end")

    def pytest_ignore_collect(self, collection_path):
        if self.selection and collection_path.is_file() and collection_path.name != "__init__.py":
            return os.path.relpath(collection_path, self.root) not in self.selection["files"] or None

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items):
        if self.selection and "ids" in self.selection:
            ids, canary = set(self.selection["ids"]), self.selection.get("canary")
            items[:] = [item for item in items if item.nodeid in ids or (canary and canary in item.nodeid)]

    def pytest_collectreport(self, report):
        file = report.nodeid.split("::")[0]
        if report.failed:
            self.emit("load_error", file="" if file == "." else file, message=report.longreprtext[-MESSAGE_LIMIT:])

    def pytest_collection_finish(self, session):
        for item in session.items:
            self.emit("selected", id=item.nodeid)

    def pytest_runtest_logreport(self, report):
        test = self.open_tests.setdefault(report.nodeid, {})
        is_subtest = hasattr(report, "context")
        if test.get("outcome") == "failed":
            return
        if report.failed:
            test.update(outcome="failed", message=report.longreprtext[-MESSAGE_LIMIT:])
        elif report.skipped and not is_subtest:
            test.update(outcome="skipped")
        elif report.when == "call" and not is_subtest:
            test.setdefault("outcome", "passed")

    def pytest_runtest_logfinish(self, nodeid):
        test = self.open_tests.pop(nodeid, None)
        if test:
            self.emit("result", id=nodeid, file=nodeid.split("::")[0], **test)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, exitstatus):
        if exitstatus in (0, 1, 5):
            self.emit("end")


if __name__ == "__main__":
    with open(sys.argv.pop(1), encoding="utf-8") as file:
        request = json.load(file)
    sys.path[0] = os.getcwd()
    with open(request["events"], "w", encoding="utf-8") as events:
        sys.exit(pytest.main(plugins=[Recorder(events, request.get("selection"))]))
