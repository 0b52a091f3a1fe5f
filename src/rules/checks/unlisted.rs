//! Finds the manifests that a kustomization was meant to list, and tells them from those that are
//! kept beside it for another use.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Hit, Scope};
use crate::deploy::{Deployment, Fleet, objects_in};
use crate::kube::Object;
use crate::kustomize::{FILE_NAMES, Role};
use crate::repo::{File, path};
use crate::rules::language::Globs;
use crate::text::{Evidence, Span};

/// With this many left out of one kustomization, the files are a stock to pick from.
const STOCK: usize = 4;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Unlisted {
    /// Only the files that are one of many left out (`true`), or only the others.
    stock: bool,
    /// A file's name, a word of it or its folder's name, which says that it is not for the build.
    #[serde(default)]
    aside: Globs,
}

struct Stray {
    file: &'static File,
    object: Object,
    owner: &'static File,
}

impl Unlisted {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let fleet = scope.world.fleet;
        let mut strays = strays(fleet);
        strays.retain(|stray| !self.is_named_aside(stray.file) && !is_rendered(fleet, stray));
        let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
        strays.iter().for_each(|stray| *counts.entry(stray.owner.path).or_default() += 1);
        strays.retain(|stray| (counts[stray.owner.path] >= STOCK) == self.stock);
        if strays.is_empty() {
            return Vec::new();
        }
        let used = used_by_commands(fleet, &strays);
        strays.iter().filter(|stray| !used.contains(stray.file.path)).map(hit).collect()
    }

    fn is_named_aside(&self, file: &File) -> bool {
        let mut words =
            file.name().split(['-', '_', '.']).chain([path::name(file.folder()), file.name()]);
        words.any(|word| self.aside.matches(word))
    }
}

fn hit<'a>(Stray { file, object, owner }: &Stray) -> Hit<'a> {
    let resources = owner.parsed().documents.first().and_then(|top| top.entry("resources"));
    let (at, entry) = match FILE_NAMES.contains(&file.name()) {
        true => (file.start(), file.folder()),
        false => (object.span(), file.path),
    };
    let evidence = Evidence::at(at)
        .with("entry", path::relative(entry, owner.folder()))
        .with("object", object.id)
        .see("kustomization", resources.map_or(owner.start(), |entry| entry.key_span));
    Hit::in_file(evidence)
}

/// The manifests that nothing reads, each with the kustomization that would list it.
fn strays(fleet: &Fleet) -> Vec<Stray> {
    let loose = fleet.deployments.iter().filter(|unit| unit.is_loose());
    let loose: Vec<_> = loose.flat_map(|unit| &unit.inputs).map(|input| input.file).collect();
    let owners = owners(fleet, &loose.iter().map(|file| file.folder()).collect());
    let stray = |file: &'static File| {
        let owner = *owners.get(file.folder())?;
        if fleet.inventory.commented_out(file).is_some() || mentions(owner, file) {
            return None;
        }
        let object = objects_in(file).into_iter().find(|object| !object.id.name.is_empty())?;
        Some(Stray { file, object, owner })
    };
    loose.into_iter().filter_map(stray).chain(forgotten_apps(fleet)).collect()
}

/// Where a live kustomization lists `a` and `b`, or `a/ks.yaml` and `b/ks.yaml`: such a `c`.
fn forgotten_apps(fleet: &Fleet) -> Vec<Stray> {
    let mut listers: FxHashMap<(&str, &str), Span> = FxHashMap::default();
    let live = fleet.deployments.iter().filter(|by| by.spec.is_some() && !by.fails());
    for input in live.flat_map(|deployment| &deployment.inputs) {
        let home = path::parent(input.file.folder());
        if let Some(at) = input.listed_at.filter(|at| path::parent(at.path()) == home) {
            listers.insert((home, input.file.name()), at);
        }
    }
    let stray = |unit: &Deployment| {
        let file = unit.top().or(unit.inputs.first().map(|input| input.file))?;
        let listed_at = listers.get(&(path::parent(file.folder()), file.name()))?;
        let owner = fleet.snapshot.file(listed_at.path())?;
        // An overlay that builds on the same files is another way to deploy them.
        let is_meant = fleet.inventory.commented_out(file).is_some()
            || unit.inputs.iter().any(|input| {
                let place = input.file.path;
                path::below(place, owner.folder()).is_some()
                    && path::below(place, file.folder()).is_none()
            })
            || unit.builds.is_empty() && unit.top().is_some()
            || !FILE_NAMES.contains(&owner.name());
        (!is_meant).then_some(Stray { file, object: *unit.objects.first()?, owner })
    };
    fleet.deployments.iter().filter(|unit| unit.spec.is_none()).filter_map(stray).collect()
}

/// Each folder's own kustomization, or else one above it that lists another of its files.
fn owners(fleet: &Fleet, folders: &FxHashSet<&str>) -> FxHashMap<&'static str, &'static File> {
    let mut owners = FxHashMap::default();
    for input in fleet.deployments.iter().flat_map(|deployment| &deployment.inputs) {
        let folder = input.file.folder();
        if input.role == Role::Resource
            && folders.contains(folder)
            && let Some(lister) = input.listed_at.and_then(|at| fleet.snapshot.file(at.path()))
            && FILE_NAMES.contains(&lister.name())
            && path::below(folder, lister.folder()).is_some()
        {
            owners.entry(folder).or_insert(lister);
        }
    }
    owners.extend(fleet.inventory.kustomizations.iter().map(|file| (file.folder(), *file)));
    // Where a build fails, an entry may be misspelt or misplaced, and that is the finding.
    let faulty: FxHashSet<&str> = fleet
        .deployments
        .iter()
        .flat_map(Deployment::all_faults)
        .map(|it| it.span.path())
        .collect();
    owners.retain(|_, owner| !faulty.contains(owner.path));
    owners
}

/// Whether the file is the build's own output, kept for reviews or for `kubectl apply`.
fn is_rendered(fleet: &Fleet, stray: &Stray) -> bool {
    let objects = objects_in(stray.file);
    if objects.len() < STOCK {
        return false;
    }
    let build = fleet.deployments.iter().find(|unit| unit.input(stray.owner.path).is_some());
    build.is_some_and(|build| {
        let built: FxHashSet<_> = build.objects.iter().map(|it| (it.id.kind, it.id.name)).collect();
        let shared = objects.iter().filter(|it| built.contains(&(it.id.kind, it.id.name))).count();
        let is_all_unseen = build.objects.is_empty() && !build.unseen.is_empty();
        2 * shared > objects.len() || is_all_unseen
    })
}

/// The strays that a script, a task file, a generator or a command in the docs takes in.
fn used_by_commands(fleet: &Fleet, strays: &[Stray]) -> FxHashSet<&'static str> {
    let mut by_name: FxHashMap<&str, Vec<&Stray>> = FxHashMap::default();
    strays.iter().for_each(|stray| by_name.entry(stray.file.name()).or_default().push(stray));
    let folders: FxHashSet<&str> = strays.iter().map(|stray| stray.owner.folder()).collect();
    let used_by = |user: &'static File| {
        let is_prose = user.name().ends_with(".md");
        let is_generator = || folders.contains(user.folder()) && user.text().contains("viaduct.ai");
        let text = if is_prose || is_script(user) || is_generator() { user.text() } else { "" };
        let lines = text.lines().filter(|line| line.contains(".y") || line.contains(".json"));
        let commands =
            lines.filter_map(
                move |line| if is_prose { Some(line.split_once("-f ")?.1) } else { Some(line) },
            );
        let words = commands.flat_map(|line| line.split(|c| !is_in_name(c) && c != '/'));
        let by_name = &by_name;
        words.flat_map(move |word| {
            let named = by_name.get(path::name(word)).into_iter().flatten().map(|it| it.file);
            named.filter(move |file| means(word, user, file)).map(|file| file.path)
        })
    };
    fleet.snapshot.files().par_iter().flat_map_iter(|&user| used_by(user)).collect()
}

fn is_script(file: &File) -> bool {
    let name = file.name();
    let is_task_file = ["Makefile", "Taskfile", "justfile", "Justfile", "Tiltfile"];
    is_task_file.iter().any(|start| name.starts_with(start))
        || [".sh", ".bash", ".mk", ".just", ".tf", ".py"].iter().any(|end| name.ends_with(end))
        || [".github/", ".taskfiles/"].iter().any(|start| file.path.starts_with(start))
}

/// A bare name means a file at or below its user; from further off it takes a folder too.
fn means(word: &str, user: &File, file: &File) -> bool {
    let with_folder = path::child(path::name(file.folder()), file.name());
    let is_above = path::below(file.path, user.folder()).is_some();
    word.ends_with(&with_folder)
        || is_above && (user.folder() == file.folder() || !word.contains('/'))
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || "-_.".contains(c)
}

/// Whether a kustomization names a file anywhere: in a comment, say, or as a chart's values.
fn mentions(owner: &File, file: &File) -> bool {
    let entry = path::relative(file.path, owner.folder());
    let words = owner.text().split(|c| !is_in_name(c) && c != '/');
    let mut words = words.map(|word| word.trim_start_matches("./").trim_end_matches('.'));
    words.any(|word| word == entry || word == file.name())
}
