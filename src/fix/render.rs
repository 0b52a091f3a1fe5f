//! Turns an intent into splices, in the style of the text around each.

use std::ops::Range;

use super::cut::cut_children;
use super::intent::{Intent, Rewrite};
use super::layout::{Form, Id, Item, Layout};
use super::splice::{self, Splice};
use crate::text::arena;
use crate::yaml::{Node, Reader, Type};

pub(super) fn splices(intent: &Intent) -> Vec<Splice> {
    let layout = intent.layout;
    let mut splices = intent.comments.to_vec();
    for &id in intent.losses.keys().filter(|&&id| !intent.is_gone(id)) {
        cut_children(intent, id, &mut splices);
    }
    for (&id, rewrite) in &intent.rewrites {
        if !intent.is_gone(layout[id].value.unwrap_or(id)) {
            // A scalar that cannot be rewritten stays as it is, and fails verification.
            for Splice { range, text } in rewrite_scalar(layout, id, rewrite).unwrap_or_default() {
                let outer = layout.lineage(id).skip(1).map(|id| layout[id].form);
                splices
                    .push(Splice::new(range, outer.fold(text, |text, form| escape(&text, form))));
            }
        }
    }
    splices
}

fn rewrite_scalar(layout: &Layout, id: Id, rewrite: &Rewrite) -> Option<Vec<Splice>> {
    let (item, file) = (&layout[id], layout.source.text);
    let new = rewrite.text(item.text)?;
    let form = form_for(layout, id, rewrite, &new);
    let cuts_lines = rewrite.left_in_lines.is_some();
    if form == item.form && rewrite.whole.is_none() && (form == Form::Block || !cuts_lines) {
        let in_file = |part: Splice| {
            let range = exact_range(item, file, part.range.clone())?;
            let is_line = part.text.is_empty() && cuts_lines;
            let range = if is_line { splice::lines_around(file, range) } else { range };
            Some(Splice::new(range, escape(&part.text, form)))
        };
        return rewrite.splices(item.text)?.into_iter().map(in_file).collect();
    }
    let quote = match form {
        Form::Single => "'",
        Form::Double => "\"",
        _ => "",
    };
    let typed = [quote, &escape(&new, form), quote].concat();
    Some(match item.opener.clone() {
        Some(header) if form == Form::Block => rewrite_block(item, file, header, &new)?,
        Some(header) => {
            let content = splice::own_lines(file, item.range.clone())?;
            vec![Splice::new(header, typed), Splice::cut(content)]
        }
        None if item.range.is_empty() => {
            vec![Splice::new(item.extent.end..item.extent.end, format!(" {typed}"))]
        }
        None => vec![Splice::new(item.range.clone(), typed)],
    })
}

/// New content under a header that keeps or strips the last line end to suit it.
fn rewrite_block(item: &Item, file: &str, header: Range<usize>, new: &str) -> Option<Vec<Splice>> {
    let content = item.locate.as_ref()?(0..item.text.len());
    let line = splice::lines_around(file, content.start..content.start).start;
    let line_end = if file[..line].ends_with("\r\n") { "\r\n" } else { "\n" };
    let lines =
        new.lines().collect::<Vec<_>>().join(&[line_end, &file[line..content.start]].concat());
    let style = file[header.clone()].replace(['-', '+'], "");
    let chomping = if new.ends_with('\n') { "" } else { "-" };
    let splices = [Splice::new(header, style + chomping), Splice::new(content, lines)];
    Some(splices.into_iter().filter(|it| file[it.range.clone()] != it.text).collect())
}

/// Where a part of a scalar's text was typed, with the spaces at its ends.
fn exact_range(scalar: &Item, file: &str, part: Range<usize>) -> Option<Range<usize>> {
    let text = &scalar.text[part.clone()];
    let core = scalar.locate.as_ref()?(part);
    let wide = splice::with_blanks(file, core.clone());
    let before = text.len() - text.trim_start_matches(' ').len();
    let after = text.len() - text.trim_end_matches(' ').len();
    Some(core.start.saturating_sub(before).max(wide.start)..wide.end.min(core.end + after))
}

/// The style that the scalar has, unless its new text cannot be written in it.
pub(super) fn form_for(layout: &Layout, id: Id, rewrite: &Rewrite, new: &str) -> Form {
    let item = &layout[id];
    match (rewrite.quoted, item.form) {
        (Some(false), _) => Form::Plain,
        (Some(true), _) => Form::Double,
        (None, Form::Plain) if !can_be_plain(layout, id, new) => Form::Double,
        (None, Form::Single) if new.contains(char::is_control) => Form::Double,
        (None, Form::Block) if new.trim().is_empty() => Form::Double,
        (None, form) => form,
    }
}

fn can_be_plain(layout: &Layout, id: Id, new: &str) -> bool {
    let type_of =
        |text, reader| Node::plain(arena::text(text), layout.source.start()).type_for(reader);
    let old_type = type_of(layout[id].text, Reader::Kustomize);
    if matches!(old_type, Type::Boolean | Type::Number)
        && old_type == type_of(new, Reader::Kustomize)
    {
        return true;
    }
    let in_flow = layout[id].parent.is_some_and(|parent| layout[parent].is_flow);
    let key = layout.lineage(id).find_map(|id| layout[id].key);
    let in_json = in_flow && key.is_some_and(|key| layout[key].form == Form::Double);
    // kustomize reads a plain date as a timestamp.
    let is_date =
        new.split('-').next().is_some_and(|year| year.len() == 4 && year.parse::<u16>().is_ok());
    let has_syntax = (in_flow && new.contains([',', '[', ']', '{', '}', '?', ':']))
        || new.starts_with(|first| " -?:,[]{}#&*!|>'\"%@`<=".contains(first))
        || new.ends_with([' ', ':'])
        || [": ", " #"].iter().any(|mark| new.contains(mark))
        || new.contains(char::is_control);
    type_of(new, Reader::Kubectl) == Type::String && !(in_json || is_date || has_syntax)
}

/// `text` as it is typed inside a scalar of this form.
fn escape(text: &str, form: Form) -> String {
    match form {
        Form::Single => text.replace('\'', "''"),
        Form::Double => {
            let json = serde_json::Value::from(text).to_string();
            json[1..json.len() - 1].to_owned()
        }
        _ => text.to_owned(),
    }
}
