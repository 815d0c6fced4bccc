"""What is wrong with a user's file, in English and in Danish."""

import tomllib
from pathlib import Path

__all__ = ["FileError", "FileWarning"]
_MESSAGES = tomllib.loads(Path(__file__).with_name("messages.toml").read_text("utf-8"))


class FileError(ValueError):
    """A file cannot be read. The message names the cause and the way out.

    Attributes
    ----------
    english, danish : str
        The message in each language. ``str(error)`` is the English one.

    Examples
    --------
    >>> FileError("the file is empty", "filen er tom").danish
    'filen er tom'
    """

    def __init__(self, english: str, danish: str) -> None:
        super().__init__(english, danish)
        self.english, self.danish = english, danish

    def __str__(self) -> str:
        return self.english


class FileWarning(FileError, UserWarning):
    """A file was read, but something in it needs a look.

    Attributes
    ----------
    english, danish : str
        The message in each language.

    Examples
    --------
    >>> print(FileWarning("row 2 is short", "række 2 er kort"))
    row 2 is short
    """


Notes = list[FileError]  # doubts, to become warnings once the file has been read


def fault(message: str, **values: object) -> FileError:
    """The error that has the name ``message`` in messages.toml."""
    texts = _MESSAGES[message]
    return FileError(texts["en"].format(**values), texts["da"].format(**values))
