//! Finds the text of a file that may hold a Secret's values, so that no report shows it.

use std::ops::Range;

use crate::text::Source;
use crate::yaml::{self, Node, Value};

/// Sorted by start. A file that mentions secrets and cannot be taken apart is hidden whole.
pub fn secret_ranges(source: &'static Source) -> Vec<Range<usize>> {
    let is_input =
        !crate::repo::path::is_yaml(source.path) && source.path.to_lowercase().ends_with(".env");
    let mentions_secrets =
        ["Secret", "secretGenerator", "stringData"].iter().any(|word| source.text.contains(word));
    if !mentions_secrets && !is_input {
        return Vec::new();
    }
    let parsed = yaml::parse(source);
    let mut ranges = Vec::new();
    if is_input || parsed.error.is_some() {
        ranges.push(0..source.text.len());
    }
    parsed.documents.iter().for_each(|document| search(document, false, &mut ranges));
    // The earlier of two equal keys is in no node.
    for duplicate in &parsed.duplicates {
        hide(&duplicate.first.value, &mut ranges);
    }
    ranges.sort_by_key(|range| range.start);
    ranges
}

fn search(node: &Node, in_secret: bool, ranges: &mut Vec<Range<usize>>) {
    let kinds = [node.text_at("kind"), node.text_at("target.kind")];
    let in_secret = in_secret
        || kinds.iter().any(|kind| ["Secret", "FederatedSecret", "SecretGenerator"].contains(kind));
    node.items().iter().for_each(|item| search(item, in_secret, ranges));
    for entry in node.entries() {
        match entry.key {
            "stringData" => hide(&entry.value, ranges),
            "data" | "literals" | "value" | "kubectl.kubernetes.io/last-applied-configuration"
                if in_secret =>
            {
                hide(&entry.value, ranges);
            }
            key => search(&entry.value, in_secret || key == "secretGenerator", ranges),
        }
    }
    // Patches and whole manifests are also written inside scalars.
    let may_hold_secret =
        |text: &&str| text.contains(':') && (in_secret || text.contains("Secret"));
    if node.text().filter(may_hold_secret).is_some() {
        let inner = yaml::parse_inside(node);
        if inner.error.is_some() {
            ranges.push(node.span.range());
        }
        let collections = inner.documents.iter().filter(|document| document.text().is_none());
        collections.for_each(|document| search(document, in_secret, ranges));
    }
}

fn hide(node: &Node, ranges: &mut Vec<Range<usize>>) {
    match node.value {
        Value::Scalar(..) => ranges.push(node.span.range()),
        Value::List(items) => items.iter().for_each(|item| hide(item, ranges)),
        Value::Map(entries) => entries.iter().for_each(|entry| hide(&entry.value, ranges)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn covers_values_wherever_they_are_written() {
        for text in [
            "{kind: Secret, data: {a: hunter2}}",
            "kind: Secret\nstringData:\n  a: hunter2\n  a: other\n",
            "kind: Secret\ndata: [hunter2\n",
            "secretGenerator:\n- literals: [a=hunter2]\n",
            "patches:\n- target: {kind: Secret}\n  patch: |\n    - {op: add, path: /data/a, value: hunter2}\n",
            "patches:\n- patch: |\n    kind: Secret\n    data: {a: hunter2}\n",
        ] {
            let at = text.find("hunter2").unwrap();
            let ranges = secret_ranges(Source::new("a.yaml", text));
            assert!(ranges.iter().any(|range| range.start <= at && at + 7 <= range.end), "{text}");
        }
        assert!(
            secret_ranges(Source::new("a.yaml", "kind: ConfigMap\ndata: {a: Secret}")).is_empty()
        );
    }
}
