id: plaintext-secret
severity: error
optIn: true
summary: A Secret's value is committed unencrypted.
match: {group: "", kind: Secret}
forbid:
  path: "{data,stringData}.*"
  empty: false
  not:
    any:
      - regex: '^ENC\[|\$\{|^\$[A-Z_][A-Z0-9_]*$'
      # A generator's input that SOPS has encrypted, and the notes that SOPS adds to a file of variables.
      - typedAs: "*ENC[[]AES256_GCM,*"
      - key: {glob: "sops_{version,lastmodified,shamir_threshold,mac_only_encrypted,*encrypted_*regex,*encrypted_suffix,*__list_*}"}
message: "anyone who can read the repository can read `{key}` of {object}"
help: Encrypt it with SOPS, or use a SealedSecret or an ExternalSecret. If it was ever pushed, change the value.
why: |
  base64 is no encryption. Values that SOPS has encrypted, and variables, are fine. A finding never shows the value.
examples:
  flagged:
    - |
      apiVersion: v1
      kind: Secret
      metadata: {name: web}
      stringData:
        token: not-a-real-one # here
        password: not$real # here
        sops_age_key: not-a-real-one # here
  clean:
    - |
      apiVersion: v1
      kind: Secret
      metadata: {name: web}
      stringData:
        token: ENC[AES256_GCM,data:AAAA,type:str]
        region: ${REGION}
    - files:
        kustomization.yaml: "secretGenerator: [{name: web, files: [users.toml], envs: [web.env]}]"
        users.toml: '{"data": "ENC[AES256_GCM,data:AAAA,type:str]", "sops": {}}'
        web.env: |
          TOKEN=ENC[AES256_GCM,data:AAAA,type:str]
          sops_age__list_0__map_recipient=age1aaaa
          sops_unencrypted_suffix=_unencrypted
          sops_version=3.9.0
