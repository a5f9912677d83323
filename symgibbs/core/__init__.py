"""The trusted part: the normal form, its side conditions, and the check of a certificate."""
