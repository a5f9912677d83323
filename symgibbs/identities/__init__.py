"""The catalogue's statement files, one topic each.

A wheel holds them in this folder. In a checkout they are in the top-level identities/.
"""

from pathlib import Path

FOLDER = Path(__file__).resolve().parent
if not any(FOLDER.glob("[!_]*.py")):
    FOLDER = FOLDER.parents[1] / "identities"
    __path__.append(str(FOLDER))
