//! `rules` and `test`: the rules' own documentation, and their examples as tests.

use std::io::Write;

use anyhow::{Result, bail};
use rayon::prelude::*;

use super::arguments::Common;
use super::output::Output;
use super::workspace::{Loaded, Workspace};
use crate::config::Selection;
use crate::repo::Tree;
use crate::rules::Rule;
use crate::rules::language::{Example, RuleFile};
use crate::{examples, report};

/// Outside a repository only the built-in rules count, and no folder is walked for others.
fn load(common: &Common) -> Result<Loaded> {
    let workspace = Workspace::find(&[], common)?;
    if common.config.is_some() || workspace.repository.root.join(crate::config::FILE_NAME).exists()
    {
        return workspace.load(Tree::Working, None);
    }
    let snapshot = crate::repo::Snapshot::new(Vec::new());
    let setup = crate::config::Setup::load(&snapshot, None, crate::rules::Catalog::built_in()?)?;
    Ok(Loaded { snapshot, base: None, setup })
}

pub fn rules(
    id: Option<&str>,
    as_markdown: bool,
    common: &Common,
    out: &mut Output,
) -> Result<bool> {
    let Loaded { setup, .. } = load(common)?;
    let active = setup.active_rules(&Selection {
        select: id.into_iter().map(String::from).collect(),
        ignore: Vec::new(),
    })?;
    let all = setup.catalog.rules();
    let mut lines = Vec::new();
    if let Some(rule) = id.and_then(|id| setup.catalog.get(id)) {
        page(&rule.with_examples()?, &mut lines);
    } else if as_markdown {
        lines.extend(
            [
                "# Rules",
                "",
                "Generated from `rules/` by `gitops-lint rules --markdown`.",
                "",
                "| Rule | Severity | Finds |",
                "|---|---|---|",
            ]
            .map(String::from),
        );
        lines.extend(all.iter().map(|rule| {
            format!(
                "| [{0}](#{0}) | {1} | {2} |",
                rule.id(),
                default_level(&rule.file),
                rule.file.summary
            )
        }));
        for rule in all {
            lines.push(String::new());
            page(&rule.with_examples()?, &mut lines);
        }
    } else {
        let width = all.iter().map(|rule| rule.id().len()).max().unwrap_or(0);
        let level = |id| {
            active
                .iter()
                .find(|active| active.rule.id() == id)
                .map_or("off", |active| active.severity().name())
        };
        lines.extend(all.iter().map(|rule| {
            format!("{:width$}  {:7}  {}", rule.id(), level(rule.id()), rule.file.summary)
        }));
    }
    lines.iter().try_for_each(|line| out.line(line))?;
    Ok(true)
}

fn default_level(rule: &RuleFile) -> String {
    format!("{}{}", rule.severity.name(), if rule.opt_in { ", opt-in" } else { "" })
}

/// One rule in Markdown, which reads well in a terminal too.
fn page(rule: &RuleFile, lines: &mut Vec<String>) {
    let fixes: Vec<bool> =
        rule.complete_cases().iter().filter_map(|case| Some(case.fix.as_ref()?.safe)).collect();
    let fix = match fixes.iter().max() {
        Some(true) => " Fix: `--fix`.",
        Some(false) => " Fix: `--unsafe-fixes`.",
        None => "",
    };
    let mut text = format!(
        "## {}\n\n{} Severity: {}.{fix}\n\n{}\n",
        rule.id,
        rule.summary,
        default_level(rule),
        rule.why.trim()
    );
    if !rule.params.is_empty() {
        text += "\nParameters and their defaults:\n\n";
        text.extend(rule.params.iter().map(|(name, value)| format!("- `{name}`: `{value}`\n")));
    }
    for (title, example) in
        [("Flagged", rule.examples.flagged.first()), ("Clean", rule.examples.clean.first())]
    {
        text.extend(example.map(|example| {
            format!("\n{title}:\n\n```yaml\n{}\n```\n", example_text(example).trim_end())
        }));
    }
    lines.extend(text.lines().map(String::from));
}

fn example_text(example: &Example) -> String {
    let repository = match example {
        Example::Manifest(text) => return text.clone(),
        Example::Repository(repository) => repository,
    };
    let params = (!repository.params.is_empty())
        .then(|| format!("# with {}\n", serde_json::json!(repository.params)));
    let tool = repository.applied_by.map(|tool| {
        format!("# all applied by {}\n", serde_json::json!(tool).as_str().unwrap_or(""))
    });
    let folder = repository.folder.iter().map(|folder| format!("# beside the files of {folder}\n"));
    let earlier = repository
        .base
        .iter()
        .flatten()
        .filter_map(|(name, text)| Some(format!("# {name}, before\n{}", text.as_ref()?)));
    let files = repository.files.iter().map(|(name, text)| format!("# {name}\n{text}"));
    let live = repository.live.iter().map(|text| format!("# in the cluster\n{text}"));
    params
        .into_iter()
        .chain(tool)
        .chain(folder)
        .chain(earlier)
        .chain(files)
        .chain(live)
        .map(|part| part.trim_end().to_owned() + "\n")
        .collect()
}

pub fn test(
    ids: &[String],
    with_built_in: bool,
    common: &Common,
    out: &mut Output,
) -> Result<bool> {
    let Loaded { snapshot, setup, .. } = load(common)?;
    setup.active_rules(&Selection { select: ids.to_vec(), ignore: Vec::new() })?;
    let is_wanted = |rule: &&Rule| {
        if ids.is_empty() {
            with_built_in || !rule.is_built_in
        } else {
            ids.contains(&rule.file.id)
        }
    };
    let rules: Vec<&'static Rule> =
        setup.catalog.rules().iter().copied().filter(is_wanted).collect();
    if rules.is_empty() {
        bail!(
            "there is no rule of your own to test: name their folder under `ruleFolders` in {}",
            crate::config::FILE_NAME
        );
    }
    let results: Vec<_> = rules
        .par_iter()
        .map(|rule| examples::test(rule, &setup.catalog, &snapshot))
        .collect::<Result<_>>()?;
    let (mut examples, mut failed) = (0, 0);
    for (rule, (count, failures)) in rules.iter().zip(results) {
        examples += count;
        failed += usize::from(!failures.is_empty());
        for failure in failures {
            write!(
                out,
                "{}",
                report::annotated_error(
                    &format!("{}: {}", rule.id(), failure.message),
                    "",
                    failure.span,
                    out.color
                )
            )?;
        }
    }
    writeln!(
        out,
        "rules: {} passed, {failed} failed; examples run: {examples}",
        rules.len() - failed
    )?;
    Ok(failed == 0)
}
