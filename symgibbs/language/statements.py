"""Statements: identities, inequalities and optima, with their hypotheses."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

from sympy import And, Basic, Expr, Float, Rational, S, Tuple, false, true
from sympy.core.relational import Relational
from sympy.core.symbol import Str

from symgibbs.errors import InvalidInput
from symgibbs.language import services
from symgibbs.language.binding import Node, Over, as_binder, substitute
from symgibbs.language.measures import ProbabilityMeasure
from symgibbs.language.printable import term
from symgibbs.language.regularity import Regularity
from symgibbs.language.terms import Condition, MeasureExpr, as_number, recently_written, shared_space

STATUSES = ("proved", "conditional", "refuted", "undecided")
MAX_DEPTH = 100


class Statement(Node, Basic):
    """The arguments are the claim's own parts, then the almost-everywhere binder, the hypotheses and the labels."""

    parts: tuple[str, ...]
    written: tuple[Expr, ...] = ()
    change: Any = None
    """Of a repair: how it differs from the refuted statement."""

    @classmethod
    def _assemble(
        cls, claim: tuple[Basic, ...], given: Any, almost_everywhere: Any, name: Any, source: Any, expect: Any
    ) -> Any:
        if str(expect) not in STATUSES:
            raise InvalidInput(f"expect={expect!r} is not a verdict; use one of {', '.join(STATUSES)}")
        everywhere = almost_everywhere is None or almost_everywhere == Tuple()
        binder = Tuple() if everywhere else as_binder(almost_everywhere)
        parts = (*claim, binder, Tuple(*dict.fromkeys(_hypotheses(given))))
        labels = (Str(str(text or "")) for text in (name, source, expect))
        statement = Basic.__new__(cls, *map(_exact, parts), *labels)
        statement.written = tuple(recently_written)
        return statement

    @property
    def almost_everywhere(self) -> Over | None:
        return self.args[-5] if isinstance(self.args[-5], Over) else None

    @property
    def given(self) -> tuple[Basic, ...]:
        return self.args[-4].args

    @property
    def name(self) -> str:
        return self.args[-3].name

    @property
    def source(self) -> str:
        return self.args[-2].name

    @property
    def expect(self) -> str:
        return self.args[-1].name

    def but(self, **changes: Any) -> Any:
        """A copy with some parts changed: `statement.but(given=[...], name="...")`."""
        parts = {**dict(zip(self.parts, self.args, strict=True)), "given": list(self.given)}
        copy = type(self)(**{**parts, **changes})
        copy.written = self.written
        return copy

    def assuming(self, *hypotheses: Basic) -> Any:
        """The statement with more hypotheses."""
        return self.but(given=[*self.given, *hypotheses])

    def subs(self, *arguments: Any, **options: Any) -> Any:
        """The special case with these replacements, made at once, in the hypotheses too. It keeps no labels.

        Hypotheses that become trivial are dropped, and terms such as KL(P, P) are given their values.
        """
        pairs = [arguments] if len(arguments) == 2 else arguments[0]
        replacements = dict(pairs.items() if isinstance(pairs, Mapping) else pairs)
        return services.tidied(substitute(self.but(name="", source="", expect="proved"), replacements), self)

    def verify(self, **options: Any) -> Any:
        """Prove or refute the statement. The verdict's `status` is proved, conditional, refuted or undecided."""
        return services.verify(self, **options)

    def check(self, instance: Mapping[Any, Any] | None = None, digits: int = 50, **options: Any) -> Any:
        """Evaluate both sides on an instance, or on seeded random ones."""
        return services.check(self, instance, digits, **options)

    def simplify(self, **options: Any) -> Any:
        """What is left of lhs − rhs in normal form."""
        return services.simplify(self)

    def latex(self, **options: Any) -> str:
        """The statement with its proof or its counterexample."""
        return services.statement_latex(self, **options)

    def _repr_markdown_(self) -> str:
        return services.statement_markdown(self)

    _repr_latex_ = None


_SHARED_PARTS = ("almost_everywhere", "given", "name", "source", "expect")


class _Comparison(Statement):
    @property
    def lhs(self) -> Any:
        return self.args[0]

    @property
    def rhs(self) -> Any:
        return self.args[-6]


def _binder_first(given: Any, almost_everywhere: Any) -> tuple[Any, Any]:
    """sympy rebuilds a statement from `args`, where the binder stands before the hypotheses that it does not bind."""
    rebuilt = isinstance(given, Over) or (given == Tuple() and isinstance(almost_everywhere, Tuple))
    return (almost_everywhere, given) if rebuilt and isinstance(given, Basic) else (given, almost_everywhere)


class Identity(_Comparison):
    """Two numbers, or two measures, are equal."""

    parts = ("lhs", "rhs", *_SHARED_PARTS)
    relation = "="

    def __new__(
        cls,
        lhs: Any,
        rhs: Any,
        given: Any = (),
        almost_everywhere: Any = None,
        name: Any = "",
        source: Any = "",
        expect: Any = "proved",
    ) -> Identity:
        if isinstance(lhs, MeasureExpr) or isinstance(rhs, MeasureExpr):
            shared_space("Identity", lhs, rhs)
        else:
            lhs, rhs = as_number(lhs), as_number(rhs)
        return cls._assemble((lhs, rhs), *_binder_first(given, almost_everywhere), name, source, expect)


class Inequality(_Comparison):
    """`Inequality(lhs, "<=", rhs)`, or with ">="."""

    parts = ("lhs", "relation", "rhs", *_SHARED_PARTS)

    def __new__(
        cls,
        lhs: Any,
        relation: Any,
        rhs: Any,
        given: Any = (),
        almost_everywhere: Any = None,
        name: Any = "",
        source: Any = "",
        expect: Any = "proved",
    ) -> Inequality:
        if str(relation) not in ("<=", ">="):
            raise InvalidInput(f"Inequality needs '<=' or '>=' between its sides, but got {relation!r}")
        claim = (as_number(lhs), Str(str(relation)), as_number(rhs))
        return cls._assemble(claim, *_binder_first(given, almost_everywhere), name, source, expect)

    @property
    def relation(self) -> str:
        return self.args[1].name

    @property
    def smaller(self) -> Expr:
        return self.lhs if self.relation == "<=" else self.rhs

    @property
    def larger(self) -> Expr:
        return self.rhs if self.relation == "<=" else self.lhs


class Optimum(Statement):
    """`at` is the only optimiser of `objective` among the probability measures `variable` that meet `given`."""

    parts = ("objective", "variable", "at", "sense", *_SHARED_PARTS)

    def __new__(
        cls,
        objective: Any,
        variable: ProbabilityMeasure,
        at: MeasureExpr,
        sense: Any = "min",
        given: Any = (),
        almost_everywhere: Any = None,
        name: Any = "",
        source: Any = "",
        expect: Any = "proved",
    ) -> Optimum:
        if not isinstance(variable, ProbabilityMeasure):
            raise InvalidInput(f"Optimum ranges over a ProbabilityMeasure, but got {variable}")
        if str(sense) not in ("min", "max"):
            raise InvalidInput(f"sense={sense!r} must be 'min' or 'max'")
        shared_space("Optimum", variable, at)
        if variable in at.free:
            raise InvalidInput(f"the optimiser {at} depends on {variable}, which is being optimised")
        claim = (as_number(objective), variable, at, Str(str(sense)))
        return cls._assemble(claim, *_binder_first(given, almost_everywhere), name, source, expect)

    @property
    def objective(self) -> Expr:
        return self.args[0]

    @property
    def variable(self) -> ProbabilityMeasure:
        return self.args[1]

    @property
    def at(self) -> MeasureExpr:
        return self.args[2]

    @property
    def sense(self) -> str:
        return self.args[3].name

    @property
    def inequality(self) -> Inequality:
        """The objective is nowhere better than at the optimiser. The optimum also claims feasibility and uniqueness."""
        best = substitute(self.objective, {self.variable: self.at})
        relation = ">=" if self.sense == "min" else "<="
        return Inequality(self.objective, relation, best, self.given, self.almost_everywhere)


def _hypotheses(given: Any) -> Iterable[Basic]:
    for hypothesis in given if isinstance(given, list | tuple | Tuple | set) else [given]:
        if hypothesis is True:
            raise InvalidInput("a hypothesis is Python's True; write Eq(a, b) or Ne(a, b) in place of a == b or a != b")
        hypothesis = term(hypothesis)
        if hypothesis is false:
            raise InvalidInput(
                "a hypothesis is False, so the hypotheses are contradictory; check the assumptions of its symbols, "
                "and write Eq(a, b) or Ne(a, b) in place of a == b or a != b"
            )
        if isinstance(hypothesis, And | Tuple):
            yield from _hypotheses(hypothesis.args)
        elif isinstance(hypothesis, Relational | Condition) and not isinstance(hypothesis, Regularity):
            yield hypothesis
        elif hypothesis is not true:
            raise InvalidInput(f"{hypothesis} is not a hypothesis; use P << Q or a relation such as a > 0")


def _exact(part: Basic) -> Basic:
    """The part with each float read as the decimal that it prints as. Refuses what has no value."""
    floats = set()
    level = {part}
    for _ in range(MAX_DEPTH):
        floats |= {node for node in level if isinstance(node, Float)}
        if not level.isdisjoint((S.NaN, S.ComplexInfinity, S.ImaginaryUnit)):
            raise InvalidInput(f"{part} has no real value; look for a division by zero, log(0) or oo - oo in it")
        level = {argument for node in level for argument in node.args}
        if not level:
            return substitute(part, {value: _decimal(value) for value in floats}) if floats else part
    raise InvalidInput(f"a statement may be nested {MAX_DEPTH} deep at most; split it into lemmas")


def _decimal(value: Float) -> Rational:
    decimal = Fraction(str(value))
    near = decimal.limit_denominator(10_000)
    if near != decimal and abs(near - decimal) < abs(decimal) * Fraction(1, 10**11):
        raise InvalidInput(f"{value} looks like {near}, rounded; write Rational({near.numerator}, {near.denominator})")
    return Rational(decimal.numerator, decimal.denominator)
