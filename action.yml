name: promptls
description: Check the files that configure an AI agent's prompt, and annotate the findings

inputs:
  path:
    description: The file or folder to check
    default: .
  args:
    description: More arguments for `promptls check`, separated by spaces
    default: ""

runs:
  using: composite
  steps:
    - name: Identify the source
      id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find Cargo.* cli lint lsp schemas -type f | LC_ALL=C sort | git hash-object --stdin-paths | git hash-object --stdin)
        echo "digest=$digest" >> "$GITHUB_OUTPUT"
    - name: Restore the binary
      id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/promptls
        key: promptls-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - name: Build the binary
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        cargo install --locked --path . --root "$RUNNER_TEMP/promptls"
    # Before the check, since a job that fails saves no cache at its end.
    - name: Save the binary
      if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/promptls
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - name: Check
      shell: bash
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_ARGS: ${{ inputs.args }}
      run: |
        set -f
        # shellcheck disable=SC2086
        "$RUNNER_TEMP/promptls/bin/promptls" check --output-format github $INPUT_ARGS -- "$INPUT_PATH"
