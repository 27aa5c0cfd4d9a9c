#!/usr/bin/env bash
# Runs `promptls check` with the action's inputs.
source "$(dirname "$0")/common.sh"

arguments=(--output-format github)
if [[ $INPUT_SINCE ]]; then
    root=$(repository_root)
    since=$(commit_of "$root" "$INPUT_SINCE")
    arguments+=(--since "$since")
fi

set -f
# shellcheck disable=SC2086 # The input is a list of words.
promptls check "${arguments[@]}" $INPUT_ARGS -- "$INPUT_PATH"
