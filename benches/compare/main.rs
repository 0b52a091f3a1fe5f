//! Times gitops-lint beside what it is compared with. `docs/performance.md` describes the method.

mod generate;
mod measure;
mod survey;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use gitops_lint::report::Format;
use rayon::prelude::*;

use generate::Shape;
use measure::{Job, measure};
use survey::Survey;

const BINARY: &str = env!("CARGO_BIN_EXE_gitops-lint");
const POLICY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/compare/policy.rego");

#[derive(Parser)]
#[command(bin_name = "cargo bench --bench compare --")]
struct Arguments {
    /// Git repositories, each measured at its last commit in a scratch clone [default: a generated one]
    repositories: Vec<PathBuf>,
    /// The tables to print [default: all]
    #[arg(long, value_delimiter = ',')]
    only: Vec<Table>,
    /// How often each command runs
    #[arg(long, default_value_t = 15, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// The number of apps in a generated repository
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    size: u32,
    /// Work that is timed, or that would add to this process's memory, runs in a process of its own.
    #[arg(long, hide = true)]
    task: Option<Task>,
    /// `cargo bench` passes this.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Table {
    /// A check beside parsing alone, the hook and `--base`
    Check,
    /// Adds conftest and the `kustomize build` loop to that table
    Rivals,
    /// The other commands, and each format
    Commands,
    /// Generated repositories, ten times as large in one way at a time
    Growth,
}

#[derive(Clone, Copy, ValueEnum)]
enum Task {
    Parse,
    Survey,
    Kustomize,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    match arguments.task {
        Some(Task::Parse) => survey::parse_all().map(drop),
        Some(Task::Survey) => Ok(serde_json::to_writer(std::io::stdout(), &Survey::take()?)?),
        Some(Task::Kustomize) => kustomize_loop(&arguments.repositories),
        None => arguments.print_tables(),
    }
}

impl Arguments {
    fn wants(&self, table: Table) -> bool {
        self.only.is_empty() || self.only.contains(&table)
    }

    fn print_tables(&self) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let shape = Shape::with_apps(self.size as usize);
        println!("{} threads; medians of up to {} runs.", rayon::current_num_threads(), self.runs);
        if self.only != [Table::Growth] {
            if self.repositories.is_empty() {
                self.compare(&shape.write(scratch.path().join("generated"))?)?;
            }
            for repository in &self.repositories {
                self.compare(repository)?;
            }
        }
        if self.wants(Table::Growth) {
            self.growth(shape, scratch.path())?;
        }
        Ok(())
    }

    fn compare(&self, repository: &Path) -> Result<()> {
        let repository = std::path::absolute(repository)?;
        let name = repository.file_name().unwrap_or_default().display();
        let scratch = tempfile::tempdir()?;
        let (clone, live) = (&scratch.path().join("clone"), scratch.path().join("live.json"));
        git(
            scratch.path(),
            &["clone", "--quiet", "--shared", &repository.to_string_lossy(), "clone"],
        )?;
        // The remote's address tells which sources are this repository.
        if let Ok(url) = git(&repository, &["remote", "get-url", "origin"]) {
            git(clone, &["remote", "set-url", "origin", url.trim()])?;
        }
        let survey = Job::task("survey", clone).command.output()?;
        ensure!(survey.status.success(), "{}", String::from_utf8_lossy(&survey.stderr));
        let survey: Survey = serde_json::from_slice(&survey.stdout)?;
        fs::write(clone.join(&survey.edited_path), &survey.edited_text)?;
        fs::write(&live, &survey.live)?;
        // Git reads a file again on every run while it is as new as the index.
        std::thread::sleep(std::time::Duration::from_secs(1));
        git(clone, &["add", "--update"])?;

        let ours = |arguments: &[&str]| Job::ours(arguments, clone);
        let title = format!("{name}: {} files with manifests", survey.manifests.len());
        if self.wants(Table::Check) || self.wants(Table::Rivals) {
            let mut jobs = vec![
                ours(&["check"]),
                Job::task("parse", clone).named("parsing alone"),
                ours(&["check", "--hook"]),
                ours(&["check", "--base", "HEAD"]),
            ];
            if self.wants(Table::Rivals) {
                jobs.extend(rivals(&survey, clone)?);
            }
            self.print(&title, jobs)?;
        }
        if self.wants(Table::Commands) {
            let mut jobs = vec![
                ours(&["check"]),
                ours(&["why", &survey.edited_path]).named("`why FILE`"),
                ours(&["tree"]),
                ours(&["check", "--diff", "--unsafe-fixes"]),
                ours(&["check", "--live", &live.to_string_lossy()]).named("`check --live FILE`"),
            ];
            let largest = survey.overlays.first();
            jobs.extend(largest.map(|folder| ours(&["render", folder]).named("`render DIR`")));
            let formats = Format::value_variants().iter().filter_map(Format::to_possible_value);
            jobs.extend(formats.map(|format| ours(&["check", "--format", format.get_name()])));
            self.print(&format!("{title}, other commands"), jobs)?;
        }
        Ok(())
    }

    fn print(&self, title: &str, mut jobs: Vec<Job>) -> Result<()> {
        let costs = measure(&mut jobs, self.runs)?;
        println!("\n## {title}\n");
        println!("| Work | Time | Against `check` | CPU time | Peak memory |");
        println!("|---|--:|--:|--:|--:|");
        for (job, cost) in jobs.iter().zip(&costs) {
            let (name, ratio) = (&job.name, cost.ms / costs[0].ms);
            let measure::Cost { ms, cpu_ms, megabytes } = cost;
            println!("| {name} | {ms:.1} ms | {ratio:.2}x | {cpu_ms:.1} ms | {megabytes:.0} MB |");
        }
        Ok(())
    }

    fn growth(&self, shape: Shape, scratch: &Path) -> Result<()> {
        println!("\n## Growth\n");
        println!("| Ten times the | Time at 1x | at 10x | Ratio | Memory at 1x | at 10x | Ratio |");
        println!("|---|--:|--:|--:|--:|--:|--:|");
        for (what, small, large) in shape.tenfold() {
            let scratch = tempfile::tempdir_in(scratch)?;
            let check = |shape: Shape, name: &str| -> Result<Job> {
                let job = Job::ours(&["check"], &shape.write(scratch.path().join(name))?);
                Ok(Job { codes: if shape.faulty_in_ten == 0 { &[0] } else { &[1] }, ..job })
            };
            let costs = measure(&mut [check(small, "1x")?, check(large, "10x")?], self.runs)?;
            let cells = |unit: &str, a: f64, b: f64| {
                format!("{a:.1} {unit} | {b:.1} {unit} | {:.1}x", b / a)
            };
            let time = cells("ms", costs[0].ms, costs[1].ms);
            let memory = cells("MB", costs[0].megabytes, costs[1].megabytes);
            println!("| {what} | {time} | {memory} |");
        }
        let tiny = generate::three_files(scratch.join("tiny"))?;
        let jobs = [&["check"][..], &["check", "--hook"], &["--version"]];
        self.print("Start-up: three files", jobs.map(|job| Job::ours(job, &tiny)).into())
    }
}

fn rivals(survey: &Survey, clone: &Path) -> Result<Vec<Job>> {
    let mut conftest = Job::new("conftest", clone).named("conftest, three rules");
    conftest.command.args(["test", "--no-fail", "--parser", "yaml", "--policy", POLICY, "--"]);
    conftest.command.args(&survey.manifests);

    Command::new("kustomize").arg("version").output().context("kustomize must be on PATH")?;
    let builds = |folder: &&String| kustomize_builds(&clone.join(folder));
    let overlays: Vec<_> = survey.overlays.par_iter().filter(builds).collect();
    let name = format!("`kustomize build` of {} overlays", overlays.len());
    let mut kustomize = Job::task("kustomize", clone).named(&name);
    kustomize.command.arg("--").args(overlays.iter().map(|folder| clone.join(folder)));
    Ok(vec![conftest, kustomize])
}

fn kustomize_builds(folder: &Path) -> bool {
    let mut command = Command::new("kustomize");
    // As Flux does.
    command.args(["build", "--load-restrictor", "LoadRestrictionsNone"]).arg(folder);
    command.output().is_ok_and(|output| output.status.success())
}

fn kustomize_loop(folders: &[PathBuf]) -> Result<()> {
    let two_at_a_time = rayon::ThreadPoolBuilder::new().num_threads(2).build()?;
    let build = || folders.par_iter().with_max_len(1).all(|folder| kustomize_builds(folder));
    ensure!(two_at_a_time.install(build), "an overlay no longer builds");
    Ok(())
}

fn git(folder: &Path, arguments: &[&str]) -> Result<String> {
    let output = Job::new("git", folder).command.args(arguments).output()?;
    let error = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "git {} failed: {error}", arguments.join(" "));
    Ok(String::from_utf8(output.stdout)?)
}
