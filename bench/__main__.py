"""Times every feature of promptls on a small input and on one ten times its size, and prints a Markdown table.

Exits 1 if a target is missed, and 2 if an answer is wrong.
"""

from __future__ import annotations

import argparse
import statistics
import sys
import tempfile
from contextlib import closing
from itertools import islice
from pathlib import Path

from bench import commands, editor
from bench.inputs import Tree
from bench.measure import Case, Sample, Subject, WrongAnswerError

SCALES = (1, 10)
FRAME_MS = 16
#: Ten times the input may cost this many times the time: linear, with room for noise and colder caches.
GROWTH_LIMIT = 12
#: The sizes take turns, so that a busy spell on the machine does not fall on one of them alone.
ROUNDS = 5


def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    parser.add_argument("program", type=Path, help="a release build of promptls")
    parser.add_argument("--only", default="", metavar="TEXT", help="run the cases whose name holds this text")
    parser.add_argument("--samples", type=int, default=5, metavar="N", help="in each round of a case (default: 5)")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="write the inputs here and leave them, to profile on")
    options = parser.parse_args()
    cases = {name: case for name, case in (editor.CASES | commands.CASES).items() if options.only in name}
    if not options.program.is_file():
        parser.error(f"{options.program} is not a file")
    if not cases or options.samples < 1:
        parser.error("there is nothing to run")

    print("| Case | Small, ms | Large, ms | Large, slowest | Large, first | Growth | Answer, KiB | Missed |")
    print("|---|--:|--:|--:|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory() as scratch:
        root = (options.keep or Path(scratch)).resolve()
        subjects = [Subject(options.program.resolve(), Tree(root / f"x{scale}", scale)) for scale in SCALES]
        for subject in subjects:
            # Projects are joined to the user's home, so a case's time must not depend on which ran before it.
            _ = subject.tree.home
        return max(report(name, case, subjects, options.samples) for name, case in cases.items())


def report(name: str, case: Case, subjects: list[Subject], count: int) -> int:
    """Prints a case's row, and returns its exit status."""
    try:
        small, large = zip(
            *([measure(case, subject, count) for subject in subjects] for _ in range(ROUNDS)), strict=True
        )
    except WrongAnswerError as error:
        print(f"| {name} | | | | | | | wrong answer |", flush=True)
        print(f"{name}: {error}", file=sys.stderr)
        return 2
    # A round's first sample warms the file cache, or finds a server that has yet to index and watch the home.
    small_later, large_later = ([sample for _, *later in rounds for sample in later] for rounds in (small, large))
    small_ms, large_ms, first_ms = map(median_ms, (small_later, large_later, [first for first, *_ in large]))
    growth = large_ms / small_ms
    is_request = name in editor.CASES and not name.startswith("start")
    targets = {"frame": is_request and max(first_ms, large_ms) > FRAME_MS, "growth": growth > GROWTH_LIMIT}
    missed = ", ".join(target for target, is_missed in targets.items() if is_missed)
    slowest_ms = max(sample.seconds for sample in large_later) * 1000
    answer_kib = max(sample.answer_bytes for sample in large_later) / 1024
    first = f"{first_ms:.2f}" if is_request else ""
    figures = f"{small_ms:.2f} | {large_ms:.2f} | {slowest_ms:.2f} | {first} | {growth:.1f} | {answer_kib:.1f}"
    print(f"| {name} | {figures} | {missed} |", flush=True)
    return int(bool(missed))


def measure(case: Case, subject: Subject, count: int) -> list[Sample]:
    """One round: a first sample and `count` more, from a new server if the case has one."""
    with closing(case(subject)) as stream:
        return list(islice(stream, count + 1))


def median_ms(samples: list[Sample]) -> float:
    return statistics.median(sample.seconds for sample in samples) * 1000


if __name__ == "__main__":
    sys.exit(main())
