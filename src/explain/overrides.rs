//! Compares a file with the objects that are built from it. No value is shown: it may be a secret.

use super::Effect::Limits;
use super::Step;
use crate::deploy::objects_in;
use crate::kube::Object;
use crate::repo::File;
use crate::text::Span;
use crate::yaml::{Node, Value};

/// The places that set a field of `built` to something other than `file` says.
pub(super) fn overrides(file: &'static File, built: &Object) -> Vec<Step> {
    let mut steps = Vec::new();
    if let Some(written) = objects_in(file).iter().find(|object| object.span() == built.span()) {
        compare("", &written.node, &built.node, &mut steps);
    }
    steps
}

fn compare(field: &str, written: &Node, built: &Node, steps: &mut Vec<Step>) {
    match written.value {
        Value::Map(entries) => {
            for entry in entries {
                let Some(inner) = built.get(entry.key) else { continue };
                compare(&format!("{field}.{}", entry.key), &entry.value, inner, steps);
            }
        }
        Value::List(items) => {
            for (index, item) in items.iter().enumerate() {
                let inner = match item.text_at("name") {
                    "" => built.items().get(index).filter(|_| built.items().len() == items.len()),
                    name => built.items().iter().find(|other| other.text_at("name") == name),
                };
                if let Some(inner) = inner {
                    compare(&format!("{field}[{index}]"), item, inner, steps);
                }
            }
        }
        // A prefix, a suffix or a hash keeps the written name inside the new one.
        Value::Scalar(text, _) => {
            let is_renamed = field.to_lowercase().ends_with("name")
                && built.text().is_some_and(|new| new.contains(text));
            if !built.span.same_source(written.span) && !is_renamed {
                let (field, line) = (field.trim_start_matches('.'), written.span.start().line);
                steps.push(Limits.at(built.span, format!("overrides {field} of line {line}")));
            }
        }
    }
}

/// The first value of `node` that was typed in `file`.
pub(super) fn patched_by(file: &File, node: &Node) -> Option<Span> {
    match node.value {
        Value::Scalar(..) => Some(node.span).filter(|span| span.path() == file.path),
        Value::List(items) => items.iter().find_map(|item| patched_by(file, item)),
        Value::Map(entries) => entries.iter().find_map(|entry| patched_by(file, &entry.value)),
    }
}
