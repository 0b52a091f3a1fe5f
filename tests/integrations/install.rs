//! Each way to install gives an executable that lints, with its sources gone.

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::scratch::{Scratch, run};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The builds share a target folder, in which each overwrites the executable.
pub fn one_build_at_a_time() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `install` puts `bin/gitops-lint` in `../installed`.
fn installs(install: impl FnOnce(&Scratch)) {
    let _turn = one_build_at_a_time();
    let project = Scratch::project();
    install(&project);
    std::fs::remove_dir_all(&project.path).unwrap();

    let binary = project.beside("installed").path.join("bin/gitops-lint");
    let repository = Scratch::flux();
    run(repository.command(&binary).arg("--version")).exits(0).says(VERSION);
    run(&mut repository.command(&binary)).exits(0);
    repository.suspend();
    run(&mut repository.command(&binary)).exits(1).says("apps/release.yaml:9");
}

#[test]
#[ignore = "needs the crate registry"]
fn cargo_installs_from_git() {
    installs(|project| {
        let line = format!("cargo install --locked --root . --git {} gitops-lint", project.url());
        project.beside("installed").run(&line).exits(0);
    });
}

#[test]
#[ignore = "needs the crate registry"]
fn cargo_installs_the_packaged_crate() {
    installs(|project| {
        project.run("cargo package --locked --no-verify --target-dir packed").exits(0);
        project
            .run(&format!("tar -xf packed/package/gitops-lint-{VERSION}.crate -C packed"))
            .exits(0);
        let install = "cargo install --locked --root ../installed --path packed/gitops-lint";
        project.run(&format!("{install}-{VERSION}")).exits(0);
    });
}

#[test]
#[ignore = "needs maturin and Python"]
fn pip_installs_the_wheel() {
    installs(|project| {
        project.run("maturin build --release --out wheels").exits(0);
        project.run("python3 -m venv ../installed").exits(0);
        let pip = project.beside("installed").path.join("bin/pip");
        let arguments = ["install", "--no-index", "--find-links", "wheels", "gitops-lint"];
        run(project.command(pip).args(arguments)).exits(0);
    });
}
