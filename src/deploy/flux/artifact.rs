//! What a Flux source holds of this repository.

use std::cell::LazyCell;
use std::sync::{Arc, LazyLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::generated::{self, Copies};
use super::ignore::{IgnoreLine, sourceignore_lines, spec_ignore_lines};
use super::{ClusterState, SOURCE_GROUP, is_kustomization, target_of};
use crate::deploy::expand::Entry;
use crate::deploy::origin::Claim;
use crate::deploy::{Context, Deployment, Origin};
use crate::glob::IgnorePattern;
use crate::kube::{Id, Object};
use crate::repo::{Snapshot, path};
use crate::text::Span;
use crate::yaml::Node;

/// Our own field, on the source that stands for a FluxInstance's: the folder that CI pushes.
pub(super) const ROOT_FIELD: &str = "pushedFolder";

/// Left out of every artifact whose source has no pattern of its own.
static DEFAULT_EXCLUSIONS: LazyLock<Vec<(&str, IgnorePattern)>> = LazyLock::new(|| {
    let lines = "*.jpg *.jpeg *.gif *.png *.wmv *.flv *.tar.gz *.zip .github/ .circleci/ .travis.yml \
        .gitlab-ci.yml appveyor.yml .drone.yml cloudbuild.yaml codeship-services.yml codeship-steps.yml \
        .goreleaser.yml .sops.yaml .flux.yaml";
    lines
        .split_whitespace()
        .filter_map(|line| Some((line, IgnorePattern::parse(line, "")?)))
        .collect()
});

#[derive(Clone, Default)]
pub struct Artifact {
    /// The folder of this repository that is its top.
    pub root: &'static str,
    ignore: Arc<[IgnoreLine]>,
    /// A Bucket has no default exclusions.
    keeps_all: bool,
    /// A sparse checkout: it holds only the paths with one of these prefixes.
    only: Option<(Vec<String>, Span)>,
    /// Where set, it holds only these copies of the source's files.
    pub(super) copies: Option<Copies>,
    /// Where it takes in files that are not here, or not at the same place.
    pub includes: Option<Span>,
    /// Its source is made outside git, so that only its paths say that it is this repository.
    pub is_guess: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hidden {
    /// By an ignore pattern, a sparse checkout or a generator's list of copies.
    At(Span),
    ByDefault(&'static str),
}

/// Where a path of an artifact is in this repository.
pub(super) enum Place {
    Here(String),
    /// A generator copies nothing there.
    Nowhere,
    /// A generator fills it from several places.
    Assembled,
}

impl Artifact {
    fn of(source: &Object, sourceignore: &Arc<[IgnoreLine]>) -> Artifact {
        let root = source.node.text_at(ROOT_FIELD);
        let sparse =
            source.node.entry_at("spec.sparseCheckout").filter(|entry| !entry.value.is_empty());
        let mut ignore = sourceignore.clone();
        if !root.is_empty() || sparse.is_some() || source.node.at("spec.ignore").is_some() {
            // A sparse checkout lacks the top folder's files, its `.sourceignore` among them.
            let is_read = |line: &&IgnoreLine| {
                path::below(line.folder, root).is_some()
                    && !(sparse.is_some() && line.folder.is_empty())
            };
            let lines = sourceignore.iter().filter(is_read).cloned();
            ignore = lines.chain(spec_ignore_lines(source, root)).collect();
        }
        Artifact {
            root,
            ignore,
            keeps_all: source.id.kind == "Bucket",
            only: sparse.map(|it| (it.value.texts().map(path::clamp).collect(), it.key_span)),
            includes: source.node.entry_at("spec.include").map(|entry| entry.key_span),
            ..Artifact::default()
        }
    }

    pub(super) fn place_of(&self, written: &str) -> Place {
        match &self.copies {
            Some(copies) => copies.place_of(&path::clamp(written)),
            None => Place::Here(path::clamp(&path::child(self.root, &path::clamp(written)))),
        }
    }

    /// CI may push any folder as an OCI artifact or to a bucket. It is taken to be the one around
    /// the Kustomization's own file that has the path.
    pub(super) fn find_root(&mut self, snapshot: &Snapshot, spec: &Object) {
        let wanted = path::clamp(spec.node.text_at("spec.path"));
        let is_pushed =
            matches!(spec.node.text_at("spec.sourceRef.kind"), "OCIRepository" | "Bucket");
        if !is_pushed || self.is_guess || !self.root.is_empty() || snapshot.is_folder(&wanted) {
            return;
        }
        let has_it = |root: &&str| snapshot.is_folder(&path::child(root, &wanted));
        if let Some(root) = path::ancestors(spec.span().path()).find(has_it) {
            let lines = self.ignore.iter().filter(|line| path::below(line.folder, root).is_some());
            (self.root, self.ignore) = (root, lines.cloned().collect());
        }
    }

    pub fn hides(&self, place: &str, is_folder: bool) -> Option<Hidden> {
        if let Some(span) = self.copies.as_ref().and_then(|it| it.leaves_out(place, is_folder)) {
            return Some(Hidden::At(span));
        }
        if let Some((prefixes, span)) = &self.only {
            let is_kept = |prefix: &String| {
                place.starts_with(prefix) || is_folder && path::below(prefix, place).is_some()
            };
            if !prefixes.iter().any(is_kept) {
                return Some(Hidden::At(*span));
            }
        }
        if self.ignore.is_empty() && !self.keeps_all {
            // Each default has a dot, and few folders do.
            let mut dotted = place.rsplit('/').enumerate().filter(|(_, name)| name.contains('.'));
            let found = dotted.find_map(|(depth, name)| {
                let is_folder = is_folder || depth > 0;
                DEFAULT_EXCLUSIONS.iter().find(|(_, pattern)| pattern.matches_name(name, is_folder))
            });
            return found.map(|(line, _)| Hidden::ByDefault(line));
        }
        let last = self.ignore.iter().rfind(|line| line.pattern.matches(place, is_folder))?;
        (!last.pattern.is_negated()).then_some(Hidden::At(last.span))
    }

    /// A folder that is ignored still exists if a file in it is let back in.
    pub fn hides_folder(&self, snapshot: &Snapshot, folder: &str) -> Option<Hidden> {
        let is_empty =
            || snapshot.below(folder).iter().all(|file| self.hides(file.path, false).is_some());
        self.hides(folder, true).filter(|_| !folder.is_empty() && is_empty())
    }
}

/// The repository's sources by kind and name, whatever cluster they are in, and its ignore files.
pub(in crate::deploy) struct Sources {
    by_name: FxHashMap<(&'static str, &'static str), Vec<Object>>,
    sourceignore: Arc<[IgnoreLine]>,
}

impl Sources {
    pub fn new(snapshot: &Snapshot, units: &[Deployment]) -> Sources {
        let mut by_name: FxHashMap<_, Vec<Object>> = FxHashMap::default();
        for source in units
            .iter()
            .flat_map(|unit| &unit.objects)
            .filter(|object| object.id.group == SOURCE_GROUP)
        {
            let known = by_name.entry((source.id.kind, source.id.name)).or_default();
            if !known.iter().any(|other| address(other) == address(source)) {
                known.push(*source);
            }
        }
        // Each line is tried on each file read. The first stays, since any line lifts the defaults.
        let (mut lines, names) = (sourceignore_lines(snapshot), LazyCell::new(|| snapshot.names()));
        let mut folders = FxHashSet::default();
        lines.retain(|line| folders.insert(line.folder) || line.pattern.may_match(&names));
        Sources { by_name, sourceignore: lines.into() }
    }

    /// The source that a reference means wherever it is used: all of that name agree.
    fn only(&self, id: Id) -> Option<&Object> {
        self.by_name.get(&(id.kind, id.name)).filter(|all| all.len() == 1)?.first()
    }
}

/// A source's URL and the revision that it follows.
fn address(source: &Object) -> (&'static str, &'static str) {
    let field = |name| source.node.at("spec.ref").and_then(|reference| reference.at(name)?.text());
    let revision = match source.id.kind {
        "GitRepository"
            if ["commit", "semver", "tag"].into_iter().any(|pin| field(pin).is_some()) =>
        {
            Some("refs/pinned")
        }
        "GitRepository" => field("name").or(field("branch")),
        _ if field("digest").or(field("semver")).is_some() => Some("refs/pinned"),
        _ => field("tag").filter(|tag| *tag != "latest"),
    };
    (
        source
            .node
            .at("spec.url")
            .or(source.node.at("spec.bucketName"))
            .and_then(Node::text)
            .unwrap_or(""),
        revision.unwrap_or(""),
    )
}

pub fn is_this_tree(origin: &Origin, source: &Object) -> bool {
    let (url, revision) = address(source);
    origin.locate(url, revision).is_ok()
}

/// Stands for the URL of a source that is made outside git.
fn placeholder_url(source: Id) -> String {
    format!("{}/{}", source.kind, source.name)
}

pub(in crate::deploy) fn claims(
    sources: &Sources,
    entries: &[Entry],
    units: &[Deployment],
) -> Vec<Claim> {
    let claim = |spec: &Object, beside: &[Object], is_entry| {
        let id = target_of(spec, spec.node.at("spec.sourceRef")?, SOURCE_GROUP);
        let source = beside.iter().find(|object| object.id == id).or(sources.only(id));
        let (url, revision) =
            source.map(address).map_or((placeholder_url(id), ""), |(url, at)| (url.into(), at));
        Some(Claim {
            url,
            revision,
            folder: path::clamp(spec.node.text_at("spec.path")),
            file: spec.span().path(),
            is_entry,
        })
    };
    let roots = entries
        .iter()
        .flat_map(|entry| entry.roots.iter().filter_map(|root| claim(root, &entry.beside, true)));
    let others =
        units.iter().flat_map(|unit| &unit.objects).filter(|object| is_kustomization(object));
    roots.chain(others.filter_map(|spec| claim(spec, &[], false))).collect()
}

/// The source that `reference` names and its artifact, or what keeps that from being seen.
pub(super) fn resolve(
    context: &Context,
    cluster: &ClusterState,
    holder: &Object,
    reference: &Node,
) -> (Option<Object>, Result<Artifact, &'static str>) {
    let id = target_of(holder, reference, SOURCE_GROUP);
    let sourceignore = &context.sources.sourceignore;
    if let Some((generator, item)) = cluster.generator_of(id) {
        return generated::resolve(context, cluster, generator, item)
            .unwrap_or((None, Err("generated artifact")));
    }
    let Some(source) = cluster.find(id).or(context.sources.only(id)) else {
        let url = placeholder_url(id);
        let is_ours = id.name == "flux-system" && !context.origin.is_stranger(&url)
            || context.origin.is_this_repository(&url);
        let ignore = sourceignore.clone();
        return (None, Ok(Artifact { ignore, is_guess: !is_ours, ..Artifact::default() }));
    };
    let (url, revision) = address(source);
    (
        Some(*source),
        context.origin.locate(url, revision).map(|()| Artifact::of(source, sourceignore)),
    )
}
