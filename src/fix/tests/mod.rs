mod cases;
mod files;
mod layouts;

use std::ops::Range;

use super::*;
use crate::finding::{Place, Severity};
use crate::yaml::Node;

fn finding(target: Span, edit: Edit) -> Finding {
    Finding {
        rule: "example",
        severity: Severity::Error,
        message: String::new(),
        help: String::new(),
        place: Place { span: target, label: String::new() },
        related: Vec::new(),
        objects: Vec::new(),
        fix: Some(Fix { edit, safe: true, target }),
        fingerprint: String::new(),
    }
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
    let findings: Vec<_> = marks.map(|(at, edit)| finding(source.span(at), edit.clone())).collect();
    plan(&findings, false)
}

/// The node with YAML inside `patch` keys taken apart.
fn opened(key: &str, node: &Node) -> Node {
    if key == "patch" { yaml::parse_inside(node).documents[0] } else { *node }
}
