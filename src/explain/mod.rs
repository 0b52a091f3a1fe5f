//! Accounts of a fleet for people: its shape, and one file's way through it.

mod tree;
mod why;

pub use tree::{Branch, mermaid, outline, tree};
pub use why::{Line, why};
