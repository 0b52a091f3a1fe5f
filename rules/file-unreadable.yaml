id: file-unreadable
severity: error
summary: A file that may be a manifest cannot be read as text.
check: {name: yaml, problem: unreadable}
message: "{file} cannot be checked: {reason}"
help: Make it a readable UTF-8 file, or list it under `exclude` in .gitops-lint.yaml.
why: |
  A run never passes on input that it could not read. UTF-8 is read, and so is UTF-16 with a byte order mark.
examples:
  flagged:
    - "\0\0binary"
  clean:
    - "\uFEFFapiVersion: v1\nkind: Namespace\nmetadata: {name: shop}"
