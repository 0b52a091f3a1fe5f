//! Finds the text of a file that may hold a Secret's values, so that no report shows it.
//!
//! Findings arise where files are wrong, so this must hold for misspelt and broken ones too.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::repo::path;
use crate::text::{Source, Span};
use crate::yaml::{self, Node, Value};

/// How deep YAML inside scalars is taken apart. A scalar that lies deeper is hidden whole.
const MAX_LAYERS: usize = 4;

const KINDS: [&str; 3] = ["Secret", "FederatedSecret", "SecretGenerator"];
/// The fields of a Secret that hold none of its values.
const PUBLIC_FIELDS: [&str; 6] = ["apiVersion", "kind", "metadata", "type", "immutable", "spec"];
/// Likewise of a `secretGenerator`.
const PUBLIC_SETTINGS: [&str; 8] =
    ["name", "namespace", "behavior", "type", "options", "files", "envs", "env"];
/// The annotation in which a client-side apply keeps the whole object.
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// What to hide in each file, worked out once.
#[derive(Default)]
pub struct Secrets(FxHashMap<Span, Vec<Range<usize>>>);

impl Secrets {
    /// Sorted, apart, and none empty.
    pub fn of(&mut self, source: &'static Source) -> &[Range<usize>] {
        self.0.entry(source.start()).or_insert_with(|| {
            let mut ranges = ranges_in(source);
            ranges.retain(|range| !range.is_empty());
            ranges.sort_by_key(|range| range.start);
            ranges.dedup_by(|next, kept| {
                let overlaps = next.start <= kept.end;
                if overlaps {
                    kept.end = kept.end.max(next.end);
                }
                overlaps
            });
            ranges
        })
    }

    pub fn overlap(&mut self, span: Span) -> bool {
        let (ranges, Range { start, end }) = (self.of(span.source), span.range());
        let next = ranges.get(ranges.partition_point(|range| range.end <= start));
        next.is_some_and(|range| range.start < end)
    }
}

fn ranges_in(source: &'static Source) -> Vec<Range<usize>> {
    let (name, text) = (path::name(source.path), source.text);
    let is_data = path::is_yaml(name) || name.ends_with(".json") || name == "Kustomization";
    let may_hold_any = text.contains("ecret") || hints_at_secret(text);
    if name.ends_with("ignore") || is_data && !may_hold_any {
        return Vec::new();
    }
    let parsed = yaml::parse(source);
    let mut search = Search { ranges: Vec::new(), layers: 0 };
    // Any other file is read only as the input of a generator, which may be a Secret's.
    if !is_data && parsed.documents.iter().all(|document| document.get("kind").is_none()) {
        search.ranges.push(0..text.len());
    }
    if let Some(error) = &parsed.error {
        let parsed_end = parsed.documents.last().map_or(0, |last| last.span.range().end);
        let separator = text.get(..error.span.range().start).and_then(|it| it.rfind("\n---"));
        let broken = separator.unwrap_or(0).min(parsed_end)..text.len();
        search.ranges.extend(Some(broken).filter(|it| hints_at_secret(&text[it.clone()])));
    }
    search.documents(&parsed, false);
    search.ranges
}

/// For text that is not taken apart, or not yet.
fn hints_at_secret(text: &str) -> bool {
    let marks = ["secretGenerator", "stringData", "Opaque", "path: /data", "\"/data", "'/data"];
    marks.iter().any(|mark| text.contains(mark))
        || text.contains("Secret")
            && text.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| KINDS.contains(&word))
}

fn is_secret_kind(kind: &str) -> bool {
    KINDS.iter().any(|known| known.eq_ignore_ascii_case(kind))
}

struct Search {
    ranges: Vec<Range<usize>>,
    layers: usize,
}

impl Search {
    fn documents(&mut self, parsed: &yaml::Parsed, in_secret: bool) {
        // The earlier of two equal keys is in no node. With a `---` missing, that may be the kind.
        let lost = || parsed.duplicates.iter().map(|duplicate| duplicate.first);
        let in_secret = in_secret || lost().any(|it| it.value.text().is_some_and(is_secret_kind));
        let collections = parsed.documents.iter().filter(|document| document.text().is_none());
        collections.for_each(|document| self.node(document, in_secret));
        lost().for_each(|entry| self.hide(&entry.value));
    }

    fn node(&mut self, node: &Node, in_secret: bool) {
        let is_secret = is_secret_kind(node.text_at("kind")) || node.text_at("type") == "Opaque";
        let is_object = is_secret && node.get("apiVersion").or(node.get("metadata")).is_some();
        // A patch in a file of its own does not say what it is for.
        let field = node.text_at("path").split('/').nth(1).filter(|_| node.get("op").is_some());
        let in_secret = in_secret
            || is_secret
            || is_secret_kind(node.text_at("target.kind"))
            || matches!(field, Some("data" | "stringData"));
        node.items().iter().for_each(|item| self.node(item, in_secret));
        for entry in node.entries() {
            match entry.key {
                "stringData" => self.hide(&entry.value),
                "data" | "literals" | "value" | LAST_APPLIED if in_secret => {
                    self.hide(&entry.value)
                }
                key if is_object && !PUBLIC_FIELDS.contains(&key) => self.hide(&entry.value),
                key if key.get(..9).is_some_and(|it| it.eq_ignore_ascii_case("secretGen")) => {
                    self.generators(&entry.value);
                }
                _ => self.node(&entry.value, in_secret),
            }
        }
        // Patches and whole manifests are also written inside scalars.
        if node.text().is_some_and(|text| text.contains(": ") || text.contains("\":")) {
            self.inside(node, in_secret);
        }
    }

    fn generators(&mut self, node: &Node) {
        node.items().iter().for_each(|item| self.generators(item));
        let entries = node.entries().iter().filter(|entry| !PUBLIC_SETTINGS.contains(&entry.key));
        entries.for_each(|entry| self.hide(&entry.value));
        self.ranges.extend(node.text().map(|_| node.span.range()));
    }

    fn inside(&mut self, scalar: &Node, in_secret: bool) {
        if !in_secret && !hints_at_secret(scalar.text().unwrap_or("")) {
            return;
        }
        let parsed = (self.layers < MAX_LAYERS).then(|| yaml::parse_inside(scalar));
        match parsed.filter(|parsed| parsed.error.is_none()) {
            Some(parsed) => {
                self.layers += 1;
                self.documents(&parsed, in_secret);
                self.layers -= 1;
            }
            None => self.hide(scalar),
        }
    }

    fn hide(&mut self, node: &Node) {
        match node.value {
            Value::Scalar(..) => self.ranges.push(node.span.range()),
            Value::List(items) => items.iter().for_each(|item| self.hide(item)),
            Value::Map(entries) => entries.iter().for_each(|entry| self.hide(&entry.value)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hides(path: &str, text: &str) -> bool {
        let (source, at) = (Source::new(path, text), text.find("hunter2").unwrap());
        Secrets::default().of(source).iter().any(|range| range.start <= at && at + 7 <= range.end)
    }

    #[test]
    fn covers_values_wherever_they_are_written() {
        for text in [
            "{kind: Secret, data: {a: hunter2}}",
            "kind: Secret\nstringData:\n  a: hunter2\n  a: other\n",
            "kind: Secret\ndata: [hunter2\n",
            "  a: hunter2\nkind: Secret\n",
            "kind: secret\nmetadata: {}\nstringdata: {a: hunter2}\n",
            "kind: Secret\ndata: {a: hunter2}\nkind: Deployment\n",
            "type: Opaque\ndata: {a: hunter2}\n",
            "secretGenerators:\n- literals: [a=hunter2]\n",
            "- {op: add, path: /data/a, value: hunter2}\n",
            "- {op: add, path: /data/a, value: hunter2\n",
            "patches:\n- target: {kind: Secret}\n  patch: |\n    - {op: add, path: /x, value: hunter2}\n",
            "patches:\n- patch: |\n    kind: Secret\n    data: {a: hunter2}\n",
        ] {
            assert!(hides("a.yaml", text), "{text}");
        }
        assert!(hides("db.properties", "a=hunter2") && hides("token", "a: hunter2"));
    }

    #[test]
    fn leaves_the_rest_to_be_seen() {
        for text in [
            "kind: ConfigMap\ndata: {a: Secret, b: hunter2}",
            "kind: ExternalSecret\nspec: [hunter2\n",
            "kind: Secret\n---\nkind: Service\nspec: [hunter2\n",
            "valuesFrom: [{kind: Secret, name: hunter2}]",
        ] {
            assert!(!hides("a.yaml", text), "{text}");
        }
    }
}
