"""The catalogue by name: `catalogue["lemma_3"]`. A topic's file is run when a statement of it is first needed."""

import re
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any
from unicodedata import combining, normalize

from symgibbs.errors import InvalidInput
from symgibbs.identities import FOLDER
from symgibbs.statement_files import Entry, load_statements

_load = cache(load_statements)


class UnknownName(InvalidInput, KeyError):
    """A name that no statement has."""

    __str__ = InvalidInput.__str__  # a KeyError would print its message in quotes


class Catalogue(Mapping[str, Any]):
    """The statements that come with symgibbs."""

    @property
    def topics(self) -> dict[str, Path]:
        return {path.stem: path for path in sorted(FOLDER.glob("[!_]*.py"))}

    def entries(self) -> list[Entry]:
        return [entry for path in self.topics.values() for entry in _load(path)]

    def find(self, query: str) -> list[Entry]:
        """The statement of that name, or else those of that topic, or else those whose source has that label."""
        key = _key(query)
        for path in self.topics.values():
            if f"\n{query} = " in path.read_text(encoding="utf-8") and (found := _named(_load(path), query)):
                return found
        if key in self.topics:
            return _load(self.topics[key])
        entries = self.entries()
        if found := _named(entries, query) or [entry for entry in entries if _answers_to(entry, key)]:
            return found
        names = [*(entry.variable for entry in entries), *self.topics]
        raise UnknownName(f"the catalogue has nothing called {query!r}{suggestion(query, names)}")

    def __getitem__(self, name: str) -> Any:
        found = self.find(str(name))
        found = _named(found, _key(str(name))) or found
        if len(found) > 1:
            raise UnknownName(f"{name!r} fits several statements; choose from {', '.join(e.variable for e in found)}")
        return found[0].statement

    def __iter__(self) -> Iterator[str]:
        return (entry.variable for entry in self.entries())

    def __len__(self) -> int:
        return len(self.entries())

    def __repr__(self) -> str:
        return f"<the catalogue: {', '.join(self.topics)}>"


catalogue = Catalogue()


def suggestion(name: str, names: Iterable[str]) -> str:
    """The end of a message about an unknown name."""
    by_key = {_key(other): other for other in names}
    key = _key(name)
    near = get_close_matches(key, by_key) or [other for other in by_key if key and key in other][:3]
    return f"; did you mean {' or '.join(by_key[other] for other in near)}?" if near else ""


def _key(label: str) -> str:
    """A label, whatever its letter case, accents and punctuation: Lemma 3 is lemma_3."""
    letters = "".join(letter for letter in normalize("NFKD", label.casefold()) if not combining(letter))
    return "_".join(re.findall(r"[^\W\d_]+|\d+", letters))


def _named(entries: list[Entry], name: str) -> list[Entry]:
    return [entry for entry in entries if name in (entry.variable, entry.name)]


def _answers_to(entry: Entry, key: str) -> bool:
    return bool(key) and (key == _key(entry.variable) or f"_{key}_" in f"_{_key(entry.statement.source)}_")
