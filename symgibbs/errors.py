"""The errors that symgibbs raises. Each message names the place, the cause and the remedy."""


class SymgibbsError(Exception):
    """The base of every error of ours."""


class InvalidInput(SymgibbsError, ValueError):
    """A term, a statement, an instance or a file that cannot be used as it is written."""


class SpaceMismatch(InvalidInput, TypeError):
    """A point or a measure on the wrong space."""


class Undefined(SymgibbsError, ArithmeticError):
    """An expression with no value: a division by zero, oo - oo, a density that does not exist."""


class Divergent(Undefined):
    """A partition function is infinite, so the measure that it normalises does not exist."""


class PrecisionNotReached(SymgibbsError, ArithmeticError):
    """The requested digits could not be made certain."""


class InternalError(SymgibbsError):
    """The prover and the evaluator disagree: a fault in symgibbs, never a verdict."""
