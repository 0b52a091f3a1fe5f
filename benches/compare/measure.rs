//! Runs commands in turns, so that a busy moment falls on all of them alike.

use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

/// A command that has run for this long in all is not run again.
const ENOUGH_MS: f64 = 15_000.0;

pub struct Job {
    pub name: String,
    pub command: Command,
    /// With any other exit code, it has not done the work that is to be timed.
    pub codes: &'static [i32],
}

pub struct Cost {
    pub ms: f64,
    pub cpu_ms: f64,
    /// Of the largest process.
    pub megabytes: f64,
}

impl Job {
    pub fn new(program: impl AsRef<OsStr>, folder: &Path) -> Job {
        let mut command = Command::new(program);
        command.current_dir(folder);
        // These would lead git out of the scratch clone.
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
            command.env_remove(variable);
        }
        Job { name: String::new(), command, codes: &[0] }
    }

    pub fn ours(arguments: &[&str], folder: &Path) -> Job {
        let mut job = Job { codes: &[0, 1], ..Job::new(super::BINARY, folder) };
        job.command.args(arguments);
        job.named(&format!("`{}`", arguments.join(" ")))
    }

    /// This benchmark, doing one task.
    pub fn task(task: &str, folder: &Path) -> Job {
        let mut job = Job::new(std::env::current_exe().unwrap_or_default(), folder);
        job.command.args(["--task", task]);
        job
    }

    pub fn named(self, name: &str) -> Job {
        Job { name: name.to_owned(), ..self }
    }

    fn run(&mut self) -> Result<Cost> {
        let start = Instant::now();
        let child = self.command.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let end = child.with_context(|| format!("could not start {}", self.name))?.wait4()?;
        let ms = start.elapsed().as_secs_f64() * 1e3;
        ensure!(
            end.status.code().is_some_and(|code| self.codes.contains(&code)),
            "{} ended with {}: {}",
            self.name,
            end.status,
            String::from_utf8_lossy(&self.command.stderr(Stdio::piped()).output()?.stderr)
        );
        let cpu_ms = (end.rusage.utime + end.rusage.stime).as_secs_f64() * 1e3;
        Ok(Cost { ms, cpu_ms, megabytes: end.rusage.maxrss as f64 / 1e6 })
    }
}

/// The median cost of each job.
pub fn measure(jobs: &mut [Job], runs: u32) -> Result<Vec<Cost>> {
    let mut samples: Vec<Vec<Cost>> = jobs.iter().map(|_| Vec::new()).collect();
    for _ in 0..runs {
        for (job, costs) in jobs.iter_mut().zip(&mut samples) {
            if costs.iter().map(|cost| cost.ms).sum::<f64>() < ENOUGH_MS {
                costs.push(job.run()?);
            }
        }
    }
    let median = |costs: &Vec<Cost>| {
        let of = |part: fn(&Cost) -> f64| {
            let mut values: Vec<_> = costs.iter().map(part).collect();
            values.sort_by(f64::total_cmp);
            values[(values.len() - 1) / 2]
        };
        Cost { ms: of(|c| c.ms), cpu_ms: of(|c| c.cpu_ms), megabytes: of(|c| c.megabytes) }
    };
    Ok(samples.iter().map(median).collect())
}
