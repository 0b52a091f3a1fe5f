//! `configMapGenerator` and `secretGenerator`.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rustc_hash::FxHashSet;

use super::edit::{as_string, given, overlaid, string};
use super::layer::{Run, is_encrypted};
use super::resource::Resource;
use super::{Fault, Outcome, Role};
use crate::repo::path;
use crate::text::{Source, Span};
use crate::yaml::{Entry, Node};

/// A key of the generated data, with its content.
struct Pair {
    key: &'static str,
    key_span: Span,
    bytes: &'static [u8],
    span: Span,
}

impl Run<'_> {
    pub fn generate(&mut self, spec: &Node) {
        let shared = spec.get("generatorOptions");
        for (key, kind) in [("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")] {
            spec.items_at(key).iter().for_each(|args| self.generate_one(kind, args, shared));
        }
        for chart in ["helmCharts", "helmChartInflationGenerator"]
            .map(|key| spec.items_at(key))
            .into_iter()
            .flatten()
        {
            self.unseen("Helm chart", chart.span.first_line());
            self.state.is_incomplete = true;
            self.note_values_files(chart);
        }
        for plugin in self.plugins(spec, "generators") {
            match plugin {
                Some(("ConfigMapGenerator", args)) => self.generate_one("ConfigMap", &args, None),
                Some(("SecretGenerator", args)) => self.generate_one("Secret", &args, None),
                Some((kind, args)) => {
                    self.fault(Fault::invalid(args.span, format!("`{kind}` is not a generator")))
                }
                None => self.state.is_incomplete = true,
            }
        }
    }

    /// The chart is unseen, but its values files are in use.
    fn note_values_files(&mut self, chart: &Node) {
        let files =
            chart.at("valuesFile").into_iter().chain(chart.items_at("additionalValuesFiles"));
        files
            .filter(|entry| !entry.is_empty())
            .for_each(|entry| _ = self.find_file(entry, Role::Data));
    }

    fn generate_one(&mut self, kind: &'static str, args: &Node, shared: Option<&Node>) {
        let own_or_metadata = |key| {
            let holders = [Some(args), args.get("metadata")];
            holders
                .into_iter()
                .flatten()
                .find_map(|holder| holder.entry(key).filter(|e| !e.value.is_empty()))
        };
        let Some(name) = own_or_metadata("name") else {
            self.state.is_incomplete = true;
            return self.fault(Fault::invalid(args.span, "a generator needs a `name`"));
        };
        let span = name.span();
        let options = || [shared, args.get("options")].into_iter().flatten();
        let mut metadata: Vec<_> =
            [Some(name), own_or_metadata("namespace")].into_iter().flatten().copied().collect();
        for key in ["labels", "annotations"] {
            let pairs = options()
                .fold(Vec::new(), |pairs, options| overlaid(&pairs, options.entries_at(key)));
            metadata.extend(map_entry(key, &pairs, span));
        }
        let mut entries = vec![
            Entry::new("apiVersion", Node::string("v1", span)),
            Entry::new("kind", Node::string(kind, span)),
            Entry::new("metadata", Node::map(&metadata, span)),
        ];
        let (pairs, is_whole) = self.pairs(args);
        for data in data_entries(kind, &pairs, span) {
            self.note_generated_keys(&data.value);
            entries.push(data);
        }
        if kind == "Secret" {
            let typed = args.entry("type").filter(|entry| !entry.value.is_empty());
            entries
                .push(typed.copied().unwrap_or(Entry::new("type", Node::string("Opaque", span))));
        }
        if let Some(flag) =
            options().filter_map(|o| o.entry("immutable")).find(|e| e.value.boolean() == Some(true))
        {
            entries.push(Entry { value: Node::plain("true", flag.value.span), ..*flag });
        }
        let mut resource = Resource::new(Node::map(&entries, args.span));
        resource.is_generated = true;
        resource.generator = args.get("metadata");
        resource.needs_hash = !options().any(|options| options.is_true_at("disableNameSuffixHash"));
        resource.is_doubtful = !is_whole;
        self.absorb(resource, args);
        self.check_limits(span);
    }

    /// Adds a generated object, or merges it with or puts it in place of the one it names.
    fn absorb(&mut self, new: Resource, args: &Node) {
        let behavior =
            args.entry("behavior").filter(|e| matches!(e.value.text(), Some("merge" | "replace")));
        let (id, span) = (new.object().id, new.span());
        match (&self.resources.known_as(&new.id)[..], behavior) {
            ([], None) => self.resources.push(new, span),
            ([], Some(behavior)) => {
                if self.sees_all() {
                    let verb = args.text_at("behavior");
                    self.fault(Fault::invalid(
                        behavior.span(),
                        format!("there is no {id} to {verb}"),
                    ));
                }
                // It stands in for the object that it would have changed.
                self.resources.push(new.doubted(), span);
            }
            (&[(at, old)], Some(behavior)) => {
                self.resources.set(at, combine(old, &new, behavior.value.text() == Some("merge")));
            }
            (&[(at, _)], None) => {
                let reason = format!("{id} exists already, so `behavior` must be merge or replace");
                self.fault_in(at, Fault::invalid(span, reason));
            }
            (&[.., (at, _)], _) => {
                self.fault_in(
                    at,
                    Fault::invalid(span, format!("several objects have been named {id}")),
                );
            }
        }
    }

    /// The data, and whether all of it could be read.
    fn pairs(&mut self, args: &Node) -> (Vec<Pair>, bool) {
        let mut sources: Vec<Option<Vec<Pair>>> = Vec::new();
        for entry in args.items_at("envs").iter().chain(given(args, "env")) {
            sources.push(self.data_file(entry).and_then(|source| self.ok(env_pairs(source))));
        }
        for entry in args.items_at("literals") {
            sources.push(self.ok(literal_pair(entry)).map(|pair| vec![pair]));
        }
        for entry in args.items_at("files") {
            sources.push(self.file_pair(entry).map(|pair| vec![pair]));
        }
        let is_whole = sources.iter().all(Option::is_some);
        let mut pairs: Vec<_> = sources.into_iter().flatten().flatten().collect();
        let mut seen = FxHashSet::default();
        pairs.retain(|pair| {
            let is_new = seen.insert(pair.key);
            if !is_new && !is_encrypted(pair.key_span.source.text) {
                self.fault(Fault::invalid(pair.key_span, "the generator has this key already"));
            }
            is_new
        });
        (pairs, is_whole)
    }

    fn data_file(&mut self, entry: &Node) -> Option<&'static Source> {
        let file = self.find_file(entry, Role::Data)?;
        let unreadable =
            |why| Fault::invalid(entry.span, format!("the file cannot be read: {why}"));
        self.ok(file.source().map_err(unreadable))
    }

    fn file_pair(&mut self, entry: &Node) -> Option<Pair> {
        let text = entry.text().unwrap_or("");
        let (key, file) = text.split_once('=').unwrap_or((path::name(text), text));
        if text.contains('=') && (key.is_empty() || file.is_empty() || file.contains('=')) {
            return self
                .ok(Err(Fault::invalid(entry.span, "a file is written as `path` or `key=path`")));
        }
        let source = self.data_file(&Node::string(file, entry.span))?;
        Some(Pair {
            key,
            key_span: entry.span,
            bytes: source.bytes,
            span: source.span(0..source.text.len()),
        })
    }
}

fn literal_pair(entry: &Node) -> Outcome<Pair> {
    let text = entry.text().unwrap_or("");
    let pair = text.split_once('=').filter(|(key, _)| !key.is_empty());
    let (key, value) =
        pair.ok_or_else(|| Fault::invalid(entry.span, "a literal is written as `key=value`"))?;
    let unquoted = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
    let bytes = unquoted('"').or(unquoted('\'')).unwrap_or(value).as_bytes();
    let locate = entry.locator();
    Ok(Pair { key, key_span: locate(0..key.len()), bytes, span: locate(key.len() + 1..text.len()) })
}

fn env_pairs(source: &'static Source) -> Outcome<Vec<Pair>> {
    if std::str::from_utf8(source.bytes).is_err() {
        return Err(Fault::invalid(source.start(), "a file of variables must be UTF-8"));
    }
    let lines = source.text.lines().map(str::trim_start).filter(|line| !line.starts_with('#'));
    let pairs = lines.map(|line| line.split_once('=').unwrap_or((line, &line[line.len()..])));
    let pair = |(key, value): (&'static str, &'static str)| Pair {
        key,
        key_span: source.span_of(key),
        bytes: value.as_bytes(),
        span: source.span_of(value),
    };
    Ok(pairs.filter(|(key, _)| !key.is_empty()).map(pair).collect())
}

fn map_entry(key: &'static str, entries: &[Entry], span: Span) -> Option<Entry> {
    (!entries.is_empty()).then(|| Entry::new(key, Node::map(entries, span)))
}

fn data_entries(kind: &str, pairs: &[Pair], span: Span) -> Vec<Entry> {
    let (mut texts, mut encoded) = (Vec::new(), Vec::new());
    for &Pair { key, key_span, bytes, span } in pairs {
        match std::str::from_utf8(bytes).ok().filter(|_| kind == "ConfigMap") {
            Some(text) => texts.push(Entry { key, key_span, value: Node::string(text, span) }),
            None => {
                encoded.push(Entry { key, key_span, value: string(&base64_lines(bytes), span) })
            }
        }
    }
    if kind == "Secret" {
        return vec![Entry::new("data", Node::map(&encoded, span))];
    }
    [map_entry("data", &texts, span), map_entry("binaryData", &encoded, span)]
        .into_iter()
        .flatten()
        .collect()
}

/// kustomize breaks long base64 into lines, which the hash then includes.
fn base64_lines(bytes: &[u8]) -> String {
    const LINE: usize = 70;
    let encoded = BASE64_STANDARD.encode(bytes);
    if encoded.len() < LINE {
        return encoded;
    }
    let starts = (0..encoded.len()).step_by(LINE);
    starts.flat_map(|at| [&encoded[at..encoded.len().min(at + LINE)], "\n"]).collect()
}

/// `new` under the name of `old`, with the labels and annotations of both, and perhaps the data.
fn combine(old: &Resource, new: &Resource, merges_data: bool) -> Resource {
    let span = new.span();
    let both = |path: &'static str| {
        let mut pairs = overlaid(old.node.entries_at(path), new.node.entries_at(path));
        pairs.iter_mut().for_each(|pair| {
            let is_blank = pair.value.is_null() && !path.starts_with("metadata");
            pair.value =
                if is_blank { Node::string("", pair.value.span) } else { as_string(&pair.value) };
        });
        map_entry(path.trim_start_matches("metadata."), &pairs, span)
    };
    let kept = ["metadata.name", "metadata.namespace"].map(|path| old.node.entry_at(path).copied());
    let kept = kept.into_iter().flatten().filter(|entry| !entry.value.is_empty());
    let metadata: Vec<_> =
        kept.chain(both("metadata.labels")).chain(both("metadata.annotations")).collect();
    let mut node = new.node.with(Entry::new("metadata", Node::map(&metadata, span)));
    if merges_data {
        node = old.node.entry("kind").map_or(node, |kind| node.with(*kind));
        for key in ["data", "binaryData"] {
            node = both(key).map_or(node.without(key), |entry| node.with(entry));
        }
    }
    let mut combined = old.with_node(node);
    combined.needs_hash &= new.needs_hash;
    combined.is_generated |= !merges_data;
    combined.is_doubtful |= new.is_doubtful;
    combined
}
