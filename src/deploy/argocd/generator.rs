//! ApplicationSet generators: list, git, matrix and merge. The others need a cluster or a forge.

use std::collections::BTreeMap;

use super::template::{Parameters, Templating, flatten};
use crate::deploy::{Context, Deployment, FaultKind, PatternRole, PatternUse};
use crate::glob::{Dialect, Glob};
use crate::kube::LabelSelector;
use crate::kustomize::Role;
use crate::repo::path;
use crate::text::{Evidence, arena, is_templated};
use crate::yaml::{Entry, Node};

/// How many Applications one generator, or one ApplicationSet, may give.
pub(super) const MAX_ROWS: usize = 10_000;

pub(super) struct Generator<'a> {
    pub context: &'a Context<'a>,
    pub templating: Templating,
    pub deployment: &'a mut Deployment,
}

pub(super) fn git_generators(generators: &'static [Node]) -> Vec<&'static Node> {
    let nested = |generator: &'static Node| {
        let inner = ["matrix.generators", "merge.generators"]
            .into_iter()
            .flat_map(|key| git_generators(generator.items_at(key)));
        inner.chain(generator.at("git"))
    };
    generators.iter().flat_map(nested).collect()
}

impl Generator<'_> {
    /// The parameters of each Application. An unseen generator gives one row, with what is known.
    pub fn rows(&mut self, generator: &Node) -> Vec<Parameters> {
        let Some(kind) = generator.entries().iter().find(|entry| entry.key != "selector") else {
            return Vec::new();
        };
        let unseen_before = self.deployment.unseen.len();
        let rows = match (kind.key, kind.value.items_at("generators")) {
            ("list", _) if kind.value.at("elementsYaml").is_none() => {
                Some(kind.value.items_at("elements").iter().map(row_of).collect())
            }
            ("git", _) => self.git(&kind.value),
            ("matrix", [first, second]) => Some(self.matrix(first, second, kind)),
            ("merge", [base, others @ ..]) => {
                Some(self.merge(base, others, kind.value.items_at("mergeKeys")))
            }
            _ => None,
        };
        let mut rows: Vec<Parameters> = rows.unwrap_or_else(|| {
            self.deployment.cannot_see("ApplicationSet generator", kind.key_span);
            vec![Parameters::new()]
        });
        for row in &mut rows {
            for value in kind.value.entries_at("values") {
                let filled = self.templating.fill_text(value.value.text().unwrap_or(""), row);
                row.insert(format!("values.{}", value.key), filled);
            }
        }
        if let Some(selector) =
            generator.at("selector").filter(|_| self.deployment.unseen.len() == unseen_before)
        {
            let label = |(key, value): (&String, &String)| {
                Entry::new(arena::text(key), Node::string(arena::text(value), selector.span))
            };
            let selector = LabelSelector::from_node(selector);
            rows.retain(|row| selector.matches(&row.iter().map(label).collect::<Vec<_>>()));
        }
        rows
    }

    fn matrix(&mut self, first: &Node, second: &Node, matrix: &Entry) -> Vec<Parameters> {
        let mut rows = Vec::new();
        for outer in self.rows(first) {
            let inner = self.rows(&self.templating.fill(second, &outer));
            if rows.len() + inner.len() > MAX_ROWS {
                let reason = format!("a generator gives more than {MAX_ROWS} Applications");
                self.deployment.fault(
                    FaultKind::TooLarge,
                    Evidence::at(matrix.key_span).with("reason", reason),
                );
                return Vec::new();
            }
            rows.extend(
                inner.into_iter().map(|row| row.into_iter().chain(outer.clone()).collect()),
            );
        }
        rows
    }

    fn merge(&mut self, base: &Node, others: &[Node], keys: &[Node]) -> Vec<Parameters> {
        let unseen_before = self.deployment.unseen.len();
        let mut rows = self.rows(base);
        let key_of = |row: &Parameters| {
            keys.iter().map(|key| row.get(key.text()?).cloned()).collect::<Vec<_>>()
        };
        for other in others {
            let unseen_so_far = self.deployment.unseen.len();
            let overrides = self.rows(other);
            if self.deployment.unseen.len() > unseen_so_far && other.get("clusters").is_none() {
                return vec![Parameters::new()];
            } else if self.deployment.unseen.len() > unseen_before {
                // Which rows meet is not known, and so neither is any parameter that they may get.
                let names = overrides.iter().flat_map(Parameters::keys);
                names.for_each(|name| rows.iter_mut().for_each(|row| drop(row.remove(name))));
                continue;
            }
            let overrides: BTreeMap<_, _> =
                overrides.iter().map(|row| (key_of(row), row)).collect();
            for row in &mut rows {
                row.extend(overrides.get(&key_of(row)).map(|it| (*it).clone()).unwrap_or_default());
            }
        }
        rows
    }

    fn git(&mut self, git: &Node) -> Option<Vec<Parameters>> {
        self.context.origin.locate(git.text_at("repoURL"), git.text_at("revision")).ok()?;
        let snapshot = self.context.snapshot;
        let prefix = git
            .at("pathParamPrefix")
            .and_then(Node::text)
            .map_or("path".to_owned(), |prefix| format!("{prefix}.path"));
        if let directories @ [_, ..] = git.items_at("directories") {
            let mut folders = snapshot.folders();
            folders.retain(|folder| !folder.starts_with('.') && !folder.contains("/."));
            let found = self.select(directories, &[Dialect::GoPath], &folders)?;
            return Some(
                found
                    .into_iter()
                    .map(|folder| self.path_parameters(&prefix, folder, None))
                    .collect(),
            );
        }
        let files: Vec<&str> = snapshot.files().iter().map(|file| file.path).collect();
        let mut rows = Vec::new();
        // A controller flag chooses between the two dialects, and repositories rarely show it.
        for found in
            self.select(git.items_at("files"), &[Dialect::Pathspec, Dialect::Doublestar], &files)?
        {
            let file = snapshot.file(found)?;
            self.deployment.read(file, Role::Data, Some(git.span.first_line()));
            let place = self.path_parameters(&prefix, file.folder(), Some(file.name()));
            let items: Vec<Parameters> = match file.parsed().documents.first() {
                _ if file.parsed().error.is_some() => return None,
                Some(list) if list.is_list() => list.items().iter().map(row_of).collect(),
                document => vec![document.map(row_of).unwrap_or_default()],
            };
            rows.extend(
                items.into_iter().map(|row| row.into_iter().chain(place.clone()).collect()),
            );
        }
        Some(rows)
    }

    /// The paths that the items take, each in the first dialect in which it matches something.
    fn select(
        &mut self,
        items: &[Node],
        dialects: &[Dialect],
        paths: &[&'static str],
    ) -> Option<Vec<&'static str>> {
        let (mut included, mut excluded) = (Vec::new(), Vec::new());
        for item in items {
            let pattern = item.at("path")?;
            let text = pattern.text().filter(|text| !is_templated(text))?;
            let mut globs = dialects
                .iter()
                .filter_map(|&dialect| Some((dialect, Glob::new(text, dialect).ok()?)));
            let (dialect, glob) =
                globs.find(|(_, glob)| paths.iter().any(|path| glob.matches(path))).unzip();
            let (role, globs) = match item.is_true_at("exclude") {
                true => (PatternRole::GeneratorExclude, &mut excluded),
                false => (PatternRole::GeneratorInclude, &mut included),
            };
            let mut uses = PatternUse::of(role, pattern, dialect.unwrap_or(dialects[0]), paths);
            if let Some(glob) = glob.as_ref().filter(|_| role == PatternRole::GeneratorExclude) {
                uses[0].excluded = paths.iter().copied().filter(|it| glob.matches(it)).collect();
            }
            self.deployment.patterns.extend(uses);
            globs.extend(glob);
        }
        let matches = |globs: &[Glob], path: &str| globs.iter().any(|glob| glob.matches(path));
        Some(
            paths
                .iter()
                .copied()
                .filter(|path| matches(&included, path) && !matches(&excluded, path))
                .collect(),
        )
    }

    fn path_parameters(&self, prefix: &str, folder: &str, file: Option<&str>) -> Parameters {
        let is_go = self.templating.is_go;
        let folder = if folder.is_empty() { "." } else { folder };
        let mut row = Parameters::from([(
            if is_go { format!("{prefix}.path") } else { prefix.to_owned() },
            folder.to_owned(),
        )]);
        for (name, value) in std::iter::once(("basename", path::name(folder)))
            .chain(file.map(|file| ("filename", file)))
        {
            row.insert(format!("{prefix}.{name}"), value.to_owned());
            row.insert(format!("{prefix}.{name}Normalized"), normalised(value));
        }
        for (at, segment) in folder.split('/').enumerate() {
            row.insert(
                if is_go { format!("{prefix}.segments.{at}") } else { format!("{prefix}[{at}]") },
                segment.to_owned(),
            );
        }
        row
    }
}

fn row_of(element: &Node) -> Parameters {
    let mut row = Parameters::new();
    flatten("", element, &mut row);
    row
}

fn normalised(name: &str) -> String {
    let keep =
        |c: char| if c.is_ascii_alphanumeric() || c == '.' { c.to_ascii_lowercase() } else { '-' };
    name.chars().map(keep).take(253).collect::<String>().trim_matches(['-', '.']).to_owned()
}
