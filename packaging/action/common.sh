# shellcheck shell=bash
set -euo pipefail

promptls() {
    "$RUNNER_TEMP/promptls/bin/promptls" "$@"
}

# The root of the repository that holds the checked path.
repository_root() {
    local folder=$INPUT_PATH
    [[ -d $folder ]] || folder=$(dirname -- "$folder")
    git -C "$folder" rev-parse --show-toplevel
}

# commit_of ROOT REVISION: prints the revision's commit, and fetches it if the checkout lacks it, as a shallow one does.
commit_of() {
    local root=$1 revision=$2 fetch=(fetch --quiet --no-tags)
    git -C "$root" rev-parse --quiet --verify --end-of-options "$revision^{commit}" && return
    # A depth would cut the history of a full clone, which later steps may need.
    [[ $(git -C "$root" rev-parse --is-shallow-repository) == false ]] || fetch+=(--depth=1)
    if ! git -C "$root" "${fetch[@]}" -- origin "${revision#origin/}"; then
        echo "::error::The revision to compare with could not be fetched. Check its name, or check out with fetch-depth: 0." >&2
        return 1
    fi
    git -C "$root" rev-parse --verify 'FETCH_HEAD^{commit}'
}
