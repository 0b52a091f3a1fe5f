//! The binary on two commits, or on git and a dump of a cluster.

#![allow(clippy::unwrap_used)]

#[path = "support/platform.rs"]
mod platform;
mod support;

mod changes {
    mod base;
    mod deletions;
    mod fields;
    mod live;
}

use platform::{COMPARING, help_lines};
use support::Repo;

const CLAIM: &str = "apiVersion: v1\nkind: PersistentVolumeClaim\n\
    metadata:\n  name: uploads\n  namespace: shop\n\
    spec:\n  resources: {requests: {storage: 2Gi}}\n";

const WEB: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      priorityClassName: high
      containers:
        - name: web
          image: web:1
";

fn annotated(manifest: &str, annotation: &str) -> String {
    manifest.replacen("metadata:\n", &format!("metadata:\n  annotations: {{{annotation}}}\n"), 1)
}

impl Repo {
    /// The findings about the uncommitted change. Each failing one is also shown to pass with the
    /// comment that its help gives.
    fn changes(&self) -> Vec<String> {
        let arguments = ["--base", "HEAD", "--select", COMPARING];
        let report = self.report(&arguments);
        let findings = report["findings"].as_array().unwrap().iter();
        let failing: Vec<_> = findings.filter(|finding| finding["severity"] != "note").collect();
        if !failing.is_empty() {
            assert_eq!(self.run(&arguments).code, 1);
            let lines = failing.iter().flat_map(|it| help_lines(it, "# gitops-lint: accept"));
            self.write("accepted.yaml", lines.collect::<Vec<_>>().join("\n"));
            let accepted = self.run(&arguments);
            assert_eq!(accepted.code, 0, "{}", accepted.stdout);
            self.remove("accepted.yaml");
        }
        self.findings(&arguments)
    }
}
