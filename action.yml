name: gitops-lint
description: Checks that Flux, Argo CD, Flagger and KubeFed will do what the commit says.
branding:
  icon: git-commit
  color: blue

inputs:
  paths:
    description: Report only on these files and folders. Separate them with blanks; quote as in a shell.
    default: ""
  config:
    description: A configuration file to use in place of .gitops-lint.yaml.
    default: ""
  fail-on:
    description: The lowest severity that fails the step (note, warning or error).
    default: ""
  base:
    description: The revision to compare with. `auto` takes it from the event; `none` compares nothing.
    default: auto
  new-only:
    description: If `true`, report only the findings that the base did not have.
    default: "false"
  sarif-file:
    description: Also write SARIF to this file.
    default: ""
  args:
    description: More arguments for `gitops-lint check`. Separate them with blanks; quote as in a shell.
    default: ""
  working-directory:
    description: Where to run. The paths in other inputs start here.
    default: .
  binary:
    description: A gitops-lint executable to use, so that none is downloaded or built.
    default: ""

outputs:
  errors:
    description: The number of errors.
    value: ${{ steps.lint.outputs.errors }}
  warnings:
    description: The number of warnings.
    value: ${{ steps.lint.outputs.warnings }}
  notes:
    description: The number of notes.
    value: ${{ steps.lint.outputs.notes }}
  findings:
    description: The number of findings of any severity.
    value: ${{ steps.lint.outputs.findings }}

runs:
  using: composite
  steps:
    - id: find
      name: Find gitops-lint
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/action/install.sh" find
      env:
        INPUT_BINARY: ${{ inputs.binary }}
        ACTION_REPOSITORY: ${{ github.action_repository }}

    - name: Restore an earlier build
      if: steps.find.outputs.cache-key
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.find.outputs.binary }}
        key: ${{ steps.find.outputs.cache-key }}

    - id: build
      name: Build gitops-lint
      if: steps.find.outputs.cache-key
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh" build

    # Saved before the check, because a failed job saves nothing afterwards.
    - name: Keep the build
      if: steps.build.outputs.built
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.find.outputs.binary }}
        key: ${{ steps.find.outputs.cache-key }}

    - id: lint
      name: Check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/action/lint.sh"
      env:
        BINARY: ${{ steps.find.outputs.binary }}
        FORCE_COLOR: "1"
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_NEW_ONLY: ${{ inputs.new-only }}
        INPUT_SARIF_FILE: ${{ inputs.sarif-file }}
        INPUT_ARGS: ${{ inputs.args }}
