id: argocd-pattern-unmatched
severity: warning
summary: An Application's `include` or `exclude`, or a git generator's path, matches nothing.
params:
  housekeeping: ["*.{md,txt,sh,png,tpl,bak,json,yml}", "{README*,LICENSE*,OWNERS}", ".[!/]*"]
  endings: ["{,**/}[*].{yaml,yml,json,jsonnet}", "{yaml,yml,json,jsonnet}"]
  leftover: note
help: |
  The pattern does not compile: {reason}.
  Did you mean `{suggestion}`?
  Its lines are one pattern, and not a list.{several-lines}
  It would match with `recurse: true`.{needs-recurse}
  It is matched against each file's whole path below the source's `path`, and `*` crosses `/`.
fix: {replace: "{suggestion}"}
cases:
  - check: {name: pattern, of: directory-exclude, mendable: true}
    message: "`{pattern}` matches no file, so Argo CD deploys what it was meant to exclude"
  - check: {name: pattern, of: directory-exclude, mendable: false, housekeeping: $housekeeping, leftover: $leftover}
    message: "`{pattern}` matches no file, so it excludes nothing"
  - check: {name: pattern, of: directory-include, alternative: false}
    message: &include "`{pattern}` matches no manifest, so Argo CD deploys nothing for it"
  - check: {name: pattern, of: directory-include, alternative: true, housekeeping: $endings, leftover: $leftover}
    message: *include
  - check: {name: pattern, of: generator-include}
    message: "`{pattern}` matches nothing, so it generates no Application"
    help: &generator |
      The pattern does not compile: {reason}.
      Did you mean `{suggestion}`?
      It is matched against whole paths from the root, with no `./` before and no `/` after.
  - check: {name: pattern, of: generator-exclude, housekeeping: $housekeeping, leftover: $leftover}
    message: "`{pattern}` matches nothing, so it holds back no Application"
    help: *generator
why: |
  Argo CD only logs a pattern that does not compile, and says nothing of one that misses. `directory` patterns,
  generator folders and generator files each have a dialect of their own, and none is a shell's or git's.

  An exclusion, or one alternative of an `include`, with no near form is a warning when it is written, or when what
  it matched at the base moves or goes. After that it is a note, unless you set `leftover: warning`.
examples:
  flagged:
    - files:
        shop/web.yaml: "{apiVersion: v1, kind: Service, metadata: {name: web}}"
        shop/load/job.yaml: "{apiVersion: batch/v1, kind: Job, metadata: {name: load}}"
        app.yaml: |
          apiVersion: argoproj.io/v1alpha1
          kind: Application
          metadata: {name: shop}
          spec:
            source:
              repoURL: https://git.example.com/platform.git
              path: shop
              directory:
                recurse: true
                exclude: load/ # here
    - files:
        services/web/web.yaml: "{apiVersion: v1, kind: Service, metadata: {name: web}}"
        set.yaml: |
          apiVersion: argoproj.io/v1alpha1
          kind: ApplicationSet
          metadata: {name: services}
          spec:
            generators:
              - git:
                  repoURL: https://git.example.com/platform.git
                  directories:
                    - path: services/*/ # here
            template: {metadata: {name: "{{path.basename}}"}}
  clean:
    - |
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata: {name: shop}
      spec:
        source:
          repoURL: https://git.example.com/another.git
          path: shop
          directory: {exclude: "load/*"}
