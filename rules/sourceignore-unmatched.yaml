id: sourceignore-unmatched
severity: warning
summary: A pattern of `.sourceignore` or `spec.ignore` matches nothing.
params:
  housekeeping:
    - "*.{md,MD,txt,rst,adoc,pdf,png,jpg,jpeg,gif,svg,webp,ico,mp4,wmv,flv,zip,tgz,gz,tar,log,bak,tmp,swp,orig,sh,py,pyc,tf,tfstate,tfvars,lock,toml,key,pem,agekey}"
    - "*.{json,json5,env,enc,crt,csr,pub,asc,example,sample,tpl,tmpl,j2,hcl,nix,cue,go,js,ts,html,csv,xml,drawio}"
    - "{README*,LICENSE*,CHANGELOG*,CODEOWNERS,OWNERS,Makefile,Taskfile*,Dockerfile,Thumbs.db,renovate.json*,*~}"
    - "{docs,docs/*,node_modules,vendor,__pycache__,tmp,appveyor.yml,cloudbuild.yaml,codeship-*.yml}"
    - ".[!/]*"
  leftover: note
check: {name: pattern, of: flux-ignore, housekeeping: $housekeeping, leftover: $leftover}
message: "`{pattern}` matches nothing, so it changes nothing in Flux's artifact"
help: |
  {reason}.
  Did you mean `{suggestion}`?
  Patterns are from the folder of the ignore file, or for `spec.ignore` from the root. Remove one that is not needed.
fix: {replace: "{suggestion}"}
why: |
  What the pattern was meant to keep out is built and applied; what a `!` pattern was meant to let in is
  missing. Flux's matcher is not git's: `./x`, `[!a]`, `a/**.yaml` and a comment after a pattern all differ
  from what they seem. Sources that are another repository are not judged.

  A pattern with no near form is a warning when it is written, or when what it matched at the base moves or
  goes. After that it is a note, unless you set `leftover: warning`.
examples:
  flagged:
    - files:
        apps/runbooks/contacts.yaml: "on-call: shop"
        .sourceignore: |
          *.md
          ./apps/runbooks/ # here
    - files:
        apps/runbooks/contacts.yaml: "on-call: shop"
        source.yaml: |
          apiVersion: source.toolkit.fluxcd.io/v1
          kind: GitRepository
          spec:
            url: ssh://git@git.example.com/platform
            ignore: |
              .vscode/
              /apps/runbook/ # here
  clean:
    - |
      apiVersion: source.toolkit.fluxcd.io/v1
      kind: GitRepository
      spec:
        url: https://git.example.com/another.git
        ignore: |
          /*
          !/deploy
