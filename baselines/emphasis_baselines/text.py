"""Read a user's text file."""

from pathlib import Path

from emphasis_scorer import InputError


def read_text(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text:
        raise InputError(f"{path} is not UTF-8 text. Save it as plain text in UTF-8.")
    return text
