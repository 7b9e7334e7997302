"""Records the calls of some functions while the tests run, and those of the public functions that lead to them."""

import collections
import contextlib
import inspect
import json
import os
import sys
import threading

from repopilot_values import TEST_MODULE, Unwritable, Writer, call_of, nearest_class

MOST_OBJECTS = 20000
MOST_EARLIER_CALLS = 6
# After this many calls of a function, ever fewer are recorded.
ALL_UP_TO = 200
# An ID that Python keeps for no kind of tool.
MONITOR = 4

output = os.open(os.environ["REPOPILOT_CALLS"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)
targets = {}
packages = set()
roles = {}
signatures = {}
objects = collections.OrderedDict()
hits = collections.Counter()
written = set()


class History:
    """How an object was made, the methods that tests have called on it, and the targets that those have reached."""

    def __init__(self, it, recipe):
        # Holding the object keeps its ID from being used again.
        self.it, self.recipe, self.calls, self.reached = it, recipe, [], set()


writer = Writer(lambda it: id(it) in objects and objects[id(it)].recipe)
Role = collections.namedtuple("Role", "is_own is_constructor is_method is_test_class target")


def role_of(frame):
    code = frame.f_code
    role = roles.get(id(code))
    if not role:
        module = str(frame.f_globals.get("__name__"))
        is_test = bool(TEST_MODULE.search(module))
        is_method = code.co_argcount > 0 and code.co_varnames[0] == "self"
        target = not code.co_name.startswith("<") and targets.get((code.co_filename, code.co_firstlineno))
        is_own = module.split(".")[0] in packages and not is_test
        is_constructor = is_method and code.co_name == "__init__" and not is_test
        is_test_class = is_test and not code.co_flags & inspect.CO_OPTIMIZED and code.co_name != "<module>"
        role = Role(is_own, is_constructor, is_method, is_test_class, target), code
        roles[id(code)] = role
    return role[0]


def owner_of(frame):
    """The function that a frame runs, and the class that it is a member of."""
    code, values = frame.f_code, frame.f_locals
    first = code.co_varnames[0] if code.co_argcount else None
    if first in ("self", "cls"):
        places = (values[first] if first == "cls" else type(values[first])).__mro__
    else:
        places = [None] + [each for each in frame.f_globals.values() if isinstance(each, type)]
    for place in places:
        member = (vars(place) if place else frame.f_globals).get(code.co_name)
        inner = getattr(member, "fget", None) or getattr(member, "__func__", None) or getattr(member, "func", member)
        function = inspect.unwrap(inner)
        if getattr(function, "__code__", None) is code:
            return function, place, not callable(member) and not hasattr(member, "__func__")
    return None


def invocation_of(frame):
    """A frame's parameters, less `self`, and their values."""
    code = frame.f_code
    if id(code) not in signatures:
        owner = owner_of(frame)
        parameters = owner and list(inspect.signature(owner[0]).parameters.values())
        signatures[id(code)] = owner and (owner, parameters[code.co_varnames[:1] in (("self",), ("cls",)) :])
    if not signatures[id(code)]:
        raise Unwritable
    owner, parameters = signatures[id(code)]
    values = frame.f_locals
    return owner, (parameters, {each.name: copied(values[each.name]) for each in parameters})


def copied(it):
    return it.copy() if type(it) in (list, dict, set) else it


def call_in(frame):
    (function, place, is_property), invocation = invocation_of(frame)
    name, values, args = frame.f_code.co_name, frame.f_locals, writer.arguments(invocation)
    if not place:
        return call_of(function, args)
    if name == "__new__":
        return call_of(nearest_class(values.get("cls", place)), args)
    if not role_of(frame).is_method:
        return {"callee": name, "on": writer.value(values.get("cls", place)), "args": args}
    it = values["self"]
    if name == "__init__":
        return writer.value(it) if id(it) in objects else writer.construction(type(it), args)
    try:
        call = {"callee": name, "on": writer.value(it)}
    except Unwritable:
        call = {"callee": name, "on": writer.construction(type(it), [])}
    history = objects.get(id(it))
    earlier = history.calls[:-1][-MOST_EARLIER_CALLS:] if history else []
    call["earlier"] = [{"callee": callee, "args": writer.arguments(each)} for callee, each in earlier]
    return call if is_property else dict(call, args=args)


def is_public(frame):
    name = frame.f_code.co_name
    return not name.startswith(("_", "<")) or name.endswith("__")


def has_known_receiver(frame):
    """A copy of an object, for one, was not seen to be made."""
    return not role_of(frame).is_method or id(frame.f_locals.get("self")) in objects


def is_due(key):
    hits[key] += 1
    return hits[key] % (1 + hits[key] // ALL_UP_TO) ** 2 == 0


def write(target, frame):
    with contextlib.suppress(Exception):
        line = json.dumps({"target": target, "call": call_in(frame)}) + "\n"
        if line not in written:
            written.add(line)
            os.write(output, line.encode())


def on_target(frame, target, is_direct):
    callers, at = [], frame.f_back
    while at:
        if role_of(at).is_own and is_public(at):
            callers.append(at)
        at = at.f_back
    # A public function needs no more than the next caller. A private one may be far from anything that can be built.
    chosen = callers[:1] + ([] if is_public(frame) else callers[1:][-1:])
    if not any(map(has_known_receiver, [frame] + chosen)):
        chosen += [each for each in callers if has_known_receiver(each)][:1]
    outermost = (chosen or [frame])[-1]
    history = role_of(outermost).is_method and objects.get(id(outermost.f_locals.get("self")))
    if history:
        history.reached.add(target)
    if is_direct:
        write(target, frame)
    for caller in chosen:
        write(target, caller)


def on_constructor(frame):
    it = frame.f_locals["self"]
    if id(it) not in objects:
        objects[id(it)] = History(it, invocation_of(frame)[1])
        if len(objects) > MOST_OBJECTS:
            objects.popitem(last=False)


def on_method_from_outside(frame):
    history = objects.get(id(frame.f_locals["self"]))
    (_, _, is_property), invocation = invocation_of(frame)
    if history and not is_property:
        history.calls.append((frame.f_code.co_name, invocation))
    # What a target did to an object may show only later.
    for target in history.reached if history else ():
        if is_due((target, "later")):
            write(target, frame)


def trace_class_body(frame, event, _argument):
    if event == "return":
        writer.note_class_body(frame.f_locals)
    return trace_class_body


def on_call(frame):
    role = role_of(frame)
    try:
        if role.is_constructor:
            on_constructor(frame)
        elif role.is_own and role.is_method and is_public(frame) and not role_of(frame.f_back).is_own:
            on_method_from_outside(frame)
    except Exception:
        pass  # The tests must go on as they would without us.
    if role.target and is_due(role.target):
        on_target(frame, *role.target)
    return role


def trace(frame, _event, _argument):
    return trace_class_body if on_call(frame).is_test_class else None


def on_start(code, _offset):
    role = on_call(sys._getframe(1))
    if role.is_test_class:
        sys.monitoring.set_local_events(MONITOR, code, sys.monitoring.events.PY_RETURN)
    matters = role.target or role.is_constructor or (role.is_own and role.is_method)
    return None if matters else sys.monitoring.DISABLE


def start_monitoring():
    """From Python 3.12 on, where a trace function makes imports several times slower."""
    monitoring, events = sys.monitoring, sys.monitoring.events
    if not monitoring.get_tool(MONITOR):
        monitoring.use_tool_id(MONITOR, "repopilot")
    monitoring.register_callback(MONITOR, events.PY_START, on_start)
    monitoring.register_callback(MONITOR, events.PY_RETURN, lambda *_: writer.note_class_body(sys._getframe(1).f_locals))
    monitoring.set_events(MONITOR, events.PY_START)
    monitoring.restart_events()


def watch(module, lines):
    """`lines` gives, for the first line of each function, its number and whether its own calls are wanted."""
    packages.add(module["__name__"].split(".")[0])
    targets.update({(module["__file__"], line): target for line, target in lines.items()})
    roles.clear()
    signatures.clear()
    if hasattr(sys, "monitoring"):
        start_monitoring()
    else:
        threading.settrace(trace)
        sys.settrace(trace)
