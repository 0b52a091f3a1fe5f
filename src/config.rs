//! `.gitops-lint.yaml`, and the setup of a run that follows from it.

use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::deploy::{ClusterHint, Hints, RepositoryHint, flux};
use crate::finding::Severity;
use crate::glob::{Dialect, Glob};
use crate::repo::{File, FileKind, Snapshot, path};
use crate::rules::language::FileGlobs;
use crate::rules::{ActiveRule, Catalog, Mistake, Override, Rule, Settings, read_typed};
use crate::text::{Source, Span};
use crate::yaml::{self, Node};

pub const FILE_NAME: &str = ".gitops-lint.yaml";

/// The configuration of gitops-lint. Every key is optional.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase", default)]
pub struct Config {
    /// Files and folders that get no findings. They are still read, as context for the others.
    pub exclude: FileGlobs,
    /// The lowest severity that fails a run. The default is `warning`.
    pub fail_on: Option<Severity>,
    /// Settings by rule id.
    pub rules: Settings,
    pub overrides: Vec<Override>,
    /// Folders of this repository that hold rule files of your own.
    pub rule_folders: Vec<String>,
    pub repository: RepositoryHint,
    /// Entry points that are not found without help, and what git does not say about a cluster.
    pub clusters: Vec<ClusterHint>,
    /// Objects that are made outside git, as `Kind/namespace/name`. `*` is any text.
    pub external: Vec<String>,
}

/// Rules named on the command line.
#[derive(Default)]
pub struct Selection {
    /// With any, only these run.
    pub select: Vec<String>,
    pub ignore: Vec<String>,
}

pub struct Setup {
    pub config: Config,
    pub catalog: Catalog,
    pub hints: Hints,
    /// The file as written, for the places of what it says.
    written: Node,
}

impl Setup {
    /// Reads `file`, or else the snapshot's own configuration, and the rule files that it names.
    pub fn load(
        snapshot: &Snapshot,
        file: Option<&'static File>,
        mut catalog: Catalog,
    ) -> Result<Setup, Mistake> {
        let source = match file.or_else(|| snapshot.file(FILE_NAME)) {
            Some(entry) => readable(snapshot, entry)?,
            None => match snapshot.file(".gitops-lint.yml") {
                Some(misnamed) => {
                    let help = format!("Rename it to {FILE_NAME}.");
                    return Err(Mistake::new(misnamed.start(), "this file is not read", help));
                }
                None => Source::new(FILE_NAME, ""),
            },
        };
        let written = yaml::parse(source).documents.first().copied();
        let config: Config = read_typed::<Option<Config>>(source)?.unwrap_or_default();
        let written = written.unwrap_or(Node::map(&[], source.start()));
        let place = |key, index: usize| {
            written.items_at(key).get(index).map_or(source.start(), |item| item.span.first_line())
        };

        for (index, folder) in config.rule_folders.iter().enumerate() {
            let files = snapshot
                .below(&path::clamp(folder))
                .iter()
                .filter(|file| file.folder() == path::clamp(folder) && path::is_yaml(file.path));
            let sources: Vec<_> =
                files.map(|entry| readable(snapshot, entry)).collect::<Result<_, _>>()?;
            if sources.is_empty() {
                return Err(no_folder(
                    snapshot,
                    folder,
                    "holds no rule file",
                    place("ruleFolders", index),
                ));
            }
            catalog.add(&sources)?;
        }
        let mut hints = Hints { repository: config.repository.clone(), ..Hints::default() };
        for (index, cluster) in config.clusters.iter().enumerate() {
            if !snapshot.is_folder(&path::clamp(&cluster.path)) {
                return Err(no_folder(
                    snapshot,
                    &cluster.path,
                    "is no folder",
                    place("clusters", index),
                ));
            }
            if let Some(version) = &cluster.flux_version
                && flux::Version::parse(version).is_none()
            {
                let item = written.items_at("clusters").get(index);
                let span = item.and_then(|it| it.get("fluxVersion")).map(|it| it.span);
                return Err(Mistake::new(
                    span.unwrap_or(source.start()),
                    format!("`{version}` is no Flux release"),
                    "Give the major and minor number, such as `2.7`.",
                ));
            }
            hints.clusters.push((cluster.clone(), place("clusters", index)));
        }
        for (index, pattern) in config.external.iter().enumerate() {
            let glob = Glob::new(pattern, Dialect::Argo);
            hints.external.push(glob.map_err(|why| {
                Mistake::new(place("external", index), format!("this is not a glob: {why}"), "")
            })?);
        }
        let setup = Setup { config, catalog, hints, written };
        setup.check_settings()?;
        Ok(setup)
    }

    fn check_settings(&self) -> Result<(), Mistake> {
        let holders = std::iter::once(&self.written).chain(self.written.items_at("overrides"));
        for setting in holders.flat_map(|holder| holder.entries_at("rules")) {
            let Some(rule) = self.catalog.get(setting.key) else {
                return Err(Mistake::unknown(
                    setting.key_span,
                    "rule",
                    setting.key,
                    self.catalog.ids(),
                    "`gitops-lint rules` lists them.",
                ));
            };
            let known = || rule.file.params.keys().map(String::as_str);
            let params = setting.value.entries_at("params");
            if let Some(unknown) =
                params.iter().find(|param| !known().any(|name| name == param.key))
            {
                let otherwise =
                    format!("`gitops-lint rules {}` lists its parameters.", setting.key);
                return Err(Mistake::unknown(
                    unknown.key_span,
                    "parameter",
                    unknown.key,
                    known(),
                    &otherwise,
                ));
            }
            for param in params {
                let given =
                    [(param.key.to_owned(), serde_json::to_value(param.value).unwrap_or_default())]
                        .into();
                rule.bind(&given).map_err(|why| {
                    Mistake::new(
                        param.span(),
                        why,
                        format!("See `gitops-lint rules {}`.", setting.key),
                    )
                })?;
            }
        }
        Ok(())
    }

    pub fn active_rules(
        &self,
        Selection { select, ignore }: &Selection,
    ) -> anyhow::Result<Vec<ActiveRule>> {
        if let Some(unknown) = select.iter().chain(ignore).find(|id| self.catalog.get(id).is_none())
        {
            let mistake = Mistake::unknown(
                self.written.span,
                "rule",
                unknown,
                self.catalog.ids(),
                "`gitops-lint rules` lists them.",
            );
            anyhow::bail!("{}. {}", mistake.message, mistake.help);
        }
        let activate = |rule: &&'static Rule| {
            let (id, is_selected) = (&rule.file.id, select.contains(&rule.file.id));
            if ignore.contains(id) || !(select.is_empty() || is_selected) {
                return None;
            }
            ActiveRule::new(rule, self.config.rules.get(id), &self.config.overrides, is_selected)
                .map_err(|why| anyhow::anyhow!("the parameters of {id} do not fit: {why}"))
                .transpose()
        };
        self.catalog.rules().par_iter().filter_map(activate).collect()
    }

    pub fn exclude_patterns(&self) -> &'static [Node] {
        let exclude = self.written.at("exclude");
        exclude.map_or(
            &[],
            |node| if node.is_list() { node.items() } else { std::slice::from_ref(node) },
        )
    }
}

/// The text of a file that serde is about to read, once our own parser has held it to the limits.
fn readable(snapshot: &Snapshot, entry: &'static File) -> Result<&'static Source, Mistake> {
    let file = match entry.kind {
        FileKind::Link => snapshot.regular_file(entry.path).ok_or_else(|| {
            let message = "this link leads to no file in the repository";
            Mistake::new(entry.start(), message, "Put the file itself in its place.")
        })?,
        _ => entry,
    };
    let parsed = file.parsed();
    if let Some(keys) = parsed.duplicates.first() {
        return Err(Mistake::new(
            keys.second.key_span,
            format!("`{}` is given twice", keys.second.key),
            "Merge the two.",
        ));
    }
    match &parsed.error {
        Some(error) => Err(Mistake::new(
            error.span,
            format!("cannot read {}: {}", file.path, error.reason),
            "",
        )),
        None => Ok(file.start().source),
    }
}

fn no_folder(snapshot: &Snapshot, folder: &str, problem: &str, span: Span) -> Mistake {
    let near = snapshot.near_path(&path::clamp(folder));
    let help = near.map_or("The path is from the repository's root.".to_owned(), |near| {
        format!("Did you mean `{near}`?")
    });
    Mistake::new(span, format!("`{folder}` {problem}"), help)
}
