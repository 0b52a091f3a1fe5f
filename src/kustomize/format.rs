//! Checks a kustomization, or the settings of a transformer, against `data/formats.yaml`.
//!
//! What comes out has only known keys, spelt the usual way, with values of the right type and no
//! nulls, so the rest of the builder reads it without checks.

use std::sync::LazyLock;

use super::edit::{as_string, each_item, each_value, is_same, is_scalar, string};
use super::render::non_string;
use super::{Fault, FaultKind};
use crate::text::{Evidence, nearest};
use crate::yaml::{self, Entry, Node, Reader, Type, Value};

pub(super) static FORMATS: LazyLock<Node> =
    LazyLock::new(|| yaml::table(include_str!("data/formats.yaml")));

/// Whether a kustomization may have this top-level key. Letter case does not count.
pub fn is_known_field(key: &str) -> bool {
    FORMATS.get("kustomization").is_some_and(|format| field(format, key).is_some())
}

/// The top-level key that an unknown one most likely stands for.
pub fn nearest_field(key: &str) -> Option<&'static str> {
    crate::text::nearest(key, FORMATS.entries_at("kustomization").iter().map(|field| field.key))
}

pub fn is_built_in_plugin(kind: &str) -> bool {
    kind.starts_with(char::is_uppercase) && FORMATS.get(kind).is_some()
}

fn field(format: &Node, key: &str) -> Option<&'static Entry> {
    format.entries().iter().find(|field| field.key.eq_ignore_ascii_case(key))
}

pub struct Checked {
    pub node: Node,
    pub faults: Vec<Fault>,
    /// Something had to be left out whose meaning is unknown.
    pub lossy: bool,
}

pub fn check(node: &Node, format: &str) -> Checked {
    let mut checker = Checker {
        faults: Vec::new(),
        lossy: false,
        refuses_unknown_keys: matches!(format, "kustomization" | "configuration"),
        refuses_numbers_as_text: format == "kustomization",
    };
    let checked = FORMATS.get(format).and_then(|known| checker.value(node, known, format));
    let node = checked.unwrap_or(Node::map(&[], node.span));
    Checked { node, faults: checker.faults, lossy: checker.lossy }
}

struct Checker {
    faults: Vec<Fault>,
    lossy: bool,
    refuses_unknown_keys: bool,
    refuses_numbers_as_text: bool,
}

impl Checker {
    fn value(&mut self, node: &Node, format: &Node, key: &str) -> Option<Node> {
        let wanted = match format.value {
            Value::Map(_) if node.is_map() => return Some(self.map(node, format)),
            Value::List([item]) if node.is_list() => return self.list(node, item, key),
            Value::Scalar("any", _) => return Some(*node),
            Value::Scalar("text", _) if is_scalar(node) => return Some(self.text(node, key)),
            Value::Scalar("flag", _) if node.boolean().is_some() => return Some(*node),
            Value::Scalar("integer", _) if node.number().is_some_and(|n| n.fract() == 0.0) => {
                return Some(*node);
            }
            Value::Scalar("pairs", _) if node.is_map() => {
                return each_value(node, |pair| Ok(self.text(&pair.value, pair.key))).ok();
            }
            Value::Scalar("text", _) => "a string",
            Value::Scalar("flag", _) => "true or false",
            Value::Scalar("integer", _) => "a whole number",
            Value::List(_) => "a list",
            _ => "a map",
        };
        self.faults.push(Fault::invalid(node.span, format!("`{key}` needs {wanted} here")));
        self.lossy = true;
        None
    }

    fn text(&mut self, node: &Node, key: &str) -> Node {
        let reason = match node.type_for(Reader::Kubectl) {
            Type::String => return *node,
            Type::Null => return Node::string("", node.span),
            Type::List | Type::Map => format!("`{key}` needs a string here"),
            _ if !self.refuses_numbers_as_text => {
                let boolean = node.boolean().map(|yes| if yes { "true" } else { "false" });
                let text = boolean.map(String::from).or_else(|| non_string(node));
                return string(&text.unwrap_or_default(), node.span);
            }
            _ => format!("`{key}` needs a string, so this value must be quoted"),
        };
        self.faults.push(Fault::invalid(node.span, reason));
        as_string(node)
    }

    fn list(&mut self, node: &Node, format: &Node, key: &str) -> Option<Node> {
        let mut refused = false;
        let list = each_item(node, |item| {
            if item.is_null() && format.is_map() {
                return Ok(Node::map(&[], item.span));
            }
            let checked = self.value(item, format, key);
            refused |= checked.is_none();
            Ok(checked.unwrap_or(Node::plain("", item.span)))
        });
        let list = list.ok()?;
        let kept =
            || list.items().iter().filter(|item| !item.is_null()).copied().collect::<Vec<_>>();
        Some(if refused { Node::list(&kept(), node.span) } else { list })
    }

    fn map(&mut self, node: &Node, format: &Node) -> Node {
        let mut entries: Vec<Entry> = Vec::with_capacity(node.entries().len());
        for entry in node.entries() {
            let known = field(format, entry.key).or_else(|| self.unknown(entry, node, format));
            let Some(known) = known.filter(|_| !entry.value.is_null()) else { continue };
            if let Some(value) = self.value(&entry.value, &known.value, known.key) {
                entries.retain(|earlier| earlier.key != known.key);
                entries.push(Entry { key: known.key, value, ..*entry });
            }
        }
        let is_kept = |(a, b): (&Entry, &Entry)| a.key == b.key && is_same(&a.value, &b.value);
        let unchanged = entries.len() == node.entries().len()
            && entries.iter().zip(node.entries()).all(is_kept);
        if unchanged { *node } else { Node::map(&entries, node.span) }
    }

    /// Reports the key, and gives the field that was meant so that the build can go on.
    fn unknown(&mut self, entry: &Entry, map: &Node, format: &Node) -> Option<&'static Entry> {
        if !self.refuses_unknown_keys {
            return None;
        }
        let suggestion = nearest(entry.key, format.entries().iter().map(|field| field.key));
        let evidence = Evidence::at(entry.key_span).with("key", entry.key);
        self.faults.push(Fault::new(
            FaultKind::UnknownField,
            evidence.with_some("suggestion", suggestion),
        ));
        let meant =
            suggestion.filter(|key| map.get(key).is_none()).and_then(|key| format.entry(key));
        let fits = |meant: &&Entry| {
            let mut trial = Checker { faults: Vec::new(), ..*self };
            trial.value(&entry.value, &meant.value, meant.key);
            trial.faults.is_empty()
        };
        let meant = meant.filter(fits);
        self.lossy |= meant.is_none();
        meant
    }
}
