"""From the files of a paper to the trees of its formulas. No mathematics is done here."""
