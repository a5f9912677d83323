"""Regularity conditions that are known to fail on concrete measures."""

from collections.abc import Iterable, Iterator
from itertools import islice, product
from random import Random
from typing import Any

from flint import fmpq
from sympy import Abs, Basic, Rational, Symbol
from sympy.core.function import AppliedUndef
from sympy.core.relational import Relational

from symgibbs.errors import Divergent, SymgibbsError, Undefined
from symgibbs.language.binding import leaves, substitute
from symgibbs.language.constructions import Marginal, Pushforward
from symgibbs.language.generators import FGibbs, FNormaliser
from symgibbs.language.integrals import Expect
from symgibbs.language.laws import NamedLaw
from symgibbs.language.measures import Dirac, Named, ProbabilityMeasure
from symgibbs.language.references import Counting, Lebesgue
from symgibbs.language.regularity import Dominated, Exists, Integrable, SigmaFinite
from symgibbs.language.spaces import REALS, SpaceExpr
from symgibbs.language.terms import Scaled
lazy from symgibbs.numerics.continuous.enclosure import reading
lazy from symgibbs.numerics.continuous.formulas import INFINITY, number

BITS = 12
MAX_TRIALS = 24
_VALUES = [Rational(v) for v in ("1", "-1", "2", "-2", "1/2", "-1/2", "0", "30", "-30", "1/30", "-1/30")]


def known_to_fail(condition: Basic, given: Iterable[Basic] = ()) -> bool:
    """Whether the condition fails at some value of its symbols that their assumptions and `given` allow.

    An arbitrary function or measure in it may be such that it holds, so that is not known to fail.
    """
    if not any(not isinstance(m, Counting) or m.space == REALS for m in condition.atoms(Lebesgue, Counting, NamedLaw)):
        return False
    relations = [relation for relation in given if isinstance(relation, Relational)]
    if isinstance(condition, Integrable):
        return _is_not_integrable(condition, relations)
    if isinstance(condition, SigmaFinite):
        plain = {P: Dirac(0) for P in condition.atoms(ProbabilityMeasure) if not P.space.factors}
        return any(
            _fails(_is_not_sigma_finite, case) for case in _cases(substitute(condition.args[0], plain), relations)
        )
    if isinstance(condition, Dominated) and not _is_arbitrary(image := condition.args[0]):
        return image.doit().has(Dirac, Pushforward, Marginal)  # an image of known laws is singular until named
    if isinstance(condition, Exists) and isinstance(condition.args[0], FGibbs):
        return any(_fails(_is_undefined, case) for case in _cases(FNormaliser(*condition.args[0].args), relations))
    return False


def _is_not_integrable(condition: Integrable, relations: list[Relational]) -> bool:
    concrete = [over for over in condition.binders if not _is_arbitrary(over.measure)]
    unknown = {symbol for over in condition.binders if over not in concrete for symbol in leaves(over.variable)}
    if not concrete:
        return False
    integrand, bound = condition.integrand, set()
    for variable, measure in condition.binders:  # the weight of an arbitrary measure still counts
        bound.update(leaves(variable))
        if isinstance(measure, Scaled) and _is_arbitrary(measure) and bound.isdisjoint(measure.weight.free_symbols):
            integrand *= measure.weight
    for case in _cases(Expect(Abs(integrand, evaluate=False), *concrete), relations, kept=unknown):
        everywhere = list(_cases(case, []))  # wherever an arbitrary measure puts its mass
        if everywhere and all(_fails(_is_infinite, each) for each in everywhere):
            return True
    return False


def _is_arbitrary(term: Basic) -> bool:
    return term.has(AppliedUndef) or any(isinstance(symbol, Named) for symbol in term.free_symbols)


def admissible_values(symbol: Symbol) -> list[Rational]:
    assumptions = symbol.assumptions0.items()
    return [value for value in _VALUES if all(getattr(value, f"is_{name}") == fact for name, fact in assumptions)]


def _cases(term: Any, relations: list[Relational], kept: Any = frozenset()) -> Iterator[Any]:
    """The term at trial values of its symbols."""
    if _is_arbitrary(term):
        return
    symbols = sorted(term.free_symbols - kept, key=str)
    choices, rng = [admissible_values(symbol) for symbol in symbols], Random(0)
    if len(symbols) > 1 and all(choices):
        trials: Iterable[Any] = (tuple(map(rng.choice, choices)) for _ in range(20 * MAX_TRIALS))
    else:
        trials = product(*choices)
    rules = (dict(zip(symbols, values, strict=True)) for values in trials)
    yield from islice(filter(None, (_case(term, rule, relations) for rule in rules)), MAX_TRIALS)


def _case(term: Any, rule: dict[Any, Any], relations: list[Relational]) -> Any:
    try:
        touched = (substitute(relation, rule) for relation in relations if not relation.free_symbols.isdisjoint(rule))
        return substitute(term, rule) if all(value != False for value in touched) else None  # noqa: E712
    except SymgibbsError, TypeError:  # sympy refuses to compare a value that is not real
        return None


def _fails(test: Any, term: Any) -> bool:
    try:
        with reading(BITS, estimates=False) as reader:
            reader.quadrature.is_rough = True
            return test(reader, term)
    except Divergent:
        return True
    except SymgibbsError:
        return False


def _is_infinite(reader: Any, term: Any) -> bool:
    value = reader.number(term, {})
    return value.is_special and value.sign() != 0


def _is_undefined(reader: Any, term: Any) -> bool:
    return isinstance(getattr(reader.number(term, {}), "error", None), Undefined)


def _is_not_sigma_finite(reader: Any, measure: Any) -> bool:
    """Whether it has an infinite atom, or an infinite density at a point with nothing special about it."""
    trials = [(fmpq(k), False) for k in (0, 1)] + [(fmpq(k, 101), True) for k in (37, -37, 373)]
    return any(
        reader.measures.density(measure, {}, _filled(measure.space, number(at)), _filled(measure.space, diffuse))
        is INFINITY
        for at, diffuse in trials
    )


def _filled(space: SpaceExpr, value: Any) -> Any:
    return tuple(_filled(factor, value) for factor in space.factors) or value
