"""Builds this machine's part of a release: a wheel, an archive and its checksum, npm packages and a .vsix."""

import argparse
import hashlib
import json
import os
import shutil
import tarfile
import tempfile
import zipfile
from pathlib import Path

from platforms import PLATFORMS, ROOT, VERSION, Platform, run, this_platform


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder for the packages")
    parser.add_argument("--profile", default="release", help="the cargo profile")
    arguments = parser.parse_args()
    out = arguments.out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    platform = this_platform()

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        wheel = build_wheel(platform, arguments.profile, scratch / "wheel")
        shutil.copy(wheel, out)
        contents = unpack_program(platform, wheel, scratch / "contents")
        build_archive(platform, contents, out)
        build_npm_program(platform, shutil.copytree(contents, scratch / "npm-program"), out)
        build_npm_launcher(shutil.copytree(ROOT / "packaging/npm", scratch / "npm-launcher"), out)
        build_extension(platform, contents / platform.program, out)


def build_wheel(platform: Platform, profile: str, folder: Path) -> Path:
    old_glibc = ["--zig", "--compatibility", "manylinux2014"] if platform.os == "linux" else []
    run("maturin", "build", "--profile", profile, "--out", folder, *old_glibc, cwd=ROOT)
    [wheel] = folder.glob("*.whl")
    return wheel


def unpack_program(platform: Platform, wheel: Path, folder: Path) -> Path:
    """Fills `folder` with the licence and the wheel's program, so that every package holds the same one."""
    folder.mkdir()
    program = folder / platform.program
    with zipfile.ZipFile(wheel) as files:
        [name] = [name for name in files.namelist() if name.endswith(f"/scripts/{platform.program}")]
        program.write_bytes(files.read(name))
    program.chmod(0o755)
    shutil.copy(ROOT / "LICENSE", folder)
    return folder


def build_archive(platform: Platform, contents: Path, out: Path) -> None:
    archive = out / platform.archive
    if platform.os == "win32":
        shutil.make_archive(str(archive.with_suffix("")), "zip", contents)
    else:
        # make_archive would add an entry for ".", which changes the mode of the folder that it is unpacked in.
        with tarfile.open(archive, "w:gz") as files:
            for file in sorted(contents.iterdir()):
                files.add(file, file.name)
    checksum = hashlib.sha256(archive.read_bytes()).hexdigest()
    (out / f"{platform.archive}.sha256").write_text(f"{checksum}  {platform.archive}\n", newline="\n")


def build_npm_program(platform: Platform, folder: Path, out: Path) -> None:
    manifest: dict[str, object] = {
        "name": platform.npm_package,
        "description": f"The promptls program for {platform.target}",
        "license": "MIT",
        "os": [platform.os],
        "cpu": [platform.cpu],
        "preferUnplugged": True,
    }
    if platform.os == "linux":
        manifest["libc"] = ["glibc"]
    npm_pack(manifest, folder, out)


def build_npm_launcher(folder: Path, out: Path) -> None:
    manifest = json.loads((folder / "package.json").read_text("utf-8"))
    manifest["optionalDependencies"] = {platform.npm_package: VERSION for platform in PLATFORMS}
    shutil.copy(ROOT / "LICENSE", folder)
    shutil.copy(ROOT / "README.md", folder)
    npm_pack(manifest, folder, out)


def npm_pack(manifest: dict[str, object], folder: Path, out: Path) -> None:
    manifest["version"] = VERSION
    # npm's trusted publishing requires the repository that a package was built in.
    if repository := os.environ.get("GITHUB_REPOSITORY"):
        manifest["repository"] = {"type": "git", "url": f"git+{os.environ['GITHUB_SERVER_URL']}/{repository}.git"}
    (folder / "package.json").write_text(json.dumps(manifest, indent=2) + "\n")
    run("npm", "pack", "--loglevel=warn", "--pack-destination", out, cwd=folder)


def build_extension(platform: Platform, program: Path, out: Path) -> None:
    source = ROOT / "editors/vscode"
    run("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error", cwd=source)
    run("npm", "run", "package", "--", "--server", program, "--out", out / platform.extension, cwd=source)


if __name__ == "__main__":
    main()
