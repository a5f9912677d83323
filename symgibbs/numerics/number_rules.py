"""How each primitive number is computed."""

from functools import partial
from math import prod
from operator import mul
from typing import Any

from sympy import (
    Add,
    Basic,
    Derivative,
    Float,
    Lambda,
    Mul,
    Piecewise,
    Pow,
    Product,
    Rational,
    S,
    Subs,
    Sum,
    Symbol,
    log,
)
from sympy.core.function import AppliedUndef

from symgibbs.errors import InvalidInput, Undefined
from symgibbs.language.binding import leaves
from symgibbs.language.concrete import Table
from symgibbs.language.integrals import RN, Expect, InfiniteUnless
from symgibbs.language.spaces import REALS, Coordinate, space_of
from symgibbs.numerics.arithmetic import INF, NotFinite, Number, Unspecified, Unsupported, divide, is_zero, rational
from symgibbs.numerics.condition_rules import on_one_space
from symgibbs.numerics.domains import require_allowed
from symgibbs.numerics.elementary import CONSTANTS, FUNCTIONS, as_integer, power
from symgibbs.numerics.long_tables import mean_log_ratio
from symgibbs.numerics.points import Inexact, Key, as_key, flattened, require_distinct
from symgibbs.numerics.runs import Code, Run, memoised
from symgibbs.numerics.series import derivative
lazy from symgibbs.numerics.program import Scope

POINTWISE = {Add, Mul, *FUNCTIONS}


def _rational(node: Basic, scope: Scope) -> Code:
    value = rational(node)
    return lambda run: value


def _constant(node: Basic, scope: Scope) -> Code:
    return lambda run: CONSTANTS[node]()


def _no_value(node: Basic, scope: Scope) -> Code:
    def code(run: Run) -> Number:
        raise Undefined(f"{node} is not a real number")

    return code


def _symbol(node: Basic, scope: Scope) -> Code:
    return _point_as_number(node, scope) if node in scope.bound else lambda run: run.model.value(node)


def _point_as_number(node: Basic, scope: Scope) -> Code:
    point = scope.point(node)
    scope.program.has_numeric_points |= space_of(node) not in (None, REALS) or node in scope.program.plain_points

    def code(run: Run) -> Number:
        key = point(run)
        if type(key) is tuple:
            raise Unsupported(f"{node} is a tuple, not a number; use its coordinates")
        return key.value if type(key) is Inexact else key

    return code


def _sum(node: Add, scope: Scope) -> Code:
    terms = [scope.compile(term) for term in node.args]
    return lambda run: sum([term(run) for term in terms])


def _is_divisor(factor: Basic) -> bool:
    return factor.is_Pow and factor.exp.is_Rational and factor.exp.p < 0


def _product(node: Basic, scope: Scope) -> Code:
    """Divisors are kept apart, since ∞/∞ is undefined though ∞·0 is not."""
    parts = Mul.make_args(node)
    factors = [scope.compile(part) for part in parts if not _is_divisor(part)]
    divisors = [(scope.compile(part.base), -rational(part.exp)) for part in parts if _is_divisor(part)]

    def code(run: Run) -> Number:
        total, unspecified = 1, None
        for factor in factors:
            try:
                total = factor(run) * total
            except Unspecified as error:
                unspecified = error
        if divisors:
            try:
                total = divide(total, prod([power(base(run), exponent) for base, exponent in divisors]))
            except Unspecified as error:
                raise Undefined(*error.args) from None
        if unspecified and not is_zero(total):
            raise unspecified
        return total

    return code


def _power(node: Pow, scope: Scope) -> Code:
    return _product(node, scope) if _is_divisor(node) else _elementary(node, scope)


def _elementary(node: Basic, scope: Scope) -> Code:
    function, arguments = FUNCTIONS[type(node)], [scope.compile(argument) for argument in node.args]
    if len(arguments) == 1:
        (argument,) = arguments
        return lambda run: function(argument(run))
    return lambda run: function(*[argument(run) for argument in arguments])


def _piecewise(node: Piecewise, scope: Scope) -> Code:
    cases = [(scope.compile(value), scope.compile(condition)) for value, condition in node.args]

    def code(run: Run) -> Number:
        for value, condition in cases:
            if condition(run):
                return value(run)
        raise Undefined("no case of a Piecewise applies")

    return code


def _applied(node: AppliedUndef, scope: Scope) -> Code:
    function, program = node.func, scope.program
    arguments = [scope.point(argument) for argument in node.args]
    spaces = program.argument_spaces.setdefault(function, {})
    for position, space in enumerate(map(space_of, node.args)):
        if space not in (None, REALS):
            spaces.setdefault(position, space)
    definition = program.definitions.get(function)
    if definition is None:
        return lambda run: run.model.value(function, tuple([argument(run) for argument in arguments]))
    call = program.top.function(definition) if isinstance(definition, Lambda) else _table(function, definition, scope)

    def code(run: Run) -> Number:
        keys = tuple([argument(run) for argument in arguments])
        run.model.note_arguments(function, keys)
        return require_allowed(function, call(run, keys))

    return code


def _table(function: Any, table: Table, scope: Scope) -> Any:
    top = scope.program.top
    keys, values = [top.point(key) for key in table.entries], list(map(top.compile, table.entries.values()))
    entries = memoised(lambda run: dict(zip([key(run) for key in keys], values, strict=True)), [])
    default = None if table.default is None else top.compile(table.default)

    def call(run: Run, arguments: tuple[Key, ...]) -> Number:
        key = flattened(arguments)
        if run.has_inexact_points:
            require_distinct([key, *entries(run)])
        value = entries(run).get(key, default)
        if value is None:
            raise InvalidInput(f"the table of {function} has no value at {', '.join(map(str, key))}; add one")
        return value(run)

    return call


def _series(node: Sum | Product, scope: Scope) -> Code:
    """A finite sum or product. One that runs backwards follows sympy's convention."""
    *inner_limits, (index, *ends) = node.limits
    if any(end.is_infinite for end in ends):
        raise NotFinite(f"{type(node).__name__} has infinitely many terms")
    lower, upper = map(scope.compile, ends)
    binder, inner = scope.bind(index)
    term = inner.compile(node.func(node.function, *inner_limits) if inner_limits else node.function)
    combine, invert = (sum, partial(mul, -1)) if isinstance(node, Sum) else (prod, partial(divide, 1))

    def code(run: Run) -> Number:
        first, last = as_integer(lower(run)), as_integer(upper(run))
        if first is None or last is None:
            raise Unsupported(f"the limits of the sum over {index} must be integers")
        if first <= last:
            return combine(binder.each(run, term, range(first, last + 1)))
        return invert(combine(binder.each(run, term, range(last + 1, first))))

    return code


def _derivative(node: Derivative, scope: Scope, done: int = 0) -> Code:
    if done == len(node.variable_count):
        return scope.compile(node.expr)
    variable, count = node.variable_count[done]
    if not isinstance(variable, Symbol):
        raise Unsupported(f"a derivative with respect to {variable} cannot be evaluated; use a Symbol")
    if variable not in node.expr.free_symbols and count.is_positive:
        return scope.compile(S.Zero)
    at, times = scope.compile(variable), scope.compile(count)
    binder, inner = scope.bind(variable)
    body = _derivative(node, inner, done + 1)

    def code(run: Run) -> Number:
        order = as_integer(times(run))
        if order is None or order < 0:
            raise Unsupported(f"the order {count} of a derivative must be a natural number")
        before = run.steps
        value = derivative(lambda t: binder.at(run, body, as_key(t)), at(run), order)
        run.spend(3 * order * (run.steps - before))  # a step on series is so much dearer
        return value

    return code


def _subs(node: Subs, scope: Scope) -> Code:
    binder, inner = scope.bind(node.variables)
    body, point = inner.compile(node.expr), scope.point(node.point)
    return lambda run: binder.at(run, body, point(run))


def _expect(node: Expect, scope: Scope) -> Code:
    *inner_binders, over = node.binders
    integrand = Expect(node.integrand, *inner_binders) if inner_binders else node.integrand
    measure, binder, inner = scope.over(over)
    body = inner.compile(integrand)

    def code(run: Run) -> Number:
        masses = measure(run)
        return sum(map(mul, binder.each(run, body, masses), masses.values()))

    ratio = integrand.args[0] if isinstance(integrand, log) else None
    if not isinstance(ratio, RN) or ratio.point != over.variable:
        return code
    if (ratio.measure.free | ratio.reference.free).intersection(leaves(over.variable)):
        return code
    return mean_log_ratio(measure, *on_one_space(ratio.measure, ratio.reference, scope), otherwise=code)


def _density(node: RN, scope: Scope) -> Code:
    measure, reference = on_one_space(node.measure, node.reference, scope)
    exists, point = scope.compile(node.measure << node.reference), scope.point(node.point)

    def code(run: Run) -> Number:
        if not exists(run):
            raise Undefined("a Radon–Nikodym derivative does not exist: its measure is not absolutely continuous")
        key, below = point(run), reference(run)
        if run.has_inexact_points:
            require_distinct([key, *below])
        if key not in below:
            raise Unspecified("a Radon–Nikodym derivative is read where its reference has no mass")
        above = measure(run).get(key, 0)
        return 1 if above is below[key] else divide(above, below[key])

    return code


def _infinite_unless(node: InfiniteUnless, scope: Scope) -> Code:
    condition, value = scope.compile(node.condition), scope.compile(node.value)
    return lambda run: value(run) if condition(run) else INF


RULES: dict[type, Any] = {
    **dict.fromkeys(FUNCTIONS, _elementary),
    **dict.fromkeys(map(type, CONSTANTS), _constant),
    **dict.fromkeys(map(type, (S.NaN, S.ComplexInfinity, S.ImaginaryUnit)), _no_value),
    Rational: _rational,
    Float: _rational,
    Symbol: _symbol,
    Coordinate: _point_as_number,
    Add: _sum,
    Mul: _product,
    Pow: _power,
    Piecewise: _piecewise,
    AppliedUndef: _applied,
    Sum: _series,
    Product: _series,
    Derivative: _derivative,
    Subs: _subs,
    Expect: _expect,
    RN: _density,
    InfiniteUnless: _infinite_unless,
}
