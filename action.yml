name: promptls
description: Check the files that configure an AI agent's prompt, and annotate the findings

inputs:
  path:
    description: The file or folder to check
    default: .
  args:
    description: More arguments for `promptls check`, separated by spaces
    default: ""
  since:
    description: A git revision. Only the findings that it does not have are reported
    default: ""
  summary:
    description: If `true`, a pull request's job summary shows what changes for each agent
    default: "false"

runs:
  using: composite
  steps:
    - name: Download the release
      id: download
      shell: bash
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
      run: bash "$GITHUB_ACTION_PATH/packaging/action/download.sh"
    - name: Restore an earlier build
      id: cache
      if: steps.download.outputs.source-digest
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/promptls
        key: promptls-${{ runner.os }}-${{ runner.arch }}-${{ steps.download.outputs.source-digest }}
    - name: Build
      id: build
      if: steps.download.outputs.source-digest && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        cargo install --locked --force --path . --root "$RUNNER_TEMP/promptls"
    # Before the check, since a job that fails saves no cache at its end.
    - name: Save the build
      if: steps.build.outcome == 'success'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/promptls
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - name: Check
      id: check
      shell: bash
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_SINCE: ${{ inputs.since }}
      run: bash "$GITHUB_ACTION_PATH/packaging/action/check.sh"
    - name: Summarise the changes
      if: ${{ !cancelled() && steps.check.outcome != 'skipped' && inputs.summary == 'true' && github.event_name == 'pull_request' }}
      shell: bash
      env:
        INPUT_PATH: ${{ inputs.path }}
        BASE_COMMIT: ${{ github.event.pull_request.base.sha }}
      run: bash "$GITHUB_ACTION_PATH/packaging/action/summary.sh"
