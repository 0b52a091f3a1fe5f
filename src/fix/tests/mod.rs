mod cases;
mod files;
mod layouts;

use std::ops::Range;

use super::*;
use crate::yaml::Node;

fn fix(target: Span, edit: Edit) -> Fix {
    Fix { edit, safe: true, target }
}

fn plan(fixes: &[Fix]) -> Plan {
    Plan::of(fixes.iter().collect())
}

/// Makes `edit` at each `«target»`.
fn plan_marked(path: &str, marked: &str, edits: &[Edit]) -> Plan {
    let (mut text, mut targets) = (String::new(), Vec::<Range<usize>>::new());
    for (index, piece) in marked.split(['«', '»']).enumerate() {
        if index % 2 == 1 {
            targets.push(text.len()..text.len() + piece.len());
        }
        text += piece;
    }
    let source = Source::new(path, &text);
    let marks = targets.into_iter().zip(edits.iter().cycle());
    let fixes: Vec<_> = marks.map(|(at, edit)| fix(source.span(at), edit.clone())).collect();
    plan(&fixes)
}

/// The node with YAML inside `patch` keys taken apart.
fn opened(key: &str, node: &Node) -> Node {
    if key == "patch" { yaml::parse_inside(node).documents[0] } else { *node }
}
