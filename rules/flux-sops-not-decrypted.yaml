id: flux-sops-not-decrypted
severity: error
summary: A SOPS-encrypted object is applied by a Kustomization with no decryption.
cases:
  - check: {name: deploy-fault, kind: not-decrypted}
    message: "{object} is encrypted and {deployment} does not decrypt, so it fails and applies nothing"
  - check: {name: deploy-fault, kind: input-not-decrypted}
    message: "{path} is encrypted and {deployment} does not decrypt, so the Secret gets the ciphertext"
help: "Add `decryption: {provider: sops}` to its spec, with the `secretRef` of your key. A parent's is not inherited."
labels: {deployment: this has no `decryption`}
why: |
  Flux refuses to apply an encrypted Secret as it is, and stops before any other object.
examples:
  flagged:
    - files:
        prod/shop.yaml: |
          apiVersion: kustomize.toolkit.fluxcd.io/v1
          kind: Kustomization
          metadata: {name: shop, namespace: flux-system}
          spec: {path: ./shop, sourceRef: {kind: GitRepository, name: flux-system}}
        shop/secret.yaml: |
          apiVersion: v1
          kind: Secret
          metadata: {name: web}
          sops: # here
            mac: ENC[AES256_GCM,data:AAAA,type:str]
  clean:
    - files:
        prod/shop.yaml: |
          apiVersion: kustomize.toolkit.fluxcd.io/v1
          kind: Kustomization
          metadata: {name: shop, namespace: flux-system}
          spec:
            path: ./shop
            sourceRef: {kind: GitRepository, name: flux-system}
            decryption: {provider: sops}
        shop/secret.yaml: "{apiVersion: v1, kind: Secret, metadata: {name: web}, sops: {mac: AAAA}}"
