"""A proof on the page: a display for each chain of lines, and after it the reason for each line."""

from sympy import Basic, Tuple
from sympy.core.function import AppliedUndef

from symgibbs.language.binding import canonical
from symgibbs.language.regularity import Integrable
from symgibbs.language.statements import Identity, Inequality
from symgibbs.language.terms import AbsolutelyContinuous
from symgibbs.latex.cast import cast
from symgibbs.latex.media import Row
from symgibbs.latex.theorem import Theorem, listed
from symgibbs.proving.steps.proof import Proof, Words


def proof_text(
    theorem: Theorem, proof: Proof, regularity: tuple[Basic, ...] = (), closed_form: Identity | Inequality | None = None
) -> str:
    """`regularity` is what the theorem has assumed. With `closed_form`, the proof is of that statement."""
    medium, stated = theorem.medium, (proof.statement or theorem.statement).given
    body = _closed_forms(theorem, closed_form) if closed_form is not None else []
    if closed_form is not None and closed_form.lhs == closed_form.rhs:
        return medium.evidence("Proof", body)
    body += [_spelled(theorem, proof.opening), _further_regularity(theorem, proof, regularity), "We have"]
    assumed = [word for word in proof.opening if isinstance(word, AbsolutelyContinuous)]
    starts = [index for index in range(len(proof)) if not proof.continues(index)]
    for start, end in zip(starts, [*starts[1:], len(proof)], strict=True):
        body += _chain(theorem, proof, range(start, end), {*stated, *assumed})
    body.append(_spelled(theorem, proof.closing))
    known = {member.name for member in cast(theorem.statement, theorem.writer)}
    members = cast(Tuple(*(line.statement for line in proof)), theorem.writer)
    comments = [comment for member in members if member.name not in known for comment in member.comments]
    assuming = theorem.assuming(dict.fromkeys(assumed))
    defining, definitions = theorem.new_definitions()
    return medium.evidence(
        "Proof", [*medium.comments(comments + defining + assuming), *definitions, *filter(None, body)]
    )


def _spelled(theorem: Theorem, words: Words) -> str:
    def word(item: str | int | Basic) -> str:
        if isinstance(item, str):
            return theorem.medium.text(item)
        return theorem.medium.cite(item) if isinstance(item, int) else theorem.math(item)

    return "".join(map(word, words)).strip()


def _chain(theorem: Theorem, proof: Proof, indices: range, assumed: set[Basic]) -> list[str]:
    medium, rows = theorem.medium, []
    for index in indices:
        left, sign, right = theorem.writer.claim(proof[index].statement)
        rows.append(
            Row(left * (index == indices[0]), sign, right + "," * (index == indices[-1]), medium.label(index + 1))
        )
    reasons = [f"by {_spelled(theorem, proof[index].grounds)}" for index in indices]
    if len(indices) > 1:
        clauses = (
            f"{medium.cite(k + 1)} {'holds ' * (k == indices[0])}{why}" for k, why in zip(indices, reasons, strict=True)
        )
        reasons = [f"where {'; '.join(clauses)}"]
    following = proof[indices.stop].grounds if indices.stop < len(proof) else ()
    link = " Therefore" if any(isinstance(word, int) for word in following) else " Also" * bool(following)
    line = proof[indices[0]].statement
    in_general = assumed.issuperset(line.given) and line.almost_everywhere in (
        None,
        theorem.statement.almost_everywhere,
    )
    return [medium.display(rows, is_claim=in_general), f"{reasons[0]}.{link}"]


def _closed_forms(theorem: Theorem, reduced: Identity | Inequality) -> list[str]:
    sides = zip(theorem.statement.args[:-5], reduced.args[:-5], strict=True)
    pairs = [(theorem.writer.write(side), theorem.writer.write(value)) for side, value in sides if side != value]
    rows = [Row(side, "=", value + ("." if k == len(pairs) - 1 else ",")) for k, (side, value) in enumerate(pairs)]
    return ["By the closed forms of the named laws,", theorem.medium.display(rows, is_claim=False)]


def _further_regularity(theorem: Theorem, proof: Proof, stated: tuple[Basic, ...]) -> str:
    """What the lines need one by one. Integrals of a non-negative test function need nothing."""

    def functions(term: Basic) -> set[type]:
        return {call.func for call in term.atoms(AppliedUndef)}

    known, own = set(map(canonical, stated)), functions(theorem.statement)
    further = [c for c in proof.regularity if functions(c) <= own and canonical(c) not in known]
    clauses = ["every integral below converges absolutely"] * any(isinstance(c, Integrable) for c in further)
    clauses += dict.fromkeys(theorem.math(c) for c in further if not isinstance(c, Integrable))
    return f"We take it that {listed(clauses)}." if clauses else ""
