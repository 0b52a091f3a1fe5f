//! Plays KubeFed's overrides on the template, as the controller does when it creates an object.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Hit, Scope};
use crate::deploy::Applied;
use crate::finding::Severity;
use crate::rules::language::At;
use crate::text::is_templated;
use crate::yaml::{Node, pointer};

/// An update takes these from the member cluster, so there the override may work.
const RETAINED: [&str; 4] =
    ["/metadata/annotations", "/metadata/finalizers", "/spec/clusterIP", "/secrets"];

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OverrideMisses {}

impl OverrideMisses {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let of_object = |own: Applied<'a>| {
            let clusters = own.object.node.items_at("spec.overrides").iter();
            clusters.filter_map(move |cluster| first_miss(own, cluster))
        };
        scope.objects().flat_map(of_object).collect()
    }
}

fn first_miss<'a>(own: Applied<'a>, cluster: &Node) -> Option<Hit<'a>> {
    let mut object = as_created(own.object.node.at("spec.template"))?;
    for item in cluster.items_at("clusterOverrides") {
        let entry = item.entry("path")?;
        let path = entry.value.text().filter(|path| !is_templated(path))?;
        let value = item.get("value").map_or(Value::Null, shape);
        if play(&mut object, item.text_at("op"), path, value).is_some() {
            continue;
        }
        let mut ways = path.match_indices('/').map(|(at, _)| &path[..at]).chain([path]);
        let missing = ways.find(|way| find(&mut object, way).is_none())?;
        let above = find(&mut object, missing.rsplit_once('/')?.0)?;
        if above.as_str().is_some_and(is_templated) {
            return None;
        }
        let hit = Hit::on(own, At::entry(entry).evidence().with("missing", missing));
        let is_retained = RETAINED.iter().any(|retained| missing.starts_with(retained));
        return Some(Hit { at_most: is_retained.then_some(Severity::Warning), ..hit });
    }
    None
}

/// Without a template, as is usual for a namespace, the object starts empty.
fn as_created(template: Option<&Node>) -> Option<Value> {
    let mut object = template.map_or(json!({}), shape);
    let top = object.as_object_mut()?;
    top.entry("apiVersion").or_insert(Value::Null);
    let metadata = top.entry("metadata").or_insert(json!({})).as_object_mut()?;
    for key in ["annotations", "finalizers"] {
        if template.and_then(|it| it.at("metadata")?.get(key)).is_some_and(|it| !it.is_empty()) {
            metadata.remove(key);
        }
    }
    Some(object)
}

/// Only which fields there are matters, so every scalar is its text.
fn shape(node: &Node) -> Value {
    if node.is_map() {
        node.entries().iter().map(|entry| (entry.key, shape(&entry.value))).collect()
    } else if node.is_list() {
        node.items().iter().map(shape).collect()
    } else {
        node.text().into()
    }
}

/// `None` where it fails. Unlike in RFC 6902, `replace` also sets a key that is not there yet.
fn play(object: &mut Value, op: &str, path: &str, value: Value) -> Option<()> {
    let (parent, last) = path.rsplit_once('/')?;
    match (find(object, parent)?, op) {
        (Value::Object(map), "remove") => _ = map.remove(&pointer::unescape(last))?,
        (Value::Object(map), _) => _ = map.insert(pointer::unescape(last), value),
        (Value::Array(list), "add") if last == "-" => list.push(value),
        (Value::Array(list), _) => {
            let at = index(last, list.len() + usize::from(op == "add"))?;
            match op {
                "add" => list.insert(at, value),
                "remove" => _ = list.remove(at),
                _ => list[at] = value,
            }
        }
        _ => return None,
    }
    Some(())
}

fn find<'v>(object: &'v mut Value, path: &str) -> Option<&'v mut Value> {
    let mut steps = path.split('/');
    steps.next().filter(|root| root.is_empty())?;
    steps.try_fold(object, |value, step| match value {
        Value::Array(list) => index(step, list.len()).map(|at| &mut list[at]),
        value => value.get_mut(pointer::unescape(step)),
    })
}

/// KubeFed's library counts a negative index from the end, at any step of a path.
fn index(step: &str, places: usize) -> Option<usize> {
    let index: isize = step.parse().ok()?;
    let from = if index < 0 { places } else { 0 };
    from.checked_add_signed(index).filter(|at| *at < places)
}
