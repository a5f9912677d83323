"""Prove, refute, check and typeset identities about measures, divergences and Gibbs measures.

Names load on first use, so that the command line and the pytest plugin start without sympy.
"""

lazy from symgibbs.chains import verify_chain
lazy from symgibbs.collection import catalogue
lazy from symgibbs.errors import Divergent, InvalidInput, PrecisionNotReached, SpaceMismatch, SymgibbsError, Undefined
lazy from symgibbs.games.game import ZeroSumGame
lazy from symgibbs.language.binding import fresh_point, substitute
lazy from symgibbs.language.concrete import Channel, Finite, Table
lazy from symgibbs.language.constructions import Marginal, MeanMarginal, ProductMeasure, Pushforward
lazy from symgibbs.language.derived import DerivedMeasure, Functional
lazy from symgibbs.language.divergences import (
    KL,
    ChiSquared,
    FDivergence,
    JensenShannon,
    LautumInformation,
    MutualInformation,
    Renyi,
    SquaredHellinger,
    TotalVariation,
)
lazy from symgibbs.language.generators import Conjugate, ConjugateSlope, DivergenceGenerator, FGibbs, FNormaliser, Slope
lazy from symgibbs.language.gibbs import Gibbs, LogPartition
lazy from symgibbs.language.integrals import RN, Expect
lazy from symgibbs.language.laws import (
    Bernoulli,
    Beta,
    Binomial,
    Cauchy,
    Exponential,
    Gamma,
    Geometric,
    Laplace,
    Law,
    Normal,
    Poisson,
    Uniform,
)
lazy from symgibbs.language.measures import (
    IID,
    Dirac,
    Joint,
    Kernel,
    Measure,
    Mixture,
    Posterior,
    ProbabilityMeasure,
    WithDensity,
)
lazy from symgibbs.language.moments import Covariance, ExpectedVariation, GeneralizationError, Variance, Variation
lazy from symgibbs.language.random_variables import Entropy, Independent, Information, LawOf, Markov, random_variables
lazy from symgibbs.language.references import Counting, Lebesgue
lazy from symgibbs.language.spaces import FiniteSpace, Space
lazy from symgibbs.language.statements import Identity, Inequality, Optimum
lazy from symgibbs.numerics.digits import value_of
lazy from symgibbs.papers.formula import read_latex
lazy from symgibbs.proving.discovery import express
lazy from symgibbs.proving.rewriting import rewrite

__all__ = [
    "IID", "KL", "RN", "Bernoulli", "Beta", "Binomial", "Cauchy", "Channel", "ChiSquared", "Conjugate",
    "ConjugateSlope", "Counting", "Covariance", "DerivedMeasure", "Dirac", "DivergenceGenerator", "Divergent",
    "Entropy", "Expect", "ExpectedVariation", "Exponential", "FDivergence", "FGibbs", "FNormaliser", "Finite",
    "FiniteSpace", "Functional", "Gamma", "GeneralizationError", "Geometric", "Gibbs", "Identity", "Independent",
    "Inequality", "Information", "InvalidInput", "JensenShannon", "Joint", "Kernel", "Laplace", "LautumInformation",
    "Law", "LawOf", "Lebesgue", "LogPartition", "Marginal", "Markov", "MeanMarginal", "Measure", "Mixture",
    "MutualInformation", "Normal", "Optimum", "Poisson", "Posterior", "PrecisionNotReached", "ProbabilityMeasure",
    "ProductMeasure", "Pushforward", "Renyi", "Slope", "Space", "SpaceMismatch", "SquaredHellinger", "SymgibbsError",
    "Table", "TotalVariation", "Undefined", "Uniform", "Variance", "Variation", "WithDensity", "ZeroSumGame",
    "catalogue", "express", "fresh_point", "random_variables", "read_latex", "rewrite", "substitute", "value_of",
    "verify_chain",
]  # fmt: skip
