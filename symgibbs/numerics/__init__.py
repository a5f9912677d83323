"""Evaluation on concrete measures. It never imports the prover: two readings make a verdict trustworthy."""
