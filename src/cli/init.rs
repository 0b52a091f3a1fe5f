//! `gitops-lint init`: a first configuration, from what the repository holds.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::arguments::Common;
use super::output::Output;
use super::workspace::{Loaded, Workspace};
use crate::config::{FILE_NAME, Selection};
use crate::deploy::Fleet;
use crate::finding::{Edit, Finding};
use crate::kustomize::Builder;
use crate::repo::Tree;
use crate::rules::language::{Path as FieldPath, Values};
use crate::rules::prefix_of;
use crate::run::Run;
use crate::text::{Span, is_near, is_templated};

const CONFIG: &str = include_str!("init/config.yaml");
const NEXT_STEPS: &str = include_str!("init/next-steps.txt");

pub fn run(path: &Path, common: &Common, out: &mut Output) -> Result<bool> {
    let workspace = Workspace::find(&[path.to_owned()], common)?;
    let target = workspace.repository.root.join(FILE_NAME);
    if target.symlink_metadata().is_ok() {
        bail!("{} is there already, and stays as it is", target.display());
    }
    let Loaded { snapshot, mut setup, .. } = workspace.load(Tree::Working, None)?;
    setup.hints.asked_about.clear();
    let rules = setup.active_rules(&Selection::default())?;
    let outcome = Run {
        snapshot: &snapshot,
        base: None,
        git: None,
        live: None,
        setup: &setup,
        rules: &rules,
        new_only: false,
    }
    .check()?;
    let uses = prefixes_in_use(&Fleet::new(&snapshot, &Builder::new(&snapshot), &setup.hints))?;
    let (typos, allowed): (Vec<&str>, Vec<&str>) =
        uses.keys().partition(|prefix| is_typo(prefix, &uses, &outcome.findings));

    let items: String =
        allowed.iter().map(|prefix| format!("\n        - {}", scalar(prefix))).collect();
    let text = CONFIG.replace(" $prefixes", if items.is_empty() { " []" } else { &items });
    let write = || fs::File::create_new(&target)?.write_all(text.as_bytes());
    write().with_context(|| format!("cannot write {}", target.display()))?;

    out.line(&format!(
        "Wrote {FILE_NAME}, which allows the annotation prefixes in use: {}.",
        allowed.len()
    ))?;
    typos
        .iter()
        .try_for_each(|typo| out.line(&format!("Left out `{typo}`, which looks like a typo.")))?;
    write!(out, "\n{NEXT_STEPS}")?;
    Ok(true)
}

/// The lines on which each prefix is typed.
type Uses = BTreeMap<&'static str, BTreeSet<(&'static str, u32, u32)>>;

fn prefixes_in_use(fleet: &Fleet) -> Result<Uses> {
    let maps = FieldPath::parse(Values(vec!["$metadata.annotations".into()]))
        .map_err(anyhow::Error::msg)?;
    let objects = fleet
        .deployments
        .iter()
        .flat_map(|deployment| deployment.objects.iter().chain(&deployment.fragments));
    let mut uses = Uses::new();
    for entry in
        objects.flat_map(|object| maps.find(&object.node)).flat_map(|map| map.node.entries())
    {
        let is_kubernetes = |prefix: &&str| {
            ["kubernetes.io", "k8s.io"]
                .iter()
                .any(|own| format!(".{prefix}").ends_with(&format!(".{own}")))
        };
        if let Some(prefix) = prefix_of(entry.key)
            .filter(|prefix| !is_templated(prefix) && !prefix.is_empty() && !is_kubernetes(prefix))
        {
            uses.entry(prefix).or_default().insert(Span::order(entry.key_span));
        }
    }
    Ok(uses)
}

/// Rules would rename each use of it, or it is one slip from a prefix that is used far more.
fn is_typo(prefix: &str, uses: &Uses, findings: &[Finding]) -> bool {
    let fixes = findings.iter().filter_map(|finding| finding.fix.as_ref());
    let renames = fixes
        .filter(|fix| matches!(&fix.edit, Edit::RenameKey(key) if prefix_of(key) != Some(prefix)));
    let renamed: BTreeSet<_> = renames.map(|fix| fix.target.order()).collect();
    let has_digits = prefix.contains(|c: char| c.is_ascii_digit());
    uses[prefix].is_subset(&renamed)
        || !has_digits
            && uses.iter().any(|(other, lines)| {
                is_near(prefix, other) && lines.len() >= 3 * uses[prefix].len()
            })
}

fn scalar(text: &str) -> String {
    let is_plain = text.contains('.')
        && text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || ".-".contains(c));
    if is_plain { text.to_owned() } else { serde_json::json!(text).to_string() }
}
