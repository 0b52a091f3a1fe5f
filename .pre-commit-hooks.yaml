# A change to one file can break another, and pre-commit never passes deleted files, so each hook
# always runs and reads the whole repository. `verbose` shows notes when the hook passes.

- id: gitops-lint
  name: gitops-lint
  description: Checks that Flux and Argo CD will do what the commit says. Built with cargo on first use.
  entry: gitops-lint check --hook
  language: rust
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: gitops-lint-system
  name: gitops-lint
  description: The same check, with the gitops-lint on PATH.
  entry: gitops-lint check --hook
  language: system
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0

- id: gitops-lint-fix
  name: gitops-lint --fix
  description: The same check, after the fixes that cannot change what runs. Built with cargo on first use.
  entry: gitops-lint check --hook --fix
  language: rust
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, manual]
  minimum_pre_commit_version: 3.2.0
