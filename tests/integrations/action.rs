//! The Action's real steps, on checkouts as GitHub makes them.

use serde_json::json;

use crate::install::one_build_at_a_time;
use crate::runner::{Runner, commands};
use crate::scratch::{Scratch, release, run};
use crate::support::BINARY;

const NO_COMMIT: &str = "0000000000000000000000000000000000000000";

/// A branch that deletes the Namespace `shop` in the first of its two commits, while `main` goes
/// on to add the Namespace `later`.
struct History {
    origin: Scratch,
    fork: String,
    topic: String,
    main: String,
    /// As GitHub makes for a pull request or a merge queue.
    merge: String,
}

impl History {
    fn new() -> History {
        let origin = Scratch::flux();
        let fork = origin.commit_unchecked();
        origin.git("switch --create topic");
        origin.drop_namespace();
        origin.commit_unchecked();
        let topic = origin.commit_unchecked();
        origin.git("switch main");
        origin
            .write("cluster/l.yaml", "apiVersion: v1\nkind: Namespace\nmetadata: {name: later}\n");
        let main = origin.commit_unchecked();
        origin.git("switch --create merged");
        origin.git("merge --no-edit topic");
        History { merge: origin.git("rev-parse HEAD"), origin, fork, topic, main }
    }

    fn checkout(&self, commit: &str) -> Runner {
        Runner::checkout(&self.origin, commit)
    }

    fn pull_request(&self, checked_out: &str) -> Runner {
        // The event's `base.sha` is stale, as it can be.
        let (head, base) =
            (json!({ "sha": self.topic }), json!({ "ref": "main", "sha": self.fork }));
        let event = json!({ "pull_request": { "head": head, "base": base } });
        self.checkout(checked_out).on("pull_request", event).with("github.sha", &self.merge)
    }

    fn push(&self, branch: &str, before: &str, after: &str, forced: bool) -> Runner {
        let event =
            json!({ "ref": format!("refs/heads/{branch}"), "before": before, "forced": forced });
        self.checkout(after).on("push", event)
    }
}

#[track_caller]
fn sees_only_the_branch(mut runner: Runner) {
    runner.run().exits(1).says("shop").omits("later");
    let summary = runner.summary();
    assert!(
        summary.contains("removed `Namespace/shop`") && !summary.contains("later"),
        "{summary}"
    );
}

#[test]
#[ignore = "needs bash and openssl"]
fn finds_its_base() {
    let history = History::new();
    let History { fork, topic, main, merge, .. } = &history;
    sees_only_the_branch(history.pull_request(merge));
    sees_only_the_branch(history.pull_request(topic));
    sees_only_the_branch(history.push("topic", fork, topic, false));
    sees_only_the_branch(history.push("topic", NO_COMMIT, topic, false));
    sees_only_the_branch(history.push("topic", main, topic, true));
    let queue = json!({ "merge_group": { "base_sha": main } });
    sees_only_the_branch(history.checkout(merge).on("merge_group", queue));
    for base in ["main", "origin/main", "HEAD~2", main] {
        sees_only_the_branch(history.checkout(topic).with("inputs.base", base));
    }

    let above = history.pull_request(merge).with("inputs.working-directory", "..");
    sees_only_the_branch(above.with("inputs.paths", "work"));

    // The cluster goes from the old tip to the new one, whatever they have in common.
    history.push("main", main, topic, true).run().exits(1).says("shop").says("later");

    let full = history.push("topic", fork, topic, false);
    full.workspace.git("fetch --unshallow origin");
    let workspace = full.workspace.beside("work");
    sees_only_the_branch(full);
    assert_eq!(workspace.git("rev-parse --is-shallow-repository"), "false");
}

#[test]
#[ignore = "needs bash and openssl"]
fn says_when_it_has_no_base() {
    let history = History::new();
    let History { fork, topic, merge, .. } = &history;
    history.push("main", NO_COMMIT, fork, false).run().exits(0).says("No base");
    history.push("main", &"1".repeat(40), topic, true).run().exits(0).says("No base");
    history.checkout(topic).run().exits(0).says("No base");
    history.pull_request(merge).with("inputs.base", "none").run().exits(0);
    history.checkout(topic).with("inputs.base", "no-such-branch").run().exits(2);

    let mut cannot_fetch = history.pull_request(merge);
    cannot_fetch.workspace.git("remote set-url origin ../nowhere");
    cannot_fetch.run().exits(2).says("fetch-depth: 0");
}

#[test]
#[ignore = "needs bash and openssl"]
fn one_run_gives_every_report() {
    let origin = Scratch::flux();
    for number in 0..12 {
        let text = release("suspend: true # ##[error]").replace("web", &format!("web-{number}"));
        origin.write(&format!("my apps/{number}.yaml"), &text);
    }
    let first = origin.commit_unchecked();
    origin.suspend();
    let second = origin.commit_unchecked();
    let checkout =
        || Runner::checkout(&origin, &second).with("inputs.args", "--select flux-suspended");

    let mut runner = checkout().with("inputs.sarif-file", "a b.sarif");
    let log = runner.run().exits(1).says("╭─[apps/release.yaml:9:3]").text;
    assert_eq!(commands(&log).len(), 13);
    assert!(commands(&log)[0].starts_with("::error file=apps/release.yaml,line=9,"));
    assert_eq!(runner.summary().matches(".yaml:9:3`").count(), 13);
    assert_eq!(runner.workspace.read("a b.sarif").matches("\"ruleId\"").count(), 13);
    let counts = ["errors", "warnings", "notes", "findings"];
    assert_eq!(counts.map(|name| runner.value(&format!("outputs.{name}"))), ["13", "0", "0", "13"]);

    let count = |mut runner: Runner| commands(&runner.run().exits(1).text).len();
    assert_eq!(count(checkout().with("inputs.paths", "'my apps/1.yaml'\napps")), 2);
    assert_eq!(count(checkout().with("inputs.base", &first).with("inputs.new-only", "true")), 1);

    let mut below =
        checkout().with("inputs.working-directory", "my apps").with("inputs.args", "--root .");
    below.run().exits(1).says("::error file=my apps/0.yaml,").omits("release.yaml");

    let mut relaxed = checkout().with("inputs.config", "../relaxed.yaml");
    relaxed.workspace.write("../relaxed.yaml", "rules:\n  flux-suspended: warning\n");
    relaxed.run().exits(1).says("::warning ");
    relaxed.with("inputs.fail-on", "error").run().exits(0);
}

#[test]
#[ignore = "needs bash and openssl"]
fn inputs_are_never_commands() {
    let origin = Scratch::flux();
    let commit = origin.commit_unchecked();
    for input in ["paths", "config", "fail-on", "base", "new-only", "args", "binary"] {
        for text in ["$(touch ran); `touch ran`", "'x\n::notice::ran'", "--upload-pack=touch ran"] {
            let mut runner =
                Runner::checkout(&origin, &commit).with(&format!("inputs.{input}"), text);
            let log = runner.run().exits(2).text;
            assert!(commands(&log).iter().all(|line| line.starts_with("::error title=")), "{log}");
            assert!(!runner.workspace.path.join("ran").exists());
        }
    }
}

/// A runner with no `binary` input, on a server whose only release is made of `project`.
fn with_release(project: &Scratch) -> (Runner, Scratch) {
    let release = format!("server/acme/lint/releases/download/v{}", env!("CARGO_PKG_VERSION"));
    let release = project.beside(&release);
    let script = r#"archive=gitops-lint-x86_64-unknown-linux-gnu.tar.gz
        tar -czf $archive -C "$(dirname "$0")" gitops-lint
        openssl dgst -sha256 -r $archive >$archive.sha256
        ../../../../../../work/action/install.sh digest >sources.sha256"#;
    run(release.command("bash").args(["-ec", script, BINARY])).exits(0);

    let origin = Scratch::flux();
    origin.suspend();
    let mut runner = Runner::checkout(&origin, &origin.commit_unchecked())
        .with("inputs.binary", "")
        .with("github.server_url", &project.beside("server").url())
        .with("github.action_repository", "acme/lint");
    runner.action_path = project.path.display().to_string();
    (runner, release)
}

#[test]
#[ignore = "needs bash, curl and openssl"]
fn takes_a_release_that_matches_its_checksum() {
    let project = Scratch::project();
    let (mut runner, release) = with_release(&project);
    runner.run().exits(1).says("::error file=apps/release.yaml");
    assert_eq!(runner.value("steps.find.outputs.cache-key"), "");

    release.write("gitops-lint-x86_64-unknown-linux-gnu.tar.gz", "damaged");
    runner.run().exits(2).says("does not match its checksum");
}

#[test]
#[ignore = "needs bash, curl, openssl and the crate registry"]
fn builds_sources_that_no_release_has_once() {
    let _turn = one_build_at_a_time();
    let project = Scratch::project();
    let (mut runner, _) = with_release(&project);
    project.write("src/main.rs", &(project.read("src/main.rs") + "// Edited since the release.\n"));
    runner.run().exits(1).says("::error file=apps/release.yaml");
    assert_eq!(runner.value("steps.build.outputs.built"), "true");

    // The executable is in place now, as after the cache step.
    runner.run().exits(1).omits("Compiling");
    assert_eq!(runner.value("steps.build.outputs.built"), "");
}
