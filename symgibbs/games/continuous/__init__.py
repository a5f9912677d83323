"""Games whose channel has infinitely many outputs, or irrational probabilities, in ball arithmetic."""
