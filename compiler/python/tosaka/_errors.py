"""Exceptions and warnings. Their messages are what the command prints."""

import inspect
import warnings


class Error(Exception):
    """The base of tosaka's exceptions."""


class ModelError(Error, ValueError):
    """The model is malformed, or uses something unsupported."""


class OptionError(Error, ValueError):
    """An option has a value that it cannot have."""


class InputError(Error, ValueError):
    """An array does not fit the model, or there are too many or too few."""


class RunError(Error, RuntimeError):
    """The inputs made the model do something undefined, such as divide by zero."""


class HostError(Error, OSError):
    """This machine could not read or write a file, or build or load the compiled code."""


class TosakaWarning(UserWarning):
    """What the command would print as a warning."""


def warn(message: str) -> None:
    """Blames the first caller outside the package."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message.removeprefix("warning: "), TosakaWarning, stacklevel=level)
