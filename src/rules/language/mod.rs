//! The language of rule files. Its types check themselves as they are read, so that a mistake is
//! reported at its line, and their comments are the descriptions of the JSON Schema.

mod condition;
mod evaluate;
mod path;
mod rule;
mod selector;
mod template;
mod values;

pub use condition::Condition;
pub use evaluate::{At, Subject};
pub use path::{NAMED_PLACES, Path};
pub use rule::{Case, Example, ExampleRepository, Examples, FixSpec, Params, Removal, RuleFile};
pub use selector::Selector;
pub use template::{fill, shell_word};
pub use values::{Ceiling, FileGlobs, Globs, Values};
