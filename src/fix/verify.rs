//! Reads an edited text back, and compares it node by node with what was intended.

use super::intent::Intent;
use super::layout::{Id, Layout};
use super::render::form_for;
use crate::text::Source;

pub(super) fn is_as_intended(intent: &Intent, text: &str) -> bool {
    reads_as(intent, &intent.layout.documents, text)
}

fn reads_as(intent: &Intent, documents: &[Id], text: &str) -> bool {
    Layout::new(Source::new("", text), Vec::new())
        .is_some_and(|result| all_same(intent, documents, &result, &result.documents))
}

fn all_same(intent: &Intent, old: &[Id], result: &Layout, new: &[Id]) -> bool {
    let kept = || old.iter().filter(|id| !intent.removed.contains(id));
    kept().count() == new.len()
        && kept().zip(new).all(|(&old, &new)| same(intent, old, result, new))
}

fn same(intent: &Intent, old_id: Id, result: &Layout, new_id: Id) -> bool {
    let (old, new) = (&intent.layout[old_id], &result[new_id]);
    let aliases_kept = old.aliases.iter().filter(|&&alias| !intent.is_gone(alias)).count();
    if !all_same(intent, old.key.as_slice(), result, new.key.as_slice())
        || (old.is_tagged, aliases_kept) != (new.is_tagged, new.aliases.len())
    {
        return false;
    }
    let is_touched = intent.touched.contains(&old_id);
    match intent.rewrites.get(&old_id) {
        Some(rewrite) => rewrite.text(old.text).is_some_and(|text| {
            // Whether the last line of an ignore list has an end means nothing.
            let same_lines = rewrite.left_in_lines.is_some() && text.lines().eq(new.text.lines());
            (text == new.text || same_lines)
                && new.form == form_for(intent.layout, old_id, rewrite, &text)
                && !is_touched
        }),
        None if old.form != new.form => false,
        None if !old.is_scalar() => {
            old.text == new.text && all_same(intent, &old.children, result, &new.children)
        }
        None if is_touched => reads_as(intent, &old.children, new.text),
        None => old.text == new.text,
    }
}
