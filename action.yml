name: RepoPilot verify
description: Proves a pull request in a sandbox, against tests that it cannot touch, and writes the job summary.
branding:
  icon: check-circle
  color: green

inputs:
  path:
    description: The checkout, made with fetch-depth 0.
    default: .
  base:
    description: The commit that the change is to be merged into. It is judged against its merge base with this. The default is that of the pull request or merge group.
    default: ""
  head:
    description: The last commit of the change. The default is that of the pull request or merge group.
    default: ""
  accept:
    description: The patch-sha256 of a change whose NEEDS_REVIEW a person has settled.
    default: ""
  args:
    description: More flags for `repopilot verify`, one on each line, such as --deep or --check=npm run lint.
    default: ""

outputs:
  verdict:
    description: PASS, FAIL, NEEDS_REVIEW and so on. Empty if the change could not be judged.
    value: ${{ steps.verify.outputs.verdict }}
  patch-sha256:
    description: The hash that --accept takes.
    value: ${{ steps.verify.outputs.patch-sha256 }}

runs:
  using: composite
  steps:
    - name: Install RepoPilot and its sandbox
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"
    - name: Verify
      id: verify
      shell: bash
      # Values go through the environment, so that none is ever read as shell code.
      env:
        INPUT_PATH: ${{ inputs.path }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_HEAD: ${{ inputs.head }}
        EVENT_BASE: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
        EVENT_HEAD: ${{ github.event.pull_request.head.sha || github.event.merge_group.head_sha }}
        INPUT_ACCEPT: ${{ inputs.accept }}
        INPUT_ARGS: ${{ inputs.args }}
      run: bash "$GITHUB_ACTION_PATH/action/verify.sh"
