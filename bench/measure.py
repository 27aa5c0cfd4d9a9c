"""What every case shares: where it runs, what it yields, and how it fails."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator
from dataclasses import dataclass
from pathlib import Path

from bench.inputs import Tree


class WrongAnswerError(Exception):
    """The program did not do the work, so its time means nothing."""


def require(condition: object, what: str, answer: object) -> None:
    if not condition:
        raise WrongAnswerError(f"expected {what}, got {str(answer)[:400]}")


@dataclass(frozen=True)
class Subject:
    """The program under test, and the files that it runs on."""

    program: Path
    tree: Tree

    @property
    def environment(self) -> dict[str, str]:
        """Keeps the real user's homes and settings out of the run."""
        inherited = {name: value for name, value in os.environ.items() if name.upper() in ("PATH", "SYSTEMROOT")}
        return inherited | {"HOME": str(self.tree.user), "USERPROFILE": str(self.tree.user)}


@dataclass(frozen=True)
class Sample:
    """One checked answer."""

    seconds: float
    answer_bytes: int


#: Yields for as long as it is asked, and cleans up when it is closed.
Samples = Generator[Sample, None, None]
Case = Callable[[Subject], Samples]
