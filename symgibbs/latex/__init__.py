"""Statements, proofs and counterexamples for a paper or a notebook."""
