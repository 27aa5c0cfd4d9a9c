"""What the differential runs share: their arguments, cases on disk, and the binary."""

import argparse
import json
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any


def arguments(description: str | None) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("binary", type=lambda path: Path(path).resolve(), help="the promptls to test")
    parser.add_argument("--cases", type=int, default=2000, help="how many of each kind")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="write the cases under this new folder and leave them")
    return parser.parse_args()


def write(folder: Path, files: dict[str, str]) -> Path:
    for name, text in {".git/HEAD": "", **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def promptls(binary: Path, folder: Path, home: Path, *words: str) -> dict[str, Any]:
    """The JSON that a command prints, or nothing if it could not run."""
    command = [str(binary), *words, "--output-format", "json"]
    done = subprocess.run(command, cwd=folder, env={"HOME": str(home)}, capture_output=True, timeout=300)
    if done.returncode not in (0, 1, 2) or b"panicked" in done.stderr:
        raise RuntimeError(f"{command} crashed in {folder}: {done.stderr.decode()}")
    answer: dict[str, Any] = json.loads(done.stdout or "{}")
    return answer


def errors(report: dict[str, Any]) -> list[dict[str, Any]]:
    return [found for found in report["diagnostics"] if found["severity"] == "error"]


class Tally:
    def __init__(self) -> None:
        self.counts: Counter[tuple[str, str]] = Counter()

    def add(self, kind: str, outcome: str, detail: object = None) -> None:
        self.counts[kind, outcome] += 1
        if detail is not None:
            print(f"{kind}: {outcome}: {detail}")

    def verdict(self, kind: str, case: str, refusal: str | None, error: str | None) -> None:
        """Compares the host's `refusal` with our `error`."""
        if (refusal is None) == (error is None):
            self.add(kind, "both accept" if error is None else "both refuse")
        else:
            self.add(kind, "missed error" if error is None else "false error", f"{case}: {error or refusal}")

    def finish(self) -> int:
        """Prints the counts. The exit status is 1 if there was a false error."""
        for (kind, outcome), count in sorted(self.counts.items()):
            print(f"{count:6} {kind}: {outcome}")
        return int(any(outcome == "false error" for _, outcome in self.counts))
