"""The platforms of a release, and the names of their files."""

import subprocess
import tomllib
from dataclasses import dataclass
from pathlib import Path
from shutil import which

ROOT = Path(__file__).resolve().parent.parent
VERSION: str = tomllib.loads((ROOT / "Cargo.toml").read_text("utf-8"))["workspace"]["package"]["version"]


@dataclass(frozen=True)
class Platform:
    """A Rust target, with Node's names for its system and processor."""

    target: str
    os: str
    cpu: str

    @property
    def program(self) -> str:
        return "promptls.exe" if self.os == "win32" else "promptls"

    @property
    def archive(self) -> str:
        return f"promptls-{self.target}.{'zip' if self.os == 'win32' else 'tar.gz'}"

    @property
    def npm_package(self) -> str:
        return f"promptls-{self.os}-{self.cpu}"

    @property
    def extension(self) -> str:
        return f"promptls-{self.os}-{self.cpu}.vsix"


PLATFORMS = [
    Platform("x86_64-unknown-linux-gnu", "linux", "x64"),
    Platform("aarch64-unknown-linux-gnu", "linux", "arm64"),
    Platform("x86_64-apple-darwin", "darwin", "x64"),
    Platform("aarch64-apple-darwin", "darwin", "arm64"),
    Platform("x86_64-pc-windows-msvc", "win32", "x64"),
]


def this_platform() -> Platform:
    target = subprocess.check_output(["rustc", "--print", "host-tuple"], text=True).strip()
    for platform in PLATFORMS:
        if platform.target == target:
            return platform
    raise SystemExit(f"Releases have no package for {target}.")


def run(program: str, *arguments: str | Path, cwd: Path) -> None:
    # Windows finds `npm.cmd` only by its full name.
    subprocess.run([which(program) or program, *arguments], cwd=cwd, check=True)
