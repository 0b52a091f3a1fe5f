//! The GitHub Action: turns its inputs into one check. `action/lint.sh` calls it.

mod base;

use std::env;
use std::fs::OpenOptions;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::{Parser, Subcommand};

use super::arguments::Arguments;
use super::check;
use super::output::Output;
use super::workspace::Workspace;
use crate::finding::{Outcome, Severity};
use crate::report::Format;
use base::Base;

#[derive(Subcommand)]
pub enum Step {
    /// Print the arguments, each ended by NUL, with which git fetches the base; none if it is here
    GitArguments,
    /// Check, and write the annotations to a file
    Check { annotations: PathBuf },
}

pub fn run(step: Step) -> Result<bool> {
    let Arguments { mut check, common, .. } = Arguments::parse_from(command_line()?);
    let workspace = Workspace::find(&check.paths, &common)?;
    let git = workspace.repository.git;
    let base = match check.base.take().unwrap_or_else(|| variable("INPUT_BASE")).as_str() {
        "none" => None,
        "auto" | "" => git.map(Base::of_event).transpose()?.flatten(),
        revision => Some(Base::named(revision)?),
    };
    let base = base.map(|base| git.map(|git| (git, base)).context("a base needs a git checkout"));
    let base = base.transpose()?;

    let mut out = Output::new(common.color);
    let passes = match step {
        Step::GitArguments => {
            if let Some(wanted) = base.and_then(|(git, base)| base.to_fetch(git)) {
                let fetch = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"].join("\0");
                // `paths` may lead into a checkout below. Git on Windows takes no canonical path.
                let here = env::current_dir()?.canonicalize()?;
                let folder = workspace.repository.root.strip_prefix(here).unwrap_or(Path::new("."));
                write!(out, "-C\0{}\0{fetch}\0{}\0", folder.display(), wanted.join("\0"))?;
            }
            true
        }
        Step::Check { annotations } => {
            let mut scope = check::scope_of(&check, &workspace)?;
            scope.base = base.map(|(git, base)| base.commit(git)).transpose()?.flatten();
            match scope.base {
                Some(commit) => writeln!(out, "Comparing with {commit}.")?,
                None => writeln!(out, "No base to compare with: the change itself is not judged.")?,
            }
            check.output.push((Format::Github, annotations));
            check.output.push((Format::Markdown, variable("GITHUB_STEP_SUMMARY").into()));
            let (outcome, passes) = check::run_in(&check, &workspace, &scope, &mut out)?;
            write_outputs(&outcome).context("cannot write the step's outputs")?;
            passes
        }
    };
    out.flush()?;
    Ok(passes)
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default().trim().to_owned()
}

fn command_line() -> Result<Vec<String>> {
    let words = |input: &str| {
        shlex::split(&variable(&format!("INPUT_{}", input.to_uppercase())))
            .with_context(|| format!("the input `{input}` has a quote that is never closed"))
    };
    let mut line = vec!["gitops-lint".to_owned()];
    let flags = [
        ("--config=", "INPUT_CONFIG"),
        ("--fail-on=", "INPUT_FAIL_ON"),
        ("--output=sarif=", "INPUT_SARIF_FILE"),
    ];
    for (flag, value) in flags.map(|(flag, input)| (flag, variable(input))) {
        line.extend((!value.is_empty()).then(|| [flag, &value].concat()));
    }
    match variable("INPUT_NEW_ONLY").to_lowercase().as_str() {
        "true" => line.push("--new-only".into()),
        "false" | "" => {}
        other => bail!("the input `new-only` takes true or false, not `{other}`"),
    }
    Ok([line, words("args")?, vec!["--".into()], words("paths")?].concat())
}

fn write_outputs(outcome: &Outcome) -> std::io::Result<()> {
    let mut file = OpenOptions::new().create(true).append(true).open(variable("GITHUB_OUTPUT"))?;
    for severity in [Severity::Error, Severity::Warning, Severity::Note] {
        writeln!(file, "{}s={}", severity.name(), outcome.count(severity))?;
    }
    writeln!(file, "findings={}", outcome.findings.len())
}
