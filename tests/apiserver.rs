//! Proves the ownership and immutability rules against a real API server: what a finding predicts
//! happens, what has no finding goes through, and each printed command is a cure.

#![allow(clippy::unwrap_used)]

#[path = "support/platform.rs"]
mod platform;
mod support;

mod apiserver {
    pub mod immutable;
    pub mod ownership;
    pub mod server;
}

use apiserver::server::Server;
use apiserver::{immutable, ownership};
use platform::{COMPARING, SERVER_SIDE, help_lines};
use serde_json::Value;
use support::Repo;

const FILE: &str = "apps/shop/object.yaml";

/// One server serves all, since it takes longer to start than they take to run.
#[test]
#[ignore = "needs kube-apiserver, etcd and kubectl"]
fn the_rules_agree_with_an_api_server() {
    let server = Server::start();
    immutable::prove(&server);
    ownership::prove(&server);
}

/// A controller, as far as an API server can tell.
#[derive(Clone, Copy, Debug)]
enum Controller {
    Flux,
    ArgoCd,
    ArgoCdClientSide,
}

impl Controller {
    fn repository(self, manifest: &str) -> Repo {
        let repo = match self {
            Controller::Flux => platform::flux("prune: true"),
            Controller::ArgoCd => platform::argo_cd(SERVER_SIDE),
            Controller::ArgoCdClientSide => platform::argo_cd(""),
        };
        repo.with(FILE, manifest)
    }

    fn apply(self, server: &Server, manifest: &str) -> Result<String, String> {
        let flags = match self {
            Controller::Flux => {
                "--server-side --force-conflicts --field-manager=kustomize-controller"
            }
            Controller::ArgoCd => {
                "--server-side --force-conflicts --field-manager=argocd-controller"
            }
            Controller::ArgoCdClientSide => "--field-manager=argocd-controller",
        };
        // The server is the judge, and kubectl need not fetch its schema.
        server.kubectl(&format!("apply --validate=false {flags}"), manifest)
    }
}

/// The findings of the comparing rules that fail a run.
fn failing(repo: &Repo, arguments: &[&str]) -> Vec<Value> {
    let report = repo.report(&[&["--select", COMPARING], arguments].concat());
    let findings = report["findings"].as_array().unwrap().iter();
    findings.filter(|finding| finding["severity"] != "note").cloned().collect()
}

/// Runs each printed command as a user would paste it, and gives how many there were.
fn cure(server: &Server, findings: &[Value]) -> usize {
    let commands: Vec<_> = findings.iter().flat_map(|it| help_lines(it, "kubectl ")).collect();
    for command in &commands {
        server.succeed(command);
    }
    commands.len()
}

/// `kind` has its API version before it, and `body` holds the top-level fields in flow style.
fn manifest(kind: &str, name: &str, body: &str) -> String {
    let (version, kind) = kind.split_once(' ').unwrap();
    format!(
        "---\n{{apiVersion: {version}, kind: {kind}, metadata: {{name: {name}, namespace: shop}}, {body}}}\n"
    )
}
