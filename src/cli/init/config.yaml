# gitops-lint's configuration. `gitops-lint schema` describes every key.

rules:
  # The annotation prefixes in use when this file was made. Any other is a finding,
  # so a typo cannot pass for a real key. Kubernetes' own are always allowed.
  annotation-prefix:
    params:
      allow: $prefixes

  # Policies are off until named here. `gitops-lint rules` lists all rules.
  # image-tag-latest: on
  # plaintext-secret: on

# Files and folders that get no findings.
# exclude: [archive]

# Folders with rule files of your own.
# ruleFolders: [.gitops-lint/rules]
