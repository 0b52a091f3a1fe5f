//! Checks Argo CD's `ignoreDifferences` against the objects of its Application.

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Hit, Scope};
use crate::deploy::{Deployment, argocd};
use crate::kube::Object;
use crate::text::{Evidence, Span, is_near, is_templated, nearest};
use crate::yaml::{Entry, Node, pointer};

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct IgnoreDifferences {
    problem: Problem,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Problem {
    /// It selects no object of any Application that has it, and misses one by a single field.
    SelectsNothing,
    /// It selects none, and comes near none.
    Unused,
    /// A pointer names a key that is one letter off a key of the object.
    MisspeltPointer,
}

impl IgnoreDifferences {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let (mut hits, mut excused) = (Vec::new(), FxHashSet::<Span>::default());
        for (by, application) in scope
            .deployments()
            .iter()
            .filter_map(|by| Some((by, by.spec.filter(argocd::is_application)?)))
        {
            for entry in application.node.items_at("spec.ignoreDifferences") {
                let selects = argocd::ignored_by(entry);
                let mut selected = by.objects.iter().filter(|object| selects(object)).peekable();
                let is_unknown = !by.is_whole()
                    || entry
                        .entries()
                        .iter()
                        .filter_map(|field| field.value.text())
                        .any(is_templated);
                match self.problem {
                    Problem::SelectsNothing | Problem::Unused
                        if is_unknown || selected.peek().is_some() =>
                    {
                        excused.insert(entry.span);
                    }
                    Problem::SelectsNothing => hits.extend(
                        near_miss(entry, by).map(|near| (entry.span, Hit::on_deployer(by, near))),
                    ),
                    Problem::Unused if near_miss(entry, by).is_some() => {
                        excused.insert(entry.span);
                    }
                    Problem::Unused => {
                        let evidence = Evidence::at(entry.span.first_line());
                        hits.push((entry.span, Hit::on_deployer(by, evidence)))
                    }
                    Problem::MisspeltPointer => {
                        let pointers = selected.flat_map(|object| {
                            entry
                                .items_at("jsonPointers")
                                .iter()
                                .map(move |pointer| (pointer, object))
                        });
                        for (pointer, object) in pointers {
                            match respelt(pointer.text().unwrap_or(""), &object.node) {
                                Some(near) => hits.push((
                                    pointer.span,
                                    Hit::on_deployer(
                                        by,
                                        Evidence::at(pointer.span).with("suggestion", near),
                                    ),
                                )),
                                None => {
                                    excused.insert(pointer.span);
                                }
                            }
                        }
                    }
                }
            }
        }
        hits.into_iter().filter(|(span, _)| !excused.contains(span)).map(|(_, hit)| hit).collect()
    }
}

/// At the one field that keeps the entry from selecting an object, if there is such a field.
fn near_miss(entry: &Node, by: &Deployment) -> Option<Evidence> {
    let one_off = |object: &Object| {
        let id = object.id;
        let fields = [
            ("group", id.group),
            ("name", id.name),
            ("namespace", id.namespace),
            ("kind", id.kind),
        ]
        .into_iter();
        let mut fields =
            fields.filter(|&(key, actual)| key != "kind" || is_near(entry.text_at(key), actual));
        let mended = |&(key, actual): &(&'static str, &'static str)| {
            entry.with(Entry::new(key, Node::string(actual, entry.span)))
        };
        let (key, actual) = fields.find(|field| argocd::ignored_by(&mended(field))(object))?;
        let at = entry.entry(key).map_or(entry.span.first_line(), |field| field.span());
        Some(
            Evidence::at(at)
                .with("nearest", id)
                .with("part", key)
                .with("actual", actual)
                .see("nearest", object.span()),
        )
    };
    by.objects.iter().find_map(one_off)
}

/// The pointer with its first missing key replaced by a near one. Any other may be set only live.
fn respelt(pointer: &str, object: &Node) -> Option<String> {
    let mut segments: Vec<String> = pointer.split('/').map(String::from).collect();
    let mut node = *object;
    for at in 1..segments.len() {
        let key = pointer::unescape(&segments[at]);
        match node.get(&key).or_else(|| node.items().get(key.parse::<usize>().ok()?)) {
            Some(inner) => node = *inner,
            None => {
                let near = nearest(&key, node.entries().iter().map(|entry| entry.key))
                    .filter(|near| key.len() > 3 && is_near(near, &key))?;
                segments[at] = pointer::escape(near);
                return Some(segments.join("/"));
            }
        }
    }
    None
}
