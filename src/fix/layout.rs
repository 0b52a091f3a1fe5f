//! A file as it was typed. Unlike `yaml::Node`, this keeps aliases, merge keys and repeated keys,
//! and knows the dashes, commas and comments around each node.

use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::read::Layer;
use crate::text::Source;

/// An index into `Layout::items`. What lies inside an item comes straight after it.
pub(super) type Id = usize;

/// Maps a range of a scalar's text to the file, leaving out white space at its ends.
pub(super) type Locate = Rc<dyn Fn(Range<usize>) -> Range<usize>>;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Form {
    #[default]
    Plain,
    Single,
    Double,
    Block,
    Alias,
    Map,
    List,
}

/// A key, a value or a list item. Every offset is in the file.
#[derive(Default)]
pub(super) struct Item {
    pub form: Form,
    /// A scalar's text, or an alias as typed.
    pub text: &'static str,
    /// The key that this is, or is the value of.
    pub name: Option<&'static str>,
    /// For a value, its key.
    pub key: Option<Id>,
    /// For a key, its value.
    pub value: Option<Id>,
    /// A collection, or the scalar that this document is written in.
    pub parent: Option<Id>,
    /// Values, list items, or the documents inside a scalar that holds a target.
    pub children: Vec<Id>,
    /// The first id that is not inside this item.
    pub after: Id,
    pub aliases: Vec<Id>,
    pub alias_of: Option<Id>,
    pub is_flow: bool,
    pub is_tagged: bool,
    /// The same as the node's span.
    pub range: Range<usize>,
    /// From its key or dash to the end of its value.
    pub extent: Range<usize>,
    pub comma: Option<Range<usize>>,
    /// Where it ends with its comma and any comment on that line.
    pub tail: usize,
    /// The word that opens a block scalar or collection: `|-`, `:`, `-` or an anchor.
    pub opener: Option<Range<usize>>,
    /// For a scalar that holds a target.
    pub locate: Option<Locate>,
}

impl Item {
    pub fn is_scalar(&self) -> bool {
        matches!(self.form, Form::Plain | Form::Single | Form::Double | Form::Block)
    }
}

pub(super) struct Layout {
    pub source: &'static Source,
    pub items: Vec<Item>,
    pub documents: Vec<Id>,
    /// For each target, the outermost item that it is, or else the innermost scalar that holds it.
    pub found: FxHashMap<Range<usize>, Id>,
    pub entries: FxHashMap<(Id, &'static str), Id>,
    /// Sorted.
    pub targets: Vec<Range<usize>>,
}

impl std::ops::Index<Id> for Layout {
    type Output = Item;

    fn index(&self, id: Id) -> &Item {
        &self.items[id]
    }
}

impl Layout {
    /// `None` if the text does not parse.
    pub fn new(source: &'static Source, mut targets: Vec<Range<usize>>) -> Option<Layout> {
        targets.sort_by_key(|range| (range.start, range.end));
        let (items, documents, found, entries) = Default::default();
        let mut layout = Layout { source, items, documents, found, entries, targets };
        layout.documents = Layer::read(&mut layout, source, Rc::new(|range| range), None, 0)?;
        Some(layout)
    }

    /// The value that `map` itself gives `key`.
    pub fn get(&self, map: Id, key: &str) -> Option<Id> {
        let entries: &FxHashMap<(Id, &str), Id> = &self.entries;
        entries.get(&(map, key)).copied()
    }

    /// Whether a merge key gives `map` this key.
    pub fn inherits(&self, map: Id, key: &str) -> bool {
        let mut merged = Vec::from_iter(self.get(map, "<<"));
        while let Some(id) = merged.pop() {
            match self[id].form {
                Form::List => merged.extend(&self[id].children),
                _ if self.get(id, key).is_some() => return true,
                _ => merged.extend(self[id].alias_of.or(self.get(id, "<<"))),
            }
        }
        false
    }

    /// `id` and all that holds it, outwards.
    pub fn lineage(&self, id: Id) -> impl Iterator<Item = Id> {
        std::iter::successors(Some(id), |&id| self[id].parent)
    }

    /// The path of keys, innermost first, of each place where `id` stands or an alias brings it.
    pub fn key_paths(&self, id: Id) -> Vec<Vec<&'static str>> {
        let mut paths = Vec::new();
        let mut pending = vec![(id, Vec::new())];
        while let Some((id, mut path)) = pending.pop() {
            pending.extend(self[id].aliases.iter().map(|&alias| (alias, path.clone())));
            path.extend(self[id].name.filter(|name| *name != "<<"));
            match self[id].parent {
                Some(parent) => pending.push((parent, path)),
                None => paths.push(path),
            }
        }
        paths
    }

    /// The JSON 6902 operation that `id` is the `path` or `value` of.
    pub fn operation_of(&self, id: Id) -> Option<Id> {
        let map = self[id].parent.filter(|_| matches!(self[id].name, Some("path" | "value")))?;
        let is_field = |&id: &Id| matches!(self[id].name, Some("op" | "path" | "value" | "from"));
        let is_listed = self[self[map].parent?].form == Form::List;
        let has_pointer = self[self.get(map, "path")?].text.starts_with('/');
        let fields = &self[map].children;
        (is_listed && has_pointer && fields.len() > 1 && fields.iter().all(is_field)).then_some(map)
    }
}
