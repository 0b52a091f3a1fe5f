//! What the data of a file should become, before any thought of how that is typed.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::{Form, Id, Item, Layout};
use super::splice::{self, Disjoint, Splice};
use super::{NOT_FOUND, OVERLAPS, Refusal, plain_edit};
use crate::finding::{Edit, Fix};
use crate::glob;
use crate::text::is_templated;
use crate::yaml::pointer;

pub(super) const SHARED: Refusal = "an anchor shares it with places that may not be at fault";
pub(super) const INHERITED: Refusal = "a value from a merge key would take its place";

pub(super) struct Intent<'l> {
    pub layout: &'l Layout,
    pub removed: FxHashSet<Id>,
    /// How many children each collection loses.
    pub losses: FxHashMap<Id, usize>,
    pub rewrites: FxHashMap<Id, Rewrite>,
    /// The items with a change inside them.
    pub touched: FxHashSet<Id>,
    /// The changes to comments, which leave the data as it is.
    pub comments: Disjoint,
    new_keys: FxHashMap<(Id, String), Id>,
}

/// The changes to one scalar.
#[derive(Default)]
pub(super) struct Rewrite {
    pub whole: Option<String>,
    /// By offset in the scalar's text.
    pub parts: Disjoint,
    /// The brace alternatives that go.
    alternatives: FxHashSet<Range<usize>>,
    /// Once a line goes: how many bytes stay, other than white space.
    pub left_in_lines: Option<usize>,
    /// Whether it must have quotes, or must not.
    pub quoted: Option<bool>,
}

impl Rewrite {
    /// In the order of the text. `None` if they overlap.
    pub fn splices(&self, old: &str) -> Option<Vec<Splice>> {
        let mut splices = self.parts.to_vec();
        for gone in &self.alternatives {
            // Each takes the comma before it, unless no earlier one stays.
            let is_first_left = !self.keeps_any(group_of(old, gone).take_while(|it| it != gone));
            let Range { start, end } = *gone;
            splices.push(Splice::cut(if is_first_left { start..end + 1 } else { start - 1..end }));
        }
        splice::merge(splices)
    }

    fn keeps_any(&self, mut alternatives: impl Iterator<Item = Range<usize>>) -> bool {
        alternatives.any(|it| !self.alternatives.contains(&it))
    }

    pub fn text(&self, old: &str) -> Option<String> {
        self.whole.clone().or_else(|| Some(splice::apply(old, 0..old.len(), &self.splices(old)?)))
    }
}

impl<'l> Intent<'l> {
    pub fn new(layout: &'l Layout) -> Intent<'l> {
        let (removed, losses, rewrites, touched, comments, new_keys) = Default::default();
        Intent { layout, removed, losses, rewrites, touched, comments, new_keys }
    }

    /// After a refusal, the intent may hold part of the fix.
    pub fn take(&mut self, fix: &Fix) -> Result<(), Refusal> {
        let (layout, target) = (self.layout, fix.target.range());
        let found = layout.found.get(&target).copied();
        let id = match (found, &fix.edit) {
            (None, Edit::RemoveComment | Edit::Replace(_)) => {
                return self.comments.add(plain_edit(fix)?).map(drop);
            }
            (_, Edit::RemoveComment) => return Err("the comment is part of a value"),
            _ => found.ok_or(NOT_FOUND)?,
        };
        let item = &layout[id];
        // The only line of an ignore list has the same span as the list.
        let is_list = item.form == Form::Block && item.name == Some("ignore");
        let is_whole = item.range == target && (!is_list || fix.edit == Edit::RemoveField);
        // What cannot be traced inside YAML in a scalar is blamed on the whole of it.
        let is_patch = item.name == Some("patch") && item.is_scalar() && item.key.is_some();
        if is_whole && (is_patch || (item.form == Form::Block && !item.children.is_empty())) {
            return Err(NOT_FOUND);
        }
        if self.is_gone(item.value.unwrap_or(id)) {
            return Ok(());
        }
        self.check_sharing(id, &fix.edit)?;
        let is_pointer = item.name == Some("path") && item.key.is_some();
        let is_pointer = is_pointer && layout.operation_of(id).is_some();
        match &fix.edit {
            // The new text was worked out for one filling, and would stand for all of them.
            Edit::RenameKey(new) | Edit::Replace(new) | Edit::ReplaceUnquoted(new)
                if is_templated(fix.target.text()) && !is_templated(new) =>
            {
                Err("a variable or a template fills it in")
            }
            Edit::RemoveField if is_whole || is_pointer => self.remove_field(id),
            Edit::RemoveField => Err(NOT_FOUND),
            _ if !item.is_scalar() => Err(NOT_FOUND),
            Edit::RemovePattern if is_whole => self.remove_field(id),
            Edit::RemovePattern => self.remove_pattern(id, part_of(item, &target)?),
            Edit::RenameKey(new) if is_pointer => {
                let last = item.text.rfind('/').map_or(0, |slash| slash + 1)..item.text.len();
                let part = if is_whole { last } else { part_of(item, &target)? };
                self.replace_part(id, part, &pointer::escape(new))
            }
            Edit::RenameKey(new) | Edit::Replace(new) if item.value.is_some() => {
                let part = if is_whole { 0..item.text.len() } else { part_of(item, &target)? };
                self.rename(id, [&item.text[..part.start], new, &item.text[part.end..]].concat())
            }
            Edit::RenameKey(new) | Edit::Replace(new) if !is_whole => {
                self.replace_part(id, with_own_blanks(item, part_of(item, &target)?), new)
            }
            Edit::Replace(new) if new != item.text => self.replace(id, new),
            Edit::ReplaceUnquoted(new) if is_whole && !item.is_tagged => {
                self.set_quoted(id, false).and_then(|()| self.replace(id, new))
            }
            Edit::Quote if is_whole && item.form == Form::Plain && !item.is_tagged => {
                self.set_quoted(id, true)
            }
            _ => Err(NOT_FOUND),
        }
    }

    pub fn is_gone(&self, id: Id) -> bool {
        self.layout.lineage(id).any(|id| self.removed.contains(&id))
    }

    pub fn touch(&mut self, id: Id) {
        self.touched.extend(self.layout.lineage(id).skip(1));
    }

    /// Places with one path of keys are taken to share a fault, as are any that need strings.
    fn check_sharing(&self, id: Id, edit: &Edit) -> Result<(), Refusal> {
        let value = self.layout[id].value.filter(|_| *edit == Edit::RemoveField);
        let paths = self.layout.key_paths(value.unwrap_or(id));
        let needs_string = |path: &Vec<_>| matches!(path.get(1), Some(&("annotations" | "labels")));
        let all_at_fault = paths.iter().all(|path| *path == paths[0])
            || (*edit == Edit::Quote && paths.iter().all(needs_string));
        if all_at_fault { Ok(()) } else { Err(SHARED) }
    }

    fn rewrite(&mut self, id: Id) -> &mut Rewrite {
        self.touch(id);
        self.rewrites.entry(id).or_default()
    }

    fn set_quoted(&mut self, id: Id, quoted: bool) -> Result<(), Refusal> {
        (*self.rewrite(id).quoted.get_or_insert(quoted) == quoted).then_some(()).ok_or(OVERLAPS)
    }

    fn replace(&mut self, id: Id, new: &str) -> Result<(), Refusal> {
        let whole = 0..self.layout[id].text.len();
        let rewrite = self.rewrite(id);
        rewrite.parts.add(Splice::new(whole, new))?;
        rewrite.whole = Some(new.to_owned());
        Ok(())
    }

    fn replace_part(&mut self, id: Id, part: Range<usize>, new: &str) -> Result<(), Refusal> {
        if self.layout[id].text[part.clone()] == *new {
            return Err(NOT_FOUND);
        }
        self.rewrite(id).parts.add(Splice::new(part, new)).map(drop)
    }

    fn rename(&mut self, key: Id, new: String) -> Result<(), Refusal> {
        let layout = self.layout;
        let map = layout[key].parent.ok_or(NOT_FOUND)?;
        if layout.get(map, &new).is_some_and(|value| !self.removed.contains(&value))
            || layout.inherits(map, &new)
            || *self.new_keys.entry((map, new.clone())).or_insert(key) != key
        {
            return Err("the map already has the new key");
        }
        if layout.inherits(map, layout[key].text) {
            return Err(INHERITED);
        }
        self.replace(key, &new)
    }

    fn remove_pattern(&mut self, id: Id, part: Range<usize>) -> Result<(), Refusal> {
        let text = self.layout[id].text;
        let rewrite = self.rewrite(id);
        if rewrite.whole.is_some() {
            return Err(OVERLAPS);
        }
        if let Some(gone) = alternative_at(text, &part) {
            rewrite.alternatives.insert(gone.clone());
            let stays = rewrite.keeps_any(group_of(text, &gone));
            if !stays {
                rewrite.alternatives.remove(&gone);
            }
            return stays.then_some(()).ok_or("no other alternative would be left");
        }
        let lines = splice::own_lines(text, part).ok_or(NOT_FOUND)?;
        let left = rewrite.left_in_lines.get_or_insert_with(|| visible_bytes(text));
        if rewrite.parts.add(Splice::cut(lines.clone()))? {
            *left -= visible_bytes(&text[lines]);
        }
        if *left == 0 { self.remove_field(id) } else { Ok(()) }
    }
}

fn visible_bytes(text: &str) -> usize {
    text.bytes().filter(|byte| !byte.is_ascii_whitespace()).count()
}

/// The part of a scalar's text that was typed at `target`.
fn part_of(scalar: &Item, target: &Range<usize>) -> Result<Range<usize>, Refusal> {
    let locate = scalar.locate.as_ref().ok_or(NOT_FOUND)?;
    let text = scalar.text;
    let first_visible = text.len() - text.trim_ascii_start().len();
    // The first offset whose character, or else the last visible one before it, ends past `limit`.
    let first_past = |limit: usize| {
        let (mut low, mut high) = (first_visible, text.len());
        while low < high {
            let middle = low.midpoint(high);
            if locate(0..middle + 1).end > limit { high = middle } else { low = middle + 1 }
        }
        low
    };
    let start = first_past(target.start);
    let part = text.get(start..first_past(target.end)).ok_or(NOT_FOUND)?.trim_ascii_end();
    if part.is_empty() { Err(NOT_FOUND) } else { Ok(start..start + part.len()) }
}

fn alternative_at(pattern: &str, part: &Range<usize>) -> Option<Range<usize>> {
    let wide = splice::with_blanks(pattern, part.clone());
    group_of(pattern, &wide).next().map(|_| wide)
}

/// The alternatives between the same braces as `member`, in order.
fn group_of(pattern: &str, member: &Range<usize>) -> impl Iterator<Item = Range<usize>> + use<> {
    glob::brace_groups(pattern)
        .into_iter()
        .find(|group| group.contains(member))
        .into_iter()
        .flatten()
}

/// Spans inside scalars leave out blanks, but those around a pattern are part of it.
fn with_own_blanks(scalar: &Item, part: Range<usize>) -> Range<usize> {
    let is_line =
        scalar.name == Some("ignore") && splice::own_lines(scalar.text, part.clone()).is_some();
    if is_line {
        return splice::with_blanks(scalar.text, part);
    }
    alternative_at(scalar.text, &part).unwrap_or(part)
}
