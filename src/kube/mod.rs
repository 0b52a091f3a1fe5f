//! Kubernetes objects: their identity, their selectors, and what must stay secret in them.

mod object;
mod schema;
mod secrets;
mod selector;

pub use object::{Id, Object, flatten_lists};
pub use schema::{Shape, is_built_in, is_cluster_scoped, merge_keys};
pub use secrets::{LAST_APPLIED, Secrets};
pub use selector::LabelSelector;
