//! `render`, `why` and `tree`: commands that show the model and judge nothing.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};

use super::arguments::{Common, TreeFormat};
use super::output::{Output, remark};
use super::workspace::{Loaded, Workspace};
use crate::deploy::Fleet;
use crate::kustomize::{self, Builder};
use crate::repo::Tree;
use crate::{explain, report, rules};

/// Passes where kustomize would, and nothing is unseen.
pub fn render(folder: &Path, common: &Common, out: &mut Output) -> Result<bool> {
    let workspace = Workspace::find(&[folder.to_owned()], common)?;
    let (snapshot, _) = workspace.repository.snapshots(Tree::Working, None)?;
    let builder = Builder::new(&snapshot);
    builder
        .file_in(&workspace.paths[0])
        .with_context(|| format!("{} has no kustomization file", folder.display()))?;
    let build = builder.build(&workspace.paths[0]);
    build.unseen.iter().for_each(|unseen| {
        remark(&format!("error: {}: this {} cannot be seen offline", unseen.span, unseen.what))
    });
    if build.faults.is_empty() {
        out.write_all(kustomize::render(build).as_bytes())?;
    } else {
        let findings = rules::explain_faults(&snapshot, &build.faults)?;
        let text = report::annotated_findings(&findings, common.color.is_on(&io::stderr()));
        // A closed standard error is no reason to change the exit code.
        let _ = io::stderr().write_all(text.as_bytes());
    }
    Ok(build.faults.is_empty() && build.unseen.is_empty())
}

pub fn why(file: &Path, common: &Common, out: &mut Output) -> Result<bool> {
    let workspace = Workspace::find(&[file.to_owned()], common)?;
    let Loaded { snapshot, setup, .. } = workspace.load(Tree::Working, None)?;
    let (builder, asked) = (Builder::new(&snapshot), &workspace.paths[0]);
    let Some(found) = snapshot.file(asked).or(builder.file_in(asked)) else {
        anyhow::ensure!(
            file.is_file(),
            "{} is a folder with no kustomization; name one of its files",
            file.display()
        );
        out.line(&format!("git ignores {asked}, so no commit holds it."))?;
        return Ok(true);
    };
    let lines = explain::why(&Fleet::new(&snapshot, &builder, &setup.hints), found);
    lines.iter().try_for_each(|line| out.line(line))?;
    Ok(true)
}

pub fn tree(path: &Path, format: TreeFormat, common: &Common, out: &mut Output) -> Result<bool> {
    let Loaded { snapshot, setup, .. } =
        Workspace::find(&[path.to_owned()], common)?.load(Tree::Working, None)?;
    let tree = explain::Tree::of(&Fleet::new(&snapshot, &Builder::new(&snapshot), &setup.hints));
    match format {
        TreeFormat::Json => writeln!(out, "{:#}", serde_json::json!(tree))?,
        TreeFormat::Mermaid => tree.mermaid().iter().try_for_each(|line| out.line(line))?,
        TreeFormat::Text => tree.outline().iter().try_for_each(|line| out.line(line))?,
    }
    Ok(true)
}
