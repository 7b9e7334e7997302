"""Runs pytest and writes one line for each event. Usage: run_pytest.py EVENTS REQUEST.json [pytest's arguments]"""

import contextlib
import importlib.util
import json
import os
import sys
import time

from repopilot_bytecode import use_stored_assertions, use_stored_bytecode

use_stored_bytecode()

# Imported before the project's folder is on the path, so that no file there can stand in for it.
import pytest
from repopilot_progress import Progress
from repopilot_trace import Tracer

MESSAGE_LIMIT = 4000
REASON_LIMIT = 200
ROOT = os.getcwd()


class Recorder:
    def __init__(self, stream, progress, meter, tracing):
        self.stream = stream
        self.progress = progress
        self.meter = meter
        self.tracing = tracing
        self.open_tests = {}
        self.has_groups = False
        self.announced = False

    def emit(self, event, **fields):
        self.stream.write(json.dumps(dict(fields, event=event)) + "\n")
        self.stream.flush()

    def id_of(self, nodeid):
        # xdist adds a test's group to its ID.
        is_grouped = self.has_groups and nodeid.rfind("@") > nodeid.rfind("]")
        return nodeid.rsplit("@", 1)[0] if is_grouped else nodeid

    def announce(self, nodeids):
        if not self.announced:
            for nodeid in nodeids:
                self.announced = True
                self.emit("selected", id=self.id_of(nodeid))
                self.progress.total += 1

    def close(self, nodeid):
        test = self.open_tests.pop(nodeid, None)
        if test:
            self.emit("result", id=self.id_of(nodeid), file=nodeid.split("::")[0], **test)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(self):
        failure = (yield).excinfo
        if failure and issubclass(failure[0], Exception) and not issubclass(failure[0], pytest.UsageError):
            self.emit("load_error", file="", message="%s: %s" % (failure[0].__name__, failure[1]))
            self.emit("end")

    def pytest_configure(self, config):
        self.has_groups = getattr(config.option, "dist", "") == "loadgroup"

    def pytest_collectreport(self, report):
        file = report.nodeid.split("::")[0]
        if report.failed:
            self.emit("load_error", file="" if file == "." else file, message=report.longreprtext[-MESSAGE_LIMIT:])

    def pytest_collection_finish(self, session):
        self.announce(item.nodeid for item in session.items)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids):
        self.announce(ids)

    def pytest_runtest_logreport(self, report):
        test = self.open_tests.setdefault(report.nodeid, {})
        if test.get("outcome") == "failed":
            return
        if report.failed:
            test.update(outcome="failed", message=report.longreprtext[-MESSAGE_LIMIT:])
            if report.when == "setup":
                test.update(in_setup=True)
        elif hasattr(report, "context"):
            return  # A subtest can fail its test, and no more.
        elif report.skipped or hasattr(report, "wasxfail"):
            test.update(outcome="skipped")
            if isinstance(report.longrepr, tuple):
                test.update(message=str(report.longrepr[-1])[:REASON_LIMIT])
        elif report.when == "call" and report.passed:
            test.setdefault("outcome", "passed")

    def pytest_runtest_logstart(self, nodeid):
        self.progress.start(self.id_of(nodeid))

    def pytest_runtest_logfinish(self, nodeid):
        self.progress.finish(self.id_of(nodeid))
        self.close(nodeid)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session, exitstatus):
        # A test that took an xdist worker down has a failure and no finish.
        for nodeid, test in list(self.open_tests.items()):
            if test.get("outcome") == "failed":
                self.close(nodeid)
        if self.meter:
            self.emit("unrun", files=self.meter.unrun())
        if self.tracing:
            self.emit("trace", **self.tracing.result(session.config))
        if exitstatus in (0, 1, 5) or session.shouldstop:
            self.emit("end")


class Meter:
    def __init__(self, files):
        import coverage

        self.files = files
        self.coverage = coverage.Coverage(data_file=None, config_file=False, include=[os.path.abspath(f) for f in files])
        self.coverage.set_option("run:disable_warnings", ["no-data-collected", "no-ctracer"])
        # Far quicker than a trace function. It is set only for a moment, so that the tests do not inherit it.
        chooses = sys.version_info >= (3, 12) and "COVERAGE_CORE" not in os.environ
        if chooses:
            os.environ["COVERAGE_CORE"] = "sysmon"
        self.coverage.start()
        if chooses:
            del os.environ["COVERAGE_CORE"]

    def unrun(self):
        self.coverage.stop()
        found = {}
        for file in self.files:
            # A file that does not parse has no lines to speak of.
            with contextlib.suppress(Exception):
                found[file] = self.coverage.analysis(os.path.join(ROOT, file))[2]
        return found


class Tracing:
    """Tells the tracer which test is running. What a shared fixture runs counts for each test that uses it."""

    def __init__(self, root):
        self.tracer = Tracer(root)
        self.tracer.start()
        # Tests may replace the clock, wherever a module names it.
        self.clock = time.perf_counter
        self.fixtures = {}
        self.requested = set()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_fixture_setup(self, fixturedef):
        shared = self.fixtures.setdefault(fixturedef.argname, set()) if fixturedef.scope != "function" else None
        earlier = self.tracer.collect_into(self.tracer.current if shared is None else shared)
        yield
        self.tracer.collect_into(earlier)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self, item):
        # The request also knows the fixtures that were asked for at run time.
        self.requested = set(getattr(getattr(item, "_request", None) or item, "fixturenames", ()))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item):
        places, started = set(), self.clock()
        earlier = self.tracer.collect_into(places)
        yield
        self.tracer.collect_into(earlier)
        places.update(*(self.fixtures.get(name, ()) for name in self.requested))
        self.tracer.record(item.nodeid, self.clock() - started, places)

    def result(self, config):
        # A limit on coverage needs all tests in one run.
        return dict(self.tracer.result(ROOT), is_divisible=not config.pluginmanager.hasplugin("_cov"))


class OneProcess:
    """Turns off xdist and pytest-cov, which cost more than a few tests do, and would hide lines from the meter."""

    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(self, early_config):
        early_config.known_args_namespace.cov_source = []
        yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_cmdline_main(self, config):
        if hasattr(config.option, "numprocesses"):
            config.option.numprocesses, config.option.dist, config.option.tx = 0, "no", []
        yield


class Selector:
    def __init__(self, selection):
        self.files = set(selection["files"])
        self.ids = set(selection["ids"]) if "ids" in selection else None
        self.canary = selection.get("canary")
        self.left_out = set(selection.get("leftOut", ()))

    def ignores(self, path):
        path = os.path.relpath(str(path), ROOT)
        if os.path.isdir(path):
            return path != "." and not any(file.startswith(path + "/") for file in self.files) or None
        return path not in self.files and os.path.basename(path) != "__init__.py" or None

    if int(pytest.__version__.split(".")[0]) >= 7:

        def pytest_ignore_collect(self, collection_path):
            return self.ignores(collection_path)

    else:

        def pytest_ignore_collect(self, path):
            return self.ignores(path)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_collection_modifyitems(self, items):
        # The project's own -k or -m must not deselect a canary.
        canaries = [item for item in items if self.canary and self.canary in item.nodeid]
        yield
        items[:] = [item for item in items if item.nodeid not in self.left_out]
        if self.ids is not None:
            items[:] = [item for item in items if item.nodeid in self.ids] + canaries


if __name__ == "__main__":
    events_path = sys.argv.pop(1)
    with open(sys.argv.pop(1), encoding="utf-8") as file:
        request = json.load(file)
    selection, cover = request.get("selection"), request.get("cover")
    meter = Meter(cover) if cover and importlib.util.find_spec("coverage") else None
    plugins = ([Selector(selection)] if selection else []) + ([OneProcess()] if selection or meter else [])
    tracing = Tracing(request["trace"]) if request.get("trace") and sys.version_info >= (3, 8) else None
    plugins += [tracing] if tracing else []
    use_stored_assertions()
    sys.path[0] = ROOT
    # A src layout that has no packaging is found there, after everything else.
    if os.path.isdir("src"):
        sys.path.append(os.path.join(ROOT, "src"))
    with open(events_path, "w", encoding="utf-8") as events:
        sys.exit(pytest.main(plugins=[Recorder(events, Progress(events_path), meter, tracing)] + plugins))
