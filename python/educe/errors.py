"""The library's failures as exceptions, and its notices as warnings."""

from __future__ import annotations


class Error(Exception):
    """`line` and `column` count from 1, and are 0 if the failure has no place."""

    def __init__(self, message: str, line: int = 0, column: int = 0):
        super().__init__(message)
        self.line = line
        self.column = column


class InputError(Error, ValueError):
    """A rule, grammar, label, option or data file is wrong."""


class FileError(Error, OSError):
    """The system refused a read or a write."""


class OutOfMemoryError(Error, MemoryError):
    """An allocation failed."""


class LimitError(Error):
    """A stated limit or budget was reached."""


class StaleError(Error):
    """An index or cache is damaged, or belongs to other input."""


class OracleError(Error):
    """An oracle cannot start or cannot be trusted."""


class Notice(UserWarning):
    """Something that is worth knowing and is no failure, such as a crash of the oracle."""
