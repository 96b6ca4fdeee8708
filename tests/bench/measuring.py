"""The time and memory that a command takes."""

import os
import sys
import time
from pathlib import Path
from typing import NamedTuple

TOSAKA = str(Path(__file__).resolve().parents[2] / "target/release/tosaka")
# The unit of ru_maxrss.
RSS_BYTES = 1 if sys.platform == "darwin" else 1024
SILENCE = (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)


class Cost(NamedTuple):
    wall_ms: float
    cpu_ms: float
    peak_mib: float


def measure(command: list[str]) -> Cost:
    start = time.perf_counter()
    try:
        process = os.posix_spawnp(command[0], command, os.environ, file_actions=[SILENCE])
    except OSError as error:
        sys.exit(f"cannot run {command[0]}: {error.strerror}")
    _, status, usage = os.wait4(process, 0)
    wall = time.perf_counter() - start
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(1e3 * wall, 1e3 * cpu, usage.ru_maxrss * RSS_BYTES / 2**20)
