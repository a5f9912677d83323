"""How often the first repair of a false one-edit variant of a catalogue identity is the identity itself.

    python benchmarks/repairs.py [--seed 0] [--each 1] [--only NAME] [--verbose]

The variants are made here, by rules that share no code with the repairs. A repair counts if it is the original, or
equivalent to it: with the same hypotheses, and the same terms in the same proportions once sums and integrals are
multiplied out, perhaps after two unknowns have exchanged their names.
"""

import argparse
from collections import Counter
from itertools import combinations
from random import Random
from statistics import median
from time import process_time

from sympy import Add, Dummy, Expr, Lambda, Mul, Rational, S, Sum, Symbol, Tuple, cancel, expand_log

from symgibbs import *
from symgibbs.language.binding import Over, canonical
from symgibbs.language.measures import Named
from symgibbs.language.notation import plain
from symgibbs.language.spaces import Point
from symgibbs.language.terms import MeasureExpr, Quantity
from symgibbs.numerics.search import find_counterexample


def places(node, path=()):
    """Each subterm of the claim, with its path and its parent."""
    for k, part in enumerate(() if isinstance(node, Named) else node.args):
        is_variable = (k == 0 and isinstance(node, Over | Lambda)) or (k > 0 and isinstance(node, Sum))
        if not is_variable:
            yield (*path, k), part, node
            yield from places(part, (*path, k))


def put(node, path, new):
    return (
        new if not path else node.func(*(put(a, path[1:], new) if k == path[0] else a for k, a in enumerate(node.args)))
    )


def terms_of(claim):
    """The sides, and the terms of sums at any depth."""
    return [(path, n) for path, n, parent in places(claim) if isinstance(n, Expr) and (len(path) == 1 or parent.is_Add)]


def scalars_of(claim):
    return sorted((s for s in claim.free_symbols if type(s) is Symbol), key=str)


def measures_of(claim):
    return list(dict.fromkeys(node for _, node, _ in places(claim) if isinstance(node, MeasureExpr)))


def flip_sign(claim, rng):
    path, term = rng.choice(terms_of(claim))
    return put(claim, path, -term)


def wrong_factor(claim, rng):
    path, term = rng.choice(terms_of(claim))
    symbols = [s**k for s in scalars_of(claim) for k in (1, -1)]
    return put(claim, path, term * rng.choice([2, 3, Rational(1, 2), *symbols]))


def drop_term(claim, rng):
    return put(claim, rng.choice([path for path, _, parent in places(claim) if parent.is_Add]), S.Zero)


def extra_term(claim, rng):
    path, term = rng.choice(terms_of(claim))
    measures = measures_of(claim)
    present = [node for _, node, _ in places(claim) if isinstance(node, Quantity)]
    if any(path[: len(place)] == place for place, node, _ in places(claim) if isinstance(node, Lambda)):
        return put(claim, path, term + 1)  # a generator is a function of its own variable alone
    extra = rng.choice([S.One, KL(rng.choice(measures), rng.choice(measures)), rng.choice(present)])
    return put(claim, path, term + rng.choice([sign * extra for sign in (1, -1) if term + sign * extra != 0]))


def swap_arguments(claim, rng):
    path, node, (j, k) = rng.choice(
        [
            (path, node, pair)
            for path, node, _ in places(claim)
            for pair in combinations([k for k, a in enumerate(node.args) if isinstance(a, MeasureExpr | Tuple)], 2)
        ]
    )
    arguments = list(node.args)
    arguments[j], arguments[k] = arguments[k], arguments[j]
    return put(claim, path, node.func(*arguments))


def wrong_measure(claim, rng):
    path, old = rng.choice([(path, node) for path, node, _ in places(claim) if isinstance(node, MeasureExpr)])
    return put(claim, path, rng.choice([m for m in measures_of(claim) if m.space == old.space and m != old]))


def wrong_parameter(claim, rng):
    symbols = scalars_of(claim)
    path, old = rng.choice([(path, node) for path, node, _ in places(claim) if node in symbols])
    return put(claim, path, rng.choice([-old, 1 / old, 2 * old, *symbols]))


def edited(identity, edit, rng):
    claim = Tuple(identity.lhs, identity.rhs)
    if (new := edit(claim, rng)).free_symbols - claim.free_symbols:
        raise IndexError("a bound point has come loose")
    return identity.but(lhs=new[0], rhs=new[1])


def drop_hypothesis(identity, rng):
    dropped = rng.choice(identity.given)
    return identity.but(given=[h for h in identity.given if h != dropped])


def any_measure(identity, rng):
    old = rng.choice(sorted((m for m in identity.free_symbols if isinstance(m, ProbabilityMeasure)), key=str))
    return substitute(identity, {old: Measure(*old.args)})


CLAIM_EDITS = (flip_sign, wrong_factor, drop_term, extra_term, swap_arguments, wrong_measure, wrong_parameter)
EDITS = (*CLAIM_EDITS, drop_hypothesis, any_measure)


def variants(identity, count, seed):
    """Pairs of an edit's name and its result. An edit that does not apply, or is ill-formed, is drawn again."""
    rng, found = Random(f"{seed} {identity.name}"), {}
    for _ in range(20 * count):
        edit = rng.choice(EDITS)
        try:
            variant = edited(identity, edit, rng) if edit in CLAIM_EDITS else edit(identity, rng)
        except IndexError, TypeError, ValueError:
            continue
        if variant != identity and len(found) < count:
            found.setdefault(variant, edit.__name__)
    return [(name, variant) for variant, name in found.items()]


def multiplied_out(node):
    """With variations and KL written as integrals, and integrals spread over sums and scalar factors."""
    if isinstance(node, Variation | ExpectedVariation):
        return multiplied_out(node.definition)
    if isinstance(node, KL):
        return node.definition.value
    if isinstance(node, Expect) and len(node.binders) > 1:
        return multiplied_out(Expect(Expect(node.integrand, *node.binders[:-1]), node.binders[-1]))
    if isinstance(node, Expect):
        body = multiplied_out(node.integrand)
        parts = (term.as_independent(Quantity, Point, as_Add=False) for term in Add.make_args(body))
        return Add(*(scalar * Expect(rest, *node.binders) for scalar, rest in parts))
    if node.is_Add or node.is_Mul:
        return Add(*map(multiplied_out, node.args)) if node.is_Add else distributed(map(multiplied_out, node.args))
    return expand_log(node) if node.is_number else node


def distributed(factors):
    total = [S.One]
    for factor in factors:
        total = [Mul(a, b) for a in total for b in Add.make_args(factor)]
    return Add(*total)


def proportional(first, second):
    if isinstance(first.lhs, MeasureExpr):
        return {canonical(first.lhs), canonical(first.rhs)} == {canonical(second.lhs), canonical(second.rhs)}
    names = {}

    def opaque(node):
        if node.is_Add or node.is_Mul or (node.is_Pow and node.exp.is_Integer):
            return node.func(*map(opaque, node.args))
        return node if node.is_Atom else names.setdefault(canonical(node), Dummy())

    gaps = [claim.lhs - claim.rhs for claim in (first, second)]
    pairs = (map(opaque, gaps), map(opaque, map(multiplied_out, gaps)))
    return any(0 not in (one, other) and not cancel(one / other).has(*names.values(), Point) for one, other in pairs)


def equivalent(repair, original):
    unknowns = sorted((u for u in original.free_symbols if not isinstance(u, Point)), key=str)
    alike = [(a, b) for a, b in combinations(unknowns, 2) if type(a) is type(b) and a.args[1:] == b.args[1:]]
    for rule in [
        {},
        *({a: b, b: a} for a, b in alike if getattr(a, "assumptions0", 0) == getattr(b, "assumptions0", 0)),
    ]:
        other = substitute(original, rule)
        if {*map(canonical, repair.given)} == {*map(canonical, other.given)} and proportional(repair, other):
            return True
    return False


def outcome(original, variant):
    """The variant's status; or if it is refuted, how its first repair compares. Also the seconds spent on repairs."""
    try:
        verdict = variant.verify(seconds=2)
    except InvalidInput:
        return "ill-formed", 0.0, None
    if verdict.status == "undecided" and find_counterexample(variant, seconds=1).undefined is not None:
        return "undefined", 0.0, None  # such as the logarithm of a negative number: meaningless rather than false
    if verdict.status != "refuted":
        return verdict.status, 0.0, None
    started = process_time()
    first = next(iter(verdict.repairs), None)
    seconds = process_time() - started
    if first is None:
        return "no repair", seconds, None
    if first.args[:-3] == original.args[:-3]:
        return "the original", seconds, first
    return "equivalent" if equivalent(first, original) else "another repair", seconds, first


def identities():
    statements = (catalogue[entry.name] for entry in catalogue.entries())
    return [s for s in statements if isinstance(s, Identity) and s.expect == "proved"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--each", type=int, default=1, help="variants of each identity")
    parser.add_argument("--only", default="", help="only the identities with this in their names")
    parser.add_argument("--verbose", action="store_true", help="show each miss")
    options, counts, times = parser.parse_args(), Counter(), []
    for original in (identity for identity in identities() if options.only in identity.name):
        for edit, variant in variants(original, options.each, options.seed):
            result, seconds, first = outcome(original, variant)
            counts[result] += 1
            times += [seconds] * bool(seconds)
            if options.verbose and result in ("undecided", "no repair", "another repair"):
                print(f"{original.name}, {edit}: {result} ({seconds:.2f} s)\n    {plain(variant)}", flush=True)
                print(f"    {first.change}\n" if first else "", end="")
    mended = counts["the original"] + counts["equivalent"]
    false = len(times) + counts["undecided"]
    print(*(f"{count:5} {result}" for result, count in counts.most_common()), sep="\n")
    print(f"refuted: {len(times)} of {false} ({len(times) / false:.1%}), counting every undecided variant as false")
    print(f"first repair is the original or equivalent: {mended} of {false} ({mended / false:.1%})")
    print(f"seconds for the repairs: median {median(times):.3f}, longest {max(times):.2f}")


if __name__ == "__main__":
    main()
