"""Writes live values and calls down as data. src/project/values.ts has the shapes."""

import ast
import contextlib
import enum
import inspect
import io
import math
import re
import sys
import types

MOST_DEPTH = 9
MOST_ITEMS = 12
LONGEST_TEXT = 1500
TEST_MODULE = re.compile(r"(^|\.)(tests?|test_\w*|\w*_tests?|conftest|__main__)(\.|$)")


class Unwritable(Exception):
    pass


def reference(thing):
    """The code that names a class or a function. A test's own are left out, since the patch may change them too."""
    module, name = getattr(thing, "__module__", None), getattr(thing, "__qualname__", "<")
    if not module or "<" in name or TEST_MODULE.search(module):
        return None
    if module == "builtins":
        return {"code": name}
    top = name.split(".")[0]
    found = getattr(sys.modules.get(module), top, None)
    if found is None:
        return None
    # The shortest path to it is the one that people use.
    parts = module.lstrip("_").split(".")
    shorter = (".".join(parts[: end + 1]) for end in range(len(parts)))
    module = next((each for each in shorter if vars(sys.modules.get(each, sys)).get(top) is found), module)
    return {"code": name, "imports": [{"from": module, "name": top}]}


def nearest_class(cls):
    return next(each for each in cls.__mro__ if reference(each))


def call_of(thing, args):
    named = reference(thing)
    if not named:
        raise Unwritable
    return {"callee": named["code"], "imports": named.get("imports", []), "args": args}


def converted(name, value, declared):
    return {"callee": name, "args": [{"value": value, "type": declared}]}


class Writer:
    """`recipe_of` gives the constructor's call by which an object was made, if that was seen."""

    def __init__(self, recipe_of):
        self.recipe_of = recipe_of
        self.class_bodies = {}

    def note_class_body(self, names):
        """Kept as the body left them, since a metaclass may take declared fields out."""
        self.class_bodies[names.get("__module__"), names.get("__qualname__")] = dict(names)

    def class_of(self, cls, depth):
        """A test's own class is made anew from the project's classes and the data that it declares, without its methods."""
        if reference(cls):
            return reference(cls)
        declared = {}
        for each in reversed(cls.__mro__):
            declared.update({} if reference(each) else self.class_bodies.get((each.__module__, each.__qualname__), {}))
        entries = []
        for name, each in declared.items():
            if not name.startswith("__") and not inspect.isroutine(each) and not isinstance(each, property):
                with contextlib.suppress(Unwritable):
                    entries.append([name, self.value(each, depth + 1)])
        base = reference(nearest_class(cls))
        if not entries:
            return base
        parts = [{"code": repr(cls.__name__)}, dict(base, code="(%s,)" % base["code"]), {"entries": entries[:MOST_ITEMS]}]
        return {"callee": "type", "args": [{"value": each} for each in parts]}

    def construction(self, cls, args, depth=0):
        made = self.class_of(cls, depth)
        return call_of(nearest_class(cls), args) if "code" in made else {"callee": "", "on": made, "args": args}

    def value(self, it, depth=0):
        kind = type(it)
        if depth > MOST_DEPTH:
            raise Unwritable
        if it is None or kind is bool:
            return it
        if kind is int:
            return it if abs(it) < 2**53 else {"code": repr(it)}
        if kind is float:
            if not math.isfinite(it):
                return converted("float", repr(it), "str")
            return converted("float", it, "float") if it.is_integer() else it
        if kind is str:
            return it[:LONGEST_TEXT]
        if kind is bytes:
            return converted("bytes", it[:LONGEST_TEXT].decode("latin-1"), "str")
        if kind in (list, tuple, set, frozenset):
            items = [self.value(each, depth + 1) for each in list(it)[:MOST_ITEMS]]
            return items if kind is list else converted(kind.__name__, items, "list")
        if kind is dict:
            pairs = list(it.items())[:MOST_ITEMS]
            return {"entries": [[self.value(key, depth + 1), self.value(each, depth + 1)] for key, each in pairs]}
        if isinstance(it, type):
            return self.class_of(it, depth)
        if isinstance(it, enum.Enum) and reference(kind) and it.name:
            return dict(reference(kind), code="%s.%s" % (kind.__qualname__, it.name))
        if inspect.isroutine(it):
            return (not inspect.ismethod(it) and reference(it)) or {"code": "lambda *args, **kwargs: None"}
        return self.instance(it, depth + 1)

    def instance(self, it, depth):
        kind = type(it)
        if kind in (io.StringIO, io.BytesIO):
            return call_of(kind, self.positional([it.getvalue()], depth))
        if isinstance(it, re.Pattern):
            return call_of(re.compile, self.positional([it.pattern, it.flags], depth))
        recipe = self.recipe_of(it)
        if recipe:
            return self.construction(kind, self.arguments(recipe, depth), depth)
        if nearest_class(kind) is object:
            return call_of(types.SimpleNamespace, self.named(getattr(it, "__dict__", {}), depth))
        module = sys.modules[nearest_class(kind).__module__]
        for name, each in vars(module).items():
            if each is it:
                return {"code": name, "imports": [{"from": module.__name__, "name": name}]}
        if hasattr(it, "__getnewargs__"):
            return call_of(nearest_class(kind), self.positional(it.__getnewargs__(), depth))
        return self.from_repr(it, module, depth)

    def from_repr(self, it, module, depth):
        """Dates, decimals, paths and their like show the call that makes them."""
        try:
            call = ast.parse(repr(it), mode="eval").body
            scope = {**vars(module), module.__name__: module}
            evaluated = lambda node: eval(compile(ast.Expression(node), "", "eval"), scope)
            args = [evaluated(each) for each in call.args]
            named = {each.arg: evaluated(each.value) for each in call.keywords}
        except Exception:
            raise Unwritable from None
        return call_of(type(it), self.positional(args, depth) + self.named(named, depth))

    def positional(self, values, depth):
        return [{"value": self.value(each, depth), "type": type(each).__name__} for each in values]

    def named(self, values, depth):
        return [
            {"name": name, "value": self.or_none(each, depth), "isNamed": True, "isOptional": True}
            for name, each in values.items()
            if name.isidentifier()
        ]

    def or_none(self, it, depth):
        try:
            return self.value(it, depth)
        except Unwritable:
            return None

    def arguments(self, invocation, depth=0):
        signature, values = invocation
        has_rest = any(each.kind is each.VAR_POSITIONAL and values.get(each.name) for each in signature)
        args = []
        for parameter in signature:
            it = values[parameter.name]
            if parameter.kind is parameter.VAR_POSITIONAL:
                args += [{"value": self.or_none(each, depth + 1), "isOptional": True} for each in it]
            elif parameter.kind is parameter.VAR_KEYWORD:
                args += self.named(it, depth + 1)
            else:
                argument = {"name": parameter.name, "value": self.or_none(it, depth + 1)}
                if parameter.annotation is not parameter.empty:
                    argument["type"] = str(getattr(parameter.annotation, "__qualname__", parameter.annotation))
                    if hasattr(parameter.annotation, "__args__"):
                        argument["type"] = str(parameter.annotation)
                is_optional = parameter.default is not parameter.empty
                if parameter.kind is parameter.KEYWORD_ONLY or (is_optional and not has_rest):
                    is_named = parameter.kind is not parameter.POSITIONAL_ONLY
                    argument.update(isNamed=is_named, isOptional=is_optional, isOmitted=it is parameter.default)
                args.append(argument)
        return args
