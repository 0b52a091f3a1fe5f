//! Named checks: what a path and a predicate cannot say. Each gives evidence; rules give the words.

mod argocd;
mod builds;
mod changes;
mod comments;
mod deployments;
mod files;
mod flagger;
mod keys;
mod kubefed;
mod live;
mod patterns;
mod references;
mod removals;
mod unlisted;

pub(super) use comments::Suppressions;
pub use keys::prefix_of;

use schemars::JsonSchema;
use serde::Deserialize;

use super::World;
use super::language::{Selector, Subject};
use crate::deploy::{Applied, Deployment};
use crate::finding::Severity;
use crate::text::Evidence;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(tag = "name", rename_all = "kebab-case")]
pub enum Check {
    /// A manifest cannot be read as YAML. Facts: `reason`, or `key` and related `first`.
    Yaml(files::Yaml),
    /// A manifest stands beside a kustomization that does not list it. Facts: `entry`. Related: `kustomization`.
    Unlisted(unlisted::Unlisted),
    /// A kustomization does not build.
    BuildFault(builds::BuildFault),
    /// An entry of a kustomization hits nothing in any build. Facts: `wanted`, perhaps `nearest`, `part` and `suggestion`.
    MissedAim(builds::MissedAim),
    /// Something goes wrong between a Kustomization or Application and its objects.
    DeployFault(deployments::DeployFault),
    /// Two deployments apply one object to one cluster. Facts: `other`. Related: `own`, `other`.
    AppliedTwice(deployments::AppliedTwice),
    /// A suspended Flux object holds up more than itself. Facts: `other`. Related: `other`.
    SuspendHolds(deployments::SuspendHolds),
    /// A reference has no target, and a near one shows that it was meant to. Facts: `wanted`, `found`, `suggestion`. Related: `found`.
    Reference(references::Reference),
    /// `dependsOn` leads back to where it started. Facts: `chain`. Related: `link`.
    DependencyCycle(references::DependencyCycle),
    /// A pattern matches nothing. Facts: `pattern`, perhaps `suggestion` and `reason`.
    Pattern(patterns::Pattern),
    /// An entry of Argo CD's `ignoreDifferences` has no effect. Facts: perhaps `nearest`, `suggestion`.
    IgnoreDifferences(argocd::IgnoreDifferences),
    /// A key is close to a known one. Facts: `key`, perhaps `suggestion`.
    NearKey(keys::NearKey),
    /// A key's prefix is not one of those allowed. Facts: `key`, `prefix`, perhaps `suggestion`.
    Prefix(keys::Prefix),
    /// Flagger copies an annotation of a Canary's target to the primary. Facts: `key`, `lasting` or `passing`. Related: `canary`.
    CanaryCopy(flagger::CanaryCopy),
    /// A Canary's target has no selector label that Flagger can use. Facts: `labels`. Related: `canary`.
    CanarySelector(flagger::CanarySelector),
    /// A KubeFed override leads to no place in the template. Facts: `missing`.
    OverrideMisses(kubefed::OverrideMisses),
    /// The change has objects deleted. Facts: `lost`, perhaps `successor` and `other`. Related: `setting`, `listed`, `lost`.
    Deleted(changes::Deleted),
    /// The change alters a field of an object that is updated in place. Facts: `field`. Related: `before`, `force`.
    Changed(changes::Changed),
    /// The change edits an object that something holds still. Facts: `field`. Related: `hold`.
    EditHeld(changes::EditHeld),
    /// A condition held before the change and no longer does. Facts: `key`, `value`. Related: `before`.
    NoLonger(changes::NoLonger),
    /// The change removes a field, and git shows why that may not take. Facts: `field`, `type`, `patch`. Related: `before`, `evidence`.
    Removed(removals::Removed),
    /// A condition holds for the live object and not in git. Facts: `key`, `value`.
    LiveOnly(live::LiveOnly),
    /// Another manager holds a field of the live object that git lacks. Facts: `field`, `manager`, `type`, `patch`.
    LiveField(live::LiveField),
    /// A `gitops-lint:` comment does nothing. Facts: `named`, perhaps `suggestion` and `date`.
    Comment(comments::CommentProblem),
}

impl Check {
    pub(super) fn run<'a>(
        &self,
        scope: &Scope<'a>,
        suppressions: Option<&Suppressions>,
    ) -> Vec<Hit<'a>> {
        match self {
            Check::Yaml(check) => check.run(scope),
            Check::Unlisted(check) => check.run(scope),
            Check::BuildFault(check) => check.run(scope),
            Check::MissedAim(check) => check.run(scope),
            Check::DeployFault(check) => check.run(scope),
            Check::AppliedTwice(check) => check.run(scope),
            Check::SuspendHolds(check) => check.run(scope),
            Check::Reference(check) => check.run(scope),
            Check::DependencyCycle(check) => check.run(scope),
            Check::Pattern(check) => check.run(scope),
            Check::IgnoreDifferences(check) => check.run(scope),
            Check::NearKey(check) => check.run(scope),
            Check::Prefix(check) => check.run(scope),
            Check::CanaryCopy(check) => check.run(scope),
            Check::CanarySelector(check) => check.run(scope),
            Check::OverrideMisses(check) => check.run(scope),
            Check::Deleted(check) => check.run(scope),
            Check::Changed(check) => check.run(scope),
            Check::EditHeld(check) => check.run(scope),
            Check::NoLonger(check) => check.run(scope),
            Check::Removed(check) => check.run(scope),
            Check::LiveOnly(check) => check.run(scope),
            Check::LiveField(check) => check.run(scope),
            Check::Comment(check) => {
                suppressions.map_or(Vec::new(), |suppressions| check.run(suppressions))
            }
        }
    }

    /// It runs last, when it is known which comments were needed.
    pub(super) fn is_about_comments(&self) -> bool {
        matches!(self, Check::Comment(_))
    }

    /// It finds things only in some runs: those with a base commit or a cluster dump.
    pub fn needs_comparison(&self) -> bool {
        use Check::*;
        matches!(
            self,
            Deleted(_)
                | Changed(_)
                | EditHeld(_)
                | NoLonger(_)
                | Removed(_)
                | LiveOnly(_)
                | LiveField(_)
        )
    }
}

pub struct Hit<'a> {
    pub evidence: Evidence,
    /// `None` where it concerns a file and no object.
    pub subject: Option<Subject<'a>>,
    /// The most that it may weigh, where it looks meant.
    pub at_most: Option<Severity>,
}

impl<'a> Hit<'a> {
    pub(super) fn on(subject: impl Into<Subject<'a>>, evidence: Evidence) -> Hit<'a> {
        Hit { evidence, subject: Some(subject.into()), at_most: None }
    }

    fn in_file(evidence: Evidence) -> Hit<'a> {
        Hit { evidence, subject: None, at_most: None }
    }

    /// On the Kustomization or Application that declares a deployment.
    fn on_deployer(by: &'a Deployment, evidence: Evidence) -> Hit<'a> {
        let subject = by.spec.as_ref().map(|object| Applied { by, object }.into());
        Hit { evidence, subject, at_most: None }
    }

    /// Whether its place is a field of its object, wherever that was typed.
    pub(super) fn is_about_field(&self) -> bool {
        self.evidence.related.iter().any(|(role, _)| *role == "value")
    }
}

/// What one check of one rule looks at.
pub(super) struct Scope<'a> {
    pub world: &'a World<'a>,
    pub selectors: [&'a Selector; 2],
}

impl<'a> Scope<'a> {
    pub fn takes(&self, hit: &Hit) -> bool {
        self.selectors.iter().all(|selector| match hit.subject {
            Some(subject) => selector.takes(self.world, subject),
            None => selector.takes_file(hit.evidence.span.path()),
        })
    }

    /// The objects of the kinds that the rule is about. The rest of its `match` is tried on each hit.
    fn objects(&self) -> impl Iterator<Item = Applied<'a>> + use<'a> {
        let selectors = self.selectors;
        let kinds = self.world.by_kind().iter().filter(move |all| {
            selectors.iter().all(|selector| selector.takes_kind(all[0].object.id))
        });
        kinds.flatten().copied()
    }

    /// The same with patches on something unseen.
    fn subjects(&self) -> impl Iterator<Item = Subject<'a>> + use<'a> {
        let fragments = |by: &'a Deployment| {
            by.fragments
                .iter()
                .map(move |object| Subject { applied: Applied { by, object }, is_fragment: true })
        };
        self.objects().map(Subject::from).chain(self.deployments().iter().flat_map(fragments))
    }

    fn deployments(&self) -> &'a [Deployment] {
        &self.world.fleet.deployments
    }

    /// Each object of those kinds as it was and as it is, where the two differ.
    fn edits(&self) -> impl Iterator<Item = (Applied<'a>, Applied<'a>)> + use<'a> {
        let selectors = self.selectors;
        let edits = self.world.change.into_iter().flat_map(|change| change.edits());
        edits.filter(move |(_, after)| {
            selectors.iter().all(|selector| selector.takes_kind(after.object.id))
        })
    }
}
