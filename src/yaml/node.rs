//! The node type. An edit copies only the maps and lists on the way to what it changes.

use crate::text::{EMPTY, Span, arena};

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub value: Value,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub enum Value {
    /// The text is kept as written; [`Node::type_for`] says what a given tool makes of it.
    Scalar(&'static str, Style),
    List(&'static [Node]),
    Map(&'static [Entry]),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// May be a null, a boolean or a number.
    Plain,
    /// A string: quoted, tagged `!!str`, or made by a tool.
    Quoted,
    /// A string written with `|` or `>`.
    Block,
}

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub key: &'static str,
    pub key_span: Span,
    pub value: Node,
}

impl Entry {
    /// An entry that a tool makes, traced to wherever its value was typed.
    pub fn new(key: &'static str, value: Node) -> Entry {
        Entry { key, key_span: value.span, value }
    }

    fn key_node(&self) -> Node {
        Node::string(self.key, self.key_span)
    }

    /// `key: value` where a scalar follows its key on one line, else the part that decides.
    pub fn span(&self) -> Span {
        let (key, value) = (self.key_span, self.value.span);
        if !matches!(self.value.value, Value::Scalar(_, Style::Plain | Style::Quoted)) {
            return key;
        }
        let between = key.source.text.get(key.range().end..value.range().start);
        match between.filter(|_| key.same_source(value)).map(|text| text.trim_matches(' ')) {
            Some(":") => key.source.span(key.range().start..value.range().end),
            _ if value.range().is_empty() => key,
            _ => value,
        }
    }
}

impl Node {
    pub fn string(text: &'static str, span: Span) -> Node {
        Node { value: Value::Scalar(text, Style::Quoted), span }
    }

    pub fn plain(text: &'static str, span: Span) -> Node {
        Node { value: Value::Scalar(text, Style::Plain), span }
    }

    pub fn list(items: &[Node], span: Span) -> Node {
        Node { value: Value::List(arena::slice(items)), span }
    }

    pub fn map(entries: &[Entry], span: Span) -> Node {
        Node { value: Value::Map(arena::slice(entries)), span }
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    pub fn is_list(&self) -> bool {
        matches!(self.value, Value::List(_))
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Scalar("" | "~" | "null" | "Null" | "NULL", Style::Plain))
    }

    /// Null, `""`, `[]` or `{}`.
    pub fn is_empty(&self) -> bool {
        self.is_null()
            || matches!(self.value, Value::Scalar("", _) | Value::List([]) | Value::Map([]))
    }

    /// The text of a scalar that is not null.
    pub fn text(&self) -> Option<&'static str> {
        match self.value {
            Value::Scalar(text, _) if !self.is_null() => Some(text),
            _ => None,
        }
    }

    /// The items of a list; none for anything else.
    pub fn items(&self) -> &'static [Node] {
        match self.value {
            Value::List(items) => items,
            _ => &[],
        }
    }

    /// The texts of a list's scalars.
    pub fn texts(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.items().iter().filter_map(Node::text)
    }

    /// The entries of a map; none for anything else.
    pub fn entries(&self) -> &'static [Entry] {
        match self.value {
            Value::Map(entries) => entries,
            _ => &[],
        }
    }

    pub fn entry(&self, key: &str) -> Option<&'static Entry> {
        // The last byte tells most keys of one length apart, which saves calling `memcmp`.
        let last = key.as_bytes().last();
        let is_it = |known: &str| {
            known.len() == key.len() && known.as_bytes().last() == last && known == key
        };
        self.entries().iter().find(|entry| is_it(entry.key))
    }

    pub fn get(&self, key: &str) -> Option<&'static Node> {
        self.entry(key).map(|entry| &entry.value)
    }

    /// The entry at a path of keys joined by dots.
    pub fn entry_at(&self, path: &str) -> Option<&'static Entry> {
        match path.bytes().position(|byte| byte == b'.') {
            Some(dot) => self.get(&path[..dot])?.entry_at(&path[dot + 1..]),
            None => self.entry(path),
        }
    }

    /// The node at a dotted path, unless it is null.
    pub fn at(&self, path: &str) -> Option<&'static Node> {
        self.entry_at(path).map(|entry| &entry.value).filter(|node| !node.is_null())
    }

    /// The text at a dotted path; empty when there is none.
    pub fn text_at(&self, path: &str) -> &'static str {
        self.entry_at(path).and_then(|entry| entry.value.text()).unwrap_or(EMPTY)
    }

    pub fn items_at(&self, path: &str) -> &'static [Node] {
        self.at(path).map_or(&[], Node::items)
    }

    pub fn entries_at(&self, path: &str) -> &'static [Entry] {
        self.at(path).map_or(&[], Node::entries)
    }

    pub fn is_true_at(&self, path: &str) -> bool {
        self.at(path).and_then(Node::boolean) == Some(true)
    }

    /// This map with `entry` added, or put in place of the one with its key.
    pub fn with(&self, entry: Entry) -> Node {
        let old = self.entries();
        let at = old.iter().position(|known| known.key == entry.key).unwrap_or(old.len());
        let entries = (0..old.len().max(at + 1)).map(|i| if i == at { entry } else { old[i] });
        Node { value: Value::Map(arena::collect(entries)), span: self.span }
    }

    /// This map with `entry` set in the map below `parents`, which is made where it is missing.
    pub fn with_below(&self, parents: &[&'static str], entry: Entry) -> Node {
        let Some((&key, rest)) = parents.split_first() else {
            return self.with(entry);
        };
        let made = Entry::new(key, Node::map(&[], entry.key_span));
        let parent = self.entry(key).unwrap_or(&made);
        self.with(Entry { value: parent.value.with_below(rest, entry), ..*parent })
    }

    pub fn without(&self, key: &str) -> Node {
        let old = self.entries();
        let Some(at) = old.iter().position(|entry| entry.key == key) else {
            return *self;
        };
        let entries = (0..old.len() - 1).map(|i| old[i + usize::from(i >= at)]);
        Node { value: Value::Map(arena::collect(entries)), span: self.span }
    }

    /// Rewrites keys and scalars; `edit` gives `None` for those that stay, and so does the result.
    pub fn rewrite(&self, edit: &mut impl FnMut(&Node) -> Option<Node>) -> Option<Node> {
        let value = match self.value {
            Value::Scalar(..) => return edit(self),
            Value::List(items) => Value::List(edited(items, |item| item.rewrite(edit))?),
            Value::Map(entries) => Value::Map(edited(entries, |entry| {
                let key = edit(&entry.key_node()).map(|key| key.text().unwrap_or(""));
                let value = entry.value.rewrite(edit);
                (key.is_some() || value.is_some()).then(|| Entry {
                    key: key.unwrap_or(entry.key),
                    key_span: entry.key_span,
                    value: value.unwrap_or(entry.value),
                })
            })?),
        };
        Some(Node { value, span: self.span })
    }

    /// Whether both hold the same data, whatever their places, quoting and order of keys.
    pub fn same_data(&self, other: &Node) -> bool {
        match (self.value, other.value) {
            (Value::Scalar(..), Value::Scalar(..)) => self.same_scalar(other),
            (Value::List(a), Value::List(b)) => {
                std::ptr::eq(a, b)
                    || a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.same_data(b))
            }
            (Value::Map(a), Value::Map(b)) => {
                let same = |(a, b): (&Entry, &Entry)| {
                    let b = if a.key == b.key { Some(&b.value) } else { other.get(a.key) };
                    b.is_some_and(|b| a.value.same_data(b))
                };
                std::ptr::eq(a, b) || a.len() == b.len() && a.iter().zip(b).all(same)
            }
            _ => false,
        }
    }
}

/// A copy of `items` with each edit made, or `None` when there is no edit.
fn edited<T: Copy>(items: &[T], mut edit: impl FnMut(&T) -> Option<T>) -> Option<&'static [T]> {
    let mut copy: Option<Vec<T>> = None;
    for (index, item) in items.iter().enumerate() {
        if let Some(new) = edit(item) {
            copy.get_or_insert_with(|| items.to_vec())[index] = new;
        }
    }
    copy.map(|copy| arena::slice(&copy))
}
