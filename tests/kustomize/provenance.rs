//! Where each built value points.

use super::*;

fn place(span: Span) -> String {
    format!("{span} {}", span.text())
}

#[test]
fn each_value_points_at_the_line_that_set_it() {
    let text = "\
resources: [../base]
namespace: shop
commonAnnotations:
  owner: me
images:
  - name: example.com/web
    newTag: '2'
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        paused: true
  - target: {kind: Deployment}
    patch: |
      - op: add
        path: /metadata/annotations/a~1b
        value: 5
configMapGenerator:
  - name: settings
    literals: [key=value]
";
    let [web, settings] = build(text, &[]).objects[..] else { panic!() };
    let entry = |path| web.node.entry_at(path).unwrap();
    assert_eq!(place(web.span()), "base/web.yaml:2 kind: Deployment");
    assert_eq!(place(entry("metadata.name").span()), "base/web.yaml:4 name: web");
    assert_eq!(place(entry("metadata.namespace").span()), "app/kustomization.yaml:2 shop");
    assert_eq!(
        place(entry("metadata.annotations.owner").span()),
        "app/kustomization.yaml:4 owner: me"
    );
    assert_eq!(place(entry("spec.paused").span()), "app/kustomization.yaml:14 paused: true");
    let added = web.annotation("a/b").unwrap();
    assert_eq!(place(added.key_span), "app/kustomization.yaml:18 a~1b");
    assert_eq!(place(added.value.span), "app/kustomization.yaml:19 5");
    assert_eq!(added.value.number(), None);
    let image = web.node.items_at("spec.template.spec.containers")[0].get("image").unwrap();
    assert_eq!(place(image.span), "app/kustomization.yaml:7 '2'");
    assert_eq!(place(settings.span()), "app/kustomization.yaml:21 name: settings");
    assert_eq!(
        place(settings.node.at("data.key").unwrap().span),
        "app/kustomization.yaml:22 value"
    );
}

#[test]
fn an_edited_kustomization_is_built_in_place_of_the_file() {
    let snapshot = repository("resources: [web.yaml]", &[]);
    let builder = Builder::new(&snapshot);
    let spec = documents("resources: [web.yaml]\nnamespace: edited")[0];
    let build = builder.build_as("app", spec);
    assert_eq!(
        place(build.objects[0].node.at("metadata.namespace").unwrap().span),
        "inline:2 edited"
    );
    assert!(std::ptr::eq(build, builder.build_as("app", spec)));
    assert_eq!(builder.build("app").objects[0].id.namespace, "");
    assert_eq!(builder.build_as("", documents("resources: [base]")[0]).objects.len(), 1);
}
