//! Clusters and their deployments, as a tree.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::deploy::{Cluster, Fleet, Tool};

/// A cluster or a deployment.
#[derive(Default, Serialize)]
pub struct Branch {
    pub name: String,
    /// `None` for a cluster.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<Tool>,
    /// Where it is declared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<String>,
    pub folders: Vec<&'static str>,
    /// The other cluster that it applies to.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub destination: &'static str,
    pub objects: usize,
    /// Where the switch is.
    pub paused: Option<String>,
    pub fails: bool,
    /// No bootstrapped cluster reaches it.
    pub dormant: bool,
    pub unseen: BTreeMap<&'static str, usize>,
    pub children: Vec<Branch>,
}

/// The clusters, and then what no controller claims.
pub fn tree(fleet: &Fleet) -> (Vec<Branch>, Vec<Branch>) {
    let is_run =
        |cluster: &&Cluster| fleet.members(cluster).iter().any(|member| member.spec.is_some());
    let (mut run, mut unclaimed): (Vec<_>, Vec<_>) = fleet.clusters.iter().partition(is_run);
    run.sort_by_key(|cluster| (cluster.dormant, &cluster.name));
    unclaimed.sort_by_key(|cluster| &cluster.name);
    let cluster = |cluster: &Cluster| {
        let objects = fleet.members(cluster).iter().map(|member| member.objects.len()).sum();
        Branch {
            name: cluster.name.clone(),
            objects,
            dormant: cluster.dormant,
            children: roots(fleet, cluster),
            ..Branch::default()
        }
    };
    (
        run.into_iter().map(cluster).collect(),
        unclaimed.into_iter().flat_map(|unit| roots(fleet, unit)).collect(),
    )
}

fn roots(fleet: &Fleet, cluster: &Cluster) -> Vec<Branch> {
    let mut children: BTreeMap<Option<usize>, Vec<Branch>> = BTreeMap::new();
    let sorted = |branches: Option<Vec<Branch>>| {
        let mut branches = branches.unwrap_or_default();
        branches.sort_by(|a, b| a.name.cmp(&b.name));
        branches
    };
    for index in cluster.deployments.clone().rev() {
        let deployment = &fleet.deployments[index];
        let mut unseen = BTreeMap::new();
        let charts = deployment.charts.iter().map(|_| "Helm chart");
        deployment
            .unseen
            .iter()
            .map(|unseen| unseen.what)
            .chain(charts)
            .for_each(|what| *unseen.entry(what).or_default() += 1);
        let branch = Branch {
            name: deployment.name(),
            tool: Some(deployment.tool),
            at: deployment.spec.map(|spec| spec.span().to_string()),
            folders: deployment.folders.iter().map(|(folder, _)| *folder).collect(),
            destination: deployment.destination,
            objects: deployment.objects.len(),
            paused: deployment.pause().map(|switch| switch.to_string()),
            fails: deployment.fails(),
            dormant: false,
            unseen,
            children: sorted(children.remove(&Some(index))),
        };
        children.entry(deployment.parent).or_default().push(branch);
    }
    sorted(children.remove(&None))
}

impl Branch {
    fn details(&self) -> String {
        let folders =
            self.folders.iter().filter(|_| self.at.is_some()).map(|folder| format!("./{folder}"));
        let mut details: Vec<String> = folders.collect();
        details.extend(
            Some(self.destination).filter(|name| !name.is_empty()).map(|name| format!("to {name}")),
        );
        if self.objects > 0 || self.unseen.is_empty() {
            details.push(format!(
                "{} object{}",
                self.objects,
                if self.objects == 1 { "" } else { "s" }
            ));
        }
        details.extend(self.paused.iter().map(|switch| format!("PAUSED at {switch}")));
        details.extend(self.fails.then(|| "FAILS".to_owned()));
        details.extend(self.dormant.then(|| "not reached from any bootstrap".to_owned()));
        let count = |(what, &count): (&&str, &usize)| {
            if count == 1 { format!("unseen: {what}") } else { format!("unseen: {what} x{count}") }
        };
        details.extend(self.unseen.iter().map(count));
        details.join(", ")
    }
}

/// One line for each branch, drawn with box characters.
pub fn outline(branch: &Branch) -> Vec<String> {
    let word = if branch.tool.is_none() { "cluster " } else { "" };
    let mut lines = vec![format!("{word}{} ({})", branch.name, branch.details())];
    for (index, child) in branch.children.iter().enumerate() {
        let (first, rest) = if index + 1 == branch.children.len() {
            ("└─ ", "   ")
        } else {
            ("├─ ", "│  ")
        };
        lines.extend(
            outline(child)
                .into_iter()
                .enumerate()
                .map(|(at, line)| format!("{}{line}", if at == 0 { first } else { rest })),
        );
    }
    lines
}

/// The lines of a Mermaid flowchart.
pub fn mermaid(clusters: &[Branch]) -> Vec<String> {
    let escape = |text: &str| -> String {
        let is_plain = |c: char| c.is_alphanumeric() || " ,./:-_".contains(c);
        text.chars()
            .map(|c| if is_plain(c) { c.to_string() } else { format!("#{};", u32::from(c)) })
            .collect()
    };
    let mut lines = vec!["flowchart LR".to_owned()];
    let mut pending: Vec<(Option<usize>, &Branch)> =
        clusters.iter().rev().map(|cluster| (None, cluster)).collect();
    while let Some((parent, branch)) = pending.pop() {
        let (id, from) =
            (lines.len(), parent.map_or(String::new(), |parent| format!("n{parent} --> ")));
        lines.push(format!(
            "  {from}n{id}[\"{}<br/>{}\"]",
            escape(&branch.name),
            escape(&branch.details())
        ));
        pending.extend(branch.children.iter().rev().map(|child| (Some(id), child)));
    }
    lines
}
