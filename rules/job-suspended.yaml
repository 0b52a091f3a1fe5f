id: job-suspended
severity: warning
optIn: true
summary: A CronJob or Job is committed suspended.
match: {group: batch, kind: [CronJob, Job]}
forbid: {path: spec.suspend, type: [boolean], equals: true}
message: "{object} is suspended, so it starts no pods"
help: Remove the field.
fix: {remove: field}
why: |
  A suspended CronJob is often kept as a template for runs by hand, so this rule is off until you name it.
examples:
  flagged:
    - |
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: backup}
      spec:
        suspend: true # here
  clean:
    - |
      apiVersion: batch/v1
      kind: CronJob
      metadata: {name: backup}
      spec: {schedule: "@daily"}
