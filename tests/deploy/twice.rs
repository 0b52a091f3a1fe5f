//! One object in two Flux Kustomizations.

use crate::{judge, shop};

/// `shop` and `store` each stamp their name on their own copy.
fn twice(shops: &str, stores: &str) {
    judge(&shop(&format!(
        "
  commonMetadata: {{labels: {{app: shop}}}}
---
@Kustomization flux-system/store
spec: {{path: ./store, prune: true, decryption: {{provider: sops}}, commonMetadata: {{labels: {{app: store}}}}, @SOURCE}}
=== shop/shared.yaml
{shops}
=== store/shared.yaml
{stores}"
    )));
}

#[test]
fn equal_copies_matter_where_a_pruning_loses_something() {
    twice("@HelmRepository a/charts", "@HelmRepository a/charts # object-applied-twice?");
    twice("@Namespace shop", "@Namespace shop # object-applied-twice!");
}

#[test]
fn copies_that_differ_or_may_differ_matter_for_any_kind() {
    twice("@ConfigMap a/b\ndata: {c: d}", "@ConfigMap a/b # object-applied-twice!\ndata: {c: e}");
    twice("@Secret a/b", "@Secret a/b # object-applied-twice!\nsops: {mac: x}");
}

#[test]
fn a_label_that_says_whose_it_is_makes_no_other_version() {
    let labelled =
        "@ConfigMap a/b # object-applied-twice?\n  labels: {app.kubernetes.io/name: store}";
    twice("@ConfigMap a/b", labelled);
}

#[test]
fn nor_does_another_interval() {
    let every =
        |mark, interval| format!("@HelmRepository a/b{mark}\nspec: {{interval: {interval}}}");
    twice(&every("", "1h"), &every(" # object-applied-twice?", "1h0m0s"));
}
