//! YAML as immutable nodes that remember where they were typed.

mod copies;
mod dialect;
mod inside;
mod json;
mod node;
mod parse;
pub mod pointer;
mod scalar;

pub use node::{Entry, Node, Style, Value};
pub use parse::{Duplicate, MAX_DEPTH, ParseError, Parsed, events, parse, parse_inside, table};
pub use scalar::{Reader, Type};
