//! Fills an ApplicationSet's template. Only plain parameters are filled in; any other tag stays as
//! text, which later stages take for a value that they cannot know.

use std::collections::BTreeMap;

use crate::text::arena;
use crate::yaml::{Node, Style, Value};

/// One generated Application's parameters, by dotted name.
pub(super) type Parameters = BTreeMap<String, String>;

#[derive(Clone, Copy)]
pub(super) struct Templating {
    pub is_go: bool,
}

impl Templating {
    pub fn fill(self, template: &Node, parameters: &Parameters) -> Node {
        let mut fill = |scalar: &Node| {
            let text = scalar.text().filter(|text| text.contains("{{"))?;
            Some(Node {
                value: Value::Scalar(arena::text(&self.fill_text(text, parameters)), Style::Quoted),
                span: scalar.span,
            })
        };
        template.rewrite(&mut fill).unwrap_or(*template)
    }

    pub fn fill_text(self, mut text: &str, parameters: &Parameters) -> String {
        let mut filled = String::new();
        while let Some((before, (tag, after))) =
            text.split_once("{{").and_then(|(before, rest)| Some((before, rest.split_once("}}")?)))
        {
            filled.push_str(before);
            match self.name_in(tag).and_then(|name| parameters.get(&name)) {
                Some(value) => filled.push_str(value),
                None => filled.extend(["{{", tag, "}}"]),
            }
            text = after;
        }
        filled + text
    }

    fn name_in(self, tag: &str) -> Option<String> {
        match tag.split_whitespace().collect::<Vec<_>>()[..] {
            [name] if !self.is_go => Some(name.to_owned()),
            [name] => Some(name.strip_prefix('.')?.to_owned()),
            ["index", list, at] if self.is_go => {
                Some(format!("{}.{}", list.strip_prefix('.')?, at.trim_matches('"')))
            }
            _ => None,
        }
    }
}

/// Adds each scalar below `node` under its dotted name.
pub(super) fn flatten(name: &str, node: &Node, parameters: &mut Parameters) {
    let inner = |key: &str| if name.is_empty() { key.to_owned() } else { format!("{name}.{key}") };
    match node.value {
        Value::Scalar(..) => {
            drop(parameters.insert(name.to_owned(), node.text().unwrap_or("").to_owned()))
        }
        Value::List(items) => items
            .iter()
            .enumerate()
            .for_each(|(at, item)| flatten(&inner(&at.to_string()), item, parameters)),
        Value::Map(entries) => {
            entries.iter().for_each(|entry| flatten(&inner(entry.key), &entry.value, parameters))
        }
    }
}
