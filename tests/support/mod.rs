//! A scratch git repository, and the binary run in it.

// Each test file uses its own part of this, and a failed `unwrap` is a failed test.
#![allow(dead_code, clippy::unwrap_used)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_gitops-lint");
pub const PROJECT: &str = env!("CARGO_MANIFEST_DIR");
/// The scratch repository's `origin`.
pub const URL: &str = "https://git.example.com/platform.git";

pub struct Repo(tempfile::TempDir);

impl Repo {
    /// A folder with these files, outside git.
    pub fn plain(files: &[(&str, &str)]) -> Repo {
        let repo = Repo(tempfile::tempdir().unwrap());
        files.iter().for_each(|(path, text)| repo.write(path, text));
        repo
    }

    /// A git repository with these files, none of them added yet.
    pub fn new(files: &[(&str, &str)]) -> Repo {
        let repo = Repo::plain(files);
        repo.git(&["init", "--initial-branch=main"]);
        repo.git(&["remote", "add", "origin", URL]);
        repo
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn remove(&self, path: &str) {
        fs::remove_file(self.path(path)).unwrap();
    }

    /// A program in the repository, cut off from any hook, CI job or git settings around the test.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let inherited = ["GIT_", "GITHUB_", "PRE_COMMIT", "NO_COLOR", "FORCE_COLOR"];
        for (name, _) in std::env::vars_os() {
            if inherited.iter().any(|start| name.to_string_lossy().starts_with(start)) {
                command.env_remove(name);
            }
        }
        command.current_dir(self.root()).env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("GIT_CONFIG_GLOBAL", self.path(".git/no-global-config"));
        for role in ["AUTHOR", "COMMITTER"] {
            command.env(format!("GIT_{role}_NAME"), "test");
            command.env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        command
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        let ran = Ran::from(self.command("git").args(arguments).output().unwrap());
        assert_eq!(ran.code, 0, "git {arguments:?}: {}", ran.stderr);
        ran.stdout.trim().to_owned()
    }

    /// Commits everything.
    pub fn commit(&self) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--allow-empty", "--message", "change"]);
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.command(BINARY).args(arguments).output().unwrap().into()
    }

    /// The JSON report of a check that could run.
    pub fn report(&self, arguments: &[&str]) -> Value {
        let ran = self.run(&[&["--format", "json"], arguments].concat());
        assert!(matches!(ran.code, 0 | 1), "exit {}: {}", ran.code, ran.stderr);
        serde_json::from_str(&ran.stdout).unwrap()
    }

    /// Each finding as `rule path:line`.
    pub fn findings(&self, arguments: &[&str]) -> Vec<String> {
        let brief = |finding: &Value| {
            let text = |key: &str| finding[key].as_str().unwrap();
            format!("{} {}:{}", text("rule"), text("path"), finding["line"])
        };
        self.report(arguments)["findings"].as_array().unwrap().iter().map(brief).collect()
    }
}

/// A finished program.
#[derive(Debug)]
pub struct Ran {
    /// -1 if a signal ended it.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let code = output.status.code().unwrap_or(-1);
        Ran { code, stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

pub const NONE: [&str; 0] = [];
