from symgibbs.language.notation import formula


def in_own_notation(term, spelling, original=None):
    return formula(term)
