//! What differs between two commits, or between git and a cluster.

mod blame;
mod deletion;
mod fields;
mod live;
mod ownership;
mod pairing;
mod path;
mod quantity;

pub use blame::removing_patch;
pub use deletion::{Cause, Deletion};
pub use fields::{Difference, as_stored, differences, differences_at};
pub use live::Live;
pub use ownership::{Held, held_fields, is_left_to_controller};
pub use path::{FieldPath, Step};
pub use quantity::quantity;

use rustc_hash::FxHashMap;

use crate::deploy::{Applied, Deployment, Fleet};
use crate::kube::Object;

pub struct Change<'a> {
    pub before: &'a Fleet<'a>,
    pub after: &'a Fleet<'a>,
    pub deltas: Vec<Delta<'a>>,
    /// What a cluster dump shows of the earlier commit's objects, by their address.
    live: FxHashMap<usize, &'a Object>,
}

/// One object that is not as it was. With both sides, it was edited or has moved.
#[derive(Clone, Copy)]
pub struct Delta<'a> {
    pub before: Option<Applied<'a>>,
    pub after: Option<Applied<'a>>,
    /// Another deployment applies it now.
    pub has_moved: bool,
    /// The later version of the deployment that applied it, if that is still there.
    left_behind: Option<&'a Deployment>,
}

impl<'a> Change<'a> {
    pub fn between(
        before: &'a Fleet<'a>,
        after: &'a Fleet<'a>,
        live: Option<&'a Live>,
    ) -> Change<'a> {
        // The cluster that the dump is from may be new in this change.
        let twins = live.and_then(|live| live.twins(before).ok()).into_iter().flatten();
        let live = twins.filter_map(|(git, live)| Some((address(git.object), live?))).collect();
        Change { before, after, deltas: pairing::deltas(before, after), live }
    }

    /// Each object that is on both sides and differs, or has moved.
    pub fn edits(&self) -> impl Iterator<Item = (Applied<'a>, Applied<'a>)> {
        self.deltas.iter().filter_map(|delta| delta.before.zip(delta.after))
    }

    /// An object of the earlier commit as the cluster has it, if a dump shows that.
    pub fn live(&self, before: Applied) -> Option<&'a Object> {
        self.live.get(&address(before.object)).copied()
    }
}

fn address<T>(value: &T) -> usize {
    std::ptr::from_ref(value).addr()
}
