//! Checks on the targets of Flagger's Canaries that depend on Flagger's own flags.

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::keys::covers;
use super::{Hit, Scope};
use crate::deploy::{Applied, argocd};
use crate::rules::language::{At, Condition, Values};
use crate::text::Evidence;
use crate::yaml::{self, Entry, Node};

/// Each workload that a Canary targets, with that Canary.
fn targets<'a>(scope: &Scope<'a>) -> Vec<(Applied<'a>, Applied<'a>)> {
    let mut canaries: FxHashMap<_, Vec<Applied>> = FxHashMap::default();
    for canary in scope.world.of_kind("flagger.app", "Canary") {
        let target = ["spec.targetRef.kind", "spec.targetRef.name"];
        canaries
            .entry(target.map(|key| canary.object.node.text_at(key)))
            .or_default()
            .push(*canary);
    }
    let with_canary = |own: Applied<'a>| {
        let named = canaries.get(&[own.object.id.kind, own.object.id.name])?;
        Some((own, *named.iter().find(|canary| are_together(own, **canary))?))
    };
    scope.objects().filter_map(with_canary).collect()
}

fn are_together(a: Applied, b: Applied) -> bool {
    let namespaces = [a, b].map(|it| it.object.id.namespace);
    let is_same = namespaces[0] == namespaces[1];
    match a.by.cluster == b.by.cluster && a.by.destination == b.by.destination {
        true => is_same || namespaces.contains(&"") && std::ptr::eq(a.by, b.by),
        // Plain folders that something unseen applies say where they go by their namespace alone.
        false => is_same && !namespaces[0].is_empty() && a.by.is_loose() && b.by.is_loose(),
    }
}

/// A comma list that Flagger is started with, by its flag or its chart's value: in the cluster of
/// `beside`, or else anywhere in the repository.
fn setting(scope: &Scope, beside: Applied, flag: &str, value: &str) -> Option<Vec<&'static str>> {
    let stated = |installer: &Applied| {
        let node = installer.object.node;
        argument(&node, flag).or_else(|| chart_value(node.get("spec")?, value))
    };
    let kinds = [
        ("apps", "Deployment"),
        ("helm.toolkit.fluxcd.io", "HelmRelease"),
        ("argoproj.io", "Application"),
    ];
    let installers = kinds
        .iter()
        .flat_map(|(group, kind)| scope.world.of_kind(group, kind))
        .filter(|one| one.object.id.name.contains("flagger"));
    let (_, list) = installers
        .filter_map(|one| Some((one.by.cluster != beside.by.cluster, stated(one)?)))
        .min()?;
    // A comma in a Helm parameter may have a backslash before it.
    Some(
        list.split(',')
            .map(|item| item.trim_end_matches('\\').trim())
            .filter(|item| !item.is_empty())
            .collect(),
    )
    .filter(|list: &Vec<_>| !list.is_empty())
}

/// Go reads `-flag=value` and `-flag value`, with one dash or two.
fn argument(workload: &Node, flag: &str) -> Option<&'static str> {
    let containers = workload.items_at("spec.template.spec.containers").iter();
    let mut words = containers
        .flat_map(|container| ["command", "args"].map(|key| container.items_at(key)))
        .flatten()
        .filter_map(Node::text);
    let rest = words.find_map(|word| word.trim_start_matches('-').strip_prefix(flag))?;
    if rest.is_empty() { words.next() } else { rest.strip_prefix('=') }
}

/// From the `spec` of a HelmRelease or an Application, in the order in which Argo CD prefers them.
fn chart_value(spec: &Node, name: &str) -> Option<&'static str> {
    let by_argo_cd = |source: &Node| {
        let mut parameters = source.items_at("helm.parameters").iter();
        let parameter = parameters.find(|it| it.text_at("name") == name);
        let in_text = || yaml::parse_inside(source.at("helm.values")?).documents.first()?.get(name);
        let in_object = || source.at("helm.valuesObject")?.get(name);
        parameter.and_then(|it| it.get("value")).or_else(in_object).or_else(in_text)
    };
    let by_flux = spec.get("values").and_then(|values| values.get(name));
    by_flux.or_else(|| argocd::sources(spec).iter().find_map(by_argo_cd))?.text()
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct CanaryCopy {
    /// Holds for an annotation or label that acts on whatever carries it.
    acts: Condition,
    /// With any entry here, an annotation with another prefix counts too.
    #[serde(default)]
    allow: Values,
    /// Flagger's `--include-label-prefix`, where the repository does not show it.
    #[serde(default)]
    include_label_prefix: Values,
}

impl CanaryCopy {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let (mut hits, mut flags) = (Vec::new(), FxHashMap::default());
        for (own, canary) in targets(scope) {
            let shown = flags.entry(own.by.cluster).or_insert_with(|| {
                setting(scope, own, "include-label-prefix", "includeLabelPrefix")
            });
            let prefixes = || {
                self.include_label_prefix
                    .iter()
                    .map(String::as_str)
                    .chain(shown.iter().flatten().copied())
            };
            for place in
                ["metadata.annotations", "metadata.labels", "spec.template.metadata.annotations"]
            {
                for entry in own
                    .object
                    .node
                    .entries_at(place)
                    .iter()
                    .filter(|entry| !entry.key.contains("toolkit.fluxcd.io"))
                {
                    let is_lasting = place.starts_with("spec")
                        || prefixes().any(|prefix| prefix == "*" || entry.key.starts_with(prefix));
                    let is_label = place.ends_with("labels");
                    let acts = self.acts.holds(
                        scope.world,
                        own.into(),
                        &Node::map(&[*entry], entry.key_span),
                    );
                    let is_unlisted = !self.allow.is_empty() && !is_label;
                    if (acts || is_unlisted)
                        && !covers(&self.allow, entry.key)
                        && (is_lasting || !is_label)
                    {
                        let evidence = At::entry(entry)
                            .evidence()
                            .with(if is_lasting { "lasting" } else { "passing" }, "");
                        hits.push(Hit::on(
                            own,
                            evidence.see(
                                "canary",
                                canary.object.node.entry_at("spec.targetRef").map(|at| at.key_span),
                            ),
                        ));
                    }
                }
            }
        }
        hits
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CanarySelector {
    /// The labels that Flagger looks for, unless the repository shows its `--selector-labels`.
    labels: Values,
}

impl CanarySelector {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let mut flags = FxHashMap::default();
        let hit = |(own, canary): (Applied<'a>, Applied<'a>)| {
            let selector = own.object.node.entry_at("spec.selector")?;
            let shown = flags
                .entry(own.by.cluster)
                .or_insert_with(|| setting(scope, own, "selector-labels", "selectorLabels"));
            let labels = shown.clone().unwrap_or_else(|| {
                self.labels.iter().map(|label| crate::text::arena::text(label)).collect()
            });
            let given = selector.value.entries_at("matchLabels");
            // A label keeps its place through a patch, which the key above it does not.
            let evidence = Evidence::at(given.first().map_or(selector.key_span, Entry::span))
                .with("labels", labels.join(", "))
                .see("canary", canary.object.span());
            given.iter().all(|label| !labels.contains(&label.key)).then(|| Hit::on(own, evidence))
        };
        targets(scope).into_iter().filter_map(hit).collect()
    }
}
