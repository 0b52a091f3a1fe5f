//! JSON patches (RFC 6902), with the leniencies of the library that kustomize uses.

use crate::kustomize::edit::{check_depth, extent, with_strings_in, written};
use crate::kustomize::layer::State;
use crate::kustomize::reprint::{reprinted, stable};
use crate::kustomize::{Fault, Outcome};
use crate::text::{Span, arena, nearest, range_in};
use crate::yaml::{Entry, Node, Style, Value, pointer};

pub struct Operation {
    node: Node,
    pub name: &'static str,
    pub value: Node,
}

/// A key or index of a pointer, and where it was typed.
pub type Segment = (&'static str, Span);

impl Operation {
    pub fn read(node: &Node) -> Outcome<Operation> {
        if !node.is_map() {
            return Err(Fault::patch_fails(
                node.span,
                "an operation must be a map with `op` and `path`",
            ));
        }
        // The patch is read as YAML 1.1, where `yes` is true and a date is a string.
        let retype = &mut |scalar: &Node| {
            let text = written(scalar);
            let bare =
                Node::plain(text, scalar.span).boolean().filter(|_| scalar.span.text() == text);
            match bare.filter(|_| !matches!(scalar.value, Value::Scalar(_, Style::Block))) {
                Some(yes) => Some(Node::plain(if yes { "true" } else { "false" }, scalar.span)),
                None => stable(scalar).or_else(|| spell_null(scalar)),
            }
        };
        let value = node.get("value").map_or(Node::plain("null", node.span), |value| {
            value.rewrite(retype).unwrap_or(*value)
        });

        Ok(Operation { node: *node, name: node.text_at("op"), value })
    }

    /// The segments of `path` or `from`. Whatever is before the first slash does not count.
    pub fn pointer(&self, key: &str) -> Outcome<Vec<Segment>> {
        let missing =
            || Fault::patch_fails(self.node.span, format!("the operation has no `{key}`"));
        let scalar = self.node.at(key).ok_or_else(missing)?;
        let (text, locate) = (written(scalar), scalar.locator());
        let segment = |part: &'static str| {
            let name =
                if part.contains('~') { arena::text(&pointer::unescape(part)) } else { part };
            (name, locate(range_in(text, part)))
        };
        if !text.is_empty() && !text.contains('/') {
            return Err(self.fails(key, "it must start with `/`"));
        }
        Ok(text.split('/').skip(1).map(segment).collect())
    }

    fn fails(&self, key: &str, why: &str) -> Fault {
        let span = self.node.entry(key).map_or(self.node.span, Entry::span);
        Fault::patch_fails(
            span,
            format!("cannot {} `{}`: {why}", self.name, self.node.text_at(key)),
        )
    }

    fn apply(&self, root: &mut Draft, state: &mut State) -> Outcome<()> {
        let (path, span) = (self.pointer("path")?, self.node.span);
        let at_path = |why: String| self.fails("path", &why);
        let value = match self.name {
            "add" | "replace" => self.value,
            "remove" => return root.take(&path).map(drop).map_err(at_path),
            "test" => {
                let found = root.read(&path).map_err(at_path)?;
                state.copy(found.map_or(0, |found| extent(&found).0), span)?;
                let holds =
                    found.map_or(self.value.is_null(), |found| found.same_data(&self.value));
                return if holds { Ok(()) } else { Err(at_path("the value is another".into())) };
            }
            "copy" | "move" => {
                let from = self.pointer("from")?;
                let found =
                    if self.name == "move" { root.take(&from).map(Some) } else { root.read(&from) };
                let value = found
                    .map_err(|why| self.fails("from", &why))?
                    .unwrap_or(Node::plain("null", span));
                state.copy(extent(&value).0, span)?;
                value
            }
            _ => {
                let span = self.node.entry("op").map_or(span, Entry::span);
                return Err(Fault::patch_fails(
                    span,
                    "`op` must be add, remove, replace, move, copy or test",
                ));
            }
        };
        check_depth(path.len() + extent(&value).1, span)?;
        root.put(&path, value, self.name == "replace").map_err(at_path)
    }
}

/// Through JSON, a null is spelt out, so a later merge keeps it.
fn spell_null(scalar: &Node) -> Option<Node> {
    matches!(scalar.value, Value::Scalar("" | "~", Style::Plain))
        .then(|| Node::plain("null", scalar.span))
}

/// `has_annotations` says that kustomize's own annotations make that map exist.
pub fn apply(
    operations: &[Operation],
    object: &Node,
    has_annotations: bool,
    state: &mut State,
) -> Outcome<Node> {
    let through_json = &mut |scalar: &Node| spell_null(scalar).or_else(|| reprinted(scalar));
    let mut root = Draft::Kept(object.rewrite(through_json).unwrap_or(*object));
    if has_annotations && object.at("metadata.annotations").is_none() {
        let span = object.entry("metadata").map_or(object.span, |metadata| metadata.key_span);
        _ = root.put(&[("metadata", span), ("annotations", span)], Node::map(&[], span), false);
    }
    operations.iter().try_for_each(|operation| operation.apply(&mut root, state))?;
    Ok(with_strings_in(&root.node(), "annotations"))
}

/// An object being patched. What has been opened is edited in place, so that a long patch does
/// not copy the same map or list for each operation.
enum Draft {
    Kept(Node),
    Map(Vec<(Segment, Draft)>, Span),
    List(Vec<Draft>, Span),
}

impl Draft {
    fn node(&self) -> Node {
        match self {
            Draft::Kept(node) => *node,
            Draft::List(items, span) => {
                Node::list(&items.iter().map(Draft::node).collect::<Vec<_>>(), *span)
            }
            Draft::Map(entries, span) => {
                let entry = |&((key, key_span), ref value): &(Segment, Draft)| Entry {
                    key,
                    key_span,
                    value: value.node(),
                };
                Node::map(&entries.iter().map(entry).collect::<Vec<_>>(), *span)
            }
        }
    }

    fn open(&mut self) -> &mut Draft {
        match *self {
            Draft::Kept(Node { value: Value::Map(entries), span }) => {
                *self = Draft::Map(
                    entries.iter().map(|e| ((e.key, e.key_span), Draft::Kept(e.value))).collect(),
                    span,
                );
            }
            Draft::Kept(Node { value: Value::List(items), span }) => {
                *self = Draft::List(items.iter().copied().map(Draft::Kept).collect(), span);
            }
            _ => {}
        }
        self
    }

    /// Where a key or index is in this opened map or list. Negative indices count from the end.
    fn place(&self, key: &str) -> Result<usize, String> {
        match self {
            Draft::Map(entries, _) => {
                entries.iter().position(|((known, _), _)| *known == key).ok_or_else(|| {
                    let near = nearest(key, entries.iter().map(|((known, _), _)| *known));
                    format!(
                        "there is no `{key}`{}",
                        near.map_or(String::new(), |near| format!(", but there is `{near}`"))
                    )
                })
            }
            Draft::List(items, _) => index(key, items.len()),
            Draft::Kept(_) => Err(format!("`{key}` is below something that is not a map or list")),
        }
    }

    fn at(&mut self, path: &[Segment]) -> Result<&mut Draft, String> {
        path.iter().try_fold(self, |draft, (key, _)| {
            let at = draft.open().place(key)?;
            Ok(match draft {
                Draft::Map(entries, _) => &mut entries[at].1,
                Draft::List(items, _) => &mut items[at],
                Draft::Kept(_) => draft,
            })
        })
    }

    fn parent(&mut self, path: &[Segment]) -> Result<(&mut Draft, Segment), String> {
        let (last, above) = path.split_last().ok_or("the path is empty")?;
        Ok((self.at(above)?.open(), *last))
    }

    /// `None` for a key that its map lacks, which counts as null.
    fn read(&mut self, path: &[Segment]) -> Result<Option<Node>, String> {
        let in_map = !path.is_empty() && matches!(self.parent(path)?.0, Draft::Map(..));
        match self.at(path) {
            Ok(found) => {
                *found = Draft::Kept(found.node());
                Ok(Some(found.node()))
            }
            Err(_) if in_map => Ok(None),
            Err(why) => Err(why),
        }
    }

    fn take(&mut self, path: &[Segment]) -> Result<Node, String> {
        let (parent, (key, _)) = self.parent(path)?;
        let at = parent.place(key)?;
        Ok(match parent {
            Draft::Map(entries, _) => entries.remove(at).1.node(),
            Draft::List(items, _) => items.remove(at).node(),
            Draft::Kept(node) => *node,
        })
    }

    /// Replacing a key that is missing adds it.
    fn put(&mut self, path: &[Segment], value: Node, replaces: bool) -> Result<(), String> {
        if path.is_empty() && replaces && value.is_map() {
            *self = Draft::Kept(value);
            return Ok(());
        }
        let (parent, segment @ (key, _)) = self.parent(path)?;
        let value = Draft::Kept(value);
        match parent {
            Draft::Map(entries, _) => {
                match entries.iter_mut().find(|((known, _), _)| *known == key) {
                    Some(entry) => *entry = (segment, value),
                    None => entries.push((segment, value)),
                }
            }
            Draft::List(items, _) if replaces => {
                let at = index(key, items.len())?;
                items[at] = value;
            }
            Draft::List(items, _) if key == "-" => items.push(value),
            Draft::List(items, _) => items.insert(index(key, items.len() + 1)?, value),
            Draft::Kept(_) => return parent.place(key).map(drop),
        }
        Ok(())
    }
}

fn index(key: &str, length: usize) -> Result<usize, String> {
    let number: isize =
        key.parse().map_err(|_| format!("`{key}` is not an index, and this is a list"))?;
    let at =
        if number < 0 { length.checked_add_signed(number) } else { Some(number.unsigned_abs()) };
    at.filter(|at| *at < length).ok_or_else(|| format!("the list has no item {key}"))
}
