"""Makes api.md from the signatures and docstrings of the public names."""

import ast
import inspect
import json
import re
import sys
from functools import cache, cached_property
from importlib import import_module
from importlib.util import resolve_name
from typing import get_origin, is_typeddict

import greenroom as gr
import greenroom.editor
import greenroom.testing
from greenroom.scene import converted, field_types
from greenroom.scene.component_state import class_info

INTRODUCTION = """# API reference

Every public name, with `import greenroom as gr`. [Types](scripting.md#types) says what a type checker makes of them,
and the [component reference](components.md) gives each field's range and unit. `docs/generate.py` makes this page.
"""
MODULES = {"gr": gr, "greenroom.testing": greenroom.testing, "greenroom.editor": greenroom.editor}
PUBLIC = {f"{prefix}.{name}": getattr(module, name) for prefix, module in MODULES.items() for name in module.__all__}
CLASSES = [value for value in PUBLIC.values() if inspect.isclass(value)]
OPERATORS = ("__getitem__", "__contains__", "__len__", "__iter__", "__enter__", "__call__")
HANDED_OUT = {"Batch", "Debug", "Frame", "Input", "Plugin", "Snapshot", "Timer", "Viewport"}
"""Classes whose constructors are not for users."""
VALUES = {"__version__": "The version of Greenroom, as text."}


@cache
def statements(module):
    """A module's top-level statements, with those inside an `if`."""
    return flattened(ast.parse(inspect.getsource(sys.modules[module])).body)


def flattened(body):
    return [each for node in body for each in (flattened(node.body) if isinstance(node, ast.If) else [node])]


def definition(value):
    return [node for node in statements(value.__module__) if getattr(node, "name", "") == value.__name__][-1]


def assignments(body):
    """Each assigned name's statement, with the docstring that follows it."""
    for node, after in zip(body, [*body[1:], None], strict=True):
        if isinstance(node, (ast.Assign, ast.AnnAssign)):
            text = getattr(after.value, "value", None) if isinstance(after, ast.Expr) else None
            name = ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
            yield name, node, inspect.cleandoc(text) if isinstance(text, str) else ""


def alias(name, module):
    """The expression behind an internal type alias, and the module that it is written in."""
    for node in statements(module):
        if isinstance(node, ast.ImportFrom) and name in [each.name for each in node.names]:
            source = resolve_name("." * node.level + (node.module or ""), sys.modules[module].__package__)
            return alias(name, import_module(source).__name__) if source.startswith("greenroom.") else None
    for target, node, _ in assignments(statements(module)):
        if target == name and isinstance(node.value, (ast.Subscript, ast.BinOp, ast.Name)):
            return node.value, module
        # A decorator's type variable says less than the kind of function that it stands for.
        if target == name and re.match(r"TypeVar\(.*bound=Callable", ast.unparse(node.value)):
            return node.value.keywords[0].value, module
    return None


def written(node, module, given=False):
    """An annotation in names that users can import. `given` asks for what a field takes, not what it reads as."""
    match node:
        case ast.Constant(str(text)):
            return written(ast.parse(text, mode="eval").body, module, given)
        case ast.Name("MemoryAsset"):
            return "Mesh | Material | Texture"
        case ast.Attribute(ast.Name(holder), name) if inspect.ismodule(inner := vars(sys.modules[module]).get(holder)):
            found = alias(name, inner.__name__) if inner.__name__.startswith("greenroom.") else None
            return written(*found, given) if found else ast.unparse(node)
        case ast.Name(name) if name not in ("ColorLike", "VectorLike"):
            found = alias(name, module)
            return written(*found, given) if found else name
        case ast.BinOp():
            return f"{written(node.left, module, given)} | {written(node.right, module, given)}"
        case ast.Tuple(parts) if parts:
            return ", ".join(written(each, module, given) for each in parts)
        case ast.List(parts):
            return f"[{', '.join(written(each, module, given) for each in parts)}]"
        case ast.Subscript(ast.Name("Annotated"), ast.Tuple(parts)):
            return written(parts[0], module, given)
        case ast.Subscript(ast.Name("Converted"), ast.Tuple(parts)):
            return written(parts[given], module)
        case ast.Subscript(ast.Name("ListOf"), item):
            return f"{'Iterable' if given else 'list'}[{written(item, module)}]"
        case ast.Subscript(outer, inner) if ast.unparse(outer) != "Literal":
            return f"{ast.unparse(outer)}[{written(inner, module, given)}]"
    return ast.unparse(node).replace("'", '"')


def literal(value):
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)


def default(node, module):
    value = vars(sys.modules[module]).get(node.id, node) if isinstance(node, ast.Name) else node
    is_plain = isinstance(value, (bool, int, float, str, tuple))
    return literal(value) if is_plain else ast.unparse(node).replace("'", '"')


def keywords(argument, module):
    """The entries of `**keywords: Unpack[SomeTypedDict]`, or None."""
    if not ast.unparse(argument.annotation or ast.Name("")).startswith("Unpack["):
        return None
    typed = vars(sys.modules[module]).get(ast.unparse(argument.annotation.slice))
    if not is_typeddict(typed):
        return None
    entries = assignments(definition(typed).body)
    return [f"{name}: {written(node.annotation, typed.__module__)} = ..." for name, node, _ in entries]


def parameters(function, module):
    def shown(argument, value=None):
        annotation = f": {written(argument.annotation, module)}" if argument.annotation else ""
        return argument.arg + annotation + (f" = {default(value, module)}" if value else "")

    spec = function.args
    positional = spec.posonlyargs + spec.args
    values = [None] * (len(positional) - len(spec.defaults)) + spec.defaults
    parts = [shown(*pair) for pair in zip(positional, values, strict=True) if pair[0].arg not in ("self", "cls")]
    unpacked = keywords(spec.kwarg, module) if spec.kwarg else None
    named = [shown(*pair) for pair in zip(spec.kwonlyargs, spec.kw_defaults, strict=True)] + (unpacked or [])
    parts += [f"*{shown(spec.vararg)}"] if spec.vararg else ["*"] * bool(named)
    return parts + named + ([f"**{shown(spec.kwarg)}"] if spec.kwarg and unpacked is None else [])


def call(name, parts, result=""):
    line = f"{name}({', '.join(parts)}){result}"
    return line if len(line) <= 110 else f"{name}(\n" + "".join(f"    {part},\n" for part in parts) + f"){result}"


def signature(name, function, module):
    result = written(function.returns, module) if function.returns else "None"
    return call(name, parameters(function, module), "" if result == "None" else f" -> {result}")


def entry(code, text):
    return f"```text\n{code}\n```\n\n{text}".strip()


def declarations(cls):
    """Each member's statement, its module and its docstring, with subclasses overriding their bases."""
    found = {}
    for base in reversed(cls.__mro__):
        if base.__module__.startswith("greenroom."):
            body = flattened(definition(base).body)
            found |= {name: (node, base, text) for name, node, text in assignments(body)}
            for node in body:
                if isinstance(node, ast.FunctionDef) and not any(
                    ".setter" in ast.unparse(d) for d in node.decorator_list
                ):
                    found[node.name] = node, base, ast.get_docstring(node) or ""
    return found


def constructor(title, cls, members):
    node, owner, _ = members.get("__init__", (None, None, ""))
    if issubclass(cls, gr.Component) and owner is gr.Component:
        if not class_info(cls).is_built_in:
            return ""
        parts = []
        for name, field in class_info(cls).fields.items():
            node, owner, _ = members[name]
            kind = f": {written(node.annotation, owner.__module__, True)}" if isinstance(node, ast.AnnAssign) else ""
            is_plain = isinstance(field.default, (bool, int, float, str, tuple, type(None)))
            parts.append(f"{name}{kind} = {literal(field.default) if is_plain else '...'}")
        return call(title, ["*", *parts])
    if node is None or cls.__name__ in HANDED_OUT or isinstance(node.body[-1], ast.Raise):
        return ""
    return signature(title, node, owner.__module__)


def class_section(title, cls):
    members = declarations(cls)
    bases = [base for base in cls.__mro__[1:] if base in CLASSES]
    yield entry(code, inspect.getdoc(cls)) if (code := constructor(title, cls, members)) else inspect.getdoc(cls)
    if bases:
        base_title = next(name for name, value in PUBLIC.items() if value is bases[0])
        yield f"It has the members of [{bases[0].__name__}](#{anchor(base_title)})."
    fields = class_info(cls).fields if issubclass(cls, gr.Component) else {}
    rows, methods = [], []
    for name, (node, owner, text) in members.items():
        if (name.startswith("_") and name not in OPERATORS) or any(owner in base.__mro__ for base in bases):
            continue
        member, module = inspect.getattr_static(cls, name, None), owner.__module__
        if not isinstance(node, ast.FunctionDef):
            kind = written(node.annotation, module) if isinstance(node, ast.AnnAssign) else type(member).__name__
            rows += [] if name in OPERATORS else [(name, kind, fields[name].declared.help if name in fields else text)]
        elif isinstance(member, (property, cached_property)):
            note = "" if getattr(member, "fset", None) else " Read-only."
            rows.append((name, written(node.returns, module), (text or inspect.getdoc(member) or "") + note))
        else:
            owner_name = title if isinstance(member, (classmethod, staticmethod)) else cls.__name__
            text = text or ("" if name in OPERATORS else inspect.getdoc(getattr(cls, name)) or "")
            methods.append(entry(signature(f"{owner_name}.{name}", node, module), text))
    if rows:
        cells = [[f"`{name}`", f"`{kind}`", " ".join(text.split())] for name, kind, text in rows]
        lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in cells]
        yield "\n".join(["| Attribute | Type | |", "|---|---|---|", *lines])
    yield from methods


def anchor(title):
    return re.sub(r"[^\w\-]", "", title.lower())


def section(title, value):
    yield f"### {title}"
    name = title.rpartition(".")[2]
    if inspect.isclass(value):
        yield from class_section(title, value)
    elif inspect.isfunction(value):
        yield entry(signature(title, definition(value), value.__module__), inspect.getdoc(value))
    elif get_origin(value):
        module = field_types if hasattr(field_types, f"Script{name}") else converted
        yield next(text for target, _, text in assignments(statements(module.__name__)) if target == name)
    else:
        yield VALUES[name]


def page():
    parts = [INTRODUCTION.strip()]
    for prefix, module in MODULES.items():
        titles = sorted(title for title in PUBLIC if title.rpartition(".")[0] == prefix)
        parts += [f"## {module.__name__}", ", ".join(f"[{t.rpartition('.')[2]}](#{anchor(t)})" for t in titles)]
        parts += [part for title in titles for part in section(title, PUBLIC[title])]
    return "\n\n".join(parts) + "\n"
