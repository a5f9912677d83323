"""The form in which a reader compares expressions: brackets multiplied out, integrals split, like terms collected.

Nothing here is trusted. Each line that comes of it is put to the core.
"""

from collections.abc import Callable, Iterator, Mapping

from sympy import Add, Basic, Derivative, Expr, Function, Mul, Pow, S, Subs, Sum, Tuple, cancel, exp, factor, log
from sympy.core.function import AppliedUndef

from symgibbs.language.binding import Over, leaves, substitute
from symgibbs.language.divergences import KL
from symgibbs.language.generators import ConjugateSlope, GeneratorAt, Slope
from symgibbs.language.integrals import RN, Expect
from symgibbs.language.references import Indices
from symgibbs.language.spaces import Coordinate, Point
from symgibbs.language.terms import MeasureSum, Quantity
from symgibbs.proving.steps.proof import Words
from symgibbs.proving.steps.setting import Setting

LINEARITY: Words = ("linearity",)
RELATIVE_ENTROPY: Words = ("the definition of relative entropy",)
UNIT_MASS = "the unit mass of "
HIGHEST_EXPANDED_POWER = 4


def is_scalar(term: Basic) -> bool:
    if isinstance(term, Quantity | Point | Coordinate | Sum | Derivative | Subs | AppliedUndef):
        return False
    return all(map(is_scalar, term.args))


def monomials(expression: Expr) -> dict[Expr, Expr]:
    """The scalar coefficient of each product of other things."""
    found: dict[Expr, Expr] = {}
    for term in Add.make_args(expression):
        factors = Mul.make_args(term)
        product = Mul(*(f for f in factors if not is_scalar(f)))
        found[product] = found.get(product, S.Zero) + Mul(*filter(is_scalar, factors))
    simplified = {product: _simplified(coefficient) for product, coefficient in found.items()}
    return {product: coefficient for product, coefficient in simplified.items() if coefficient != 0}


def _simplified(coefficient: Expr) -> Expr:
    return factor(cancel(coefficient)) if coefficient.has(Add) else coefficient


def terms_of(expression: Expr) -> Iterator[Expr]:
    """What an expression adds, multiplies and raises to whole powers."""
    if expression.is_Add or expression.is_Mul:
        for part in expression.args:
            yield from terms_of(part)
    elif expression.is_Pow and expression.exp.is_Integer:
        yield from terms_of(expression.base)
    elif not is_scalar(expression):
        yield expression


def map_terms(expression: Expr, change: Callable[[Expr], Expr]) -> Expr:
    if is_scalar(expression):
        return expression
    if expression.is_Add or expression.is_Mul or (expression.is_Pow and expression.exp.is_Integer):
        return expression.func(*(map_terms(part, change) for part in expression.args))
    return change(expression)


def with_terms(expression: Expr, values: Mapping[Expr, Expr]) -> Expr:
    return map_terms(expression, lambda term: values.get(term, term))


def map_inside(node: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """The node with its numerical arguments changed. Measures, and the arguments of a derived notion, stay."""
    if isinstance(node, Expect | Sum | Derivative | Subs):
        positions = range(1)
    elif isinstance(node, GeneratorAt | Slope | ConjugateSlope):
        positions = range(1, 2)
    else:
        positions = range(len(node.args) if isinstance(node, Add | Mul | Pow | Function) else 0)
    arguments = [
        change(part) if k in positions and isinstance(part, Expr) else part for k, part in enumerate(node.args)
    ]
    return node if arguments == list(node.args) else node.func(*arguments)


def brief(grounds: list[Words]) -> list[Words]:
    """The main reason comes first. Beside one, the definition of relative entropy and unit masses go without saying."""
    main = [words for words in grounds if words not in (RELATIVE_ENTROPY, LINEARITY) and words[0] != UNIT_MASS]
    return [*main, *[LINEARITY] * (LINEARITY in grounds)] if main else grounds


def depends_on(term: Basic, variable: Basic) -> bool:
    return not term.free_symbols.isdisjoint(leaves(variable))


class Linearity:
    """`tidy` puts an expression in that form, and adds to `used` the facts that it took."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.used: list[Words] = []
        self._first_met: dict[Basic, Expr] = {}
        self._settled: set[Expr] = set()

    def tidy(self, expression: Expr) -> Expr:
        return _collected(Add(*self._summands(expression)))

    def _summands(self, node: Expr) -> list[Expr]:
        if node in self._settled or is_scalar(node):
            return [node]
        if node.is_Add:
            return [summand for part in node.args for summand in self._summands(part)]
        if node.is_Mul:
            return _multiplied_out([self._summands(part) for part in node.args])
        if node.is_Pow:
            base = self.tidy(node.base)
            if base.is_Add and node.exp.is_Integer and 0 < node.exp <= HIGHEST_EXPANDED_POWER:
                return _multiplied_out([list(base.args)] * int(node.exp))
            return [_power(base, node.exp)]
        if sums := node.atoms(MeasureSum):  # P + Q is Q + P
            node = substitute(node, {s: self._first_met.setdefault(Tuple(*sorted(s.args, key=str)), s) for s in sums})
        if isinstance(node, Sum) and all(first == 1 and last.is_positive for _, first, last in node.limits):
            node = Expect(node.function, *((index, Indices(last)) for index, _, last in node.limits))
        if isinstance(node, Expect):
            total = self.tidy(node.integrand)
            for binder in node.binders:
                total = self._integral(total, binder)
            return list(Add.make_args(total))
        inside = map_inside(node, self.tidy)
        if isinstance(inside, exp) and (powers := _densities_out(inside.args[0])) != inside:
            return self._summands(powers)
        return [self._representative(inside)] if inside.func == node.func else self._summands(inside)

    def _integral(self, integrand: Expr, binder: Over) -> Expr:
        parts = []
        for product, coefficient in monomials(integrand).items():
            constant, varying = _separated(coefficient * product, binder.variable)
            if (constant != 1 and varying != 1) or integrand.is_Add:
                self.used.append(LINEARITY)
            parts.append(constant * self._simple_integral(varying, binder))
        return Add(*parts)

    def _simple_integral(self, integrand: Expr, binder: Over) -> Expr:
        variable, measure = binder
        if integrand == 1 and isinstance(measure, Indices):
            return measure.size
        if integrand == 1 and self.setting.has_mass_one(measure):
            self.used.append((UNIT_MASS, measure))
            return S.One
        density = integrand.args[0] if isinstance(integrand, log) else None
        if isinstance(density, RN) and density.point == variable and self.setting.same(density.measure, measure):
            divergence = KL(measure, density.reference)
            if not depends_on(divergence, variable):
                self.used.append(RELATIVE_ENTROPY)
                return self._representative(divergence)
        inner = integrand.args if isinstance(integrand, Expect) else (integrand,)
        return self._representative(Expect(*inner, binder))

    def _representative(self, term: Expr) -> Expr:
        """One spelling for terms that differ in their bound names, so that sympy cancels them."""
        term = self._first_met.setdefault(self.setting.key(term), term)
        self._settled.add(term)
        return term


def _multiplied_out(factors: list[list[Expr]]) -> list[Expr]:
    products = [S.One]
    for summands in factors:
        products = [product * summand for product in products for summand in summands]
    return [_with_powers_joined(product) for product in products]


def _collected(expression: Expr) -> Expr:
    return Add(*(coefficient * product for product, coefficient in monomials(expression).items()))


def _with_powers_joined(product: Expr) -> Expr:
    exponents: dict[Expr, list[Expr]] = {}
    for part in Mul.make_args(product):
        base, exponent = (part, S.One) if is_scalar(part) else part.as_base_exp()
        exponents.setdefault(base, []).append(exponent)
    if all(len(listed) == 1 for listed in exponents.values()):
        return product
    return Mul(*(base ** _collected(Add(*listed)) for base, listed in exponents.items()))


def _power(base: Expr, exponent: Expr) -> Expr:
    """Densities are not negative, so a power of their product is the product of their powers."""
    parts = [part.as_base_exp() for part in Mul.make_args(base)]
    if not all(isinstance(inner, RN) or inner.is_positive for inner, _ in parts):
        return base**exponent
    return Mul(*(inner ** (own * exponent).expand(deep=False) for inner, own in parts))


def _densities_out(exponent: Expr) -> Expr:
    """exp(a·log(dP/dQ) + b) as (dP/dQ)^a·exp(b)."""
    powers = {p: c for p, c in monomials(exponent).items() if isinstance(p, log) and isinstance(p.args[0], RN)}
    rest = exponent - Add(*(coefficient * product for product, coefficient in powers.items()))
    return Mul(*(product.args[0] ** coefficient for product, coefficient in powers.items())) * exp(rest)


def _separated(product: Expr, variable: Basic) -> tuple[Expr, Expr]:
    """The factor that does not depend on the variable, and the rest."""
    factors = []
    for part in Mul.make_args(product):
        if isinstance(part, exp) and depends_on(part, variable):
            summands = Add.make_args(part.args[0])
            factors += [exp(Add(*(s for s in summands if depends_on(s, variable) == side))) for side in (True, False)]
        else:
            factors.append(part)
    constant, varying = (Mul(*(f for f in factors if depends_on(f, variable) == side)) for side in (False, True))
    return constant, varying
