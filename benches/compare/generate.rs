//! Flux repositories of any size: apps with a base and overlays, which clusters deploy.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::git;

#[derive(Clone, Copy)]
pub struct Shape {
    apps: usize,
    files_per_app: usize,
    overlays_per_app: usize,
    /// Each deploys one overlay of every app.
    clusters: usize,
    objects_per_file: usize,
    /// Of every ten objects, how many have a finding.
    pub faulty_in_ten: usize,
}

impl Shape {
    pub fn with_apps(apps: usize) -> Shape {
        Shape {
            apps,
            files_per_app: 5,
            overlays_per_app: 2,
            clusters: 2,
            objects_per_file: 2,
            faulty_in_ten: 0,
        }
    }

    /// Pairs that differ tenfold in one way.
    pub fn tenfold(self) -> [(&'static str, Shape, Shape); 6] {
        let one_app = Shape { apps: 1, objects_per_file: self.apps * 2, ..self };
        let faulty = |faulty_in_ten| Shape { faulty_in_ten, ..self };
        [
            ("apps", self, Shape { apps: self.apps * 10, ..self }),
            ("files", self, Shape { files_per_app: self.files_per_app * 10, ..self }),
            ("overlays", self, Shape { overlays_per_app: self.overlays_per_app * 10, ..self }),
            ("clusters", self, Shape { clusters: self.clusters * 10, ..self }),
            ("objects a file", one_app, Shape { objects_per_file: self.apps * 20, ..one_app }),
            ("findings", faulty(1), faulty(10)),
        ]
    }

    pub fn write(self, root: PathBuf) -> Result<PathBuf> {
        for app in 0..self.apps {
            self.write_app(&root.join(format!("apps/app-{app}")), app)?;
        }
        for cluster in 0..self.clusters {
            let folder = root.join(format!("clusters/cluster-{cluster}"));
            let own_path = format!("clusters/cluster-{cluster}");
            put(&folder, "sync.yaml", &[SOURCE, &sync("flux-system", &own_path)].concat())?;
            for app in 0..self.apps {
                let path = format!("apps/app-{app}/overlay-{}", cluster % self.overlays_per_app);
                put(&folder, &format!("app-{app}.yaml"), &sync(&format!("app-{app}"), &path))?;
            }
        }
        commit(root)
    }

    fn write_app(self, folder: &Path, app: usize) -> Result<()> {
        let mut listing = "resources:\n".to_owned();
        for file in 0..self.files_per_app {
            let numbers = file * self.objects_per_file..(file + 1) * self.objects_per_file;
            let objects = numbers.map(|number| workload(number, number % 10 < self.faulty_in_ten));
            put(folder, &format!("base/part-{file}.yaml"), &objects.collect::<String>())?;
            listing += &format!("- part-{file}.yaml\n");
        }
        put(folder, "base/kustomization.yaml", &listing)?;
        for overlay in 0..self.overlays_per_app {
            let text = format!(
                "namespace: app-{app}
resources: [../base]
images: [{{name: registry.example.com/web, newTag: 1.{overlay}.1}}]
patches:
- target: {{kind: Deployment, name: web-0}}
  patch: |
    - {{op: add, path: /spec/minReadySeconds, value: {overlay}}}
"
            );
            put(folder, &format!("overlay-{overlay}/kustomization.yaml"), &text)?;
        }
        Ok(())
    }
}

pub fn three_files(root: PathBuf) -> Result<PathBuf> {
    put(&root, "sync.yaml", &[SOURCE, &sync("flux-system", "")].concat())?;
    put(&root, "web.yaml", &workload(0, false))?;
    put(&root, "kustomization.yaml", "namespace: flux-system\nresources: [sync.yaml, web.yaml]\n")?;
    commit(root)
}

const SOURCE: &str = "apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: flux-system
  namespace: flux-system
spec:
  interval: 1m
  url: https://git.example.com/platform.git
";

fn sync(name: &str, path: &str) -> String {
    format!(
        "---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: {name}
  namespace: flux-system
spec:
  interval: 10m
  path: ./{path}
  prune: true
  sourceRef: {{kind: GitRepository, name: flux-system}}
"
    )
}

fn workload(number: usize, is_faulty: bool) -> String {
    let reconcile = if is_faulty { "kustomize.toolkit.fluxcd.io" } else { "example.com" };
    format!(
        "---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web-{number}
  annotations:
    {reconcile}/reconcile: disabled
spec:
  selector:
    matchLabels:
      app: web-{number}
  template:
    metadata:
      labels:
        app: web-{number}
    spec:
      containers:
      - name: web
        image: registry.example.com/web:1.0.0
        ports:
        - containerPort: 8080
"
    )
}

fn put(folder: &Path, name: &str, text: &str) -> Result<()> {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap_or(folder))?;
    Ok(fs::write(path, text)?)
}

fn commit(root: PathBuf) -> Result<PathBuf> {
    git(&root, &["init", "--quiet"])?;
    git(&root, &["add", "--all"])?;
    let settings = [
        "user.name=Benchmark",
        "user.email=b@example.com",
        "commit.gpgSign=false",
        "maintenance.auto=false",
    ];
    let settings = settings.map(|setting| ["-c", setting]).concat();
    git(&root, &[&settings[..], &["commit", "--quiet", "--no-verify", "-m", "Generate"]].concat())?;
    Ok(root)
}
