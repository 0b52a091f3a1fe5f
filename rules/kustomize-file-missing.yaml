id: kustomize-file-missing
severity: error
summary: A kustomization names a file or folder that is not there.
cases:
  - check: {name: build-fault, kind: missing-file}
    message: "`{entry}` does not exist, so the build fails"
    help: |
      Did you mean `{suggestion}`? Letter case counts.
      Mend or remove the entry. A file that exists only on your disk needs `git add`.
    fix: {replace: "{suggestion}"}
  - check: {name: build-fault, kind: no-kustomization}
    message: "the folder `{entry}` has no kustomization file, so the build fails"
    help: Add a kustomization.yaml to it, or list its files one by one.
  - check: {name: build-fault, kind: outside-repository}
    message: "`{entry}` is outside the repository, where no controller can read it"
    help: Bring it into the repository. If the root is wrong, pass `--root`.
why: |
  Nothing of a failed build is applied, so one missing file holds back every other change to it.
examples:
  flagged:
    - files:
        deployment.yaml: "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}"
        kustomization.yaml: |
          resources:
            - Deployment.yaml # here
            - ../shared # here
  clean:
    - files:
        kustomization.yaml: "resources: [https://git.example.com/another.git//base]"
        templates/service/kustomization.yaml: "resources: [NAME.yaml]"
