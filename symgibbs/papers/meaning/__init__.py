"""From the tree of a formula, and what is known at its place, to a statement."""
