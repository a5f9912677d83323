"""Time to read and to check generated papers of 200 and 2,000 steps. No two sections share a name or a formula.

python benchmarks/papers.py [STEPS ...]
"""

import sys
from pathlib import Path
from string import Template
from tempfile import TemporaryDirectory
from time import process_time

from symgibbs.papers import read_paper

PREAMBLE = r"""\documentclass{article}
\newcommand{\KL}[2]{D\left(#1 \,\middle\|\, #2\right)} \newcommand{\E}{\mathbb{E}}
\begin{document}
"""
STEPS_IN_SECTION = 10
SECTION = Template(r"""
\section{Part $k}
$prose
\begin{lemma}
% symgibbs: probability P_{$k}, p_{$k}(x, z), q_{$k}(z)
% symgibbs: measure Q_{$k}
% symgibbs: function h_{$k}(y)
% symgibbs: assume P_{$k} \ll Q_{$k}, t > 0, p_{$k}(x, z) > 0, X_{$k} \to Y_{$k} \to Z_{$k}
\begin{align*}
K_{$k}(t) &\triangleq \log \int e^{-$k t h_{$k}(y)} \, dQ_{$k}(y), \\
\frac{dG_{$k}}{dQ_{$k}}(y) &\triangleq \exp(-$k t h_{$k}(y) - K_{$k}(t)).
\end{align*}
\begin{align}
\KL{P_{$k}}{G_{$k}} &= \int \log \frac{dP_{$k}}{dG_{$k}}(y) \, dP_{$k}(y) \\
&= \KL{P_{$k}}{Q_{$k}} - \int \log \frac{dG_{$k}}{dQ_{$k}} \, dP_{$k} \\
&= \KL{P_{$k}}{Q_{$k}} + $k t \, \E_{P_{$k}}[h_{$k}] + K_{$k}(t) \\
&\ge 0.
\end{align}
\begin{align}
\log p_{$k}(x) &= \sum_z q_{$k}(z) \log \frac{p_{$k}(x, z)}{p_{$k}(z \mid x)} \\
&= \E_{z \sim q_{$k}} \log \frac{p_{$k}(x, z)}{q_{$k}(z)} + \KL{q_{$k}(z)}{p_{$k}(z \mid x)} \\
&= \E_{z \sim q_{$k}}[\log p_{$k}(x, z)] + \KL{q_{$k}(z)}{p_{$k}(z \mid x)}. % wrong
\end{align}
\begin{align}
I(X_{$k}; Z_{$k}) &\le I(X_{$k}; Y_{$k}, Z_{$k}) = I(X_{$k}; Y_{$k}) \le H(Y_{$k}).
\end{align}
\end{lemma}
""")


def measure(steps: int, folder: Path) -> None:
    path = folder / f"paper-{steps}.tex"
    prose = "Some prose, with $x$ and $\\lambda > 0$ in it, stands between the displays. " * 20
    sections = (SECTION.substitute(k=k + 1, prose=prose) for k in range(steps // STEPS_IN_SECTION))
    path.write_text(PREAMBLE + "".join(sections) + "\\end{document}\n", encoding="utf-8")
    started = process_time()
    paper = read_paper(path)
    read = process_time()
    report = paper.check()
    checked = process_time()
    report.text()
    counts = ", ".join(f"{count} {status}" for status, count in report.counts.items() if count)
    print(
        f"{len(report.results):5} steps, {path.stat().st_size // 1000:4} kB: read {read - started:5.1f} s, "
        f"check {checked - read:5.1f} s, report with repairs {process_time() - checked:5.1f} s ({counts})"
    )


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        for size in [int(argument) for argument in sys.argv[1:]] or [200, 2000]:
            measure(size, Path(folder))
