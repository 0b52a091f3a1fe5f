//! Walks parsed YAML for Secrets, their generators and their patches.

use std::ops::Range;

use super::{KINDS, LAST_APPLIED, TYPES, comment_text, hints_at_secret};
use crate::text::Source;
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
    /// The nodes that are secret as a whole.
    wholes: Vec<Range<usize>>,
    /// The earlier of two equal keys, which is in no node.
    lost: Vec<Entry>,
    layers: usize,
}

impl Search {
    pub fn of(source: &'static Source, parsed: &Parsed) -> Vec<Range<usize>> {
        let mut search = Search::default();
        search.documents(parsed, false);
        if !search.wholes.is_empty() || hints_at_secret(source.text) {
            std::mem::take(&mut search.lost).iter().for_each(|entry| search.hide(&entry.value));
        }
        search.hide_between_nodes(source);
        search.ranges
    }

    fn documents(&mut self, parsed: &Parsed, are_secret: bool) {
        // With a `---` missing, a Secret's kind is the earlier of two.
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
        self.lost.extend(lost());
    }

    /// Looks through what is not known to be secret.
    fn search(&mut self, node: &Node) {
        let is_object = node.get("apiVersion").or(node.get("metadata")).is_some();
        // A patch in a file of its own does not say what it is for.
        let points_at_data = |entry: &Entry| {
            let pointer = entry.value.text().unwrap_or("").trim_start_matches('/');
            let field = pointer.split(|c: char| !c.is_ascii_alphanumeric()).next();
            matches!(field, Some("data" | "stringData")) && entry.key != "mountPath"
        };
        let is_operation =
            node.get("op").is_some() || node.get("value").is_some() && node.get("name").is_none();
        if is_secret(node) && (is_object || node.get("data").is_some())
            || is_operation && node.entries().iter().any(points_at_data)
            || node.get("op").is_some() && !leads_elsewhere(node.text_at("path"))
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

    /// Only an extension tells `key=path` from a literal whose `literals:` line is lost.
    fn file_name(&mut self, node: &Node) {
        let text = node.text().unwrap_or("");
        let is_path = |text: &str| {
            let extension = text.rsplit_once('.').map_or("", |(_, extension)| extension);
            is_name(text)
                && !extension.is_empty()
                && extension.bytes().all(|byte| byte.is_ascii_lowercase())
        };
        match text.split_once('=').filter(|(_, path)| !is_path(path)) {
            Some((key, _)) => self.ranges.push(node.span_inside(key.len() + 1..text.len()).range()),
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
        if !is_name(entry.key) {
            self.ranges.push(entry.key_span.range());
        }
        self.hide(&entry.value);
    }

    /// Visits a node that is secret as a whole, with the comments around it.
    fn whole(&mut self, node: &Node, visit: fn(&mut Search, &Node)) {
        visit(self, node);
        self.wholes.push(node.span.range());
    }

    /// Hides what is in no node around the secret ones: a value may be commented out, or start with
    /// a character that makes it a comment, an anchor or a tag. Each line is read once.
    fn hide_between_nodes(&mut self, source: &'static Source) {
        let text_of = |line: usize| &source.text[source.line(line)];
        let count = source.position(source.text.len()).line;
        let is_filler =
            |line: &usize| text_of(*line).trim_start().bytes().take(1).all(|it| it == b'#');
        self.wholes.sort_by_key(|range| range.start);
        let mut next = 1;
        for &Range { start, end } in &self.wholes {
            let first = source.position(start).line.max(next);
            // A block's span may reach to the start of the next line.
            let last = source.position(start + source.text[start..end].trim_end().len()).line;
            if last < next {
                continue;
            }
            let first = (next..first).rev().take_while(is_filler).last().unwrap_or(first);
            next = (last + 1..=count).take_while(is_filler).last().unwrap_or(last) + 1;
            for line in first..next {
                for word in text_of(line).split_ascii_whitespace() {
                    let range = source.span_of(word).range();
                    if word.starts_with('#') {
                        let comment = source.span(range.start..source.line(line).end);
                        self.ranges.extend(comment_text(comment));
                        break;
                    }
                    self.ranges.extend(word.starts_with(['&', '!']).then_some(range));
                }
            }
        }
    }
}

/// Whether a JSON pointer is to a field that is surely no mistyped `/data`.
fn leads_elsewhere(pointer: &str) -> bool {
    let fields = ["spec", "metadata", "rules", "subjects", "roleRef", "webhooks"];
    let field = pointer.trim_start_matches('/').split('/').next().unwrap_or("");
    fields.contains(&field) || PUBLIC_FIELDS.contains(&field)
}

fn is_name(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_alphanumeric() || "-._/$".contains(c))
}

fn is_secret_kind(kind: &str) -> bool {
    KINDS.iter().any(|known| known.eq_ignore_ascii_case(kind))
}

fn is_secret(node: &Node) -> bool {
    is_secret_kind(node.text_at("kind"))
        || TYPES.iter().any(|start| node.text_at("type").starts_with(start))
}
