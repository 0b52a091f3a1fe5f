//! Which objects a rule, or an override in the configuration, is about.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::values::{FileGlobs, read_from_values};
use super::{Condition, Globs, Subject, Values};
use crate::deploy::Tool;
use crate::deploy::flux::Version;
use crate::kube::Id;
use crate::rules::World;

/// Takes the objects for which every key holds. In each pattern, `*` is any text.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase", default)]
pub struct Selector {
    /// The API group; `""` is the core group.
    pub group: Option<Globs>,
    pub kind: Option<Globs>,
    pub name: Option<Globs>,
    pub namespace: Option<Globs>,
    /// Each of these labels is there, with a value that matches.
    pub labels: BTreeMap<String, Globs>,
    /// The object's file, or the folder that it is built from, is one of these or below one.
    pub file: Option<FileGlobs>,
    /// The name of the cluster, as `gitops-lint tree` prints it.
    pub cluster: Option<Globs>,
    /// What applies the object.
    pub applied_by: Option<Vec<Tool>>,
    /// Whether it is applied server-side.
    pub server_side: Option<bool>,
    /// The repository holds objects of one of these API groups.
    pub repository_has_group: Option<Globs>,
    /// The cluster is known to run this Flux release or a later one.
    pub flux_since: Option<Release>,
    /// Holds for the object.
    #[serde(rename = "where")]
    pub condition: Option<Box<Condition>>,
    /// Leaves out what this takes.
    pub except: Option<Box<Selector>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Release((u32, u32));

impl Release {
    fn parse(values: Values) -> Result<Release, String> {
        values
            .first()
            .and_then(|text| Version::parse(text))
            .map(Release)
            .ok_or("expected a release such as \"2.7\"".into())
    }
}

read_from_values!(Release);

fn fits(globs: &Option<Globs>, text: &str) -> bool {
    globs.as_ref().is_none_or(|globs| globs.matches(text))
}

impl Selector {
    /// The part that is the same for all objects of a kind.
    pub fn takes_kind(&self, id: Id) -> bool {
        fits(&self.kind, id.kind) && fits(&self.group, id.group)
    }

    /// The part that is the same for all objects.
    pub fn fits_repository(&self, world: &World) -> bool {
        self.repository_has_group.as_ref().is_none_or(|globs| world.has_group(globs))
    }

    pub fn takes(&self, world: &World, subject: Subject) -> bool {
        self.fits_repository(world)
            && self.takes_kind(subject.applied.object.id)
            && self.takes_one_of_its_kind(world, subject)
    }

    pub fn takes_one_of_its_kind(&self, world: &World, subject: Subject) -> bool {
        self.takes_at(world, subject, None)
    }

    /// For an override. Its `file` also takes the file that the finding is in, such as a patch.
    pub fn takes_finding(&self, world: &World, subject: Option<Subject>, path: &str) -> bool {
        let takes = |subject: Subject| {
            self.takes_kind(subject.applied.object.id) && self.takes_at(world, subject, Some(path))
        };
        self.fits_repository(world) && subject.map_or_else(|| self.takes_file(path), takes)
    }

    fn takes_at(&self, world: &World, subject: Subject, finding: Option<&str>) -> bool {
        let (by, object) = (subject.applied.by, subject.applied.object);
        let has_label = |(key, globs): (&String, &Globs)| {
            object.label(key).is_some_and(|label| globs.matches(label.value.text().unwrap_or("")))
        };
        let is_in = |globs: &FileGlobs| {
            globs.matches(object.span().path())
                || finding.is_some_and(|path| globs.matches(path))
                || by.folders.iter().any(|(folder, _)| globs.matches(folder))
        };
        let runs = |release: Release| {
            world
                .fleet_of(by)
                .cluster_of(by)
                .flux_version
                .is_some_and(|version| version.number >= release.0)
        };
        self.applied_by.as_ref().is_none_or(|tools| tools.contains(&by.tool))
            && fits(&self.name, object.id.name)
            && fits(&self.namespace, object.id.namespace)
            && self.labels.iter().all(has_label)
            && self.file.as_ref().is_none_or(is_in)
            && self
                .cluster
                .as_ref()
                .is_none_or(|globs| globs.matches(&world.fleet_of(by).destination_of(by)))
            && self.server_side.is_none_or(|wanted| subject.applied.is_server_side() == wanted)
            && self.flux_since.is_none_or(runs)
            && self
                .condition
                .as_ref()
                .is_none_or(|condition| condition.holds(world, subject, &object.node))
            && self.except.as_ref().is_none_or(|except| {
                !finding.map_or_else(
                    || except.takes(world, subject),
                    |path| except.takes_finding(world, Some(subject), path),
                )
            })
    }

    /// For a finding that concerns a file and no object.
    pub fn takes_file(&self, path: &str) -> bool {
        let is_about_objects =
            [&self.group, &self.kind, &self.name, &self.namespace, &self.cluster]
                .iter()
                .any(|globs| globs.is_some())
                || !self.labels.is_empty()
                || self.applied_by.is_some()
                || self.server_side.is_some()
                || self.flux_since.is_some()
                || self.condition.is_some();
        !is_about_objects
            && self.file.as_ref().is_none_or(|globs| globs.matches(path))
            && self.except.as_ref().is_none_or(|except| !except.takes_file(path))
    }
}
