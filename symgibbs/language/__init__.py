"""Spaces, measures, functionals and statements as sympy nodes. Building a term does no mathematics."""
