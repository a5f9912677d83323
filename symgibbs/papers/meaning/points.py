"""Names as points and as scalars."""

from collections.abc import Hashable, Sequence

from sympy import Basic, Expr, Function, Symbol, Tuple

from symgibbs.language.spaces import Coordinate, Point, SampleSpace, SpaceExpr, space_of
from symgibbs.papers.meaning import laws, names
from symgibbs.papers.meaning.reading import Closure, Context, Shadowed
from symgibbs.papers.meaning.scope import Definition
from symgibbs.papers.tex.syntax import NOTHING, Tree
from symgibbs.papers.tex.tokens import Unreadable, shortened


def binding_of(name: Tree, context: Context) -> Closure | Basic | None:
    binding = context.bindings.get(name)
    if binding is Shadowed:
        raise Unreadable(f"a definition uses {name} without taking it as a parameter, but here {name} changes")
    return binding


def point(tree: Tree, context: Context, space: SpaceExpr | None = None, *, or_number: bool = False) -> Basic:
    """A point of `space`. The argument of a function may be a number instead."""
    found = _point(names.unbracketed(tree), context, space, or_number)
    context.reading.spaces.unify(space, space_of(found))
    return found


def point_of(space: SpaceExpr, coordinates: Sequence[Closure], context: Context) -> Basic:
    spaces = laws.coordinate_spaces(space, len(coordinates), context)
    return laws.nested([point(*closure, own) for closure, own in zip(coordinates, spaces, strict=True)])


def argument(closure: Closure, slot: Hashable) -> Basic:
    """An argument of a function, or an index. All the points in one slot are of one space."""
    spaces = closure.context.reading.spaces
    found = point(*closure, or_number=True)
    if isinstance(found, Point | Coordinate | Tuple):
        spaces.unify(spaces.of(slot, like=space_of(found)), space_of(found))
    return found


def _point(tree: Tree, context: Context, space: SpaceExpr | None, or_number: bool) -> Basic:
    reading, binding = context.reading, binding_of(tree, context)
    if isinstance(binding, Closure):
        return point(*binding, space, or_number=or_number)
    if binding is not None:
        return binding
    if tree.kind == "list" and set(tree.marks) == {","}:
        return Tuple(*(point(part, context) for part in tree.operands))
    if (coordinate := _coordinate(tree, context)) is not None:
        return coordinate
    is_known = any(entry.name == tree for entry in reading.scope.about(tree))
    is_power = names.upper(tree).kind == "number"
    if or_number and (not names.is_letter(tree) or is_known or is_power or ("scalar", tree) in reading.facts):
        return context.number(tree)
    if not names.is_letter(tree) or any(isinstance(entry, Definition) for entry in reading.scope.about(tree)):
        raise Unreadable(f"{shortened(str(tree))} stands where a variable is needed")
    if any(name in context.bindings for name in names.script_names(tree)):
        raise Unreadable(f"it is not clear how {shortened(str(tree))} depends on its index")
    if not or_number:
        (reading.learn if ("scalar", tree) in reading.facts else reading.facts.add)(("point", tree))
    return free_point(tree, context, space)


def free_point(tree: Tree, context: Context, like: SpaceExpr | None = None) -> Point:
    reading = context.reading
    name = reading.name(str(tree), "variable")
    if name in reading.now.bound:
        reading.learn(("free", name))
    found = Point(name, reading.spaces.of(("free", tree), names.letter(tree), like))
    reading.now.free_points[found] = tree
    reading.now.spelling[found] = str(tree)
    return found


def range_of(index: Tree) -> Tree:
    """The key under which a context holds the n of an index that runs from 1 to n."""
    return Tree("range", "", (index,))


def require_sample(space: SpaceExpr | None, index: Tree, context: Context) -> None:
    size, spaces = context.bindings.get(range_of(index)), context.reading.spaces
    if size is not None and not (isinstance(space, SampleSpace) and space.size == size):
        spaces.unify(SampleSpace(spaces.new("Z"), size), space)


def _coordinate(tree: Tree, context: Context) -> Basic | None:
    """`z_i`, where z is a sample or i runs from 1 to n."""
    below, base = names.lower(tree), names.rescripted(tree, NOTHING, names.upper(tree))
    index = context.bindings.get(below)
    spellings = [base, names.named(f"\\mathbf{{{base}}}")]
    spellings += [name for name in context.bindings if names.head(name) == base.text and names.upper(name) != NOTHING]
    whole = next((name for name in spellings if name in context.bindings), base)
    if below == NOTHING or not names.is_letter(base):
        return None
    if range_of(below) in context.bindings:
        sample = point(whole, context)
        require_sample(space_of(sample), below, context)
        return Coordinate(sample, index)
    sample = context.bindings.get(whole)
    if isinstance(sample, Point) and len(sample.space.args) > 1 and (below.kind == "number" or names.is_small(below)):
        position = context.number(below)
        context.reading.learn(*(("integer", context.reading.now.scalars[name]) for name in position.free_symbols))
        return Coordinate(sample, position)
    return None


def scalar(name: Tree, context: Context) -> Expr:
    reading = context.reading
    if ("point", name) in reading.facts:
        return numeric(free_point(name, context), context)
    if names.head(name).startswith(("\\mathbf", "\\vec", "\\mathbb", "\\mathcal")) or not names.is_letter(name):
        known = any(entry.name == name for entry in reading.scope.about(name))
        if not known:
            raise Unreadable(
                f"{shortened(str(name))} is not defined; write % symgibbs: define {shortened(str(name))} = ..."
            )
    (reading.learn if name in reading.now.free_points.values() else reading.facts.add)(("scalar", name))
    kind = {"integer": True, "positive": True} if ("integer", name) in reading.facts else {"real": True}
    symbol = Symbol(reading.name(str(name), "number"), **kind)
    reading.now.scalars[symbol] = name
    return symbol


def numeric(variable: Basic, context: Context) -> Expr:
    """A point that is used as a number: any real function of it."""
    if not isinstance(variable, Point | Coordinate | Tuple):
        return variable
    context.reading.doubt("a variable of a measure is used as a number, and is read as any real function of itself")
    return Function(context.reading.name("\\mathrm{value}", "function"))(variable)
