//! Rules are data. This module reads them, runs them on a [`World`] and words their findings; it
//! holds no rule's id or message.

mod catalog;
mod checks;
mod comments;
mod doors;
mod engine;
mod faults;
mod findings;
pub mod language;
mod params;
mod settings;
mod typed;
mod world;

pub use catalog::{Catalog, Rule};
pub use checks::prefix_of;
pub use engine::{Verdict, judge};
pub use faults::explain_faults;
pub use findings::keep_new;
pub use settings::{ActiveRule, Override, RuleSetting, Settings};
pub use typed::{Mistake, read_typed};
pub use world::World;
