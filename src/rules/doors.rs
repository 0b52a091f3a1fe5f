//! Finds, in one pass over an object, the few conditions that could hold for it.
//!
//! Most conditions look below some fixed keys, such as one annotation. Their keys form one tree, so
//! an object pays for the keys that it has and not for the number of rules.

use crate::yaml::Node;

#[derive(Default)]
pub(super) struct Doors {
    /// The conditions that start looking here.
    conditions: Vec<usize>,
    next: Vec<(&'static str, Doors)>,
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

    /// Adds each condition whose keys `node` has; one with several ways in may come more than once.
    pub fn open(&self, node: &Node, conditions: &mut Vec<usize>) {
        conditions.extend(&self.conditions);
        for (key, inner) in &self.next {
            if let Some(value) = node.get(key) {
                inner.open(value, conditions);
            }
        }
    }
}
