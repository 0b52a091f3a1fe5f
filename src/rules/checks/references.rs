//! Checks on references between the objects of a cluster.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Hit, Scope};
use crate::deploy::{Applied, Deployment, Fleet, flux};
use crate::kube::{Id, Object};
use crate::repo::path;
use crate::rules::language::{Globs, Path};
use crate::text::{Evidence, Span, is_near, is_templated};
use crate::yaml::Node;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Reference {
    /// Leads to maps with `name`, and perhaps `namespace` and `kind`, which default to the holder's.
    path: Path,
    /// The API groups of the objects that it could have been meant for.
    groups: Globs,
    /// How the object that exists differs from the one named.
    differs: Part,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Part {
    Namespace,
    Kind,
    /// By one letter.
    Name,
    /// Not at all: git declares it, and nothing applies it to this cluster.
    Cluster,
}

impl Reference {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let fleet = scope.world.fleet;
        let mut holders: BTreeMap<_, Vec<Applied>> = BTreeMap::new();
        for holder in scope.objects() {
            holders.entry((holder.by.cluster, holder.by.destination)).or_default().push(holder);
        }
        let mut hits = Vec::new();
        for holders in holders.into_values().filter(|all| !fleet.cluster_of(all[0].by).dormant) {
            let targets = self.targets(fleet, holders[0].by);
            let members = fleet.members(fleet.cluster_of(holders[0].by));
            let has_failure = members.iter().any(Deployment::fails);
            for holder in holders {
                for found in self.path.find(&holder.object.node) {
                    let wanted = Id { group: "", ..flux::dependency(holder.object, &found.node) };
                    if targets.contains_key(&wanted) || is_made_elsewhere(scope, holder, wanted) {
                        continue;
                    }
                    // A failed build may hide the object, unless its near twin stands right here.
                    let is_sure = |evidence: &Evidence| {
                        let is_own = |span: Span| holder.by.input(span.path()).is_some();
                        let mut related = evidence.related.iter();
                        !has_failure
                            || !holder.by.fails()
                                && related.any(|&(role, at)| role == "found" && is_own(at))
                    };
                    let evidence = match self.differs {
                        Part::Cluster => unapplied(scope, holder, &found.node, wanted),
                        _ => self.evidence(&found.node, wanted, &targets),
                    };
                    hits.extend(evidence.filter(is_sure).map(|evidence| Hit::on(holder, evidence)));
                }
            }
        }
        hits
    }

    /// By id without the group.
    fn targets(&self, fleet: &Fleet, beside: &Deployment) -> FxHashMap<Id, Span> {
        // A bootstrap makes its source and its Kustomization, whether or not git holds them.
        let bootstrapped = |spec: Object| {
            let reference = spec.node.at("spec.sourceRef")?;
            let source = flux::target_of(&spec, reference, flux::SOURCE_GROUP);
            let is_in_no_file = spec.node.span == spec.span();
            let is_usual = source.kind == "GitRepository"
                && [source.name, source.namespace] == ["flux-system"; 2];
            (is_in_no_file || is_usual)
                .then_some([(source, reference.span), (spec.id, spec.span())])
        };
        let specs = fleet.members(fleet.cluster_of(beside)).iter().filter_map(|it| it.spec);
        let applied = fleet.neighbours(beside).map(|it| (it.object.id, it.object.span()));
        (specs.filter_map(bootstrapped).flatten().chain(applied))
            .filter(|(id, _)| self.groups.matches(id.group))
            .map(|(id, span)| (Id { group: "", ..id }, span))
            .collect()
    }

    fn evidence(
        &self,
        reference: &Node,
        wanted: Id,
        targets: &FxHashMap<Id, Span>,
    ) -> Option<Evidence> {
        // `app-1` and `app-2` are two things, and not one with a typo.
        let without_digits = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
        let is_typo = |name: &str| {
            name.len() > 3
                && is_near(name, wanted.name)
                && without_digits(name) != without_digits(wanted.name)
        };
        let difference = |id: &Id| match (
            id.name == wanted.name,
            id.kind == wanted.kind,
            id.namespace == wanted.namespace,
        ) {
            (true, true, false) => Some(Part::Namespace),
            (true, false, true) if is_source(id.kind) == is_source(wanted.kind) => Some(Part::Kind),
            (false, true, true) if is_typo(id.name) => Some(Part::Name),
            _ => None,
        };
        let near = targets.iter().filter_map(|(id, span)| Some((difference(id)?, id, span)));
        let (part, found, span) = near
            .min_by_key(|&(part, id, _)| (part as u8, id))
            .filter(|(part, ..)| *part == self.differs)?;
        let (key, suggestion) =
            [("namespace", found.namespace), ("kind", found.kind), ("name", found.name)]
                [part as usize];
        let at = reference.entry(key).or(reference.entry("name"))?;
        let evidence = Evidence::at(at.span())
            .with("wanted", wanted)
            .with("found", found)
            .with("suggestion", suggestion);
        Some(
            evidence
                .with_some("replacement", (at.key == key).then_some(suggestion))
                .see("found", *span)
                .see("value", at.value.span),
        )
    }
}

fn is_source(kind: &str) -> bool {
    !matches!(kind, "Kustomization" | "HelmRelease")
}

/// The objects of that kind and name in any namespace, anywhere in the repository.
fn namesakes<'a>(scope: &Scope<'a>, wanted: Id) -> impl Iterator<Item = Applied<'a>> {
    let kinds = scope.world.by_kind().iter().filter(move |all| {
        all[0].object.id.kind == wanted.kind && all[0].object.id.group.ends_with("fluxcd.io")
    });
    kinds.flatten().copied().filter(move |other| other.object.id.name == wanted.name)
}

fn is_made_elsewhere(scope: &Scope, holder: Applied, wanted: Id) -> bool {
    let (world, fleet) = (scope.world, scope.world.fleet);
    let makers = |group, kind| {
        world.of_kind(group, kind).iter().filter(|maker| maker.by.cluster == holder.by.cluster)
    };
    let is_open = |namespace: &str| namespace.is_empty() || is_templated(namespace);
    let cluster = fleet.cluster_of(holder.by);
    let members = fleet.members(cluster);
    let could_be_it = |other: Applied| {
        let (namespace, theirs) = (other.object.id.namespace, fleet.cluster_of(other.by));
        let is_another_root = !cluster.bootstrapped
            && !theirs.dormant
            && path::parent(&theirs.name) != path::parent(&cluster.name)
            && !theirs.name.split('/').any(|folder| folder == "clusters");
        let is_placed_later = is_open(namespace) || is_open(wanted.namespace);
        match members {
            // Without a controller in sight, nothing says where the two end up.
            [only] if only.spec.is_none() => true,
            // Without a bootstrap in git, other folders may be synced to the same cluster.
            [first, ..] if first.spec.is_none() || is_another_root => {
                is_placed_later || namespace == wanted.namespace
            }
            _ => is_placed_later && other.by.cluster == holder.by.cluster,
        }
    };
    [wanted.name, wanted.namespace].into_iter().any(is_templated)
        || wanted.name == "flux-system" && ["flux-system", ""].contains(&wanted.namespace)
        || fleet.hints.is_external(wanted)
        || makers("fluxcd.controlplane.io", "ResourceSet")
            .any(|set| set.object.node.span.text().contains(wanted.name))
        || wanted.kind == "ExternalArtifact"
            && makers("source.extensions.fluxcd.io", "ArtifactGenerator").next().is_some()
        || namesakes(scope, wanted).any(could_be_it)
}

/// A dependency that git holds for another cluster or for none, where all of this cluster is seen.
fn unapplied(scope: &Scope, holder: Applied, reference: &Node, wanted: Id) -> Option<Evidence> {
    let fleet = scope.world.fleet;
    let is_it = |other: &Applied| {
        other.by.cluster != holder.by.cluster
            && ["", wanted.namespace].contains(&other.object.id.namespace)
    };
    let found = namesakes(scope, wanted).find(is_it)?;
    let is_switched_off = fleet.snapshot.file(found.object.span().path());
    let is_switched_off = is_switched_off.and_then(|file| fleet.inventory.commented_out(file));
    let is_all_seen = || {
        let mut unseen =
            fleet.members(fleet.cluster_of(holder.by)).iter().flat_map(|it| &it.unseen);
        unseen
            .all(|unseen| fleet.snapshot.file(unseen.span.path()).is_some_and(flux::is_placeholder))
    };
    let evidence = Evidence::at(reference.entry("name")?.span()).with("wanted", wanted);
    (is_switched_off.is_some() || is_all_seen())
        .then(|| evidence.see("unapplied", found.object.span()).see("comment", is_switched_off))
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DependencyCycle {}

type Graph<'a> = BTreeMap<Id, (Applied<'a>, Vec<(Id, Span)>)>;

impl DependencyCycle {
    pub(super) fn run<'a>(&self, scope: &Scope<'a>) -> Vec<Hit<'a>> {
        let mut graphs: BTreeMap<_, Graph> = BTreeMap::new();
        for own in scope.objects() {
            let needs = own
                .object
                .node
                .items_at("spec.dependsOn")
                .iter()
                .map(|item| (flux::dependency(own.object, item), item.span.first_line()));
            graphs
                .entry((own.by.cluster, own.by.destination))
                .or_default()
                .insert(own.object.id, (own, needs.collect()));
        }
        // With `wait`, a Kustomization is not ready until all that it applies is.
        for child in scope.objects() {
            let wait = |spec: &Object| {
                spec.node.entry_at("spec.wait").filter(|entry| {
                    entry.value.boolean() == Some(true) && spec.id != child.object.id
                })
            };
            let Some((parent, wait)) = child.by.spec.and_then(|spec| Some((spec.id, wait(&spec)?)))
            else {
                continue;
            };
            if let Some((_, needs)) = graphs
                .get_mut(&(child.by.cluster, child.by.destination))
                .and_then(|graph| graph.get_mut(&parent))
            {
                needs.push((child.object.id, wait.span()));
            }
        }
        graphs.values().flat_map(cycles).collect()
    }
}

/// Depth first, without recursion: a chain may be thousands long.
fn cycles<'a>(graph: &Graph<'a>) -> Vec<Hit<'a>> {
    let (mut hits, mut seen, mut done) = (Vec::new(), FxHashSet::default(), FxHashSet::default());
    for &start in graph.keys() {
        let mut trail = if seen.insert(start) { vec![(start, 0)] } else { Vec::new() };
        while let Some((id, taken)) = trail.last_mut() {
            let Some(&(next, _)) = graph[id].1.get(*taken) else {
                done.insert(*id);
                trail.pop();
                continue;
            };
            *taken += 1;
            if graph.contains_key(&next) && seen.insert(next) {
                trail.push((next, 0));
            } else if seen.contains(&next) && !done.contains(&next) {
                let links: Vec<_> = trail
                    .iter()
                    .skip_while(|(id, _)| *id != next)
                    .map(|(id, taken)| (*id, graph[id].1[taken - 1].1))
                    .collect();
                let chain: Vec<_> =
                    links.iter().map(|(id, _)| id.name).chain([next.name]).collect();
                let (blamed, at) = *links
                    .iter()
                    .find(|(_, at)| !at.text().starts_with("wait"))
                    .unwrap_or(&links[0]);
                let evidence = Evidence::at(at).with("chain", chain.join(" -> "));
                hits.push(Hit::on(
                    graph[&blamed].0,
                    links.iter().fold(evidence, |evidence, (_, at)| evidence.see("link", *at)),
                ));
                // One cycle through an object is enough to name.
                done.extend(links.iter().map(|(id, _)| *id));
            }
        }
    }
    hits
}
