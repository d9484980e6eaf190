name: GTP gate
description: Judges PRs with `gtp gate`, and posts the answer as the commit status `gtp-gate`

inputs:
  authors:
    description: The logins whose Records count, as for `gtp gate --authors`
    default: ""
  allow-unmanaged:
    description: Pass a PR that has no task (true or false)
    default: "false"
  lang:
    description: The language of the log and the status (en or ja)
    default: en
  install-only:
    description: Put `gtp` on the PATH of later steps, and judge nothing (true or false)
    default: "false"
  token:
    description: The token that reads the repository and posts the status
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    # This comes first, so that an earlier pass is withdrawn even if the installation fails.
    - name: Mark the commits to judge as pending
      id: begin
      if: inputs.install-only != 'true'
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        GTP_LANG: ${{ inputs.lang }}
      run: bash "$GITHUB_ACTION_PATH/action/gate.sh" begin

    - name: Download gtp
      id: download
      if: steps.begin.outputs.idle != 'true'
      shell: bash
      env:
        # In a composite action, these two have their values only in `env`.
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
        GITHUB_TOKEN: ${{ inputs.token }}
        GTP_LANG: ${{ inputs.lang }}
      run: bash "$GITHUB_ACTION_PATH/action/install.sh" download

    - name: Restore an earlier build
      id: restore
      if: steps.download.outputs.cache-key != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/gtp-action/bin
        key: ${{ steps.download.outputs.cache-key }}

    - name: Build gtp
      id: build
      if: steps.download.outputs.cache-key != '' && steps.restore.outputs.cache-hit != 'true'
      shell: bash
      env:
        GTP_LANG: ${{ inputs.lang }}
      run: bash "$GITHUB_ACTION_PATH/action/install.sh" build

    - name: Keep the build
      if: steps.build.outcome == 'success'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/gtp-action/bin
        key: ${{ steps.download.outputs.cache-key }}

    # Without `gtp` this posts `error`, so that no merge queue waits for an answer.
    - name: Judge, and post the status
      if: always() && steps.begin.outputs.judge == 'true'
      shell: bash
      env:
        ALLOW_UNMANAGED: ${{ inputs.allow-unmanaged }}
        GITHUB_TOKEN: ${{ inputs.token }}
        GTP_AUTHORS: ${{ inputs.authors }}
        GTP_LANG: ${{ inputs.lang }}
      run: bash "$GITHUB_ACTION_PATH/action/gate.sh" judge
