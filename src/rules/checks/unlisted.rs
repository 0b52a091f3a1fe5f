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
use crate::rules::World;
use crate::rules::language::{Ceiling, Globs};
use crate::text::{Evidence, Span};

/// With this many left out of one kustomization, the files are a stock to pick from.
const STOCK: usize = 4;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Unlisted {
    /// The severity of a file that was unlisted before the work at hand, or is one of many left out.
    #[serde(default)]
    leftover: Ceiling,
    /// A file's name, a word of it or its folder's name, which says that it is not for the build.
    #[serde(default)]
    aside: Globs,
}

struct Stray {
    file: &'static File,
    object: Object,
    owner: &'static File,
}

impl Stray {
    /// What its kustomization would list.
    fn entry(&self) -> String {
        let is_folder = FILE_NAMES.contains(&self.file.name());
        path::relative(
            if is_folder { self.file.folder() } else { self.file.path },
            self.owner.folder(),
        )
    }
}

impl Unlisted {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let fleet = scope.world.fleet;
        let mut strays = strays(fleet);
        strays.retain(|stray| !self.is_named_aside(stray.file) && !is_rendered(fleet, stray));
        let mut counts: FxHashMap<&str, usize> = FxHashMap::default();
        strays.iter().for_each(|stray| *counts.entry(stray.owner.path).or_default() += 1);
        if strays.is_empty() {
            return Vec::new();
        }
        let (old, used) =
            rayon::join(|| old_ones(scope.world, &strays), || used_by_commands(fleet, &strays));
        let weigh = |stray: &Stray| {
            let is_leftover = old.contains(stray.file.path) || counts[stray.owner.path] >= STOCK;
            Hit { at_most: self.leftover.0.filter(|_| is_leftover), ..hit(stray) }
        };
        strays.iter().filter(|stray| !used.contains(stray.file.path)).map(weigh).collect()
    }

    fn is_named_aside(&self, file: &File) -> bool {
        let mut words =
            file.name().split(['-', '_', '.']).chain([path::name(file.folder()), file.name()]);
        words.any(|word| self.aside.matches(word))
    }
}

fn hit<'a>(stray @ Stray { file, object, owner }: &Stray) -> Hit<'a> {
    let resources = owner.parsed().documents.first().and_then(|top| top.entry("resources"));
    let at = if FILE_NAMES.contains(&file.name()) { file.start() } else { object.span() };
    let evidence = Evidence::at(at)
        .with("entry", stray.entry())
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
        let object = objects_in(file).into_iter().find(|object| !object.id.name.is_empty())?;
        let stray = Stray { file, object, owner };
        let is_named = mentions(owner, &[&stray.entry(), file.name()]);
        (!is_named && fleet.inventory.commented_out(file).is_none()).then_some(stray)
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
        let file = unit.first_file()?;
        let listed_at = listers.get(&(path::parent(file.folder()), file.name()))?;
        let owner = fleet.snapshot.file(listed_at.path())?;
        // An overlay that builds on the same files is another way to deploy them.
        let is_meant = fleet.inventory.commented_out(file).is_some()
            || unit.inputs.iter().any(|input| {
                let place = input.file.path;
                let comment = fleet.inventory.commented_out(input.file);
                comment.is_some_and(|comment| comment.path() == owner.path)
                    || path::below(place, owner.folder()).is_some()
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

/// The strays that were there already, as they are and as unlisted. People retire a manifest by
/// deleting its entry; the time to ask is when they do, or when they add or edit the file.
fn old_ones(world: &World, strays: &[Stray]) -> FxHashSet<&'static str> {
    let paths = strays.iter().flat_map(|stray| [stray.file.path, stray.owner.path]);
    let paths = Vec::from_iter(paths.collect::<FxHashSet<_>>());
    let earlier: FxHashMap<_, _> =
        world.earlier(&paths).into_iter().map(|file| (file.path, file)).collect();
    let is_old = |stray: &&Stray| {
        // By lines, since git may change their ends on checkout.
        let is_same = |then: &&File| then.text().lines().eq(stray.file.text().lines());
        let names_it = |owner: &File| mentions(owner, &[&stray.entry()]);
        let was_unlisted = |then: &&File| !names_it(then) || names_it(stray.owner);
        earlier.get(stray.file.path).is_some_and(is_same)
            && earlier.get(stray.owner.path).is_some_and(was_unlisted)
    };
    strays.iter().filter(is_old).map(|stray| stray.file.path).collect()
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
    let own: FxHashSet<&str> = strays.iter().map(|stray| stray.file.path).collect();
    let used_by = |user: &'static File| {
        // A manifest's own comments may say how to apply it.
        let is_prose = user.name().ends_with(".md") || own.contains(user.path);
        let is_generator = || folders.contains(user.folder()) && user.text().contains("viaduct.ai");
        let text = if is_prose || user.is_script() || is_generator() { user.text() } else { "" };
        // Most prose has no such command, and one search is quicker than going through its lines.
        let text = if is_prose && !text.contains("-f ") { "" } else { text };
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

/// Whether a kustomization has one of `names` anywhere: in a comment, say, or as a chart's values.
fn mentions(owner: &File, names: &[&str]) -> bool {
    let words = owner.text().split(|c| !is_in_name(c) && c != '/');
    let mut words = words.map(|word| word.trim_start_matches("./").trim_end_matches(['.', '/']));
    words.any(|word| names.contains(&word))
}
