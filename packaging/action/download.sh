#!/usr/bin/env bash
# Installs the release's program if the action's revision is a release. Otherwise it outputs `source-digest`, to ask for a build.
set -euo pipefail
cd "$GITHUB_ACTION_PATH"

tag=v$(sed -n '/^\[workspace.package\]/,/^\[/s/^version = "\(.*\)"/\1/p' Cargo.toml)
repository=$GITHUB_SERVER_URL/$ACTION_REPOSITORY

# The action may be pinned to the tag, or to the tag's commit.
is_release() {
    [[ $ACTION_REF == "$tag" ]] && return
    [[ $ACTION_REF =~ ^[0-9a-f]{40}$ ]] || return 1
    local commits
    commits=$(GIT_TERMINAL_PROMPT=0 git ls-remote "$repository" "refs/tags/$tag" "refs/tags/$tag^{}") || return 1
    [[ $commits == *"$ACTION_REF"* ]]
}

ask_for_a_build() {
    local digest
    digest=$(find Cargo.* cli lint lsp schemas -type f | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
    echo "source-digest=$digest" >>"$GITHUB_OUTPUT"
    exit 0
}

download() {
    curl --fail --silent --show-error --location --retry 3 "$repository/releases/download/$tag/$1" >"$RUNNER_TEMP/$1"
}

case $RUNNER_OS-$RUNNER_ARCH in
Linux-X64) archive=promptls-x86_64-unknown-linux-gnu.tar.gz ;;
Linux-ARM64) archive=promptls-aarch64-unknown-linux-gnu.tar.gz ;;
macOS-X64) archive=promptls-x86_64-apple-darwin.tar.gz ;;
macOS-ARM64) archive=promptls-aarch64-apple-darwin.tar.gz ;;
Windows-X64) archive=promptls-x86_64-pc-windows-msvc.zip ;;
*) ask_for_a_build ;;
esac
is_release || ask_for_a_build

if ! download "$archive" || ! download "$archive.sha256"; then
    echo "::warning::Release $tag of promptls could not be downloaded, so it is built from source."
    ask_for_a_build
fi

cd "$RUNNER_TEMP"
stated=$(cut -d' ' -f1 "$archive.sha256")
# The three systems have no other SHA-256 program in common.
actual=$(openssl dgst -sha256 -r "$archive" | cut -d' ' -f1)
if [[ $actual != "$stated" ]]; then
    echo "::error::$archive of release $tag does not match its checksum."
    exit 1
fi

mkdir -p promptls/bin
case $archive in
*.zip) unzip -q -o "$archive" -d promptls/bin ;;
*) tar -xzf "$archive" -C promptls/bin ;;
esac
