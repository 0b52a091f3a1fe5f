id: kustomize-file-missing
severity: error
summary: A kustomization names a file or folder that is not there.
labels: {script: written here}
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
  - check: {name: deploy-fault, kind: input-kept-out-of-git}
    severity: note
    message: "git ignores `{entry}`, so this builds only where someone has put that file"
    help: That suits a `kubectl apply -k` by hand. Before a controller builds it, commit the file, encrypted if need be.
  - check: {name: deploy-fault, kind: input-made-by-script}
    severity: note
    message: "a script writes `{entry}`, so this builds only once that has run"
    help: Before a controller builds it, commit the file.
  - check: {name: deploy-fault, kind: kustomization-alone, leftover: note}
    message: "none of this kustomization's resources is here, so it builds only once something brings them"
    help: If no script completes or copies it, delete it, or `git add` its files.
why: |
  Nothing of a failed build is applied, so one missing file holds back every other change to it. Where no
  controller in the repository builds the kustomization, three gaps are notes: what a `.gitignore` pattern hides,
  what a script writes, and a kustomization with no other YAML in its folder, unless the change at hand has deleted its files.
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
