//! The dotted paths of replacements and vars, such as `spec.containers.[name=web].image`.

use super::edit::{check_depth, each_item, is_same, is_scalar, split_path, with_value, written};
use super::pattern::{compile, is_plain, strip_plain};
use super::{Fault, Outcome};
use crate::text::{Span, arena};
use crate::yaml::{Entry, Node, Value};

#[derive(Clone, Copy)]
enum Step {
    Key(&'static str),
    Index(usize),
    /// `*`
    Every,
    /// `[key=value]`, or `[=value]` in a list of scalars.
    Where(&'static str, &'static str),
}

#[derive(Clone)]
pub struct FieldPath {
    steps: Vec<Step>,
    pub span: Span,
}

/// Gives a field its new value. The field is `None` if it has just been created.
pub type Setter<'a> = dyn FnMut(Option<&Node>) -> Outcome<Node> + 'a;

impl FieldPath {
    pub fn new(path: &'static str, span: Span) -> FieldPath {
        FieldPath { steps: parts(path).into_iter().map(step).collect(), span }
    }

    /// Also takes `ports[0]` for `ports.0`.
    pub fn with_subscripts(path: &'static str, span: Span) -> FieldPath {
        let split = |part: &'static str| {
            let subscript = part.strip_suffix(']').and_then(|part| part.rsplit_once('['));
            subscript
                .filter(|(_, at)| at.parse::<usize>().is_ok())
                .map_or([part, ""], <[_; 2]>::from)
        };
        let parts = parts(path).into_iter().flat_map(split).filter(|part| !part.is_empty());
        FieldPath { steps: parts.map(step).collect(), span }
    }

    pub fn depth(&self) -> usize {
        self.steps.len()
    }

    /// The one field that it names. Unlike in [`Self::set`], a value in brackets is literal.
    pub fn get(&self, object: &Node) -> Option<Node> {
        self.steps.iter().try_fold(*object, |node, step| descend(&node, step).copied())
    }

    /// Where the path goes on into the text of a scalar: the path to it, and the path within it.
    pub fn split_at_text(&self, object: &Node) -> Option<(FieldPath, FieldPath)> {
        let mut node = object;
        for (at, step) in self.steps.iter().enumerate().take(self.steps.len().checked_sub(1)?) {
            node = descend(node, step)?;
            if node.text().is_some_and(|text| !text.trim().is_empty()) {
                let part = |steps: &[Step]| FieldPath { steps: steps.to_vec(), span: self.span };
                return Some((part(&self.steps[..=at]), part(&self.steps[at + 1..])));
            }
        }
        None
    }

    /// Sets each field that it names. `None` if there is no such field.
    pub fn set(&self, object: &Node, create: bool, set: &mut Setter) -> Outcome<Option<Node>> {
        check_depth(self.steps.len(), self.span)?;
        let mut walk = Walk { create, set, span: self.span, hits: 0 };
        let edited = walk.down(Some(object), &self.steps)?;
        Ok((walk.hits > 0).then_some(edited))
    }
}

/// Dots inside brackets do not split: `metadata.annotations.[example.com/a]`.
fn parts(path: &'static str) -> Vec<&'static str> {
    let mut pieces = split_path(path, '.').into_iter();
    let mut parts = Vec::new();
    while let Some(first) = pieces.next() {
        if !first.starts_with('[') || first.ends_with(']') {
            parts.push(first);
            continue;
        }
        let mut joined = first.to_owned();
        while !joined.ends_with(']')
            && let Some(piece) = pieces.next()
        {
            joined.extend([".", piece]);
        }
        parts.push(arena::text(if joined.contains('=') {
            &joined
        } else {
            joined.trim_matches(['[', ']'])
        }));
    }
    parts
}

fn step(part: &'static str) -> Step {
    let condition = part.strip_prefix('[').and_then(|part| part.strip_suffix(']')?.split_once('='));
    match (part.parse(), condition) {
        (Ok(at), _) => Step::Index(at),
        (_, Some((key, value))) => Step::Where(key, value),
        _ if part == "*" => Step::Every,
        _ => Step::Key(part),
    }
}

fn compared<'a>(item: &'a Node, key: &str) -> Option<&'a Node> {
    if key.is_empty() { Some(item) } else { item.get(key) }
}

fn descend<'a>(node: &'a Node, step: &Step) -> Option<&'a Node> {
    match *step {
        Step::Key("") => Some(node),
        Step::Key("-") => node.items().last(),
        Step::Key(key) => node.get(key.trim()),
        Step::Index(at) => node.items().get(at),
        Step::Every => None,
        Step::Where(key, value) => {
            node.items().iter().find(|item| compared(item, key).map(written) == Some(value))
        }
    }
}

struct Walk<'a, 'b> {
    create: bool,
    set: &'a mut Setter<'b>,
    span: Span,
    hits: usize,
}

impl Walk<'_, '_> {
    fn down(&mut self, node: Option<&Node>, steps: &[Step]) -> Outcome<Node> {
        let Some((&step, rest)) = steps.split_first() else {
            self.hits += 1;
            return (self.set)(node);
        };
        let wants_map = matches!(step, Step::Key(_));
        let blank = Node {
            value: if wants_map { Value::Map(&[]) } else { Value::List(&[]) },
            span: self.span,
        };
        let node = node.unwrap_or(&blank);
        if node.is_null() {
            // kustomize creates the field inside the null, which it then prints as null.
            self.hits += usize::from(self.create);
            return Ok(*node);
        }
        if is_scalar(node) || node.is_map() != wants_map {
            let needed = if wants_map { "map" } else { "list" };
            return Err(Fault::patch_fails(
                self.span,
                format!("the path goes through something that is not a {needed}"),
            ));
        }
        let items = node.items();
        let appended = |item| Node::list(&[items, &[item]].concat(), node.span);
        match step {
            Step::Key(key) if key.starts_with('[') && key.ends_with(']') => {
                Err(Fault::patch_fails(
                    self.span,
                    format!("`{key}` needs `=`, or no brackets: they are for keys with dots"),
                ))
            }
            Step::Key(key) => Ok(match node.entry(key) {
                Some(entry) => with_value(node, entry, self.down(Some(&entry.value), rest)?),
                None if self.create => {
                    node.with(Entry { key, key_span: self.span, value: self.down(None, rest)? })
                }
                None => *node,
            }),
            Step::Every => each_item(node, |item| self.down(Some(item), rest)),
            Step::Index(at) if at == items.len() && self.create => {
                Ok(appended(self.down(None, rest)?))
            }
            Step::Index(at) if at >= items.len() => {
                Err(Fault::patch_fails(self.span, format!("the list has no item {at}")))
            }
            Step::Index(at) => each_item(node, |item| {
                if std::ptr::eq(item, &items[at]) { self.down(Some(item), rest) } else { Ok(*item) }
            }),
            Step::Where(key, pattern) => {
                let hits_before = self.hits;
                let edited = self.matching(node, (key, pattern), rest)?;
                if self.hits > hits_before || !self.create || !is_same(node, &edited) {
                    return Ok(edited);
                }
                let value = Node::plain(pattern, self.span);
                let item = if key.is_empty() {
                    value
                } else {
                    Node::map(&[Entry::new(key, value)], self.span)
                };
                Ok(appended(self.down(Some(&item), rest)?))
            }
        }
    }

    /// Goes into each item in whose `key` the regular expression is found.
    fn matching(
        &mut self,
        list: &Node,
        (key, pattern): (&str, &str),
        rest: &[Step],
    ) -> Outcome<Node> {
        let regex = if is_plain(pattern) { None } else { Some(compile(pattern, self.span)?) };
        let is_found = |text: &str| match regex {
            Some(regex) => regex.is_match(text),
            None => (0..=text.len())
                .any(|at| text.get(at..).and_then(|rest| strip_plain(pattern, rest)).is_some()),
        };
        each_item(list, |item| match compared(item, key).map(written) {
            Some(text) if is_found(text) => self.down(Some(item), rest),
            _ => Ok(*item),
        })
    }
}
