//! The Flux and Argo CD model, on small repositories.
//!
//! A repository is one text, in which `=== PATH` starts a file. A line that ends in `# RULE!` must
//! have a finding of that rule, and no other line may have any. `# RULE?` stands for a note.

#![allow(clippy::unwrap_used)]

mod argocd;
mod explain;
mod flux;
mod kustomize;
mod leftovers;
mod others;
mod references;
mod sets;
mod sources;
#[path = "../support/mod.rs"]
mod support;
mod twice;
mod unapplied;
mod variables;

use std::collections::BTreeSet;

use support::Repo;

/// What `flux bootstrap --path clusters/prod` commits, but for the controllers.
const BOOTSTRAP: &str = "
=== clusters/prod/flux-system/kustomization.yaml
resources: [gotk-sync.yaml]
=== clusters/prod/flux-system/gotk-sync.yaml
@GitRepository flux-system/flux-system
spec: {url: @URL, ref: {branch: main}}
---
@Kustomization flux-system/flux-system
spec: {path: ./clusters/prod, prune: true, @SOURCE}
";

/// The same with a Kustomization for `./shop`, whose spec is left open for more lines.
fn shop(rest: &str) -> String {
    let shop = "=== clusters/prod/shop.yaml
@Kustomization flux-system/shop
spec:
  path: ./shop
  prune: true
  @SOURCE";
    [BOOTSTRAP, shop, rest].concat()
}

fn api_version(kind: &str) -> &str {
    match kind {
        "Kustomization" => "kustomize.toolkit.fluxcd.io/v1",
        "HelmRelease" => "helm.toolkit.fluxcd.io/v2",
        "GitRepository" | "HelmRepository" | "OCIRepository" => "source.toolkit.fluxcd.io/v1",
        "ArtifactGenerator" => "source.extensions.fluxcd.io/v1beta1",
        "FluxInstance" | "ResourceSet" => "fluxcd.controlplane.io/v1",
        "Application" | "ApplicationSet" => "argoproj.io/v1alpha1",
        "Deployment" | "StatefulSet" | "DaemonSet" => "apps/v1",
        "Canary" => "flagger.app/v1beta1",
        "CustomResourceDefinition" => "apiextensions.k8s.io/v1",
        "FederatedDeployment" => "types.kubefed.io/v1beta1",
        _ => "v1",
    }
}

/// Writes out `@Kind namespace/name` as the start of an object, with `metadata` left open.
fn expanded(line: &str) -> String {
    let line = line
        .replace("@SOURCE", "sourceRef: {kind: GitRepository, name: flux-system}")
        .replace("@URL", &format!("'{}'", support::URL));
    let Some((kind, rest)) = line.strip_prefix('@').and_then(|it| it.split_once(' ')) else {
        return line + "\n";
    };
    let (id, mark) = rest.split_once(' ').unwrap_or((rest, ""));
    let (namespace, name) = id.split_once('/').unwrap_or(("", id));
    let namespace =
        if namespace.is_empty() { String::new() } else { format!("  namespace: {namespace}\n") };
    let version = api_version(kind);
    format!("apiVersion: {version}\nkind: {kind} {mark}\nmetadata:\n  name: {name}\n{namespace}")
}

/// The repository, and its marks as `PATH:LINE RULE!`.
fn repository(text: &str) -> (Repo, BTreeSet<String>) {
    let (repo, mut marks) = (Repo::new(&[]), BTreeSet::new());
    for file in format!("\n{text}").split("\n=== ").skip(1) {
        let (path, body) = file.split_once('\n').unwrap_or((file, ""));
        let mut content = String::new();
        for (line, number) in body.lines().map(expanded).collect::<String>().lines().zip(1..) {
            let marked = line.rsplit_once(" # ").filter(|(_, mark)| mark.ends_with(['!', '?']));
            marks.extend(marked.map(|(_, mark)| format!("{path}:{number} {mark}")));
            content.extend([marked.map_or(line, |(code, _)| code), "\n"]);
        }
        repo.write(path, content);
    }
    (repo, marks)
}

#[track_caller]
fn assert_marks(repo: &Repo, marks: &BTreeSet<String>) {
    let report = repo.report(&[]);
    let as_mark = |finding: &serde_json::Value| {
        let text = |key: &str| finding[key].as_str().unwrap();
        let sign = if text("severity") == "note" { '?' } else { '!' };
        format!("{}:{} {}{sign}", text("path"), finding["line"], text("rule"))
    };
    let found: BTreeSet<_> = report["findings"].as_array().unwrap().iter().map(as_mark).collect();
    assert_eq!(&found, marks, "{}", repo.run(&["tree"]).stdout);
}

#[track_caller]
fn judge(text: &str) {
    let (repo, marks) = repository(text);
    assert_marks(&repo, &marks);
}

/// The same findings in a clone, in a fork and with no remote.
#[track_caller]
fn judge_in_any_clone(text: &str) {
    let (repo, marks) = repository(text);
    assert_marks(&repo, &marks);
    repo.git(&["remote", "set-url", "origin", "git@git.example.com:someone/platform.git"]);
    assert_marks(&repo, &marks);
    repo.git(&["remote", "remove", "origin"]);
    assert_marks(&repo, &marks);
}
