//! Finds, in one pass over an object, the few conditions that could hold for it.
//!
//! Most conditions look below some fixed keys, such as one annotation. Their keys form one tree, so
//! an object pays for the keys that it has and not for the number of rules.

use crate::yaml::{Node, Value};

#[derive(Default)]
pub(super) struct Doors {
    /// The conditions that start looking here.
    conditions: Vec<usize>,
    next: Vec<(&'static str, Doors)>,
}

/// A condition, and what it would look into.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Opening {
    pub condition: usize,
    /// The addresses of the door and of the map or list behind it, which overlays share.
    pub shared: Option<(usize, usize)>,
}

impl Doors {
    pub fn add(&mut self, keys: &[&'static str], condition: usize) {
        let Some((key, rest)) = keys.split_first() else { return self.conditions.push(condition) };
        let at = self.next.iter().position(|(known, _)| known == key).unwrap_or(self.next.len());
        if at == self.next.len() {
            self.next.push((key, Doors::default()));
        }
        self.next[at].1.add(rest, condition);
    }

    /// Adds an opening for each way in that `node` has.
    pub fn open(&self, node: &Node, openings: &mut Vec<Opening>) {
        let content = match node.value {
            Value::Map([first, ..]) => Some(std::ptr::from_ref(first).addr()),
            Value::List([first, ..]) => Some(std::ptr::from_ref(first).addr()),
            _ => None,
        };
        let shared = content.map(|content| (std::ptr::from_ref(self).addr(), content));
        openings.extend(self.conditions.iter().map(|&condition| Opening { condition, shared }));
        for (key, inner) in &self.next {
            if let Some(value) = node.get(key) {
                inner.open(value, openings);
            }
        }
    }
}
