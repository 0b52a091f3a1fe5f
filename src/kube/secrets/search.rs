//! Walks parsed YAML for Secrets, their generators and their patches.

use std::ops::Range;

use super::{KINDS, LAST_APPLIED, TYPES, comment_text, hints_at_secret};
use crate::yaml::{self, Entry, Node, Parsed, Value};

/// How deep YAML inside scalars is taken apart. A scalar that lies deeper is hidden whole.
const MAX_LAYERS: usize = 4;
/// A longer annotation may be a token, or a copy of the object.
const LONGEST_ANNOTATION: usize = 128;

/// The fields that hold none of a Secret's values, in the object and in a JSON patch of it.
const PUBLIC_FIELDS: [&str; 4] = ["apiVersion", "kind", "type", "immutable"];
const PUBLIC_IN_OPERATION: [&str; 3] = ["op", "path", "from"];
const PUBLIC_METADATA: [&str; 9] = [
    "name",
    "namespace",
    "generateName",
    "uid",
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "deletionTimestamp",
    "selfLink",
];
const PUBLIC_SETTINGS: [&str; 6] =
    ["name", "namespace", "behavior", "type", "immutable", "disableNameSuffixHash"];

#[derive(Default)]
pub struct Search {
    ranges: Vec<Range<usize>>,
    layers: usize,
}

impl Search {
    pub fn of(parsed: &Parsed) -> Vec<Range<usize>> {
        let mut search = Search::default();
        search.documents(parsed, false);
        search.ranges
    }

    fn documents(&mut self, parsed: &Parsed, are_secret: bool) {
        // The earlier of two equal keys is in no node. With a `---` missing, that may be the kind.
        let lost = || parsed.duplicates.iter().map(|duplicate| duplicate.first);
        let are_secret = are_secret || lost().any(|it| it.value.text().is_some_and(is_secret_kind));
        // A stray `---` cuts a Secret in two.
        let has_secret = parsed.documents.iter().any(is_secret);
        for document in &parsed.documents {
            let kind = document.text_at("kind");
            let is_core = matches!(document.text_at("apiVersion"), "" | "v1");
            let may_be_secret = is_secret(document)
                || has_secret && kind.is_empty()
                || is_core && kind != "ConfigMap" && document.get("data").is_some();
            match are_secret || may_be_secret {
                true => self.whole(document, Search::secret),
                false => self.search(document),
            }
        }
        lost().for_each(|entry| self.hide(&entry.value));
    }

    /// Looks through what is not known to be secret.
    fn search(&mut self, node: &Node) {
        let is_object = node.get("apiVersion").or(node.get("metadata")).is_some();
        // A patch in a file of its own does not say what it is for.
        let points_at_data = |entry: &Entry| {
            let field = entry.value.text().unwrap_or("").trim_start_matches('/').split('/').next();
            matches!(field, Some("data" | "stringData")) && entry.key != "mountPath"
        };
        let is_operation =
            node.get("op").is_some() || node.get("value").is_some() && node.get("name").is_none();
        if is_secret(node) && (is_object || node.get("data").is_some())
            || is_operation && node.entries().iter().any(points_at_data)
        {
            return self.whole(node, Search::secret);
        }
        node.items().iter().for_each(|item| self.search(item));
        let is_for_secret = is_secret_kind(node.text_at("target.kind"));
        for entry in node.entries() {
            match entry.key {
                "stringData" | "literals" => self.whole(&entry.value, Search::hide),
                "configMapGenerator" => {}
                "patch" if is_for_secret => self.inside(&entry.value, true),
                "target" | "path" | "options" => self.search(&entry.value),
                _ if is_for_secret => self.hide(&entry.value),
                key if key.get(..6).is_some_and(|it| it.eq_ignore_ascii_case("secret"))
                    && key.to_ascii_lowercase().contains("gen") =>
                {
                    self.whole(&entry.value, Search::generator);
                }
                _ => self.search(&entry.value),
            }
        }
        // Patches and whole manifests are also written inside scalars.
        if node.text().is_some_and(|it| it.contains(':') && hints_at_secret(it)) {
            self.inside(node, false);
        }
    }

    /// A Secret, part of one, or operations on one.
    fn secret(&mut self, node: &Node) {
        let is_federated = node.text_at("kind") == "FederatedSecret";
        let is_operation = node.get("op").is_some();
        self.each_entry(node, Search::secret, &mut |search, entry| match entry.key {
            key if PUBLIC_FIELDS.contains(&key) => search.word(&entry.value),
            key if is_operation && PUBLIC_IN_OPERATION.contains(&key) => search.word(&entry.value),
            "metadata" => search.metadata(&entry.value),
            "spec" if is_federated => search.federation(&entry.value),
            _ => search.hide_entry(entry),
        });
    }

    fn federation(&mut self, node: &Node) {
        self.each_entry(node, Search::federation, &mut |search, entry| match entry.key {
            "placement" => {}
            "clusterName" | "op" | "path" => search.word(&entry.value),
            "overrides" | "clusterOverrides" => search.federation(&entry.value),
            "template" => search.secret(&entry.value),
            _ => search.hide_entry(entry),
        });
    }

    fn metadata(&mut self, node: &Node) {
        self.each_entry(node, Search::hide, &mut |search, entry| match entry.key {
            key if PUBLIC_METADATA.contains(&key) => search.word(&entry.value),
            "finalizers" | "ownerReferences" | "managedFields" if entry.value.is_list() => {}
            "labels" | "annotations" => search.marks(&entry.value),
            _ => search.hide_entry(entry),
        });
    }

    /// Labels or annotations. No key of a Secret's data has a slash, so such a one has not slipped in.
    fn marks(&mut self, node: &Node) {
        self.each_entry(node, Search::hide, &mut |search, Entry { key, value, .. }| {
            let text = value.text().unwrap_or("");
            let is_copy = *key == LAST_APPLIED || text.contains("{\"");
            match key.contains('/') && !is_copy && text.len() <= LONGEST_ANNOTATION {
                true => search.word(value),
                false => search.hide(value),
            }
        });
    }

    fn generator(&mut self, node: &Node) {
        self.each_entry(node, Search::generator, &mut |search, entry| match entry.key {
            key if PUBLIC_SETTINGS.contains(&key) => search.word(&entry.value),
            "options" => search.generator(&entry.value),
            "labels" | "annotations" => search.marks(&entry.value),
            "env" => search.file_name(&entry.value),
            "files" | "envs" if entry.value.is_list() => {
                entry.value.items().iter().for_each(|item| search.file_name(item));
            }
            _ => search.hide_entry(entry),
        });
    }

    /// `key=path` cannot be told from a literal whose `literals:` line is lost.
    fn file_name(&mut self, node: &Node) {
        match node.text().and_then(|text| Some(text.find('=')? + 1..text.len())) {
            Some(path) => self.ranges.push(node.span_inside(path).range()),
            None => self.word(node),
        }
    }

    /// Visits a map's entries or a list's items, and hides a scalar that stands in their place.
    fn each_entry(
        &mut self,
        node: &Node,
        item: fn(&mut Search, &Node),
        entry: &mut dyn FnMut(&mut Search, &Entry),
    ) {
        match node.value {
            Value::Scalar(..) => self.hide(node),
            Value::List(items) => items.iter().for_each(|it| item(self, it)),
            Value::Map(entries) => entries.iter().for_each(|it| entry(self, it)),
        }
    }

    /// A harmless scalar, unless the lines below have run into it.
    fn word(&mut self, node: &Node) {
        if !matches!(node.value, Value::Scalar(..)) || node.span.first_line() != node.span {
            self.hide(node);
        }
    }

    fn inside(&mut self, scalar: &Node, is_secret: bool) {
        if scalar.text().is_none() {
            return self.secret(scalar);
        }
        let parsed = (self.layers < MAX_LAYERS).then(|| yaml::parse_inside(scalar));
        match parsed.filter(|parsed| parsed.error.is_none()) {
            // Prose that mentions a Secret reads as one scalar.
            Some(parsed) if !is_secret && parsed.documents.iter().all(|it| it.text().is_some()) => {
            }
            Some(parsed) => {
                self.layers += 1;
                self.documents(&parsed, is_secret);
                self.layers -= 1;
            }
            None => self.hide(scalar),
        }
    }

    fn hide(&mut self, node: &Node) {
        match node.value {
            Value::Scalar(..) => self.ranges.push(node.span.range()),
            Value::List(items) => items.iter().for_each(|item| self.hide(item)),
            Value::Map(entries) => entries.iter().for_each(|entry| self.hide_entry(entry)),
        }
    }

    /// A key is shown unless it may be a value, as in `{a:b}` or `- a=b: c`.
    fn hide_entry(&mut self, entry: &Entry) {
        if !entry.key.chars().all(|c| c.is_ascii_alphanumeric() || "-._/$".contains(c)) {
            self.ranges.push(entry.key_span.range());
        }
        self.hide(&entry.value);
    }

    /// Visits a node, and hides what is in no node around it: a value may be commented out, or
    /// start with a character that makes it a comment, an anchor or a tag.
    fn whole(&mut self, node: &Node, visit: fn(&mut Search, &Node)) {
        visit(self, node);
        let (source, Range { start, end }) = (node.span.source, node.span.range());
        let is_filler = |line: &usize| {
            let range = source.line(*line);
            let text = source.text[range.clone()].trim_start();
            range.start < source.text.len() && (text.is_empty() || text.starts_with('#'))
        };
        let first = source.position(start).line;
        // A block's span may reach to the start of the next line.
        let last = source.position(start + source.text[start..end].trim_end().len()).line;
        let first = (1..first).rev().take_while(is_filler).last().unwrap_or(first);
        let last = (last + 1..).take_while(is_filler).last().unwrap_or(last);
        for line in first..=last {
            let range = source.line(line);
            // On one huge line, each of many Secrets looks only at its own part.
            let from = range.start.max(if range.contains(&start) { start } else { 0 });
            let rest = source.text[end.clamp(from, range.end)..range.end].trim_start();
            let to = if rest.starts_with([',', ']', '}']) { end } else { range.end };
            for word in source.text[from..to.max(from)].split_ascii_whitespace() {
                let word = source.span_of(word);
                if word.text().starts_with('#') {
                    self.ranges.extend(comment_text(source.span(word.range().start..range.end)));
                    break;
                }
                self.ranges.extend(word.text().starts_with(['&', '!']).then(|| word.range()));
            }
        }
    }
}

fn is_secret_kind(kind: &str) -> bool {
    KINDS.iter().any(|known| known.eq_ignore_ascii_case(kind))
}

fn is_secret(node: &Node) -> bool {
    is_secret_kind(node.text_at("kind"))
        || TYPES.iter().any(|start| node.text_at("type").starts_with(start))
}
