//! Builds a [`Layout`] from parser events and the text between them.

use std::ops::Range;
use std::rc::Rc;

use granit_parser::{Event, ScalarStyle, StructureStyle};
use rustc_hash::FxHashMap;

use super::layout::{Form, Id, Item, Layout, Locate};
use super::splice::{BLANKS, LINE_ENDS};
use crate::text::{Source, arena};
use crate::yaml::{self, Node, Style, Value};

/// How deep YAML may be written inside scalars.
const MAX_LAYERS: usize = 4;

/// Reads one YAML text: the file's, or that of a scalar in it.
pub(super) struct Layer<'l> {
    layout: &'l mut Layout,
    source: &'static Source,
    locate: Locate,
    holder: Option<Id>,
    depth: usize,
    open: Vec<Open>,
    anchors: FxHashMap<usize, Id>,
    documents: Vec<Id>,
    /// The end of all that has been read.
    cursor: usize,
    /// The end of the last node, where `yaml::parse` places a value that is left out.
    last_end: usize,
}

struct Open {
    id: Id,
    start: usize,
    extent_start: usize,
    /// A key that waits for its value, and where its entry starts.
    key: Option<(Id, usize)>,
}

impl Layer<'_> {
    pub fn read(
        layout: &mut Layout,
        source: &'static Source,
        locate: Locate,
        holder: Option<Id>,
        depth: usize,
    ) -> Option<Vec<Id>> {
        let (open, anchors, documents, cursor, last_end) = Default::default();
        let mut layer = Layer {
            layout,
            source,
            locate,
            holder,
            depth,
            open,
            anchors,
            documents,
            cursor,
            last_end,
        };
        for next in crate::yaml::events(source.text) {
            let (event, span) = next.ok()?;
            layer.take(event, span.byte_range().unwrap_or(0..0));
        }
        Some(layer.documents)
    }

    fn take(&mut self, event: Event<'static>, range: Range<usize>) {
        let text = self.source.text;
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let form = match style {
                    ScalarStyle::Plain { .. } => Form::Plain,
                    ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. } => Form::Block,
                    _ if text[range.start..].starts_with('\'') => Form::Single,
                    _ => Form::Double,
                };
                let is_omitted = matches!(style, ScalarStyle::Plain { implicit: true, .. });
                let value = if is_omitted { "" } else { arena::text(&value) };
                let item = Item { form, text: value, is_tagged: tag.is_some(), ..Item::default() };
                let (id, extent_start) = self.begin(item, anchor_id, range.start);
                let range = if is_omitted { self.last_end..self.last_end } else { range };
                self.last_end = range.start + text[range.clone()].trim_ascii_end().len();
                self.cursor = if is_omitted { self.end_of_marks() } else { self.last_end };
                self.look_inside(id, range.start..self.last_end);
                self.finish(id, range.start, extent_start);
            }
            Event::Alias { anchor_id, .. } => {
                let alias_of = self.anchors.get(&anchor_id).copied();
                let text = &text[range.clone()];
                let item = Item { form: Form::Alias, text, alias_of, ..Item::default() };
                let (id, extent_start) = self.begin(item, 0, range.start);
                if let Some(anchor) = alias_of {
                    self.layout.items[anchor].aliases.push(id);
                }
                (self.cursor, self.last_end) = (range.end, range.end);
                self.finish(id, range.start, extent_start);
            }
            Event::MappingStart { style, anchor_id, .. }
            | Event::SequenceStart { style, anchor_id, .. } => {
                let is_map = matches!(event, Event::MappingStart { .. });
                let form = if is_map { Form::Map } else { Form::List };
                let is_flow = matches!(style, StructureStyle::Flow);
                let item = Item { form, is_flow, ..Item::default() };
                let (id, extent_start) = self.begin(item, anchor_id, range.start);
                self.last_end = range.end;
                if is_flow {
                    self.cursor = range.end;
                }
                self.open.push(Open { id, start: range.start, extent_start, key: None });
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                let Some(open) = self.open.pop() else { return };
                if self.layout[open.id].is_flow {
                    (self.cursor, self.last_end) = (range.end, range.end);
                }
                self.finish(open.id, open.start, open.extent_start);
            }
            _ => {}
        }
    }

    /// The words from the cursor on, without comments.
    fn words(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let (text, mut at) = (self.source.text, self.cursor);
        std::iter::from_fn(move || {
            let start = skip_trivia(text, at);
            // No dash, header or anchor is longer, and minified JSON is all one word.
            let word = text[start..].chars().take(256).take_while(|c| !c.is_ascii_whitespace());
            at = start + word.map(char::len_utf8).sum::<usize>();
            (start < at).then_some(start..at)
        })
    }

    /// The end of the colon, anchor and tag of a value that is left out.
    fn end_of_marks(&self) -> usize {
        let text = self.source.text;
        let mut end = self.cursor;
        for mark in [&[':'][..], &['&', '!'], &['&', '!']] {
            if let Some(rest) = text[end..].trim_start_matches(BLANKS).strip_prefix(mark) {
                let in_name = |c: char| mark != [':'] && !" \t\r\n,]}".contains(c);
                end = text.len() - rest.trim_start_matches(in_name).len();
            }
        }
        end
    }

    /// Adds an item whose own text is at `start`. Gives its id, and where its entry starts.
    fn begin(&mut self, mut item: Item, anchor: usize, start: usize) -> (Id, usize) {
        let (text, id) = (self.source.text, self.layout.items.len());
        let is_dash = |word: &Range<usize>| &text[word.clone()] == "-";
        let mut extent_start = start;
        item.parent = self.open.last().map(|open| open.id).or(self.holder);
        match self.open.last().map(|open| (&self.layout[open.id], open.key)) {
            Some((_, Some((key, entry_start)))) => {
                (item.key, item.name) = (Some(key), self.layout[key].name);
                extent_start = entry_start;
            }
            Some((parent, None)) if parent.is_flow => extent_start = skip_trivia(text, self.cursor),
            Some((parent, None)) if parent.form == Form::List => {
                if let Some(dash) = self.words().find(is_dash) {
                    (extent_start, self.cursor) = (dash.start, dash.end);
                }
            }
            _ => {}
        }
        let opener = match item.form {
            Form::Block => self.words().find(|word| text[word.start..].starts_with(['|', '>'])),
            Form::Map | Form::List if !item.is_flow && item.key.is_some() => {
                self.words().take_while(|word| word.start < start && !is_dash(word)).last()
            }
            _ => None,
        };
        item.opener = opener.map(&*self.locate);
        if anchor != 0 {
            self.anchors.insert(anchor, id);
        }
        self.layout.items.push(item);
        (id, extent_start)
    }

    /// If the scalar holds a target, notes that, and reads any YAML that is written in it.
    fn look_inside(&mut self, id: Id, local: Range<usize>) {
        let range = (self.locate)(local.clone());
        let targets = &self.layout.targets;
        let later = &targets[targets.partition_point(|target| target.start < range.start)..];
        let held = later.iter().take_while(|target| target.start < range.end);
        let held: Vec<_> = held.filter(|target| target.end <= range.end).cloned().collect();
        if held.is_empty() {
            return;
        }
        self.layout.found.extend(held.into_iter().map(|target| (target, id)));
        let text = self.layout[id].text;
        let style = match self.layout[id].form {
            Form::Block => Style::Block,
            _ => Style::Quoted,
        };
        let inside =
            Node { value: Value::Scalar(text, style), span: self.source.span(local) }.locator();
        let outside = self.locate.clone();
        let locate: Locate = Rc::new(move |part| outside(inside(part).range()));
        self.layout.items[id].locate = Some(locate.clone());
        // The colon tells a map from a glob such as `{a,b}`.
        if self.depth < MAX_LAYERS && text.contains(':') {
            let source = Source::new("", text);
            let parsed = yaml::parse(source);
            let is_data = |document: &Node| document.is_map() || document.is_list();
            if parsed.error.is_none() && parsed.documents.iter().any(is_data) {
                let documents = Layer::read(self.layout, source, locate, Some(id), self.depth + 1);
                self.layout.items[id].children = documents.unwrap_or_default();
            }
        }
    }

    fn finish(&mut self, id: Id, start: usize, extent_start: usize) {
        let (text, end) = (self.source.text, self.cursor);
        let in_flow = self.open.last().is_some_and(|open| self.layout[open.id].is_flow);
        let comma =
            in_flow.then(|| skip_trivia(text, end)).filter(|&at| text[at..].starts_with(','));
        self.cursor = comma.map_or(end, |at| at + 1);
        let rest = text[self.cursor..].trim_start_matches(BLANKS);
        let comment = rest.starts_with('#').then(|| rest.split(LINE_ENDS).next()).flatten();
        let tail = comment.map_or(self.cursor, |comment| text.len() - rest.len() + comment.len());

        let after = self.layout.items.len();
        let item = &mut self.layout.items[id];
        item.after = after;
        item.range = (self.locate)(start..self.last_end.max(start));
        item.extent = (self.locate)(extent_start.min(end)..end);
        item.comma = comma.map(|at| (self.locate)(at..at + 1));
        item.tail = (self.locate)(tail..tail).end;
        let (range, text) = (item.range.clone(), item.text);
        let place = |target: &Range<usize>| (target.start, target.end);
        // A list that is not indented starts after its dash, and may have its only item's span.
        let is_only_item = |&child: &Id| self.layout[child].range == range;
        if self.layout.targets.binary_search_by_key(&place(&range), place).is_ok()
            && !(self.layout[id].form == Form::List
                && self.layout[id].children.iter().any(is_only_item))
        {
            self.layout.found.insert(range, id);
        }

        let Some(open) = self.open.last_mut() else { return self.documents.push(id) };
        match open.key.take() {
            Some((key, _)) => {
                self.layout.items[key].value = Some(id);
                self.layout.entries.insert((open.id, self.layout[key].text), id);
            }
            None if self.layout[open.id].form == Form::Map => {
                self.layout.items[id].name = Some(text);
                (open.key, self.cursor) = (Some((id, extent_start)), end);
                return;
            }
            None => {}
        }
        self.layout.items[open.id].children.push(id);
    }
}

/// The first offset from `at` on that is neither white space nor in a comment.
fn skip_trivia(text: &str, at: usize) -> usize {
    let mut rest = text[at..].trim_ascii_start();
    while rest.starts_with('#') {
        rest = rest.trim_start_matches(|c| !LINE_ENDS.contains(&c)).trim_ascii_start();
    }
    text.len() - rest.len()
}
