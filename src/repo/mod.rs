//! The only module that reads the disk or git. A folder, the index and a commit all become a
//! [`Snapshot`].

mod blobs;
mod file;
mod git;
mod load;
pub mod path;
mod remotes;
mod snapshot;
mod walk;

pub use file::{File, FileKind, MAX_FILE_BYTES, Unreadable};
pub use git::{Git, top_folder};
pub use load::{Repository, Tree};
pub use snapshot::{Lookup, Snapshot};
