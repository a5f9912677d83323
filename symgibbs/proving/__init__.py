"""Untrusted search. Whatever it finds, the core checks."""
