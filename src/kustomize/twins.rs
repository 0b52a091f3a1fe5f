//! When kustomize adds a label or annotation to several fields of an object, it puts one and the
//! same value in them all. Whatever later changes one of them changes the others, selectors too.

use super::edit::{Keys, is_same, is_scalar};
use super::resource::Resource;
use crate::text::arena;
use crate::yaml::{Node, Value};

/// `new`, with each change that was made to a twin of `old` made to the other twins.
pub fn keep_in_step(old: &Resource, mut new: Resource) -> Resource {
    if old.twins.is_empty() || new.twins.is_empty() {
        return new;
    }
    let mut changes = Vec::new();
    changed_scalars(&old.node, &new.node, &mut |before, after| {
        let is_before = |twin: &Node| is_same(twin, before);
        if old.twins.iter().flatten().any(is_before)
            && !changes.iter().any(|(known, _)| is_before(known))
        {
            changes.push((*before, *after));
        }
    });
    if changes.is_empty() {
        return new;
    }
    let follow = &mut |scalar: &Node| {
        changes.iter().find(|(before, _)| is_same(before, scalar)).map(|(_, after)| *after)
    };
    new.node = new.node.rewrite(follow).unwrap_or(new.node);
    new.twins.push(arena::collect(changes.iter().map(|(_, after)| *after)));
    new
}

fn changed_scalars(old: &Node, new: &Node, visit: &mut impl FnMut(&Node, &Node)) {
    match (old.value, new.value) {
        _ if is_same(old, new) => {}
        (Value::Map(before), Value::Map(after)) => {
            let after = Keys::of(after);
            for entry in before {
                after
                    .get(entry.key)
                    .into_iter()
                    .for_each(|now| changed_scalars(&entry.value, &now.value, visit));
            }
        }
        (Value::Scalar(..), _) if is_scalar(new) => visit(old, new),
        _ => {}
    }
}
