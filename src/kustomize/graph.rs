//! Which kustomization lists which, over a whole snapshot.
//!
//! Cycles and overlong chains are cut here, once, in an order that does not depend on what is
//! being built. What remains has no cycle, so threads can wait for each other's bases.

use rustc_hash::{FxHashMap, FxHashSet};

use super::layer::MAX_NESTING;
use super::{Fault, FaultKind};
use crate::repo::path;
use crate::text::{Evidence, Span};

/// A folder that a kustomization lists, and the entry that does so.
pub type Edge = (&'static str, Span);

#[derive(Default)]
pub struct Graph {
    pub tops: Vec<&'static str>,
    cuts: FxHashMap<(&'static str, &'static str), Fault>,
}

/// kustomize refuses a base that holds a folder which is being built, listed there or not.
pub fn is_above(base: &str, folder: &str) -> bool {
    path::below(folder, base).is_some()
}

pub fn cycle<'a>(chain: impl Iterator<Item = &'a str>, span: Span) -> Fault {
    let mut chain: Vec<_> =
        chain.map(|folder| if folder.is_empty() { "." } else { folder }).collect();
    if chain.len() > 12 {
        chain.splice(6..chain.len() - 5, ["..."]);
    }
    Fault::new(FaultKind::Cycle, Evidence::at(span).with("chain", chain.join(" -> ")))
}

#[derive(Clone, Copy)]
enum Visit {
    /// At this depth of the path being followed.
    Open(usize),
    /// With the length of the longest chain from it.
    Closed(usize),
}

impl Graph {
    /// Takes the folders in sorted order.
    pub fn new(mut folders: Vec<(&'static str, Vec<Edge>)>) -> Graph {
        for (folder, edges) in &mut folders {
            edges.retain(|(base, _)| !is_above(base, folder));
        }
        let edges: FxHashMap<_, _> =
            folders.iter().map(|(folder, edges)| (*folder, &edges[..])).collect();
        let listed: FxHashSet<_> =
            edges.values().copied().flatten().map(|(base, _)| *base).collect();
        let (inner, outer): (Vec<_>, Vec<_>) =
            folders.iter().map(|(folder, _)| *folder).partition(|folder| listed.contains(folder));
        let mut graph = Graph::default();
        let mut visits = FxHashMap::default();
        let mut reached = FxHashSet::default();
        for start in outer.into_iter().chain(inner) {
            if !visits.contains_key(start) {
                graph.tops.push(start);
                graph.follow(start, &edges, &mut visits, &mut reached);
            }
        }
        graph.tops.retain(|top| !reached.contains(top));
        graph.tops.sort_unstable();
        graph
    }

    /// Depth first, without recursion: a chain can be as long as the repository is large.
    fn follow(
        &mut self,
        start: &'static str,
        edges: &FxHashMap<&str, &[Edge]>,
        visits: &mut FxHashMap<&'static str, Visit>,
        reached: &mut FxHashSet<&'static str>,
    ) {
        let mut path = vec![(start, edges[start], 1)];
        visits.insert(start, Visit::Open(0));
        while let Some(&(folder, rest, mut height)) = path.last() {
            let Some((&(base, span), later)) = rest.split_first() else {
                visits.insert(folder, Visit::Closed(height));
                path.pop();
                continue;
            };
            let depth = path.len();
            let cut = match visits.get(base) {
                None => {
                    visits.insert(base, Visit::Open(depth));
                    path.push((base, edges.get(base).copied().unwrap_or(&[]), 1));
                    continue;
                }
                Some(&Visit::Open(from)) => {
                    Some(cycle(path[from..].iter().map(|step| step.0).chain([base]), span))
                }
                Some(&Visit::Closed(below)) => {
                    reached.insert(base);
                    let reason = || format!("kustomizations nest more than {MAX_NESTING} deep");
                    if below < MAX_NESTING {
                        height = height.max(below + 1);
                    }
                    (below >= MAX_NESTING).then(|| Fault::too_large(span, reason()))
                }
            };
            if let Some(fault) = cut {
                self.cuts.entry((folder, base)).or_insert(fault);
            }
            path[depth - 1] = (folder, later, height);
        }
    }

    /// Why `folder` must not go on to `base`.
    pub fn cut(&self, folder: &'static str, base: &'static str) -> Option<&Fault> {
        self.cuts.get(&(folder, base))
    }
}
