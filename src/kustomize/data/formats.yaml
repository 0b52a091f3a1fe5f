# The files that kustomize reads. A value is `text`, `flag`, `integer`, `pairs` (a map of texts),
# `any`, a list of one value, or a map of known keys.
parts:
  - &gvk { group: text, version: text, kind: text }
  - &id { <<: *gvk, name: text, namespace: text }
  - &selector { <<: *id, labelSelector: text, annotationSelector: text }
  - &fields [{ <<: *gvk, path: text, create: flag }]
  - &metadata { name: text, namespace: text, labels: pairs, annotations: pairs }
  - &patch
    path: text
    patch: text
    target: *selector
    options: { allowNameChange: flag, allowKindChange: flag }
  - &image { name: text, newName: text, newTag: text, tagSuffix: text, digest: text }
  - &replica { name: text, count: integer }
  - &options { labels: pairs, annotations: pairs, disableNameSuffixHash: flag, immutable: flag }
  - &generator
    name: text
    namespace: text
    behavior: text
    literals: [text]
    files: [text]
    envs: [text]
    env: text
    options: *options
  - &part { delimiter: text, index: integer, encoding: text, create: flag }

replacement: &replacement
  source: { <<: *id, fieldPath: text, options: *part }
  sourceValue: text
  targets: [{ select: *selector, reject: [*selector], fieldPaths: [text], options: *part }]

kustomization:
  apiVersion: text
  kind: text
  metadata: *metadata
  bases: [text]
  buildMetadata: [text]
  commonAnnotations: pairs
  commonLabels: pairs
  components: [text]
  configMapGenerator: [*generator]
  configurations: [text]
  crds: [text]
  generatorOptions: *options
  generators: [text]
  helmChartInflationGenerator: [any]
  helmCharts: [any]
  helmGlobals: any
  images: [*image]
  imageTags: [*image]
  labels: [{ pairs: pairs, includeSelectors: flag, includeTemplates: flag, fields: *fields }]
  namePrefix: text
  namespace: text
  nameSuffix: text
  openapi: pairs
  patches: [*patch]
  patchesJson6902: [*patch]
  patchesStrategicMerge: [text]
  replacements: &replacements [{ <<: *replacement, path: text }]
  replicas: [*replica]
  resources: [text]
  secretGenerator: [{ <<: *generator, type: text }]
  sortOptions: { order: text, legacySortOptions: { orderFirst: [text], orderLast: [text] } }
  transformers: [text]
  validators: [text]
  vars: [{ name: text, objref: { <<: *id, apiVersion: text }, fieldref: { fieldPath: text } }]

configuration:
  commonAnnotations: *fields
  commonLabels: *fields
  images: *fields
  labels: *fields
  namePrefix: *fields
  nameReference: [{ <<: *gvk, fieldSpecs: *fields }]
  namespace: *fields
  nameSuffix: *fields
  replicas: *fields
  templateLabels: *fields
  varReference: *fields

# Objects with `apiVersion: builtin`, by kind.
AnnotationsTransformer: { annotations: pairs, fieldSpecs: *fields }
ConfigMapGenerator: { <<: *generator, metadata: *metadata }
HashTransformer: {}
ImageTagTransformer: { imageTag: *image, fieldSpecs: *fields }
LabelTransformer: { labels: pairs, fieldSpecs: *fields }
NamespaceTransformer:
  { metadata: *metadata, fieldSpecs: *fields, unsetOnly: flag, setRoleBindingSubjects: text }
PatchJson6902Transformer: { target: *selector, path: text, jsonOp: text }
PatchStrategicMergeTransformer: { paths: [text], patches: text }
PatchTransformer: *patch
PrefixSuffixTransformer: { prefix: text, suffix: text, fieldSpecs: *fields }
PrefixTransformer: { prefix: text, fieldSpecs: *fields }
ReplacementTransformer: { replacements: *replacements }
ReplicaCountTransformer: { replica: *replica, fieldSpecs: *fields }
SecretGenerator: { <<: *generator, type: text, metadata: *metadata }
SuffixTransformer: { suffix: text, fieldSpecs: *fields }
ValueAddTransformer:
  value: text
  targetFilePath: text
  targets: [{ selector: *selector, fieldPath: text, filePathPosition: integer }]
