name: Cordon
description: Run a coding agent or a command in a sandbox, or check a change against a profile

inputs:
  command:
    description: check, run or exec
    default: check
  profile:
    description: Shipped names or paths, one a line. Files in the repository are read from the base
    default: ''
  base:
    description: The revision to compare with and to trust. By default, a pull request's base branch
    default: ''
  prompt:
    description: For run, the task
    default: ''
  script:
    description: For exec, a bash script
    default: ''
  options:
    description: More arguments for Cordon, one a line
    default: ''
  working-directory:
    description: Where to start
    default: .
  journal:
    description: What the artifact holds, of decisions, whole and none. Whole has turns and tool output
    default: decisions
  artifact-name:
    description: By default, cordon- and the run's id
    default: ''
  program:
    description: A cordon program to use, in place of building this action's own
    default: ''

outputs:
  status:
    description: Cordon's exit status
    value: ${{ steps.cordon.outputs.status }}
  result:
    description: The path of a file with a check's SARIF, or with a run's answer
    value: ${{ steps.cordon.outputs.result }}
  record:
    description: The path of the exported journals
    value: ${{ steps.record.outputs.directory }}

# Inputs reach the scripts only as variables, so that none is ever read as code.
runs:
  using: composite
  steps:
    - id: build
      if: inputs.program == ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/ci/github/name-build.sh"'

    - if: inputs.program == ''
      uses: actions/cache@v4
      with:
        key: ${{ steps.build.outputs.key }}
        path: ${{ steps.build.outputs.directory }}

    - id: install
      shell: bash
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_PROGRAM: ${{ inputs.program }}
        BUILT: ${{ steps.build.outputs.directory }}
      run: '"$GITHUB_ACTION_PATH/ci/github/install.sh"'

    - id: cordon
      shell: bash
      env:
        CORDON: ${{ steps.install.outputs.program }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_JOURNAL: ${{ inputs.journal }}
        INPUT_OPTIONS: ${{ inputs.options }}
        INPUT_PROFILE: ${{ inputs.profile }}
        INPUT_PROMPT: ${{ inputs.prompt }}
        INPUT_SCRIPT: ${{ inputs.script }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
      run: 'exec "$GITHUB_ACTION_PATH/ci/github/run.sh"'

    - id: record
      if: always() && steps.cordon.outputs.state != ''
      shell: bash
      env:
        CORDON: ${{ steps.install.outputs.program }}
        CORDON_STATE_DIR: ${{ steps.cordon.outputs.state }}
        INPUT_JOURNAL: ${{ inputs.journal }}
      run: '"$GITHUB_ACTION_PATH/ci/github/keep-record.sh"'

    - if: always() && steps.record.outputs.directory != ''
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact-name || steps.record.outputs.name }}
        path: ${{ steps.record.outputs.directory }}
