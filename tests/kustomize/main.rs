//! The kustomize builder: its output, where it places values and faults, its limits and its sharing.

mod failures;
mod generated;
mod limits;
mod output;
mod provenance;
mod sharing;

use std::path::{Path, PathBuf};
use std::process::Command;

use gitops_lint::kustomize::{self, Aim, Build, Builder, FaultKind, Role};
use gitops_lint::repo::{File, Snapshot};
use gitops_lint::text::{Source, Span};
use gitops_lint::yaml::{self, Node};
use rayon::prelude::*;

const WEB: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    spec:
      containers:
        - name: web
          image: example.com/web:1
";

const COMPONENT: &str = "kind: Component\n";

fn documents(text: &str) -> Vec<Node> {
    let parsed = yaml::parse(Source::new("inline", text));
    assert!(parsed.error.is_none(), "{:?} in\n{text}", parsed.error);
    parsed.documents
}

/// `app` holds the kustomization and `WEB` as `web.yaml`; `base` builds to `WEB` too.
fn repository(kustomization: &str, more: &[(&str, &str)]) -> Snapshot {
    let usual = [
        ("app/kustomization.yaml", kustomization),
        ("app/web.yaml", WEB),
        ("base/kustomization.yaml", "resources: [web.yaml]"),
        ("base/web.yaml", WEB),
    ];
    Snapshot::of(more.iter().copied().chain(usual))
}

fn build(kustomization: &str, more: &[(&str, &str)]) -> &'static Build {
    Builder::new(&repository(kustomization, more)).build("app")
}

fn build_owned(files: &[(String, String)], folder: &str) -> &'static Build {
    Builder::new(&Snapshot::of(files.iter().map(|(path, text)| (&**path, &**text)))).build(folder)
}

fn faults(build: &Build) -> Vec<String> {
    build.faults.iter().map(|fault| format!("{:?} {}", fault.kind, fault.evidence.span)).collect()
}

fn kinds(build: &Build) -> Vec<FaultKind> {
    build.faults.iter().map(|fault| fault.kind).collect()
}
