"""Installs each package of build.py outside the checkout, with no Rust on PATH, and runs `check` and the server."""

import argparse
import hashlib
import json
import os
import shutil
import subprocess
import tempfile
import threading
import venv
from pathlib import Path
from typing import IO, Any

from platforms import VERSION, Platform, run, this_platform

FAULTY_CONFIG = '[prompt.overrides.fields]\n"system.codign" = "Test first."\n'
PATIENCE_SECONDS = 120


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", type=Path, help="the folder that build.py filled")
    packages = parser.parse_args().packages.resolve()
    platform = this_platform()
    folders = os.environ["PATH"].split(os.pathsep)
    os.environ["PATH"] = os.pathsep.join(folder for folder in folders if not shutil.which("cargo", path=folder))

    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        config = scratch / "用户 目录" / "config.toml"
        config.parent.mkdir()
        config.write_text(FAULTY_CONFIG)
        os.environ["KIKI_HOME"] = str(config.parent)

        installers = {"archive": from_archive, "wheel": from_wheel, "npm": from_npm, "extension": from_extension}
        for name, install in installers.items():
            (scratch / name).mkdir()
            for program in install(platform, packages, scratch / name):
                verify_command_line(program, config)
                verify_server(program, config)
                print(f"ok: {program.relative_to(scratch)}", flush=True)


def from_archive(platform: Platform, packages: Path, folder: Path) -> list[Path]:
    archive = packages / platform.archive
    stated = (packages / f"{platform.archive}.sha256").read_text().split()
    assert stated == [hashlib.sha256(archive.read_bytes()).hexdigest(), archive.name], stated
    shutil.unpack_archive(archive, folder)
    return [folder / platform.program]


def from_wheel(platform: Platform, packages: Path, folder: Path) -> list[Path]:
    venv.create(folder, with_pip=True)
    programs = folder / ("Scripts" if platform.os == "win32" else "bin")
    options: list[str | Path] = ["--quiet", "--disable-pip-version-check", "--no-index", "--find-links", packages]
    run(str(programs / "pip"), "install", *options, "promptls", cwd=folder)
    return [programs / platform.program]


def from_npm(platform: Platform, packages: Path, folder: Path) -> list[Path]:
    (folder / "package.json").write_text("{}")
    tarballs = [packages / f"{name}-{VERSION}.tgz" for name in ["promptls", platform.npm_package]]
    run("npm", "install", "--offline", "--no-audit", "--no-fund", *tarballs, cwd=folder)
    launcher = folder / "node_modules/.bin" / ("promptls.cmd" if platform.os == "win32" else "promptls")
    # The VS Code extension runs the second one.
    return [launcher, folder / "node_modules" / platform.npm_package / platform.program]


def from_extension(platform: Platform, packages: Path, folder: Path) -> list[Path]:
    shutil.unpack_archive(packages / platform.extension, folder, "zip")
    version = json.loads((folder / "extension/package.json").read_text("utf-8"))["version"]
    assert version == VERSION, version
    program = folder / "extension/server" / platform.program
    # Python drops the modes of a zip file's entries, which VS Code keeps.
    program.chmod(0o755)
    return [program]


def verify_command_line(program: Path, config: Path) -> None:
    version = subprocess.check_output([program, "--version"], text=True)
    assert version.split() == ["promptls", VERSION], version
    check = subprocess.run([program, "check"], cwd=config.parent, capture_output=True, check=False)
    assert check.returncode == 1 and b"unknown-field" in check.stdout, check


def verify_server(program: Path, config: Path) -> None:
    with subprocess.Popen([program, "server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdin and server.stdout
        watchdog = threading.Timer(PATIENCE_SECONDS, server.terminate)
        watchdog.daemon = True
        watchdog.start()

        send(server.stdin, id=1, method="initialize", params={"capabilities": {}, "rootUri": config.parent.as_uri()})
        receive(server.stdout, "id", 1)
        send(server.stdin, method="initialized", params={})
        document = {"uri": config.as_uri(), "languageId": "toml", "version": 1, "text": FAULTY_CONFIG}
        send(server.stdin, method="textDocument/didOpen", params={"textDocument": document})
        published = receive(server.stdout, "method", "textDocument/publishDiagnostics")
        assert "unknown-field" in [found["code"] for found in published["params"]["diagnostics"]], published

        send(server.stdin, id=2, method="shutdown")
        receive(server.stdout, "id", 2)
        send(server.stdin, method="exit")
        server.stdin.close()
        assert server.wait() == 0, server.returncode
        watchdog.cancel()


def send(stream: IO[bytes], **message: object) -> None:
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    stream.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
    stream.flush()


def receive(stream: IO[bytes], key: str, value: object) -> dict[str, Any]:
    """Reads up to the first message that has this value."""
    while header := stream.readline():
        stream.readline()
        message: dict[str, Any] = json.loads(stream.read(int(header.removeprefix(b"Content-Length:"))))
        if message.get(key) == value:
            return message
    raise AssertionError(f"The server ended before a message with {key} {value}.")


if __name__ == "__main__":
    main()
