"""Prove, refute, check and typeset identities about measures, divergences and Gibbs measures.

Names load on first use, so that the command line and the pytest plugin start without sympy.
"""

from importlib import import_module
from typing import Any

_MODULES = {
    "errors": "SymgibbsError InvalidInput SpaceMismatch Undefined Divergent PrecisionNotReached",
    "language.spaces": "Space FiniteSpace",
    "language.binding": "substitute fresh_point",
    "language.measures": "Measure ProbabilityMeasure Kernel WithDensity Mixture Joint Posterior IID Dirac",
    "language.integrals": "Expect RN",
    "language.derived": "Functional DerivedMeasure",
    "language.constructions": "ProductMeasure Pushforward Marginal MeanMarginal",
    "language.gibbs": "Gibbs LogPartition",
    "language.moments": "Variance Covariance Variation ExpectedVariation GeneralizationError",
    "language.divergences": "KL FDivergence Renyi TotalVariation ChiSquared SquaredHellinger JensenShannon "
    "MutualInformation LautumInformation",
    "language.generators": "DivergenceGenerator Slope Conjugate ConjugateSlope FGibbs FNormaliser",
    "language.concrete": "Finite Channel Table",
    "language.references": "Lebesgue Counting",
    "language.laws": "Normal Exponential Gamma Beta Laplace Uniform Cauchy Bernoulli Binomial Poisson Geometric Law",
    "language.statements": "Identity Inequality Optimum",
    "language.random_variables": "random_variables Entropy Information Markov Independent LawOf",
    "numerics.digits": "value_of",
    "proving.discovery": "express",
    "proving.rewriting": "rewrite",
    "chains": "verify_chain",
    "games.game": "ZeroSumGame",
    "papers.formula": "read_latex",
    "collection": "catalogue",
}
_HOME = {name: module for module, names in _MODULES.items() for name in names.split()}

__all__ = list(_HOME)


def __getattr__(name: str) -> Any:
    if name not in _HOME:
        raise AttributeError(f"module 'symgibbs' has no attribute {name!r}")
    return getattr(import_module(f"symgibbs.{_HOME[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOME)
