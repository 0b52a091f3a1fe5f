//! Commands and flags.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use super::output::Color;
use crate::finding::Severity;
use crate::report::Format;

const EXAMPLES: &str = "\
Examples:
  gitops-lint                          Check the repository around the current folder
  gitops-lint apps/shop                Report only on this folder
  gitops-lint --base origin/main       Also judge what this branch deletes or cannot apply
  gitops-lint --fix                    Make the edits that cannot change what runs
  gitops-lint why apps/shop/web.yaml   Why does my change do nothing?

Exit codes: 0 passes, 1 has findings, 2 could not run.";

/// Tells you when Flux, Argo CD, Flagger or KubeFed will not do what a commit says.
#[derive(Parser)]
#[command(name = "gitops-lint", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub check: Check,
    #[command(flatten)]
    pub common: Common,
}

#[derive(Args)]
pub struct Common {
    /// The repository's root [default: the nearest folder with .git or .gitops-lint.yaml]
    #[arg(long, global = true, value_name = "DIR", display_order = 100)]
    pub root: Option<PathBuf>,
    /// The configuration [default: .gitops-lint.yaml in the root]
    #[arg(long, global = true, value_name = "FILE", display_order = 100)]
    pub config: Option<PathBuf>,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 100)]
    pub color: Color,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check a repository (the default)
    Check(Check),
    /// Show how each cluster reaches a file, or what stands in the way
    Why { file: PathBuf },
    /// Draw the clusters and their deployments
    Tree {
        #[arg(default_value = ".")]
        path: PathBuf,
        #[arg(long, default_value = "text")]
        format: TreeFormat,
    },
    /// Print what `kustomize build` prints for a folder
    Render { folder: PathBuf },
    /// List the rules, or explain one
    Rules {
        id: Option<String>,
        /// Print the reference of all rules as Markdown
        #[arg(long, conflicts_with = "id")]
        markdown: bool,
    },
    /// Run the examples of your own rules
    Test {
        /// Only these rules
        ids: Vec<String>,
        /// The built-in rules too
        #[arg(long)]
        built_in: bool,
    },
    /// Write a first .gitops-lint.yaml that fits the repository
    Init {
        #[arg(default_value = ".")]
        path: PathBuf,
    },
    /// Print the JSON Schema of the configuration or of a rule file
    Schema {
        #[arg(default_value = "config")]
        of: Schema,
    },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// The steps of the GitHub Action
    #[command(hide = true)]
    Action {
        #[command(subcommand)]
        step: super::action::Step,
    },
}

#[derive(Args, Clone, PartialEq)]
pub struct Check {
    /// Report only on these; the whole repository is still the context
    pub paths: Vec<PathBuf>,
    #[arg(long, default_value = "text", help_heading = "Output")]
    pub format: Format,
    /// Also write a report to a file; may be repeated
    #[arg(long, value_name = "FORMAT=FILE", value_parser = format_and_file, help_heading = "Output")]
    pub output: Vec<(Format, PathBuf)>,
    /// Count the findings by rule instead of listing them
    #[arg(long, conflicts_with = "format", help_heading = "Output")]
    pub statistics: bool,
    /// Print nothing when there is no finding
    #[arg(long, short, help_heading = "Output")]
    pub quiet: bool,
    /// The lowest severity that fails the run [default: warning]
    #[arg(long, value_name = "SEVERITY", help_heading = "Rules")]
    pub fail_on: Option<Severity>,
    /// Run only these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',', help_heading = "Rules")]
    pub select: Vec<String>,
    /// Leave out these rules
    #[arg(long, value_name = "RULE", value_delimiter = ',', help_heading = "Rules")]
    pub ignore: Vec<String>,
    /// Judge the change since the history parted from this commit
    #[arg(long, value_name = "REV", help_heading = "Changes")]
    pub base: Option<String>,
    /// Check what is staged, and judge the change since HEAD
    #[arg(long, help_heading = "Changes")]
    pub staged: bool,
    /// Check what the running git hook, pre-commit or prek is about; implies --quiet
    #[arg(long, help_heading = "Changes")]
    pub hook: bool,
    /// Leave out the findings that the base has too [default base: HEAD]
    #[arg(long, help_heading = "Changes")]
    pub new_only: bool,
    /// Compare with the output of `kubectl get -o yaml --show-managed-fields`; - is standard input
    #[arg(long, value_name = "FILE", help_heading = "Changes")]
    pub live: Option<PathBuf>,
    /// The cluster that --live is from, as `tree` names it [default: the most alike]
    #[arg(long, value_name = "NAME", requires = "live", help_heading = "Changes")]
    pub cluster: Option<String>,
    /// Make the edits that cannot change what runs
    #[arg(long, help_heading = "Fixes")]
    pub fix: bool,
    /// Make the other edits too
    #[arg(long, help_heading = "Fixes")]
    pub unsafe_fixes: bool,
    /// Show the edits instead of making them
    #[arg(long, conflicts_with = "output", help_heading = "Fixes")]
    pub diff: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum TreeFormat {
    Text,
    Json,
    Mermaid,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Schema {
    Config,
    Rule,
}

fn format_and_file(text: &str) -> Result<(Format, PathBuf), String> {
    let (format, file) =
        text.split_once('=').ok_or("expected FORMAT=FILE, such as sarif=lint.sarif")?;
    Ok((Format::from_str(format, false)?, file.into()))
}
