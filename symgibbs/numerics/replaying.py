"""Evaluate a statement or a term on a finite instance that is given in full."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import Any

from flint import ctx
from sympy import Basic

from symgibbs.errors import Undefined
from symgibbs.language.concrete import Channel, Finite, Table
from symgibbs.language.measures import Kernel, Measure
from symgibbs.language.spaces import Point, Space
from symgibbs.numerics.arithmetic import Uncertain, to_mpf
from symgibbs.numerics.claims import Claim, Reading, certainly_fails, hypotheses_of
from symgibbs.numerics.domains import Unmet
from symgibbs.numerics.instances import Instance
from symgibbs.numerics.measure_rules import keys_of
from symgibbs.numerics.points import key_to_sympy
from symgibbs.numerics.precision import may_be_zero
from symgibbs.numerics.program import Program
from symgibbs.numerics.runs import Code, Model, Run
from symgibbs.numerics.validation import validators

MAX_PASSES = 4
"""A kernel given by a formula can lead to new points, which the next pass then includes."""
MAX_BITS = 2**16
MAX_EFFORT = 4 * 10**6


class HypothesisFails(Unmet):
    def __init__(self, hypothesis: Basic, points: dict[Basic, Basic]) -> None:
        self.hypothesis, self.points = hypothesis, points


class Replay:
    """Terms compiled with the values of an instance. An abstract space has the points that the instance mentions."""

    def __init__(self, values: dict[Any, Basic]) -> None:
        self.values = values
        self.program = Program({key: value for key, value in values.items() if not isinstance(key, Space)})
        self._validators = validators(self.program, values)
        self.steps = 0

    def precisions(self, bits: int) -> Iterator[int]:
        """Working precisions for a result of so many bits. They rise further for a term that is quick to evaluate."""
        working = bits + 64 + -bits % 32
        for attempt in count():
            if attempt > 2 and (working > MAX_BITS + 8 * bits or working * self.steps > MAX_EFFORT):
                return
            yield working
            working *= 2

    def run(self, code: Code, exact: bool) -> Any:
        model = Model()
        if self.program.enumerated:
            run = Run(model, exact)
            for space, keys in self._mentioned_points():
                model.admit(space, keys(run))
        for _ in range(MAX_PASSES):
            size, run = model.size, Run(model, exact)
            for validate in self._validators:
                validate(run)
            try:
                value = code(run)
            finally:
                self.steps = run.steps
            if model.size == size or not self.program.enumerated:
                break
        return value

    def _mentioned_points(self) -> Iterator[tuple[Any, Code]]:
        top = self.program.top
        for unknown, value in self.values.items():
            if isinstance(unknown, Space | Point):
                is_space = isinstance(unknown, Space)
                yield unknown if is_space else unknown.space, keys_of(value if is_space else [value], top)
            elif isinstance(value, Channel) and isinstance(unknown, Kernel):
                yield unknown.source, keys_of(value.args[1], top)
                yield from ((unknown.target, self._points_of(row)) for row in value.args[0])
            elif isinstance(unknown, Measure):
                yield unknown.space, self._points_of(value)
            elif isinstance(value, Table):
                spaces = self.program.argument_spaces.get(unknown, {})
                if all(isinstance(space, Space) for space in spaces.values()):
                    for k, space in spaces.items():
                        yield space, keys_of([key[k] for key in value.entries if len(key) == len(spaces)], top)

    def _points_of(self, measure: Basic) -> Code:
        top = self.program.top
        return keys_of(measure.args[1], top) if isinstance(measure, Finite) else top.compile(measure)


class StatementReplay(Replay):
    """An equality among the hypotheses that holds to the working precision is accepted."""

    def __init__(self, statement: Any, values: dict[Any, Basic], terms: Iterable[Basic] = ()) -> None:
        super().__init__(values)
        top = self.program.top
        self._hypotheses = [(whole, part) for whole in statement.given for part in hypotheses_of([whole], top)]
        self._claim = Claim(statement, top, terms)

    def read(self, exact: bool) -> Reading:
        return self.run(self._after_hypotheses, exact)

    def _after_hypotheses(self, run: Run) -> Reading:
        for whole, hypothesis in self._hypotheses:
            if certainly_fails(hypothesis, run):
                keys = map(key_to_sympy, hypothesis.failure(run) or ())
                raise HypothesisFails(whole, dict(zip(hypothesis.for_all.points, keys, strict=True)))
        return self._claim.judge(run)


def surfaced(side: Any, bits: int) -> Any:
    """A number as mpmath's, or a measure as a dict of such. A ball around 0 is 0."""
    if isinstance(side, dict):
        return {key_to_sympy(key): surfaced(side[key], bits) for key in sorted(side, key=_place)}
    return to_mpf(0 if may_be_zero(side) else side, bits)


def _place(key: Any) -> Any:
    return key_to_sympy(key).sort_key()


def confirmed(statement: Any, values: dict[Any, Basic]) -> Instance | None:
    """The instance as a counterexample, if it is one."""
    try:
        with ctx.workprec(2 * ctx.prec):
            reading = StatementReplay(statement, values).read(exact=True)
    except Undefined, Uncertain, Unmet:
        return None
    return None if reading.holds else as_counterexample(values, reading)


def as_counterexample(values: dict[Any, Basic], reading: Reading) -> Instance:
    return Instance(values, surfaced(reading.lhs, ctx.prec), surfaced(reading.rhs, ctx.prec), reading.reason)
