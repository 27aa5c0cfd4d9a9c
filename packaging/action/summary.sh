#!/usr/bin/env bash
# Writes what a pull request changes for each agent to the job summary.
source "$(dirname "$0")/common.sh"

root=$(repository_root)
cd "$root"

# The default checkout is a merge into the base branch, which may have moved on from the commit that the event names.
if [[ $GITHUB_REF == refs/pull/*/merge && $(git rev-parse HEAD) == "$GITHUB_SHA" ]]; then
    # A shallow clone has no HEAD^, but the commit still names its parents.
    base=$(git cat-file commit HEAD | sed -n '2s/^parent //p')
    base=$(commit_of . "$base")
else
    base=$(commit_of . "$BASE_COMMIT")
    if ! base=$(git merge-base HEAD "$base"); then
        echo "::error::The summary needs the commit that this branch started from. Check out with fetch-depth: 0."
        exit 1
    fi
fi

promptls diff "$base" --output-format markdown >>"$GITHUB_STEP_SUMMARY"
