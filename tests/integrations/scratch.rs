//! Scratch repositories side by side, as clones, worktrees and installs need them.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;

use crate::support::{BINARY, PROJECT, Repo};

pub const RELEASE: &str = "apps/release.yaml";
pub const NAMESPACE: &str = "apps/namespace.yaml";
pub const LISTING: &str = "apps/kustomization.yaml";

const SYNC: &str = "\
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: flux-system, namespace: flux-system}
spec: {interval: 1m, url: 'https://git.example.com/platform.git'}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: flux-system, namespace: flux-system}
spec: {interval: 1m, path: ./cluster, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: flux-system}
spec: {interval: 1m, path: ./apps, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}
";

/// Its ninth line is `last_line`.
pub fn release(last_line: &str) -> String {
    format!(
        "\
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: web
  namespace: flux-system
spec:
  interval: 1m
  chart: {{spec: {{chart: web, sourceRef: {{kind: GitRepository, name: flux-system}}}}}}
  {last_line}
"
    )
}

pub struct Ran {
    pub code: i32,
    /// Standard output, then standard error.
    pub text: String,
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Ran {
        assert_eq!(self.code, code, "{}", self.text);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Ran {
        assert!(self.text.contains(text), "no {text:?} in:\n{}", self.text);
        self
    }

    #[track_caller]
    pub fn omits(self, text: &str) -> Ran {
        assert!(!self.text.contains(text), "{text:?} in:\n{}", self.text);
        self
    }
}

#[track_caller]
pub fn run(command: &mut Command) -> Ran {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    Ran { code: output.status.code().unwrap(), text }
}

/// One of the folders in a temporary one.
pub struct Scratch {
    pub path: PathBuf,
    home: Rc<Repo>,
}

impl Scratch {
    pub fn new() -> Scratch {
        Scratch { path: PathBuf::new(), home: Rc::new(Repo::plain(&[])) }.beside("work")
    }

    pub fn beside(&self, name: &str) -> Scratch {
        let path = self.home.path(name);
        fs::create_dir_all(&path).unwrap();
        Scratch { path, home: self.home.clone() }
    }

    /// A healthy Flux repository, staged and not yet committed.
    pub fn flux() -> Scratch {
        let repository = Scratch::new();
        repository.write("cluster/sync.yaml", SYNC);
        repository.write(RELEASE, &release("timeout: 1m"));
        repository.write(NAMESPACE, "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n");
        repository.write(LISTING, "resources: [namespace.yaml, release.yaml]\n");
        repository.git("init --initial-branch main");
        repository.git("add .");
        repository
    }

    /// A repository with this project's files as they are on disk, committed or not.
    pub fn project() -> Scratch {
        let copy = Scratch::new();
        let mut list = copy.command("git");
        list.args(["-c", "safe.directory=*", "ls-files", "-z", "-co", "--exclude-standard"]);
        for file in run(list.current_dir(PROJECT)).exits(0).text.split_terminator('\0') {
            let (from, to) = (Path::new(PROJECT).join(file), copy.path.join(file));
            if from.is_file() {
                fs::create_dir_all(to.parent().unwrap()).unwrap();
                fs::copy(from, to).unwrap();
            }
        }
        copy.git("init --initial-branch main");
        copy.commit_unchecked();
        copy
    }

    pub fn url(&self) -> String {
        format!("file://{}", self.path.display())
    }

    pub fn write(&self, file: &str, text: &str) {
        self.home.write(self.path.join(file).to_str().unwrap(), text);
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.path.join(file)).unwrap()
    }

    pub fn suspend(&self) {
        self.write(RELEASE, &release("suspend: true"));
    }

    /// Leaves valid manifests, but Flux would delete the Namespace and all that is in it.
    pub fn drop_namespace(&self) {
        self.write(LISTING, "resources: [release.yaml]\n");
        self.git(&format!("rm {NAMESPACE}"));
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.home.command(program.as_ref().to_str().unwrap());
        let ours = Path::new(BINARY).parent().unwrap().display();
        command.env("PATH", format!("{ours}:{}", std::env::var("PATH").unwrap()));
        command.env("PRE_COMMIT_HOME", self.home.path("pre-commit"));
        command.env("PREK_HOME", self.home.path("prek"));
        // Installs are tested for what they pack, so they share their work and skip optimising.
        command.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("installs"));
        command.envs([("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0"), ("NO_COLOR", "1")]);
        command.current_dir(&self.path);
        command
    }

    /// Runs a command line whose arguments hold no blanks.
    #[track_caller]
    pub fn run(&self, line: &str) -> Ran {
        let mut words = line.split_whitespace();
        run(self.command(words.next().unwrap()).args(words))
    }

    #[track_caller]
    pub fn git(&self, arguments: &str) -> String {
        self.run(&format!("git {arguments}")).exits(0).text.trim().to_owned()
    }

    /// Commits every file past any hook, and returns the commit's id.
    #[track_caller]
    pub fn commit_unchecked(&self) -> String {
        self.git("add --all");
        self.git("commit --no-verify --allow-empty --message change");
        self.git("rev-parse HEAD")
    }
}
