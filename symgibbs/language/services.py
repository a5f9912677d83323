"""The one door from the language to the rooms above it.

`statement.verify()` and `expr.evalf()` are methods for the user's convenience. The code behind them imports the
language, so it loads when it is first called.
"""

lazy from symgibbs.latex.export import (
    counterexample_markdown,
    proof_markdown,
    statement_latex,
    statement_markdown,
    verdict_markdown,
)
lazy from symgibbs.numerics.checking import check
lazy from symgibbs.numerics.closed_forms import closed_form
lazy from symgibbs.numerics.digits import evalf
lazy from symgibbs.proving.corollaries import tidied
lazy from symgibbs.proving.residual import simplify
lazy from symgibbs.repairs import repairs
lazy from symgibbs.verdict import verify
