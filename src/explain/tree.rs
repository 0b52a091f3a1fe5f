//! Clusters and their deployments, as a tree.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::deploy::{Cluster, Deployment, Fleet, Tool};
use crate::text::is_templated;

#[derive(Default, Serialize)]
pub struct Tree {
    clusters: Vec<Branch>,
    /// Kustomizations and Applications that are commented out, or that no cluster reaches.
    dormant: Vec<Branch>,
    /// Kustomizations and plain manifests that no deployer points at.
    unclaimed: Vec<Branch>,
}

/// A cluster or a deployment.
#[derive(Default, Serialize)]
struct Branch {
    name: String,
    /// `None` for a cluster.
    #[serde(skip_serializing_if = "Option::is_none")]
    tool: Option<Tool>,
    /// Where it is declared.
    #[serde(skip_serializing_if = "Option::is_none")]
    at: Option<String>,
    /// A cluster's Flux release.
    #[serde(skip_serializing_if = "Option::is_none")]
    flux: Option<String>,
    folders: Vec<&'static str>,
    /// The other cluster that it applies to.
    #[serde(skip_serializing_if = "str::is_empty")]
    destination: &'static str,
    objects: usize,
    /// Where the switch is.
    paused: Option<String>,
    fails: bool,
    unseen: BTreeMap<&'static str, usize>,
    children: Vec<Branch>,
}

impl Tree {
    pub fn of(fleet: &Fleet) -> Tree {
        let mut tree = Tree::default();
        for cluster in &fleet.clusters {
            let (members, mut roots) = (fleet.members(cluster), roots(fleet, cluster));
            if members.iter().all(|member| member.spec.is_none()) {
                tree.unclaimed.append(&mut roots);
                continue;
            }
            // Where no bootstrap is in git, the folder that holds the first deployers is the cluster.
            let holder = roots.iter().position(|root| root.at.is_none());
            let mut branch = holder.map(|at| roots.remove(at)).unwrap_or_default();
            branch.children.append(&mut roots);
            if cluster.dormant {
                tree.dormant.append(&mut branch.children);
                continue;
            }
            tree.clusters.push(Branch {
                name: cluster.name.clone(),
                tool: None,
                flux: cluster.flux_version.map(|version| version.to_string()),
                objects: members.iter().map(|member| member.objects.len()).sum(),
                ..branch
            });
        }
        for shelf in [&mut tree.clusters, &mut tree.dormant, &mut tree.unclaimed] {
            sort(shelf);
        }
        tree
    }

    /// One line for each branch, drawn with box characters.
    pub fn outline(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for cluster in &self.clusters {
            lines.push(format!("cluster {} ({})", cluster.name, cluster.details()));
            draw(&cluster.children, "", &mut lines);
        }
        let others = [
            ("commented out, or reached by no cluster", &self.dormant),
            ("applied by nothing that is seen here", &self.unclaimed),
        ];
        for (heading, branches) in others.into_iter().filter(|(_, shelf)| !shelf.is_empty()) {
            lines.push(heading.to_owned());
            draw(branches, "", &mut lines);
        }
        if lines.is_empty() { vec!["No manifests found.".to_owned()] } else { lines }
    }

    /// The lines of a Mermaid flowchart of the clusters.
    pub fn mermaid(&self) -> Vec<String> {
        let escape = |text: &str| -> String {
            let is_plain = |c: char| c.is_alphanumeric() || " ,./:-_".contains(c);
            text.chars()
                .map(|c| if is_plain(c) { c.to_string() } else { format!("#{};", u32::from(c)) })
                .collect()
        };
        let mut lines = vec!["flowchart LR".to_owned()];
        let mut pending: Vec<(Option<usize>, &Branch)> =
            self.clusters.iter().rev().map(|cluster| (None, cluster)).collect();
        while let Some((parent, branch)) = pending.pop() {
            let (id, name, details) =
                (lines.len(), escape(&branch.name), escape(&branch.details()));
            let from = parent.map_or(String::new(), |parent| format!("n{parent} --> "));
            lines.push(format!("  {from}n{id}[\"{name}<br/>{details}\"]"));
            pending.extend(branch.children.iter().rev().map(|child| (Some(id), child)));
        }
        lines
    }
}

fn sort(branches: &mut [Branch]) {
    branches.sort_by(|a, b| a.name.cmp(&b.name));
    branches.iter_mut().for_each(|branch| sort(&mut branch.children));
}

fn roots(fleet: &Fleet, cluster: &Cluster) -> Vec<Branch> {
    let mut children: BTreeMap<Option<usize>, Vec<Branch>> = BTreeMap::new();
    for index in cluster.deployments.clone().rev() {
        let deployment = &fleet.deployments[index];
        let branch = Branch::of(deployment, children.remove(&Some(index)).unwrap_or_default());
        children.entry(deployment.parent).or_default().push(branch);
    }
    children.remove(&None).unwrap_or_default()
}

fn draw(branches: &[Branch], indent: &str, lines: &mut Vec<String>) {
    for (index, branch) in branches.iter().enumerate() {
        let (own, below) =
            if index + 1 == branches.len() { ("└─ ", "   ") } else { ("├─ ", "│  ") };
        lines.push(format!("{indent}{own}{} ({})", branch.name, branch.details()));
        draw(&branch.children, &format!("{indent}{below}"), lines);
    }
}

impl Branch {
    fn of(deployment: &Deployment, children: Vec<Branch>) -> Branch {
        let mut unseen = BTreeMap::new();
        let charts = deployment.charts.iter().map(|_| "Helm chart");
        for what in deployment.unseen.iter().map(|unseen| unseen.what).chain(charts) {
            *unseen.entry(what).or_default() += 1;
        }
        let name = match deployment.inputs[..] {
            [only] if deployment.is_loose() => only.file.path.to_owned(),
            _ if deployment.is_loose() => format!("{}/*", deployment.name()),
            _ => deployment.name(),
        };
        let destination = deployment.destination;
        Branch {
            name,
            tool: Some(deployment.tool),
            at: deployment.spec.map(|spec| spec.span().to_string()),
            flux: None,
            folders: deployment.folders.iter().map(|(folder, _)| *folder).collect(),
            destination: if is_templated(destination) { "unseen clusters" } else { destination },
            objects: deployment.objects.len(),
            paused: deployment.pause().map(|switch| switch.to_string()),
            fails: deployment.fails(),
            unseen,
            children,
        }
    }

    fn details(&self) -> String {
        let folders = self.folders.iter().filter(|_| self.at.is_some());
        let mut details: Vec<String> = folders.map(|folder| format!("./{folder}")).collect();
        details.extend(self.flux.iter().map(|release| format!("Flux {release}")));
        if !self.destination.is_empty() {
            details.push(format!("to {}", self.destination));
        }
        match self.objects {
            0 if !self.unseen.is_empty() || self.fails => {}
            1 => details.push("1 object".to_owned()),
            count => details.push(format!("{count} objects")),
        }
        details.extend(self.paused.iter().map(|switch| format!("PAUSED at {switch}")));
        details.extend(self.fails.then(|| "FAILS".to_owned()));
        details.extend(self.unseen.iter().map(|(what, count)| match count {
            1 => format!("unseen: {what}"),
            _ => format!("unseen: {what} x{count}"),
        }));
        details.join(", ")
    }
}
