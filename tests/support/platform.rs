//! Small Flux and Argo CD repositories in which `shop` applies the folder `apps/shop`.

#![allow(dead_code, clippy::unwrap_used)]

use serde_json::Value;

use crate::support::{Repo, URL};

/// The rules that compare with a commit or a cluster.
pub const COMPARING: &str = "data-deleted,immutable-field-changed,edit-will-not-land,\
    removed-field-stays,flux-v1-ignore-removed,live-field-stays,live-object-held";

/// The name is on line 4. `spec` holds further fields, in flow style.
pub fn kustomization(name: &str, path: &str, spec: &str) -> String {
    format!(
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n\
         metadata:\n  name: {name}\n  namespace: flux-system\n\
         spec: {{path: ./{path}, sourceRef: {{kind: GitRepository, name: flux-system}}, {spec}}}\n"
    )
}

pub fn bootstrap(cluster: &str) -> String {
    format!(
        "{}---\napiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\n\
         metadata: {{name: flux-system, namespace: flux-system}}\n\
         spec: {{url: '{URL}', ref: {{branch: main}}}}\n",
        kustomization("flux-system", cluster, "prune: true")
    )
}

/// The name is on line 4. `spec` holds further fields, in flow style.
pub fn application(name: &str, path: &str, spec: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\n\
         metadata:\n  name: {name}\n  namespace: argocd\n\
         \x20 finalizers: [resources-finalizer.argocd.argoproj.io]\n\
         spec: {{source: {{repoURL: '{URL}', path: {path}}}, \
         destination: {{name: in-cluster, namespace: shop}}, {spec}}}\n"
    )
}

pub const PRUNING: &str = "syncPolicy: {automated: {prune: true}}";
pub const SERVER_SIDE: &str = "syncPolicy: {automated: {}, syncOptions: [ServerSideApply=true]}";

pub fn flux(spec: &str) -> Repo {
    Repo::new(&[
        ("clusters/prod/flux-system/gotk-sync.yaml", &bootstrap("clusters/prod")),
        ("clusters/prod/shop.yaml", &kustomization("shop", "apps/shop", spec)),
        ("apps/shop/settings.yaml", SETTINGS),
    ])
}

pub fn argo_cd(spec: &str) -> Repo {
    Repo::new(&[
        ("argocd/root.yaml", &application("root", "argocd", PRUNING)),
        ("argocd/shop.yaml", &application("shop", "apps/shop", spec)),
        ("apps/shop/settings.yaml", SETTINGS),
    ])
}

/// Keeps a folder from being empty.
pub const SETTINGS: &str =
    "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings, namespace: shop}\n";

impl Repo {
    pub fn with(self, path: &str, text: impl AsRef<[u8]>) -> Repo {
        self.write(path, text);
        self
    }

    pub fn committed(self) -> Repo {
        self.commit();
        self
    }

    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = self.read(path);
        assert!(text.contains(old), "{path} has no `{old}`");
        self.write(path, text.replace(old, new));
    }

    pub fn rename(&self, from: &str, to: &str) {
        std::fs::create_dir_all(self.path(to).parent().unwrap()).unwrap();
        std::fs::rename(self.path(from), self.path(to)).unwrap();
    }
}

/// The lines of a finding's help that start with `start`.
pub fn help_lines<'a>(finding: &'a Value, start: &str) -> Vec<&'a str> {
    let lines = finding["help"].as_str().unwrap().lines().map(str::trim);
    lines.filter(|line| line.starts_with(start)).collect()
}
