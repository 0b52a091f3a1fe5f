//! What kustomize takes without complaint and fails on when it prints: a key that is repeated or
//! is not a string, and a replaced value of the wrong type. Each is a fault only if it is still
//! there at the end of the build.

use rustc_hash::FxHashMap;

use super::edit::{is_scalar, is_string};
use super::layer::Run;
use super::{Fault, FaultKind};
use crate::kube::Object;
use crate::text::Evidence;
use crate::yaml::{Duplicate, Entry, Node, Value};

impl Run<'_> {
    pub fn note_repeated_keys(&mut self, repeated: &[Duplicate]) {
        self.notes.unprintable.extend(repeated.iter().map(|Duplicate { second, .. }| {
            let evidence = Evidence::at(second.key_span).with("reason", "a key is repeated");
            Fault::new(FaultKind::Unparsable, evidence)
        }));
    }

    /// Notes the keys below the top of an object that are typed as a number, a boolean or null.
    pub fn note_typed_keys(&mut self, object: &Node) {
        for field in object.entries() {
            each_entry(&field.value, &mut |entry| {
                if !is_text(entry) && entry.key_span.text() == entry.key {
                    let reason =
                        "kustomize cannot print a key that is not a string, so it must be quoted";
                    self.notes.unprintable.push(Fault::invalid(entry.key_span, reason));
                }
            });
        }
    }

    /// The keys that a generator or transformer makes lose their quotes.
    pub fn note_generated_keys(&mut self, data: &Node) {
        for entry in data.entries().iter().filter(|entry| !is_text(entry)) {
            let reason = "kustomize cannot print this key, which it reads as a number or a boolean";
            self.notes.unprintable.push(Fault::invalid(entry.key_span, reason));
        }
    }
}

/// kustomize reads every `annotations` of an object's metadata, and writes them back as one.
/// The first wins.
pub fn with_annotations_joined(object: Node, repeated: &[Duplicate]) -> Node {
    let own = || object.entry_at("metadata.annotations");
    let is_own = |it: &&Duplicate| own().is_some_and(|own| own.key_span == it.second.key_span);
    repeated.iter().find(is_own).map_or(object, |Duplicate { first, second }| {
        let value = first.value.entries().iter().fold(second.value, |all, entry| all.with(*entry));
        object.with_below(&["metadata"], Entry { value, ..*first })
    })
}

fn is_text(entry: &Entry) -> bool {
    is_string(&Node::plain(entry.key, entry.key_span))
}

fn each_entry(node: &Node, visit: &mut impl FnMut(&Entry)) {
    match node.value {
        Value::Scalar(..) => {}
        Value::List(items) => items.iter().for_each(|item| each_entry(item, visit)),
        Value::Map(entries) => entries.iter().for_each(|entry| {
            visit(entry);
            each_entry(&entry.value, visit);
        }),
    }
}

/// Those of the `noted` faults whose key or value is in one of the objects.
pub fn remaining(noted: &[Fault], objects: &[Object]) -> Vec<Fault> {
    let by_place: FxHashMap<_, _> =
        noted.iter().map(|fault| (fault.evidence.span.order(), fault)).collect();
    let mut faults = Vec::new();
    for object in objects.iter().filter(|_| !noted.is_empty()) {
        // kustomize rewrites these from a map of its own, where a repeated key is there once.
        let annotations = object.node.entries_at("metadata.annotations").as_ptr_range();
        each_entry(&object.node, &mut |entry| {
            let is_mended = |fault: &Fault| {
                fault.kind == FaultKind::Unparsable
                    && annotations.contains(&std::ptr::from_ref(entry))
            };
            let values = std::iter::once(&entry.value)
                .chain(entry.value.items())
                .filter(|value| is_scalar(value));
            let found = values
                .map(|value| value.span)
                .chain([entry.key_span])
                .filter_map(|span| by_place.get(&span.order()));
            faults.extend(found.filter(|fault| !is_mended(fault)).map(|&fault| fault.clone()));
        });
    }
    faults
}
