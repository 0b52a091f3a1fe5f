//! Runs a rule on its own examples.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};

use crate::change::Live;
use crate::config::Setup;
use crate::deploy::ClusterHint;
use crate::finding::Finding;
use crate::repo::{File, Snapshot, path};
use crate::rules::language::{Example, ExampleRepository};
use crate::rules::{ActiveRule, Catalog, Rule, RuleSetting};
use crate::run::Run;
use crate::text::Span;

/// Ends each line on which a flagged example expects a finding.
const MARK: &str = " # here";

/// The URL of the repository that an example stands for.
const REMOTE: &str = "https://git.example.com/platform.git";

pub struct Failure {
    /// The example in the rule's file.
    pub span: Span,
    pub message: String,
}

/// One example, ready to be checked.
pub struct Trial {
    pub files: BTreeMap<String, String>,
    rule: &'static Rule,
    example: ExampleRepository,
    /// The marked lines.
    expected: BTreeSet<(String, usize)>,
}

impl Trial {
    /// `home` holds the rule's file, and so any folder that the example names.
    pub fn new(rule: &'static Rule, example: &Example, home: &Snapshot) -> Result<Trial> {
        let example = match example {
            Example::Manifest(text) => ExampleRepository {
                files: [("example.yaml".into(), text.clone())].into(),
                ..Default::default()
            },
            Example::Repository(repository) => repository.clone(),
        };
        let mut files = BTreeMap::new();
        if let Some(named) = &example.folder {
            let folder = path::join(path::parent(rule.source.path), named)
                .filter(|folder| home.is_folder(folder));
            let Some(folder) = folder else {
                bail!("there is no folder `{named}` beside the rule")
            };
            files.extend(
                home.below(&folder)
                    .iter()
                    .map(|file| (path::relative(file.path, &folder), file.text().to_owned())),
            );
        }
        files.extend(example.files.clone());
        let mut expected = BTreeSet::new();
        for (name, text) in &mut files {
            expected.extend(
                text.lines()
                    .zip(1..)
                    .filter(|(line, _)| line.ends_with(MARK))
                    .map(|(_, line)| (name.clone(), line)),
            );
            *text = text
                .lines()
                .map(|line| line.strip_suffix(MARK).unwrap_or(line).to_owned() + "\n")
                .collect();
        }
        Ok(Trial { files, rule, example, expected })
    }

    /// The rule's findings. Other rules run too, where the rule is about their suppressions.
    pub fn findings(&self, catalog: &Catalog) -> Result<Vec<Finding>> {
        let snapshot_of = |files: &BTreeMap<String, String>| {
            Snapshot::of(files.iter().map(|(name, text)| (name.as_str(), text.as_str())))
        };
        let snapshot = snapshot_of(&self.files);
        let base = self.example.base.as_ref().map(|differing| {
            let mut files = self.files.clone();
            files.retain(|name, _| !differing.contains_key(name));
            files.extend(
                differing.iter().filter_map(|(name, text)| Some((name.clone(), text.clone()?))),
            );
            snapshot_of(&files)
        });
        let live = self
            .example
            .live
            .as_ref()
            .map(|text| Live::read(File::holding("live", Ok(text.clone().into())), None))
            .transpose()?;
        let mut setup = Setup::load(&snapshot, None, catalog.clone())?;
        setup.hints.repository.urls.push(REMOTE.to_owned());
        let entry = |controller| ClusterHint {
            path: ".".into(),
            controller,
            variables: None,
            flux_version: None,
        };
        setup
            .hints
            .clusters
            .extend(self.example.applied_by.map(|tool| (entry(tool), self.rule.source.start())));
        let setting = RuleSetting::with_params(self.example.params.clone());
        let is_needed = |other: &Rule| {
            other.file.id == self.rule.id()
                || self.files.values().any(|text| text.contains(&other.file.id))
        };
        let mut rules = Vec::new();
        for other in catalog.rules().iter().filter(|other| is_needed(other)) {
            let own = Some(&setting).filter(|_| other.id() == self.rule.id());
            rules.extend(ActiveRule::new(other, own, &[], true).map_err(anyhow::Error::msg)?);
        }
        let run = Run {
            snapshot: &snapshot,
            base: base.as_ref(),
            git: None,
            live: live.as_ref(),
            setup: &setup,
            rules: &rules,
            new_only: false,
        };
        Ok(run
            .check()?
            .findings
            .into_iter()
            .filter(|finding| finding.rule == self.rule.id())
            .collect())
    }

    fn verdict(&self, catalog: &Catalog, is_flagged: bool) -> Result<()> {
        let findings = self.findings(catalog)?;
        let place = |finding: &Finding| {
            (finding.place.span.path().to_owned(), finding.place.span.start().line)
        };
        let is_expected = |finding: &&Finding| {
            is_flagged && (self.expected.is_empty() || self.expected.contains(&place(finding)))
        };
        if let Some((file, line)) = self
            .expected
            .iter()
            .find(|wanted| is_flagged && findings.iter().all(|found| place(found) != **wanted))
        {
            let elsewhere = findings
                .first()
                .map_or(String::new(), |found| format!(", but one at {}", found.place.span));
            bail!("miss: no finding at {file}:{line}{elsewhere}");
        }
        if let Some(extra) = findings.iter().find(|finding| !is_expected(finding)) {
            bail!("false alarm at {}: {}", extra.place.span, extra.message);
        }
        if is_flagged && findings.is_empty() {
            bail!("miss: this example gives no finding");
        }
        match findings
            .iter()
            .find_map(|finding| crate::rules::language::fill(&finding.message, &mut |_| None).err())
        {
            Some(name) => bail!("the message's placeholder {{{name}}} has no value"),
            None => Ok(()),
        }
    }
}

/// How many examples the rule has, and what is wrong with them.
pub fn test(
    rule: &'static Rule,
    catalog: &Catalog,
    home: &Snapshot,
) -> Result<(usize, Vec<Failure>)> {
    let examples = rule.with_examples()?.examples;
    let written = crate::yaml::parse(rule.source).documents;
    let mut failures = Vec::new();
    if examples.flagged.is_empty() {
        failures.push(Failure {
            span: rule.span_of("id"),
            message: "no example under `examples.flagged` shows that the rule works".into(),
        });
    }
    for (list, key) in
        [(&examples.flagged, "examples.flagged"), (&examples.clean, "examples.clean")]
    {
        for (example, node) in list.iter().zip(written.iter().flat_map(|top| top.items_at(key))) {
            let verdict = Trial::new(rule, example, home)
                .and_then(|trial| trial.verdict(catalog, key.ends_with("flagged")));
            failures.extend(
                verdict.err().map(|error| Failure {
                    span: node.span.first_line(),
                    message: error.to_string(),
                }),
            );
        }
    }
    Ok((examples.flagged.len() + examples.clean.len(), failures))
}
