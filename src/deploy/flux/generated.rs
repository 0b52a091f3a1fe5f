//! An ArtifactGenerator's artifact, where it is made of whole files and folders of one source.

use super::ClusterState;
use super::artifact::{self, Artifact, Place};
use crate::deploy::Context;
use crate::glob::{Dialect, Glob};
use crate::kube::Object;
use crate::repo::{Snapshot, path};
use crate::text::Span;
use crate::yaml::Node;

#[derive(Clone)]
pub(super) struct Copies {
    list: Vec<Copy>,
    /// The folder of this repository from which every copy keeps its path, if there is one.
    top: Option<String>,
    span: Span,
}

#[derive(Clone)]
struct Copy {
    /// From this repository's root.
    from: String,
    /// From the artifact's.
    to: String,
    exclude: Vec<(Glob, Span)>,
}

pub(super) fn resolve(
    context: &Context,
    cluster: &ClusterState,
    generator: &Object,
    item: &Node,
) -> Option<(Option<Object>, Result<Artifact, &'static str>)> {
    let written = item.entry("copy")?;
    let (alias, _) = written.value.items().first()?.text_at("from").split_once('/')?;
    let reference = generator.node.items_at("spec.sources").iter().find(|source| {
        alias.strip_prefix('@') == Some(source.text_at("alias"))
            && source.text_at("kind") != "ExternalArtifact"
    })?;
    let (source, artifact) = artifact::resolve(context, cluster, generator, reference);
    let Ok(mut artifact) = artifact else { return Some((source, artifact)) };

    let read = |copy| Copy::read(context.snapshot, copy, alias, artifact.root);
    let list: Vec<Copy> = written.value.items().iter().map(read).collect::<Option<_>>()?;
    let top = list[0].top().filter(|top| list.iter().all(|copy| copy.top().as_ref() == Some(top)));
    if top.is_none() && list.len() > 1 {
        artifact.includes = Some(written.key_span);
    }
    artifact.copies = Some(Copies { list, top, span: written.key_span });
    Some((source, Ok(artifact)))
}

impl Copy {
    fn read(snapshot: &Snapshot, copy: &Node, alias: &str, root: &str) -> Option<Copy> {
        let from = copy.text_at("from").strip_prefix(alias)?.strip_prefix('/')?;
        let to = copy.text_at("to").strip_prefix("@artifact/")?;
        let (from, is_content) = from.strip_suffix("**").map_or((from, false), |it| (it, true));
        if from.contains(['*', '?', '[', '{']) || copy.at("strategy").is_some() {
            return None;
        }
        let from = path::clamp(&path::child(root, from));
        // As with `cp`: a folder lands inside `to`, and so does a file where `to` ends in a slash.
        let is_renamed = snapshot.file(&from).is_some() && !to.is_empty() && !to.ends_with('/');
        let to = match is_content || is_renamed {
            true => path::clamp(to),
            false => path::clamp(&path::child(to, path::name(&from))),
        };
        let glob =
            |item: &Node| Some((Glob::new(item.text()?, Dialect::Doublestar).ok()?, item.span));
        Some(Copy { from, to, exclude: copy.items_at("exclude").iter().filter_map(glob).collect() })
    }

    fn top(&self) -> Option<String> {
        let top = self.from.strip_suffix(&self.to)?;
        (self.to.is_empty() || top.is_empty() || top.ends_with('/')).then(|| path::clamp(top))
    }

    fn excludes(&self, place: &str) -> Option<Span> {
        let inside = path::below(place, &self.from)?;
        let parts = std::iter::once(inside).chain(path::ancestors(inside));
        let parts = parts.filter(|part| !part.is_empty()).flat_map(|part| [part, path::name(part)]);
        let spellings: Vec<&str> = parts.chain([place]).collect();
        let fits = |(glob, _): &&(Glob, Span)| spellings.iter().any(|name| glob.matches(name));
        self.exclude.iter().find(fits).map(|(_, span)| *span)
    }
}

impl Copies {
    pub fn place_of(&self, folder: &str) -> Place {
        let joined = |base: &str, rest: &str| Place::Here(path::clamp(&path::child(base, rest)));
        if let Some(top) = &self.top {
            return joined(top, folder);
        }
        let is_involved = |copy: &&Copy| {
            path::below(folder, &copy.to).or(path::below(&copy.to, folder)).is_some()
        };
        match self.list.iter().filter(is_involved).collect::<Vec<_>>()[..] {
            [] => Place::Nowhere,
            // A folder that holds nothing but the copy builds to what the copy does.
            [copy] => joined(&copy.from, path::below(folder, &copy.to).unwrap_or("")),
            _ => Place::Assembled,
        }
    }

    /// The line that keeps a place of this repository out of the artifact.
    pub fn leaves_out(&self, place: &str, is_folder: bool) -> Option<Span> {
        let takes = |copy: &&Copy| {
            path::below(place, &copy.from).is_some()
                || is_folder && path::below(&copy.from, place).is_some()
        };
        let mut verdicts = self.list.iter().filter(takes).map(|copy| copy.excludes(place));
        verdicts.try_fold(self.span, |_, exclusion| exclusion)
    }
}
