def find_certificate(statement, outcome, deadline):
    return None
