id: kustomize-target-unmatched
severity: warning
summary: A patch target or an `images` entry hits nothing in any build that uses it.
help: |
  The nearest is {nearest}, which differs in its {part}.
  Did you mean `{suggestion}`?
  Mend the entry, or remove it.
fix: {replace: "{replacement}"}
labels: {nearest: the nearest}
cases:
  - check: {name: missed-aim, kind: patch-target}
    message: "no object matches {wanted}, so the build succeeds without this patch"
  - check: {name: missed-aim, kind: patch-target, standing: true}
    severity: note
    message: "no object matches {wanted} at present, so this patch changes nothing"
  - check: {name: missed-aim, kind: image}
    message: "no container uses the image {wanted}, so this entry changes nothing"
why: |
  kustomize says nothing when a target selects no object. The commit is deployed, and the cluster stays as it
  was. Builds with an unseen part, such as a remote base, are not judged. A target without a name, in a
  component or in a controller's object, may stand ready for what is yet to come, and is a note. So is the name
  `.*`, and a target whose object the same kustomization lists in a comment.
examples:
  flagged:
    - files:
        web.yaml: "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}}"
        kustomization.yaml: |
          resources: [web.yaml]
          patches:
            - target: {kind: HorizontalPodAutoscaler, version: v1} # here
              patch: "[{op: add, path: /spec, value: {maxReplicas: 9}}]"
          images:
            - {name: web, newTag: 1.4.0} # here
  clean:
    - files:
        kustomization.yaml: |
          resources: [https://git.example.com/another.git]
          images: [{name: web, newTag: 1.4.0}]
