//! Accounts of a fleet for people: its shape, and one file's way through it.

mod overrides;
mod passed_over;
mod tree;
mod why;

pub use tree::Tree;
pub use why::why;

use crate::text::Span;

/// One line of a file's account.
struct Step {
    at: Option<Span>,
    text: String,
    effect: Effect,
}

/// What a step does to a change of the file.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    Carries,
    /// It holds back a part, or whether it does cannot be seen.
    Limits,
    Stops,
}

impl Effect {
    fn at(self, at: impl Into<Option<Span>>, text: impl Into<String>) -> Step {
        Step { at: at.into(), text: text.into(), effect: self }
    }
}
