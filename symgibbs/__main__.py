"""`python -m symgibbs`."""

from symgibbs.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
