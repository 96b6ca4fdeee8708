"""Virtual environments in the user's cache folder."""

import hashlib
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "tosaka-race"


class Failure(Exception):
    """Something that the user is told in a sentence, without a traceback."""


def run_script(main: Callable[[], int | None]) -> None:
    """Exits with the status that `main` returns, or with its failure."""
    try:
        sys.exit(main())
    except (Failure, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def for_racing() -> Path:
    return python_with("race", "--no-deps")


def for_building() -> Path:
    return python_with("build")


def for_fetching() -> Path:
    return python_with("fetch")


def python_with(purpose: str, *pip_flags: str) -> Path:
    """The Python of an environment that holds `requirements-PURPOSE.txt`, made if need be."""
    requirements = HERE / f"requirements-{purpose}.txt"
    folder = CACHE / f"{purpose}-environment"
    python, installed = folder / "bin/python", folder / "installed.txt"
    if not (python.exists() and installed.exists() and installed.read_text() == requirements.read_text()):
        progress(f"installing {requirements.name} in {folder}")
        output_of(sys.executable, "-m", "venv", "--clear", folder)
        output_of(python, "-m", "pip", "install", "--no-compile", *pip_flags, "-r", requirements)
        installed.write_text(requirements.read_text())
    return python


def output_of(*command: str | Path, variables: dict[str, str] | None = None) -> str:
    try:
        done = subprocess.run(
            command, capture_output=True, check=False, text=True, errors="replace", env=os.environ | (variables or {})
        )
    except OSError as error:
        raise Failure(f"cannot run {command[0]}: {error.strerror}") from error
    if done.returncode != 0:
        last_words = "\n".join(line[:200] for line in done.stderr.strip().splitlines()[-12:])
        raise Failure(f"{Path(command[0]).name} ended with status {done.returncode}:\n{last_words}")
    return done.stdout


def digest(*files: Path) -> str:
    """A name for what is made from these files."""
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
