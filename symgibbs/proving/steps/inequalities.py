"""Proofs from a certificate: the gap is rewritten as a sum, and each of its terms is bounded."""

from sympy import Add, Basic, Eq, Expr, GreaterThan, Lambda, Max, Min, Mul, S, StrictGreaterThan, StrictLessThan, Tuple

from symgibbs.core import shannon
from symgibbs.core.certificate import Boundary, Fact, Lemma, Summand
from symgibbs.language.derived import Functional
from symgibbs.language.integrals import Expect
from symgibbs.language.notation import formula
from symgibbs.language.statements import Identity, Inequality, Optimum, Statement
from symgibbs.proving.steps.equations import JOINT_ENTROPIES, Equation, coarse_grounds, in_joint_entropies
from symgibbs.proving.steps.integrals import definition_of
from symgibbs.proving.steps.linear import map_terms
from symgibbs.proving.steps.proof import Proof, Step, Words, joined, renumbered, shifted
from symgibbs.proving.steps.rewriting import Rewriter
from symgibbs.proving.steps.setting import Setting, Unchecked

type Certificate = tuple[Summand, ...]
PLAIN: Words = ("the signs of the terms",)


def prove_by_certificate(statement: Identity | Inequality, certificate: Certificate) -> Proof:
    if isinstance(statement, Inequality):
        return _Argument(statement, certificate).proof(with_equality=True)
    if all(summand.vanishes and not summand.converse for summand in certificate):
        return _Argument(statement, certificate).proof()
    lines: list[Step] = []
    ends = []
    for relation, converse in ((">=", False), ("<=", True)):
        half = Inequality(statement.lhs, relation, statement.rhs, statement.given, statement.almost_everywhere)
        own = tuple(
            s._replace(converse=False) for s in certificate if s.converse == converse or isinstance(s.term, Lemma)
        )
        lines += [renumbered(line, len(lines)) for line in _Argument(half, own).proof()]
        ends.append(len(lines))
    return Proof(tuple(lines), closing=("Together, ", ends[0], " and ", ends[1], " give the equality."))


def prove_optimum(optimum: Optimum, certificate: Certificate) -> Proof:
    Setting(optimum.given).checked(optimum, (), certificate)
    proof = _Argument(optimum.inequality, certificate).proof()
    facts = (summand.term for summand in certificate if isinstance(summand.term, Fact))
    gap = next((fact for fact in facts if optimum.variable in (fact.zero_only_if or ())), None)
    closing: Words = ("Equality in ", len(proof), " forces ")
    closing += (Eq(shown(gap), 0, evaluate=False), ", and so ") if gap is not None else ()
    closing += (
        Eq(optimum.variable, optimum.at, evaluate=False),
        ". That measure is feasible, so it is the only optimiser.",
    )
    return Proof(proof.lines, ("Let ", optimum.variable, " be feasible. ", *proof.opening), closing)


def in_one_line(statement: Statement, certificate: Certificate) -> Proof:
    """The coarsest proof: the statement as the core checked it."""
    claim = statement.inequality if isinstance(statement, Optimum) else statement
    reasons = [words for summand in certificate for words in _reasons(summand.term)]
    grounds = joined([*reasons, *coarse_grounds(Tuple(claim.lhs, claim.rhs), claim.given)])
    return Proof((Step(claim, grounds, certificate),))


def shown(term: Basic) -> Expr:
    """The term with its facts written out."""
    if isinstance(term, Fact):
        return shown(term.definition)
    return term.func(*map(shown, term.args)) if term.has(Fact) else term


def _reasons(term: Basic) -> list[Words]:
    if term.is_Relational:
        return [("the hypothesis ", term)]
    if isinstance(term, Lemma):
        return [words for summand in term.certificate for words in _reasons(summand.term)]
    if isinstance(term, Fact):
        function = next((part for part in term.args if isinstance(part, Lambda)), None)
        return [
            (term.reason,)
            if function is None or len(function.variables) > 1
            else (term.reason, " (for ", function, ")")
        ]
    plain = ("the sign of the integrand",) if isinstance(term, Expect) else PLAIN
    return [words for part in term.args if part.has(Fact) for words in _reasons(part)] or [plain]


def _reach(lemma: Lemma, statement: Inequality, first: int, last: int) -> Words:
    """Where the lines of a lemma hold, if that is not everywhere."""
    lines: Words = ("Line ", first, " holds") if first == last else ("Lines ", first, " to ", last, " hold")
    if isinstance(lemma, Boundary):
        return (*lines, " in the case ", statement.given[-1], "; after that we assume ", lemma.claim, ". ")
    binder = statement.almost_everywhere
    return (*lines, " for ", binder.measure, "-almost every ", binder.variable, ". ") if binder else ()


class _Argument:
    def __init__(self, statement: Identity | Inequality, certificate: Certificate) -> None:
        self.statement, self.certificate = statement.but(name="", source=""), certificate
        self._positive = [h.gts - h.lts for h in statement.given if isinstance(h, StrictGreaterThan | StrictLessThan)]
        self._gaps = [h.gts - h.lts for h in statement.given if hasattr(h, "gts")]
        self.summands = [
            s._replace(weight=self._oriented(s.weight)) for s in certificate if not isinstance(s.term, Lemma)
        ]
        self.setting = Setting(statement.given, statement.almost_everywhere, statement.written)
        self.lines: list[Step] = []
        self.opening: Words = ()
        self.lemmas: dict[Basic, int] = {}
        """The line that shows each claim that is used as a hypothesis."""

    def proof(self, with_equality: bool = False) -> Proof:
        statement = self.statement
        gap = (
            statement.larger - statement.smaller if isinstance(statement, Inequality) else statement.lhs - statement.rhs
        )
        total = Add(*(shown(summand.value) for summand in self.summands))
        self._show_lemmas()
        if shannon.proves(statement, self.certificate):
            rest = map_terms(gap - total, in_joint_entropies).expand()
            cited = self._by_entropies(gap, total + rest)
        else:
            self.setting, assumed = self.setting.where_finite(statement)
            self.opening += assumed
            rest = S.Zero if self.setting.equal(gap, total) else self._rest(gap - total)
            cited = self._by_terms(gap, total, rest)
        self.lines.append(self.setting.checked(statement, joined(cited or [PLAIN]), self.certificate))
        return Proof(tuple(self.lines), self.opening, self._equality() if with_equality and rest == 0 else ())

    def _by_entropies(self, gap: Expr, total: Expr) -> list[Words]:
        if gap != total:
            self.lines.append(self.setting.checked(self.setting.equation(gap, total), JOINT_ENTROPIES))
        reasons = [words for summand in self.summands for words in self._grounds(summand.term)]
        return [*((line,) for line in self.lemmas.values()), *[(len(self.lines),)] * (gap != total), *reasons]

    def _show_lemmas(self) -> None:
        for lemma in (summand.term for summand in self.certificate if isinstance(summand.term, Lemma)):
            argument = _Argument(lemma.statement(self.setting.given), lemma.certificate)
            offset = len(self.lines)
            proof = argument.proof()
            self.lines += [renumbered(line, offset) for line in proof]
            self.opening += shifted(proof.opening, offset)
            self.lemmas[lemma.claim] = len(self.lines)
            self.opening += _reach(lemma, argument.statement, offset + 1, len(self.lines))
            self.setting = Setting((*self.setting.given, lemma.claim), self.setting.almost_everywhere)

    def _by_terms(self, gap: Expr, total: Expr, rest: Expr) -> list[Words]:
        """Write the lines before the last, and say what the last follows from."""
        lemmas: list[Words] = [(line,) for line in self.lemmas.values()]
        if len(self.summands) + (rest != 0) <= 1 and Rewriter(self.setting).resolved(gap - total - rest) == 0:
            return [*lemmas, *(words for summand in self.summands for words in self._grounds(summand.term))]
        cited = self._rewrite(gap, total + rest)
        for summand in self.summands:
            if summand.term.is_Relational:
                cited += self._grounds(summand.term)
            else:
                cited += self._sign(shown(summand.term), joined(_reasons(summand.term)), Summand(S.One, summand.term))
        cited += [] if rest.is_Number else self._sign(rest, PLAIN)
        weights = (s.weight for s in self.summands if not s.weight.is_Number and not s.vanishes)
        return [*lemmas, *cited, *((GreaterThan(weight, 0, evaluate=False),) for weight in weights)]

    def _sign(self, term: Expr, grounds: Words, *certificate: Summand) -> list[Words]:
        sign = Inequality(term, ">=", 0, self.setting.given, self.setting.almost_everywhere)
        self.lines.append(self.setting.checked(sign, grounds, certificate))
        return [(len(self.lines),)]

    def _grounds(self, term: Basic) -> list[Words]:
        """Why a term is not negative. An equation may come from a hypothesis such as a Markov chain."""
        if not term.is_Relational or term in self.statement.given:
            return _reasons(term)
        if lines := [line for claim, line in self.lemmas.items() if claim == term or claim.args[0] == term]:
            return [(lines[0],)]
        if term.has(Min, Max):
            return [("the meaning of the minimum and the maximum",)]
        source = next((h for h in self.statement.given if shannon.follows(term, [h])), None)
        return [(term, " (from the hypotheses)") if source is None else (term, " (from ", source, ")")]

    def _rest(self, difference: Expr) -> Expr:
        """What the certificate leaves of the gap, in the first form in which each term is plainly non-negative."""
        for form in Rewriter(self.setting).forms(difference):
            signs = (
                Inequality(t, ">=", 0, self.setting.given, self.setting.almost_everywhere) for t in Add.make_args(form)
            )
            if all(self.setting.step(sign, ()) for sign in signs):
                return form
        return difference

    def _rewrite(self, gap: Expr, total: Expr) -> list[Words]:
        """Add lines that end in gap = total."""
        if formula(gap) == formula(total):
            return []
        offset = len(self.lines)
        if isinstance(gap, Functional) and self.setting.same(gap.definition, total):
            self.lines.append(self.setting.checked(self.setting.equation(gap, total), definition_of(gap)))
            return [(offset + 1,)]
        try:
            equation = Equation(gap, total, self.setting).written_out(conclude=True)
            lines, end = equation.lines, equation.ends[-1]
        except Unchecked:
            grounds = joined(coarse_grounds(gap - total, self.statement.given))
            lines, end = [self.setting.checked(self.setting.equation(gap, total), grounds)], 1
        self.lines += [renumbered(line, offset) for line in lines]
        return [(offset + end,)]

    def _equality(self) -> Words:
        """The gap is a sum with positive weights, so it is zero exactly when each term is."""
        summands = [summand for summand in self.summands if not summand.vanishes]
        if not summands or not all(self._is_positive(summand.weight) for summand in summands):
            return ()
        if len(summands) == 1 and self.lemmas and not getattr(summands[0].term, "zero_only_if", None):
            return ()  # the term is the gap again
        conditions = {
            frozenset(words[0].args) if len(words) == 1 and isinstance(words[0], Eq) else words: words
            for words in map(self._vanishing, summands)
        }
        if () in conditions:
            return ()
        if len(self.lines) == 1 and isinstance((only := next(iter(conditions.values())))[0], str):
            return ("Equality holds when ", *only, ".")  # a fact's own words give a sufficient condition
        finite = "" if shannon.is_finite(self.statement.lhs - self.statement.rhs) else "If the sides are finite, "
        return (f"{finite}equality holds if and only if ".capitalize(), *joined(conditions.values()), ".")

    def _vanishing(self, summand: Summand) -> Words:
        term = summand.term
        if term.is_Relational:
            return (Eq(*term.args, evaluate=False),)
        fact = term.integrand if isinstance(term, Expect) and len(term.binders) == 1 else term
        where = () if fact is term else (" for ", term.binders[0].measure, "-almost every ", term.binders[0].variable)
        if isinstance(fact, Fact) and fact.zero_only_if:
            return (Eq(*fact.zero_only_if, evaluate=False), *where)
        tight: Words = (fact.tight, *where) if isinstance(fact, Fact) and fact.tight else ()
        for number, line in enumerate(self.lines[:-1], 1):
            if (line.statement.lhs, line.statement.rhs) == (shown(term), 0):
                return (number, " is an equality", *((" (as it is when ", *tight, ")") if tight else ()))
        return (Eq(shown(term), 0, evaluate=False),) if len(self.lines) > 1 else tight

    def _is_positive(self, weight: Expr) -> bool:
        bases = (factor.as_base_exp()[0] for factor in Mul.make_args(weight))
        return all(base.is_positive or base in self._positive for base in bases)

    def _oriented(self, weight: Expr) -> Expr:
        """1/(b − a) in place of −1/(a − b), where a < b is given."""
        for factor in Mul.make_args(weight):
            base, power = factor.as_base_exp()
            if base.is_Add and power.is_Integer and -base in self._gaps:
                weight = weight / factor * (-1) ** power * (-base) ** power
        return weight
