"""Short names for Gibbs measures, mixtures, posteriors and long functions, with the definitions that go with them."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, count
from typing import Any, NamedTuple

from sympy import Basic, Expr, Function, Lambda, Symbol, Tuple, preorder_traversal
from sympy.core.function import AppliedUndef

from symgibbs.language.binding import (
    Over,
    canonical,
    fresh,
    fresh_point,
    leaves,
    renamed,
    substitute,
    with_distinct_binders,
)
from symgibbs.language.constructions import Marginal, MeanMarginal, Pushforward
from symgibbs.language.derived import Derived
from symgibbs.language.generators import FGibbs, FNormaliser
from symgibbs.language.gibbs import Gibbs
from symgibbs.language.integrals import RN, InfiniteUnless
from symgibbs.language.measures import Mixture, Named, Posterior, WithDensity
from symgibbs.language.notation.formulas import FormulaWriter
from symgibbs.language.notation.names import Name, parse_name
from symgibbs.language.notation.templates import DOT
from symgibbs.language.notation.unicode import to_unicode
from symgibbs.language.references import Indices
from symgibbs.language.spaces import Point
from symgibbs.language.terms import MeasureExpr, MeasureSum, Quantity

LONGEST_SUPERSCRIPT = 18
_UNWIELDY = (Gibbs, FGibbs, Posterior, WithDensity, Pushforward, Marginal, MeanMarginal)


class Definition(NamedTuple):
    """`lhs` stands for `rhs`. The two and `name` are LaTeX; `words` say what it is, with formulas between `$`."""

    term: Basic
    name: str
    lhs: str = ""
    rhs: str = ""
    words: str = ""
    declaration: str = ""
    """What a `% symgibbs:` comment says of it."""
    is_abbreviation: bool = True
    """False for a notion that has a notation of its own, such as a mutual information."""


class AbbreviatingWriter(FormulaWriter):
    """Writes formulas about `subject`, and keeps what it has abbreviated until `definitions` is asked."""

    def __init__(self, subject: Basic, notation: Mapping[Any, str] | None = None) -> None:
        super().__init__(notation, getattr(subject, "written", ()))
        self.short: dict[Basic, tuple[Name, Basic, list[Symbol]]] = {}
        self.notions: dict[Basic, Basic] = {}
        self._keys: dict[tuple[Basic, tuple[Symbol, ...]], Basic] = {}
        self._fixed = subject.free_symbols
        self._chosen = {self._key(t, self._parameters(t)): t for t in self.notation if _can_be_named(t)}
        self._letters: set[Name] = set()
        self.written = {term: self.written.get(term, -1) for term in subject.atoms(Quantity)}
        self._references = {density.reference for density in subject.atoms(RN)}
        self._points = [part for part in dict.fromkeys(preorder_traversal(subject)) if isinstance(part, Point)]
        for part in preorder_traversal(subject):
            if isinstance(part, Named | AppliedUndef):
                self.name(part.func if isinstance(part, AppliedUndef) else part)
            elif isinstance(part, Symbol):
                self._letters.add(self._wanted_name(part))

    def _wanted_name(self, owner: Any) -> Name:
        """A point that a definition or a proof brought in is named like the author's own points of its space."""
        if isinstance(owner, Point) and owner not in self._points:
            stem = renamed(owner, owner.name.rstrip("'"))
            owner = stem if stem in self._points else next((p for p in self._points if p.space == owner.space), stem)
        return super()._wanted_name(owner)

    def _place(self, term: Expr) -> int:
        """A term that a proof brings in comes after the author's, and keeps its place from line to line."""
        if isinstance(term, Quantity) and term not in self.written:
            self.written[term] = 1000 * (1 + isinstance(term, Derived)) + len(self.written)
        return super()._place(term)

    def own(self, node: Any) -> str:
        if isinstance(node, MeasureExpr) and self._is_named(node):
            return self._measure(node)
        if isinstance(node, RN) and self._is_plain_density(node):
            point = fresh_point(node.measure.space, *node.args[:2])
            letter = self.name(node.measure) if isinstance(node.measure, Named) else Name("p")
            wanted = letter._replace(base=letter.base.lower() if len(letter.base) == 1 else "p")
            call = self._function(RN(node.measure, node.reference, point), [point], wanted)
            return f"{self.name(call.func)}{self.arguments(node.point)}"
        if isinstance(node, Derived | FNormaliser):
            self.notions.setdefault(self._key(node, self._parameters(node)), node)
        return super().own(node)

    def _is_plain_density(self, node: RN) -> bool:
        """Whether it is one of the p and q against P + Q in which a definition is written."""
        total = node.reference
        is_part = isinstance(total, MeasureSum) and node.measure in total.args and not total.space.factors
        return is_part and not self._parameters(total) and total not in self._references

    def _is_named(self, node: Any) -> bool:
        if isinstance(node, Mixture):
            return not isinstance(node.over.measure, Indices)
        if isinstance(node, _UNWIELDY):
            return self.notation.keys().isdisjoint((type(node), type(node).__name__))
        if isinstance(node, Named) or not (self.short or self._chosen):
            return False
        key = self._key(node, self._parameters(node))
        return key in self.short or key in self._chosen

    def _parameters(self, term: Basic, bound: Sequence[Basic] = ()) -> list[Symbol]:
        """The points that a term depends on, in the order in which it mentions them, and with `bound` last."""
        free = term.free_symbols
        symbols = dict.fromkeys(part for part in preorder_traversal(term) if part.is_Symbol and part in free)
        outer = [
            s for s in symbols if (isinstance(s, Point) or s in self.bound or s not in self._fixed) and s not in bound
        ]
        return [*outer, *(s for s in bound if s in free)]

    def _key(self, term: Basic, parameters: Sequence[Symbol]) -> Basic:
        """What a term shares with itself at other points."""
        if (found := (term, tuple(parameters))) not in self._keys:
            places = {symbol: renamed(symbol, f"#{k}") for k, symbol in enumerate(parameters)}
            self._keys[found] = canonical(substitute(term, places))
        return self._keys[found]

    def _named(self, term: Basic, parameters: list[Symbol], wanted: Callable[[], Iterable[Name]]) -> Name:
        key = self._key(term, parameters)
        if key not in self.short:
            chosen = [parse_name(self.notation[self._chosen[key]])] if key in self._chosen else []
            taken = {*self.names.values(), *self._letters}
            with self.keeping_free(term, afresh=True):
                name = next(name for name in chain(chosen, wanted()) if name not in {*taken, *self.names.values()})
            self.names[key], self.short[key] = name, (name, term, parameters)
        return self.short[key][0]

    def _measure(self, measure: MeasureExpr) -> str:
        points = self._parameters(measure)
        return self.conditional(self._named(measure, points, lambda: self._measure_names(measure, points)), points)

    def _measure_names(self, measure: Any, points: list[Symbol]) -> Iterator[Name]:
        lower = self.letter(measure.space)
        if points:
            lower += "|" + ",".join(self.letter(p.space) if isinstance(p, Point) else "" for p in points)
        if isinstance(measure, Gibbs | FGibbs):
            lower *= bool(points)
            if len(to_unicode(upper := self._recipe(measure))) <= LONGEST_SUPERSCRIPT:
                yield Name("P", lower, upper)
            base = "G"
        else:
            source = next((part.measure for part in measure.args if isinstance(part, Over)), measure.args[0])
            base = self.name(source).base if isinstance(source, Named) else "P"
            if isinstance(measure, WithDensity):
                base, lower = rf"\tilde{{{base}}}", lower * bool(points)
        yield Name(base, lower)
        yield from (Name(base, lower, f"({number})") for number in count(2))

    def _recipe(self, measure: Any) -> str:
        """(h, Q, λ)."""
        *generator, cost, over, scale = measure.args
        with self.binding(Tuple(*self._parameters(measure)), DOT):
            reference = self._print(over.measure)
        if isinstance(cost, AppliedUndef) and all(argument.is_Symbol for argument in cost.args):
            function = str(self.name(cost.func))
        elif cost.is_Number:
            function = self._print(cost)
        else:
            function = str(self.name(self._function(cost, leaves(over.variable), Name("g")).func))
        parts = [*(self.function_of(f, []) for f in generator), function, reference, self.script(scale)]
        return f"({','.join(parts)})"

    def places(self, body: Basic) -> list[Basic]:
        if isinstance(body, MeasureExpr) and self._is_named(body):
            return self._parameters(body)
        return super().places(body)

    def function_of(self, body: Basic, variables: Sequence[Basic], write: Callable[[Basic], str] | None = None) -> str:
        if isinstance(body, Lambda):
            return str(self.name(self._function(body.expr, leaves(body.signature), Name("f")).func))
        with self.binding(Tuple(*variables)):  # so that a plain symbol counts as a point
            return super().function_of(body, variables, write)

    def as_map(self, body: Basic, symbols: list[Basic]) -> str:
        if isinstance(body, MeasureExpr):
            with self.binding(Tuple(*symbols), DOT):
                return self._measure(body)
        call = self._function(body, symbols, Name("g"))
        return super().function_of(call, [symbol for symbol in symbols if symbol in call.args])

    def _function(self, body: Expr, bound: list[Basic], letter: Name) -> AppliedUndef:
        parameters = self._parameters(body, bound)
        names = chain([letter, Name(r"\psi"), Name(r"\rho")], (Name(letter.base, str(number)) for number in count(1)))
        name = self._named(Tuple(body), parameters, lambda: names)
        function = Function(str(name))
        self.names[function] = name
        return function(*parameters)

    def templated(self, node: Any, template: str) -> str:
        """`K_{h(x, ·), Q}` becomes `K_{h,Q,x}`."""
        latex = super().templated(node, template)
        head = re.match(r"([^_(]*_\{)([^(),]+)\(([^()]+), \\cdot\)((?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}", latex)
        if head is None or r"\cdot" in head[3]:
            return latex
        return f"{head[1]}{head[2]}{head[4]}, {head[3]}}}{latex[head.end() :]}"

    def definitions(self, of_notions: bool = True) -> list[Definition]:
        """Every abbreviation and derived notion that was written, each after those that its definition uses."""
        found: dict[Basic, Definition] = {}

        def visit(key: Basic, path: tuple[Basic, ...]) -> None:
            if key in found or key in path or not (of_notions or key in self.short):
                return
            definition = self._definition(key)
            for other in self._used_by(definition):
                visit(other, (*path, key))
            found[key] = definition

        while pending := [
            key for key in (*self.short, *self.notions) if key not in found and (of_notions or key in self.short)
        ]:
            visit(pending[0], ())
        return list(found.values())

    def _used_by(self, definition: Definition) -> list[Basic]:
        term = definition.term
        inside = [*term.args, *([_meaning(term)] if isinstance(term, Derived | FGibbs) else [])]
        nodes = [
            n for part in inside for n in preorder_traversal(part) if isinstance(n, Derived | FNormaliser | MeasureExpr)
        ]
        functions = [key for key, (name, body, _) in self.short.items() if isinstance(body, Tuple)]
        keys = [self._key(node, self._parameters(node)) for node in nodes if node != term]
        mentioned = [key for key in functions if str(self.short[key][0]) in definition.lhs + definition.name]
        return [key for key in (*mentioned, *keys) if key in self.short or key in self.notions]

    def _definition(self, key: Basic) -> Definition:
        if key in self.short:
            _, term, parameters = self.short[key]
        else:
            term, parameters = self.notions[key], self._parameters(self.notions[key])
        points: dict[Basic, Basic] = {}
        for symbol in parameters:
            others = (term.free_symbols - set(parameters)) | set(points.values())
            points[symbol] = fresh(renamed(symbol, symbol.name.rstrip("'")), others)
        term = substitute(term, points)
        with self.keeping_free(afresh=True), self.binding(Tuple(*points.values())), self.keeping_free(term):
            if isinstance(term, Tuple):
                call = str(self.short[key][0]) + f"({self.listed(points.values())})" * bool(points)
                body = self._write_RN(term[0]) if isinstance(term[0], RN) else self._print(term[0])
                return Definition(term[0], call, call, body, declaration=f"define {call} = {body}")
            return self._defined(term)._replace(is_abbreviation=key in self.short)

    def _defined(self, term: Any) -> Definition:
        name, meaning = self._print(term), _meaning(term)
        if isinstance(meaning, Posterior):
            return self._posterior(term, name, meaning)
        words = declaration = lhs = rhs = ""
        if isinstance(meaning, WithDensity):
            density, (point, reference) = with_distinct_binders(meaning)
            with self.binding(point):
                lhs, rhs = self._print(RN(term, reference, point)), self._print(density)
        elif not isinstance(term, FNormaliser):
            lhs, rhs = name, super().own(meaning) if isinstance(meaning, MeasureExpr) else self._print(meaning)
        if isinstance(term, Gibbs):
            words = f"is the ${self._recipe(term)}$-Gibbs probability measure"
        elif isinstance(term, FGibbs):
            words = f"is the ${self._recipe(term)}$-regularised optimiser"
            declaration = f"optimiser {name} of {self._problem(term)}"
        elif isinstance(term, FNormaliser):
            words = f"is the constant that gives the ${self._recipe(term)}$-regularised optimiser mass 1"
            declaration = f"normaliser {name} of {self._problem(term)}"
        elif isinstance(getattr(term, "definition", None), InfiniteUnless):
            words = rf"is $+\infty$ unless ${self._print(term.definition.condition)}$"
        return Definition(term, name, lhs, rhs, words, declaration or f"define {lhs} = {rhs}")

    def _posterior(self, term: Basic, name: str, posterior: Posterior) -> Definition:
        kernel, (point, prior), seen = with_distinct_binders(posterior)
        with self.binding(point):
            x, y, law = self._print(point), self._print(seen), self._print(kernel)
            declaration = f"posterior {name} of {law}, {self.operand(prior)}{self.arguments(point)}"
        words = rf"is the law of ${x}$ given ${y}$, when ${x} \sim {self._print(prior)}$ and ${y} \sim {law}$"
        return Definition(term, name, words=words, declaration=declaration)

    def _problem(self, term: Any) -> str:
        generator, cost, (point, reference), scale = with_distinct_binders(term)
        with self.binding(point):
            over = f"{self.operand(reference)}{self.arguments(point)}"
            return f"{self.function_of(generator, [])}, {self._print(cost)}, {over}, {self._print(scale)}"


def _meaning(term: Any) -> Basic:
    if isinstance(term, FGibbs):
        return term.with_density
    meaning = term.definition if isinstance(term, Derived) else term
    return meaning.value if isinstance(meaning, InfiniteUnless) else meaning


def _can_be_named(term: Any) -> bool:
    return isinstance(term, MeasureExpr) and not isinstance(term, Named)
