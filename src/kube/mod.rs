//! Kubernetes objects: their identity, their selectors, and what must stay secret in them.

mod object;
mod secrets;

pub use object::{Id, Object, flatten_lists};
pub use secrets::secret_ranges;
