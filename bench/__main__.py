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
from bench.measure import Case, Subject, WrongAnswerError

SCALES = (1, 10)
FRAME_MS = 16
#: Ten times the input may cost this many times the time: linear, with room for noise and colder caches.
GROWTH_LIMIT = 12
#: Servers started for the time of a first request.
NEW_SERVERS = 5



def main() -> int:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    parser.add_argument("program", type=Path, help="a release build of promptls")
    parser.add_argument("--only", default="", metavar="TEXT", help="run the cases whose name holds this text")
    parser.add_argument("--samples", type=int, default=21, metavar="N", help="for each case and size (default: 21)")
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
    is_request = name in editor.CASES and not name.startswith("start")
    try:
        (small, _), (large, answer_bytes) = (measure(case, subject, count) for subject in subjects)
        first_ms = measure_first(case, subjects[-1]) if is_request else None
    except WrongAnswerError as error:
        print(f"| {name} | | | | | | | wrong answer |", flush=True)
        print(f"{name}: {error}", file=sys.stderr)
        return 2
    small_ms, large_ms = statistics.median(small), statistics.median(large)
    growth = large_ms / small_ms
    targets = {"frame": first_ms is not None and max(first_ms, large_ms) > FRAME_MS, "growth": growth > GROWTH_LIMIT}
    missed = ", ".join(target for target, is_missed in targets.items() if is_missed)
    first = "" if first_ms is None else f"{first_ms:.2f}"
    figures = f"{small_ms:.2f} | {large_ms:.2f} | {max(large):.2f} | {first} | {growth:.1f} | {answer_bytes / 1024:.1f}"
    print(f"| {name} | {figures} | {missed} |", flush=True)
    return int(bool(missed))


def measure(case: Case, subject: Subject, count: int) -> tuple[list[float], int]:
    """Each sample's milliseconds, after one that warms the file cache, and the size of the largest answer."""
    with closing(case(subject)) as stream:
        samples = list(islice(stream, 1, count + 1))
    return [sample.seconds * 1000 for sample in samples], max(sample.answer_bytes for sample in samples)


def measure_first(case: Case, subject: Subject) -> float:
    """The median milliseconds of the sample that `measure` drops: a new server has yet to index and watch the home."""
    seconds = []
    for _ in range(NEW_SERVERS):
        with closing(case(subject)) as stream:
            seconds.append(next(stream).seconds)
    return statistics.median(seconds) * 1000


if __name__ == "__main__":
    sys.exit(main())
