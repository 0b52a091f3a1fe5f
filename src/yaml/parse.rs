//! Builds nodes from parser events, with aliases and merge keys resolved.

use std::borrow::Cow;
use std::ops::Range;

use granit_parser::{ErrorKind, Event, Options, Parser, ScalarStyle, StructureStyle};
use rustc_hash::FxHashMap;

use super::inside::Alignment;
use super::{Entry, Node, Style, Value, copies, dialect};
use crate::text::{Source, Span, arena};

/// How deep maps and lists may nest, through aliases too.
pub const MAX_DEPTH: usize = 200;
/// A text may hold this many nodes, and one more for every `BYTES_PER_NODE` of its length.
const BASE_NODES: usize = 250_000;
const BYTES_PER_NODE: usize = 8;
/// How many times its own length the aliases of a text may stand for, and how many bytes in all.
const MAX_ALIAS_GROWTH: usize = 200;
const MAX_ALIASED_BYTES: usize = 16 << 20;
/// How much may be parsed anew, once for each place that only go-yaml accepts.
const MAX_RESPELT_BYTES: usize = 4 << 20;
/// What a node counts for beside its text: about its punctuation.
const NODE_BYTES: usize = 4;

const YAML_TAGS: &str = "tag:yaml.org,2002:";
const NON_STRING_TAGS: [&str; 5] = ["bool", "float", "int", "merge", "null"];

#[derive(Clone, Debug, Default)]
pub struct Parsed {
    /// The documents that are not empty; after an error, those before it.
    pub documents: Vec<Node>,
    pub error: Option<ParseError>,
    /// Keys given twice in one map. The node keeps the last.
    pub duplicates: Vec<Duplicate>,
    /// Some key may be read as a number, a boolean or null.
    pub has_typed_keys: bool,
    pub has_aliases: bool,
}

#[derive(Clone, Debug)]
pub struct ParseError {
    pub span: Span,
    pub reason: String,
    /// The text may be valid, but is past one of our limits.
    pub over_limit: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Duplicate {
    pub first: Entry,
    pub second: Entry,
}

pub fn parse(source: &'static Source) -> Parsed {
    copies::parse_once(source, || parse_text(source.text, |range| source.span(range)))
}

/// The one document of a data file that is embedded in the program.
pub fn table(text: &'static str) -> Node {
    let parsed = parse(Source::decode("", text.as_bytes(), false));
    assert!(parsed.error.is_none(), "embedded data must parse: {:?}", parsed.error);
    parsed.documents[0]
}

/// Parses YAML that is written inside a scalar, such as an inline patch. Spans are in the file.
pub fn parse_inside(scalar: &Node) -> Parsed {
    let alignment = Alignment::new(scalar);
    parse_text(scalar.text().unwrap_or(""), |range| alignment.span(range))
}

fn parse_text(typed: &'static str, locate: impl Fn(Range<usize>) -> Span) -> Parsed {
    let mut text = dialect::respell_separators(typed).map_or(typed, |text| arena::text(&text));
    let mut tries_left = (MAX_RESPELT_BYTES / (typed.len() + 1)).max(4);
    loop {
        match TreeBuilder::new(typed, &locate).run(text) {
            (_, Some(respelt)) if tries_left > 0 => text = arena::text(&respelt),
            (parsed, _) => return parsed,
        }
        tries_left -= 1;
    }
}

/// The parser's events, with the options that follow libyaml, from which Kubernetes' parser descends.
pub fn events(text: &str) -> Parser<'_, granit_parser::StrInput<'_>> {
    let mut options = Options::default();
    options.block_scalar_eof_without_line_feed = true;
    options.block_scalar_indent_at_least_one = true;
    options.bom_inside_document_as_content = true;
    Parser::new_from_str_with_options(text, options)
}

/// A node's extent with aliases expanded, which bounds the work of any walk over it.
#[derive(Clone, Copy)]
struct Extent {
    bytes: usize,
    depth: usize,
}

impl Extent {
    fn of_leaf(text: &str) -> Extent {
        Extent { bytes: NODE_BYTES + text.len(), depth: 0 }
    }
}

/// A map or list whose end has not come yet.
struct Open {
    /// Where its children begin in `TreeBuilder::children`.
    first_child: usize,
    start: usize,
    anchor: usize,
    is_flow: bool,
    extent: Extent,
}

struct TreeBuilder<Locate> {
    typed: &'static str,
    /// Some line starts with a tab.
    has_tabs: bool,
    locate: Locate,
    open: Vec<Open>,
    children: Vec<Node>,
    entries: Vec<Entry>,
    anchors: FxHashMap<usize, (Node, Extent)>,
    nodes: usize,
    aliased_bytes: usize,
    last_end: usize,
    parsed: Parsed,
}

impl<Locate: Fn(Range<usize>) -> Span> TreeBuilder<Locate> {
    fn new(typed: &'static str, locate: Locate) -> Self {
        TreeBuilder {
            typed,
            has_tabs: memchr::memmem::find(typed.as_bytes(), b"\n\t").is_some(),
            locate,
            open: Vec::with_capacity(16),
            children: Vec::with_capacity(64),
            entries: Vec::new(),
            anchors: FxHashMap::default(),
            nodes: 0,
            aliased_bytes: 0,
            last_end: 0,
            parsed: Parsed::default(),
        }
    }

    /// Also gives a text to try instead, after an error that is none for go-yaml.
    fn run(mut self, text: &'static str) -> (Parsed, Option<String>) {
        let mut respelt = None;
        for next in events(text) {
            let step = match next {
                Ok((event, span)) => self.take(event, span.byte_range().unwrap_or(0..0), text),
                Err(error) => {
                    let at = error.marker().byte_offset().unwrap_or(0).min(text.len());
                    let has_opened =
                        text.get(self.last_end..at).is_some_and(|it| it.contains(['[', '{']));
                    respelt =
                        dialect::respell(text, error.kind(), at, self.in_flow() || has_opened);
                    let over_limit = matches!(error.kind(), ErrorKind::RecursionLimitExceeded);
                    let reason = if over_limit { too_deep() } else { error.info() };
                    Err(ParseError { span: (self.locate)(at..at), reason, over_limit })
                }
            };
            if let Err(error) = step {
                self.parsed.error = Some(error);
                break;
            }
        }
        self.parsed.has_aliases = self.aliased_bytes > 0;
        (self.parsed, respelt)
    }

    fn in_flow(&self) -> bool {
        self.open.last().is_some_and(|open| open.is_flow)
    }

    /// Refuses what go-yaml does, in the token at `range` or before it.
    fn check_dialect(&self, event: &Event, range: &Range<usize>) -> Result<(), ParseError> {
        let refuse = |range, reason: &str| Err(self.error(range, reason.into(), false));
        if self.has_tabs
            && !self.open.is_empty()
            && !self.in_flow()
            && let Some(at) =
                self.typed.get(self.last_end..range.start).and_then(dialect::stray_tab)
        {
            let at = self.last_end + at;
            return refuse(at..at + 1, "a line starts with a tab");
        }
        match event {
            Event::Scalar { value, style: ScalarStyle::Plain { .. }, .. }
                if self.in_flow() && value.contains('?') =>
            {
                refuse(range.clone(), "between brackets or braces, text with a `?` needs quotes")
            }
            Event::Alias { .. }
                if !dialect::is_anchor_name(&self.typed[range.start + 1..range.end]) =>
            {
                refuse(range.clone(), "an anchor's name may have only letters, digits, `-` and `_`")
            }
            _ => Ok(()),
        }
    }

    fn take(
        &mut self,
        event: Event<'static>,
        range: Range<usize>,
        text: &'static str,
    ) -> Result<(), ParseError> {
        if self.nodes > BASE_NODES + text.len() / BYTES_PER_NODE {
            let reason =
                format!("it has over {BASE_NODES} nodes and one for every {BYTES_PER_NODE} bytes");
            return Err(self.error(range, reason, true));
        }
        self.check_dialect(&event, &range)?;
        let is_respelt = !std::ptr::eq(text, self.typed);
        match event {
            Event::Scalar { style: ScalarStyle::Plain { implicit: false, .. }, .. }
                if is_respelt && self.typed[range.start..].starts_with('*') =>
            {
                let anchor = self.anchor_of(&range);
                let unknown = || self.error(range.clone(), "no anchor has this name".into(), false);
                self.alias(anchor.ok_or_else(unknown)?, range, text)?
            }
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let is_omitted = matches!(style, ScalarStyle::Plain { implicit: true, .. });
                let style = match style {
                    ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. } => Style::Block,
                    ScalarStyle::Plain { .. } if tag.is_none() => Style::Plain,
                    _ if tag.is_some_and(|tag| {
                        NON_STRING_TAGS
                            .iter()
                            .any(|it| tag.suffix_in_namespace(YAML_TAGS).as_deref() == Some(it))
                    }) =>
                    {
                        Style::Plain
                    }
                    _ => Style::Quoted,
                };
                let (value, range) = match value {
                    _ if is_omitted => ("", self.last_end..self.last_end),
                    Cow::Borrowed(value) => (value, range),
                    Cow::Owned(value) => (arena::text(&value), range),
                };
                let restored =
                    is_respelt.then(|| dialect::restore(value, self.typed.get(range.clone())?));
                let value = restored.flatten().map_or(value, |value| arena::text(&value));
                self.last_end = range.start + text[range.clone()].trim_ascii_end().len();
                let span = (self.locate)(range.start..self.last_end);
                self.add(
                    Node { value: Value::Scalar(value, style), span },
                    anchor_id,
                    Extent::of_leaf(value),
                );
            }
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, range, text)?,
            Event::MappingStart { style, anchor_id, .. }
            | Event::SequenceStart { style, anchor_id, .. } => {
                if self.open.len() == MAX_DEPTH {
                    return Err(self.error(range, too_deep(), true));
                }
                self.last_end = range.end;
                self.open.push(Open {
                    first_child: self.children.len(),
                    start: range.start,
                    anchor: anchor_id,
                    is_flow: matches!(style, StructureStyle::Flow),
                    extent: Extent::of_leaf(""),
                });
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                let Some(open) = self.open.pop() else { return Ok(()) };
                if open.is_flow {
                    self.last_end = range.end;
                }
                let value = match event {
                    Event::MappingEnd { .. } => Value::Map(self.pair_up(open.first_child)?),
                    _ => Value::List(arena::slice(&self.children[open.first_child..])),
                };
                self.children.truncate(open.first_child);
                let span = (self.locate)(open.start..self.last_end.max(open.start));
                self.add(Node { value, span }, open.anchor, open.extent);
            }
            _ => {}
        }
        Ok(())
    }

    fn error(&self, range: Range<usize>, reason: String, over_limit: bool) -> ParseError {
        ParseError { span: (self.locate)(range), reason, over_limit }
    }

    /// For an alias that the parser did not take for one: the first anchored node after its anchor.
    fn anchor_of(&self, alias: &Range<usize>) -> Option<usize> {
        let name = &self.typed[alias.start + 1..alias.end];
        let end = dialect::last_anchor(&self.typed[..alias.start], name)?;
        let start = (self.locate)(end..end).range().start;
        let places = self.anchors.iter().map(|(&id, (node, _))| (node.span.range().start, id));
        places.filter(|&(place, _)| place >= start).min().map(|(_, id)| id)
    }

    fn alias(&mut self, anchor: usize, range: Range<usize>, text: &str) -> Result<(), ParseError> {
        let Some(&(node, extent)) = self.anchors.get(&anchor) else {
            return Err(self.error(range, "an alias stands inside its own anchor".into(), false));
        };
        self.aliased_bytes += extent.bytes;
        if self.aliased_bytes > text.len().saturating_mul(MAX_ALIAS_GROWTH).min(MAX_ALIASED_BYTES) {
            let reason = format!(
                "aliases expand to more than {MAX_ALIAS_GROWTH} times the text, or {} MiB",
                MAX_ALIASED_BYTES >> 20
            );
            return Err(self.error(range, reason, true));
        }
        if self.open.len() + extent.depth > MAX_DEPTH {
            return Err(self.error(range, too_deep(), true));
        }
        self.last_end = range.end;
        self.add(node, 0, extent);
        Ok(())
    }

    fn add(&mut self, node: Node, anchor: usize, extent: Extent) {
        self.nodes += 1;
        if anchor != 0 {
            self.anchors.insert(anchor, (node, extent));
        }
        match self.open.last_mut() {
            Some(parent) => {
                parent.extent.bytes += extent.bytes;
                parent.extent.depth = parent.extent.depth.max(extent.depth + 1);
                self.children.push(node);
            }
            None if node.is_null() => {}
            None => self.parsed.documents.push(node),
        }
    }

    /// Turns the keys and values from `first_child` on into a map's entries.
    fn pair_up(&mut self, first_child: usize) -> Result<&'static [Entry], ParseError> {
        let pairs = &self.children[first_child..];
        let mut keys = KeyIndex::default();
        let mut merged: Vec<&Entry> = Vec::new();
        let mut merge_key = None;
        self.entries.clear();
        for pair in pairs.chunks_exact(2) {
            let (span, value) = (pair[0].span, pair[1]);
            let Value::Scalar(key, style) = pair[0].value else {
                let reason = "a map or list stands where a key belongs".into();
                return Err(ParseError { span: span.first_line(), reason, over_limit: false });
            };
            let entry = Entry { key: hot_copy(key), key_span: span, value };
            self.parsed.has_typed_keys |= !pair[0].is_surely_string();
            if key == "<<" && style == Style::Plain && (value.is_map() || value.is_list()) {
                let first = merge_key.replace(entry);
                self.parsed
                    .duplicates
                    .extend(first.map(|first| Duplicate { first, second: entry }));
                merged.extend(value.entries());
                merged.extend(value.items().iter().flat_map(Node::entries));
            } else if let Some(at) = keys.find(&self.entries, key) {
                self.parsed.duplicates.push(Duplicate { first: self.entries[at], second: entry });
                self.entries[at] = entry;
            } else {
                self.entries.push(entry);
            }
        }
        for entry in merged {
            if keys.find(&self.entries, entry.key).is_none() {
                self.entries.push(*entry);
            }
        }
        Ok(arena::slice(&self.entries))
    }
}

/// The keys that every stage looks up or passes by, from one place that stays in the processor's
/// cache. Their text in the file has long left it by then.
fn hot_copy(key: &'static str) -> &'static str {
    macro_rules! one_of {
        ($($hot:literal)*) => { match key { $($hot => $hot,)* _ => key } };
    }
    one_of!("apiVersion" "kind" "metadata" "name" "namespace" "labels" "annotations" "spec" "data"
        "type" "template" "selector" "replicas" "containers" "image" "rules" "roleRef" "subjects")
}

fn too_deep() -> String {
    format!("maps and lists nest deeper than {MAX_DEPTH} levels")
}

/// Finds keys in a growing map: by scanning while it is small, then by hashing.
#[derive(Default)]
struct KeyIndex(FxHashMap<&'static str, usize>);

impl KeyIndex {
    fn find(&mut self, entries: &[Entry], key: &str) -> Option<usize> {
        if entries.len() < 32 {
            return entries.iter().position(|entry| entry.key == key);
        }
        let new = entries.iter().enumerate().skip(self.0.len());
        self.0.extend(new.map(|(at, entry)| (entry.key, at)));
        self.0.get(key).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(text: &str) -> Parsed {
        parse(Source::new("a.yaml", text))
    }

    #[test]
    fn merged_and_aliased_values_point_at_their_anchor() {
        let doc = parsed("a: &x\n  k: 1\n  j: 2\nb:\n  <<: *x\n  j: 3\nc:\n").documents[0];
        assert_eq!(doc.at("b.k").unwrap().span.start().line, 2);
        assert_eq!(doc.text_at("b.j"), "3");
        assert_eq!(doc.at("a").unwrap().span.text(), "k: 1\n  j: 2");
        assert_eq!(doc.entry("c").unwrap().span().text(), "c");
    }

    #[test]
    fn a_repeated_key_is_recorded_and_the_last_wins() {
        let many: String = (0..40).map(|n| format!("k{n}: 1\n")).collect();
        let result = parsed(&format!("{many}k3: 2\n"));
        assert_eq!(result.duplicates[0].first.key_span.start().line, 4);
        assert_eq!(result.documents[0].text_at("k3"), "2");
    }

    #[test]
    fn inline_yaml_has_spans_in_its_file() {
        let doc = parsed("patch: |-\n  - op: add\n    value: \"x\" # why\n").documents[0];
        let value = parse_inside(doc.get("patch").unwrap()).documents[0].items()[0].entry("value");
        assert_eq!(value.unwrap().span().text(), "value: \"x\"");
    }

    #[test]
    fn bombs_are_refused() {
        let doubling: String =
            (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
        let chain: String = (1..400).map(|n| format!("a{n}: &a{n} [*a{}]\n", n - 1)).collect();
        for text in
            [format!("a0: &a0 x\n{doubling}"), format!("a0: &a0 x\n{chain}"), "[".repeat(9999)]
        {
            assert!(parsed(&text).error.unwrap().over_limit);
        }
    }
}
