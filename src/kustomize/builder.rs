//! Builds each folder of a snapshot at most once, from any number of threads.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::graph::{Edge, Graph};
use super::hash::Suffixes;
use super::layer::{Layer, Probe, Run};
use super::load::{Spec, listed_folders};
use super::{Build, FILE_NAMES, Fault, FaultKind, finish};
use crate::repo::{File, Lookup, Snapshot, path};
use crate::text::{Evidence, Source, Span, arena};
use crate::yaml::{self, Node, Parsed, Value};

pub struct Builder<'a> {
    pub(super) snapshot: &'a Snapshot,
    /// The builder of another snapshot, whose results are taken where they still hold.
    other: Option<&'a Builder<'a>>,
    folders: FxHashMap<&'static str, Folder>,
    graph: OnceLock<Graph>,
    edited: Mutex<FxHashMap<(&'static str, Fingerprint), Built>>,
    inline: Mutex<FxHashMap<(Span, &'static str), &'static Parsed>>,
    pub(super) suffixes: Suffixes,
    /// Whether each layer of `other`, by address, holds here.
    verdicts: Mutex<FxHashMap<usize, bool>>,
}

/// A folder with a kustomization file.
#[derive(Default)]
pub(super) struct Folder {
    /// By [`FILE_NAMES`], with links followed.
    pub files: [Option<&'static File>; 3],
    spec: OnceLock<&'static Spec>,
    layer: OnceLock<&'static Layer>,
    build: OnceLock<&'static Build>,
}

type Built = (&'static Layer, &'static Build);

/// Equal for two nodes when they hold the same text from the same places.
type Fingerprint = Vec<(&'static str, Span, usize)>;

impl<'a> Builder<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Builder<'a> {
        let mut folders: FxHashMap<_, Folder> = FxHashMap::default();
        for file in snapshot.files() {
            if let Some(at) =
                FILE_NAMES.iter().position(|name| file.path.ends_with(name) && file.name() == *name)
                && let Lookup::File(real) = snapshot.lookup(file.path)
            {
                folders.entry(file.folder()).or_default().files[at] = Some(real);
            }
        }
        let (graph, edited, inline, suffixes, verdicts) = Default::default();
        Builder { snapshot, other: None, folders, graph, edited, inline, suffixes, verdicts }
    }

    /// A builder that takes from `other` each build whose lookups give the same answers here.
    pub fn sharing(snapshot: &'a Snapshot, other: &'a Builder<'a>) -> Builder<'a> {
        Builder { other: Some(other), ..Builder::new(snapshot) }
    }

    /// The kustomization file of a folder.
    pub fn file_in(&self, folder: &str) -> Option<&'static File> {
        self.files_in(self.real_folder(folder)).into_iter().flatten().next()
    }

    /// The folders whose kustomization no other one lists, components too, and one folder of each
    /// cycle that nothing else reaches. Sorted. Builds nothing.
    pub fn tops(&self) -> Vec<&'static str> {
        // The graph is made by one thread while others wait, so what it reads is read first.
        self.folders.par_iter().for_each(|(folder, _)| _ = self.spec(folder));
        self.graph().tops.clone()
    }

    /// Builds a folder once, however often it is asked for.
    pub fn build(&self, folder: &str) -> &'static Build {
        let folder = self.real_folder(folder);
        let (Some(known), Some(layer)) = (self.folders.get(folder), self.layer(folder)) else {
            let evidence = Evidence::at(Source::new(folder, "").start()).with("entry", folder);
            return arena::value(finish::failed(Fault::new(FaultKind::NoKustomization, evidence)));
        };
        known.build.get_or_init(|| match self.other {
            Some(other)
                if other.layer(folder).is_some_and(|theirs| std::ptr::eq(theirs, layer)) =>
            {
                other.build(folder)
            }
            _ => arena::value(finish::finish(self, layer)),
        })
    }

    /// Builds a folder as if its kustomization file, which need not exist, held `spec`.
    pub fn build_as(&self, folder: &str, spec: Node) -> &'static Build {
        let mut key = (self.real_folder(folder), Vec::new());
        fingerprint(&spec, &mut key.1);
        if let Some(&(_, build)) = lock(&self.edited).get(&key) {
            return build;
        }
        let theirs = self.other.and_then(|other| lock(&other.edited).get(&key).copied());
        let built = theirs.filter(|(layer, _)| self.holds(layer)).unwrap_or_else(|| {
            let layer = self.run(key.0, &Spec::of(&spec), None);
            (layer, arena::value(finish::finish(self, layer)))
        });
        lock(&self.edited).entry(key).or_insert(built).1
    }

    fn real_folder(&self, folder: &str) -> &'static str {
        match self.snapshot.lookup(folder) {
            Lookup::Folder(real) => real,
            _ => arena::text(folder),
        }
    }

    pub(super) fn files_in(&self, folder: &str) -> [Option<&'static File>; 3] {
        self.folders.get(folder).map_or([None; 3], |known| known.files)
    }

    pub(super) fn spec(&self, folder: &str) -> Option<&'static Spec> {
        let known = self.folders.get(folder)?;
        let alike = self.other.filter(|other| are_same(other.files_in(folder), known.files));
        let read = || arena::value(Spec::read(known.files));
        Some(
            known
                .spec
                .get_or_init(|| alike.and_then(|other| other.spec(folder)).unwrap_or_else(read)),
        )
    }

    pub(super) fn layer(&self, folder: &'static str) -> Option<&'static Layer> {
        let (known, spec) = (self.folders.get(folder)?, self.spec(folder)?);
        Some(known.layer.get_or_init(|| {
            let theirs = self.other.and_then(|other| other.layer(folder));
            theirs.filter(|layer| self.holds(layer)).unwrap_or_else(|| self.run(folder, spec, None))
        }))
    }

    pub(super) fn run(
        &self,
        folder: &'static str,
        spec: &Spec,
        openapi: Option<Node>,
    ) -> &'static Layer {
        let mut run = Run::new(self, folder);
        run.state.openapi = openapi;
        run.notes.probes.push(Probe::Folder(folder, self.files_in(folder)));
        // What a component is applied to is not known when it is built alone.
        run.state.is_incomplete = spec.is_component();
        run.apply(spec);
        arena::value(run.into_layer(spec.node))
    }

    pub(super) fn graph(&self) -> &Graph {
        self.graph.get_or_init(|| {
            let mut folders: Vec<_> =
                self.folders.keys().map(|&folder| (folder, self.edges(folder))).collect();
            folders.sort_unstable_by_key(|(folder, _)| *folder);
            Graph::new(folders)
        })
    }

    fn edges(&self, folder: &str) -> Vec<Edge> {
        let entries = self.spec(folder).into_iter().flat_map(|spec| listed_folders(&spec.node));
        let edge = |entry: &Node| match self.snapshot.lookup(&path::join(folder, entry.text()?)?) {
            Lookup::Folder(base) => Some((base, entry.span)),
            _ => None,
        };
        entries.filter_map(edge).collect()
    }

    /// YAML written inside a scalar. A component's patches are parsed once for all its users.
    pub(super) fn parse_inside(&self, scalar: &Node) -> &'static Parsed {
        let key = (scalar.span, scalar.text().unwrap_or(""));
        let known = lock(&self.inline).get(&key).copied();
        known.unwrap_or_else(|| {
            let parsed = arena::value(yaml::parse_inside(scalar));
            *lock(&self.inline).entry(key).or_insert(parsed)
        })
    }

    /// Whether a layer from another snapshot would come out the same in this one.
    fn holds(&self, layer: &Layer) -> bool {
        let address = std::ptr::from_ref(layer).addr();
        let known = lock(&self.verdicts).get(&address).copied();
        known.unwrap_or_else(|| {
            let holds = layer.notes.probes.iter().all(|probe| self.answers_alike(probe))
                && layer.notes.bases.iter().all(|(base, _)| self.holds(base));
            lock(&self.verdicts).insert(address, holds);
            holds
        })
    }

    fn answers_alike(&self, probe: &Probe) -> bool {
        match probe {
            Probe::Path(path, then) => match (*then, self.snapshot.lookup(path)) {
                (Lookup::File(then), Lookup::File(now)) => std::ptr::eq(then, now),
                (Lookup::Folder(then), Lookup::Folder(now)) => then == now,
                (then, now) => std::mem::discriminant(&then) == std::mem::discriminant(&now),
            },
            Probe::Folder(folder, then) => are_same(*then, self.files_in(folder)),
            Probe::Near(path, then) => self.snapshot.near_path(path) == *then,
            Probe::Cut(folder, base, then) => {
                self.graph().cut(folder, base).is_some_and(|now| now.evidence == *then)
            }
        }
    }
}

fn are_same(a: [Option<&File>; 3], b: [Option<&File>; 3]) -> bool {
    a.map(|file| file.map(std::ptr::from_ref)) == b.map(|file| file.map(std::ptr::from_ref))
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn fingerprint(node: &Node, print: &mut Fingerprint) {
    match node.value {
        Value::Scalar(text, style) => print.push((text, node.span, style as usize)),
        Value::List(items) => {
            print.push(("[", node.span, usize::MAX - items.len()));
            items.iter().for_each(|item| fingerprint(item, print));
        }
        Value::Map(entries) => {
            print.push(("{", node.span, usize::MAX - entries.len()));
            for entry in entries {
                print.push((entry.key, entry.key_span, 0));
                fingerprint(&entry.value, print);
            }
        }
    }
}
