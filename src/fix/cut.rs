//! The text that goes when a collection loses children, with the dashes, commas and lines.

use std::ops::Range;

use super::intent::Intent;
use super::layout::{Form, Id, Item};
use super::splice::{self, LINE_ENDS, Splice};

pub(super) fn cut_children(intent: &Intent, id: Id, splices: &mut Vec<Splice>) {
    let (layout, text) = (intent.layout, intent.layout.source.text);
    let (collection, children) = (&layout[id], &layout[id].children);
    let stays = |child: &Id| !intent.removed.contains(child);
    let (Some(&first), Some(&last)) = (children.first(), children.last()) else { return };
    let last_kept = children.iter().copied().rfind(stays);
    match last_kept {
        None if empty_in_place(intent, collection, &layout[first], &layout[last], splices) => {
            return;
        }
        // JSON allows no comma after the last child.
        Some(kept) if layout[last].comma.is_none() => {
            splices.extend(layout[kept].comma.clone().map(Splice::cut));
        }
        _ => {}
    }

    let share_line = |a: Id, b: Id| !between(text, &layout[a], &layout[b]).contains(LINE_ENDS);
    let mut done = 0;
    for run in children.chunk_by(|a, b| !stays(a) && !stays(b) && share_line(*a, *b)) {
        let (previous, next) = (children[..done].last(), children.get(done + run.len()));
        done += run.len();
        let (from, to) = (run[0], run[run.len() - 1]);
        if stays(&from) {
            continue;
        }
        let (start, tail) = (layout[from].extent.start, layout[to].tail);
        let comments = comments_in_emptied(intent, from);
        if let Some(lines) = splice::own_lines(text, start..tail) {
            cut_around(lines, &comments, splices);
            continue;
        }
        let indented = splice::with_blanks(text, start..start).start;
        if !collection.is_flow && !comments.is_empty() {
            // It follows a dash, which stays on its line.
            let later = splice::lines_around(text, start..start).end;
            splices.push(Splice::cut(indented..text[..later].trim_end_matches(LINE_ENDS).len()));
            cut_around(later..splice::lines_around(text, tail..tail).end, &comments, splices);
            continue;
        }
        splices.push(Splice::cut(match (previous, next) {
            (_, Some(&next)) if share_line(to, next) => start..layout[next].extent.start,
            _ if collection.is_flow => {
                let end = layout[to].comma.as_ref().unwrap_or(&layout[to].extent).end;
                (if text[..indented].ends_with(LINE_ENDS) { start } else { indented })..end
            }
            (Some(&previous), _) => layout[previous].tail..tail,
            // It follows a dash, and the next child moves up unless a comment is in the way.
            (None, _) => {
                let gone = children.iter().take_while(|child| !stays(child)).count();
                let is_clear = |pair: &[Id]| {
                    comments_in_emptied(intent, pair[0]).is_empty()
                        && between(text, &layout[pair[0]], &layout[pair[1]]).trim_ascii().is_empty()
                };
                match children
                    .get(..=gone)
                    .filter(|span| span.windows(2).skip(done - 1).all(is_clear))
                {
                    Some(_) => start..layout[children[gone]].extent.start,
                    None => indented..tail,
                }
            }
        }));
    }
}

fn between<'t>(text: &'t str, earlier: &Item, later: &Item) -> &'t str {
    text.get(earlier.tail..later.extent.start).unwrap_or("")
}

/// Writes `{}` or `[]` for a collection that stays empty. True if that covers its children too.
fn empty_in_place(
    intent: &Intent,
    collection: &Item,
    first: &Item,
    last: &Item,
    splices: &mut Vec<Splice>,
) -> bool {
    let text = intent.layout.source.text;
    let empty = if collection.form == Form::Map { "{}" } else { "[]" };
    let children = first.extent.start..last.extent.end;
    let (splice, covers_children) = match &collection.opener {
        _ if collection.is_flow && text[collection.range.clone()].contains('#') => return false,
        _ if collection.is_flow => (Splice::new(collection.range.clone(), empty), true),
        None => (Splice::new(children, empty), true),
        Some(opener) => {
            let has_lines = splice::own_lines(text, children.start..last.tail).is_some();
            let end = if has_lines { opener.end } else { children.end };
            (Splice::new(opener.end..end, format!(" {empty}")), !has_lines)
        }
    };
    splices.push(splice);
    covers_children
}

fn cut_around(lines: Range<usize>, kept: &[Range<usize>], splices: &mut Vec<Splice>) {
    let mut start = lines.start;
    for kept in kept {
        splices.push(Splice::cut(start..kept.start));
        start = kept.end;
    }
    splices.push(Splice::cut(start..lines.end));
}

/// A collection that goes only because it is left empty leaves these comment lines behind.
fn comments_in_emptied(intent: &Intent, id: Id) -> Vec<Range<usize>> {
    let (layout, text) = (intent.layout, intent.layout.source.text);
    let mut comments = Vec::new();
    if intent.losses.get(&id) != Some(&layout[id].children.len()) {
        return comments;
    }
    let mut at = layout[id].extent.start;
    for &child in &layout[id].children {
        for line in text.get(at..layout[child].extent.start).unwrap_or("").split_inclusive('\n') {
            if line.trim_ascii_start().starts_with('#') && text[..at].ends_with('\n') {
                comments.push(at..at + line.len());
            }
            at += line.len();
        }
        comments.extend(comments_in_emptied(intent, child));
        at = layout[child].tail;
    }
    comments
}
