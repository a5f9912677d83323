"""Messages, and output files that are whole or untouched."""

import os
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

from symgibbs.errors import InvalidInput


def complain(message: object) -> None:
    print(f"symgibbs: {message}", file=sys.stderr)


def require_writable(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse an output before any work is done for it."""
    if path.is_dir():
        raise InvalidInput(f"{path} is a folder; give the name of a file to write")
    if not path.resolve().parent.is_dir():
        raise InvalidInput(f"cannot write {path}: there is no folder {path.parent}; create it first")
    if path.exists() and any(path.samefile(source) for source in inputs):
        raise InvalidInput(f"{path} is an input, and would be overwritten; choose another name for the output")


def write_output(path: Path, content: str | bytes, inputs: Iterable[Path] = ()) -> None:
    require_writable(path, inputs)
    data = content.encode("utf-8") if isinstance(content, str) else content
    if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
        path.write_bytes(data)
        return
    target = path.resolve()
    draft = target.with_name(f".symgibbs-{os.getpid()}.tmp")
    try:
        draft.write_bytes(data)
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise InvalidInput(f"cannot write {path}: {error.strerror}") from error
    finally:
        draft.unlink(missing_ok=True)
