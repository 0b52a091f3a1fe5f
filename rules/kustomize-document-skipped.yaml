id: kustomize-document-skipped
severity: error
summary: kustomize does not see where a document starts, and leaves it out.
check: {name: yaml, problem: skipped-document}
message: "kustomize leaves this document out without a word, because {reason}"
help: Save the file as UTF-8 with LF or CRLF line ends, and put a `---` line between its documents.
why: |
  kustomize, and so Flux, cuts a file's bytes at each line feed that `---` follows, and reads one document from
  each piece. It finds no such place in UTF-16, which Windows PowerShell writes for `>`. The build succeeds, the
  later objects or patches are not in it, and pruning deletes those that were applied before.
examples:
  flagged:
    - files:
        kustomization.yaml: "resources: [namespaces.yaml]"
        namespaces.yaml: |
          {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
          ...
          {apiVersion: v1, kind: Namespace, metadata: {name: blog}} # here
  clean:
    - files:
        kustomization.yaml: "resources: [namespaces.yaml]"
        namespaces.yaml: |
          {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
          ...
          ---
          {apiVersion: v1, kind: Namespace, metadata: {name: blog}}
