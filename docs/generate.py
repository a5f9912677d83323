"""Write catalogue.md and errata.md from the catalogue: `python docs/generate.py`."""

import ast
import re
from pathlib import Path

from sympy import Basic

from symgibbs import catalogue
from symgibbs.language.notation import described

NOTE = "<!-- Written by docs/generate.py. Change that script or identities/, and run it. -->"

CATALOGUE = """\
# The catalogue

The results of S. M. Perlaza's talk "Variations of the Expectation due to Changes in the Measure" (2025), called the
slides here, and standard results around them. Each is proved afresh whenever it is checked, unless the table gives
another verdict. [errata.md](errata.md) explains the misprints. The files in [identities/](../identities) are ordinary
statement files.

```python
>>> from symgibbs import catalogue
>>> catalogue["lemma_3"].verify().status
'proved'
>>> [entry.name for entry in catalogue.find("Corollary 5")]
['corollary_5_first', 'corollary_5_second']
>>> from symgibbs.identities.variations import theorem_4, Q, P2
>>> theorem_4.subs({Q: P2}).verify().status
'proved'
```

`catalogue.find`, and the commands `check`, `list`, `show` and `latex`, take a name, a topic, or words of a source
such as `"Lemma 3"` or `"DPO"`. A result of a paper is taken from the slides, under the number that they
give it.
"""

ERRATA = """\
# Errata for the slides

What is false as printed in a transcription of S. M. Perlaza's talk "Variations of the Expectation due to Changes in the
Measure" (2025). The papers that the talk cites may well be right: they were not checked. symgibbs found each
counterexample below, and verified each correction. `symgibbs show NAME` gives the proofs. A measure has mass 1
unless it is called σ-finite.
"""

# A heading, what is wrong, the false statements, and their corrections.
MISPRINTS = [
    (
        "Lemma 2, second equality",
        "It is stated for any σ-finite Q, but needs Q to have mass 1. For a finite mass, the left side gains that "
        "factor.",
        "lemma_2_reverse_printed",
        "lemma_2_reverse lemma_2_reverse_finite_mass",
    ),
    (
        "The same properties for every f-divergence",
        "Lemmas 2 and 3 and Theorem 4 fail when D_f replaces D; the examples use χ². The divergence from the "
        "optimiser must give way to the gap in Fenchel's inequality. That gap is a Bregman divergence plus a clipping "
        "term, which is zero where the optimiser has full support. The optimiser is unique for a strictly convex f, "
        "not for every convex one.",
        "f_free_energy_reverse_printed f_deviation_printed f_variation_printed f_solution_unique_printed",
        "f_free_energy_reverse f_deviation f_variation f_gap f_solution_min",
    ),
    (
        "Lemmas 6 and 7: the law of one point given the model",
        "The slides do not define P_{Z|Θ=θ} for one point. The lemmas hold for the average of the n points' posterior "
        "laws, and fail for the law of the first point.",
        "lemma_6_first_point lemma_7_first_point",
        "lemma_6 lemma_7",
    ),
    (
        "Theorem 29, first printing",
        "Its last term has P_Z in the numerator, so the lautum information must go. This fails even for n = 1.",
        "theorem_29_first_printing",
        "theorem_29_mutual",
    ),
    (
        "Theorem 29, second printing",
        "It holds for n = 1 only. The informations must be those of one point, without the factor 1/n; or else every "
        "term must be about the whole dataset.",
        "theorem_29_second_printing",
        "theorem_29 theorem_29_dataset",
    ),
    (
        'The "what if" after Theorem 29',
        "It repeats the condition of Theorem 14, whose terms do not occur in Theorem 29.",
        "",
        "theorem_29_what_if",
    ),
    (
        "Games: the expected payoff by densities",
        "It needs every law of the channel to be absolutely continuous with respect to the k-th; "
        "or take any measure that dominates them all.",
        "",
        "noisy_payoff_density noisy_payoff_any_reference",
    ),
    (
        "Games: the uniqueness theorem",
        "Player 2 may have many optimal strategies, and Player 1 many best responses, of which not all are safe. "
        "What is unique is the value. A certified claim was checked game by game, which is no proof.",
        "unique_equilibrium unique_equilibrium_player1",
        "equilibrium_value equilibrium_set_convex",
    ),
    (
        "Games: equation (3)",
        "Read as nested integrals, its two sets restrict Player 2's action and the observation. "
        "They must restrict Player 1's action and Player 2's.",
        "joint_action_law_printed",
        "joint_action_law",
    ),
]

SLIPS = """\
## Slips of notation

| Place | Printed | Meant |
|---|---|---|
| The special case of the expected variation | P_Y on ℝⁿ, on one slide | P_Y on ℝᵐ |
| Lemma 3 | x ∈ ℝ | x ∈ ℝⁿ |
| Theorem 6 | "a σ-measure" | a σ-finite measure |
| Theorem 6 | one number for two theorems | `theorem_6_divergences` and `theorem_6_information` |
| Reference [7] | one number for two papers | Aminian et al. on the Gibbs algorithm; Sun et al. on games |

On infinite spaces, several results can read ∞ − ∞ under their printed hypotheses. `symgibbs show NAME` lists what
each needs to be finite.
"""


def catalogue_page():
    topics = {topic: (docstring(path), catalogue.find(topic)) for topic, path in catalogue.topics.items()}
    lines = [NOTE, "", CATALOGUE, "| Topic | Subject | Statements |", "|---|---|---|"]
    lines += [
        f"| [{topic}](#{topic}) | {text.splitlines()[0]} | {len(found)} |" for topic, (text, found) in topics.items()
    ]
    for topic, (text, entries) in topics.items():
        title, _, rest = text.partition("\n")
        lines += ["", f"## {topic}", "", f"{title.rstrip('.')}. {rest.strip()}".rstrip(), ""]
        lines += ["| Name | Source | Verdict |", "|---|---|---|"]
        lines += [
            f"| `{entry.variable}` | {cell(entry.statement.source)} | {entry.statement.expect} |" for entry in entries
        ]
    return "\n".join(lines) + "\n"


def errata_page():
    parts = [NOTE, ERRATA]
    for heading, explanation, false, corrections in MISPRINTS:
        parts += [f"## {heading}", explanation]
        parts += [evidence(name, "is false") for name in false.split()]
        parts += [evidence(name, "corrects it") for name in corrections.split()]
    return "\n\n".join(part.strip() for part in [*parts, SLIPS]) + "\n"


def evidence(name, role):
    statement = catalogue[name]
    verdict = statement.verify()
    claim = described(statement) if isinstance(statement, Basic) else statement
    example = "" if verdict.counterexample is None else f"\n\n{verdict.counterexample}"
    return f"`{name}` {role} ({verdict.status}):\n\n```text\n{claim}{example}\n```"


def docstring(path):
    return ast.get_docstring(ast.parse(path.read_bytes()))


def cell(text):
    return re.sub(r"([|*_])", r"\\\1", text)


PAGES = {"catalogue.md": catalogue_page, "errata.md": errata_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        Path(__file__).with_name(name).write_text(page(), encoding="utf-8")
