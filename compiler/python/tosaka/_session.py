"""Running a model."""

from typing import Self, Unpack

from . import _native
from ._options import SessionOptions, flags
from ._results import ModelLike, Port, load, parse


class Session(_native.Session):
    """A model that is compiled for this machine and loaded, ready to `run`.

    `model` is a path or the contents of a file. The options are the flags of `tosaka run`, such as `threads=4`.
    Builds are kept in tosaka's cache. With no C compiler it warns, and uses the interpreter.

    Threads may share a session. Their calls run at once, unless the model has state.
    """

    inputs: list[Port]
    outputs: list[Port]

    def __new__(cls, model: ModelLike, **options: Unpack[SessionOptions]) -> Self:
        chosen = flags(options, SessionOptions)
        session = super().__new__(cls, load(model), chosen)
        edges = parse(session._edges)
        session.inputs, session.outputs = Port._each(edges["inputs"]), Port._each(edges["outputs"])
        return session

    def __init__(self, model: ModelLike, **options: Unpack[SessionOptions]) -> None:
        """`__new__` has done all, as it must for a class with a native base."""

    def __repr__(self) -> str:
        return f"Session(target={self.target!r}, inputs={self.inputs}, outputs={self.outputs})"
