//! Which Flux release a cluster runs.

use std::fmt;

use super::entry::instance_of;
use crate::deploy::{Deployment, Hints, Tool};
use crate::kube::Object;
use crate::text::Span;

#[derive(Clone, Copy, Debug)]
pub struct Version {
    /// Major and minor.
    pub number: (u32, u32),
    pub span: Span,
}

impl Version {
    /// `v2.7.3`, `2.7` or `2.7.x`. A wider range names no one release.
    pub fn parse(text: &str) -> Option<(u32, u32)> {
        let mut parts = text.trim_start_matches(['v', '~']).split('.');
        Some((parts.next()?.parse().ok()?, parts.next()?.parse().ok()?))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}.{}", self.number.0, self.number.1)
    }
}

pub(in crate::deploy) fn version_of(
    hints: &Hints,
    cluster: &str,
    installer: &[Object],
    deployments: &[Deployment],
) -> Option<Version> {
    let hinted = hints.cluster(cluster).and_then(|(hint, span)| {
        Some(Version { number: Version::parse(hint.flux_version.as_ref()?)?, span: *span })
    });
    let stated = |object: &Object| {
        let is_flux = || {
            object
                .label("app.kubernetes.io/part-of")
                .is_some_and(|label| label.value.text() == Some("flux"))
        };
        let node = match object.id.kind {
            "Namespace" | "Deployment" if is_flux() => {
                object.label("app.kubernetes.io/version")?.value
            }
            _ => *instance_of(object)?.at("distribution.version")?,
        };
        Some(Version { number: Version::parse(node.text()?)?, span: node.span })
    };
    let members = deployments
        .iter()
        .filter(|member| member.tool != Tool::Unknown && member.destination.is_empty());
    hinted.or_else(|| members.flat_map(|member| &member.objects).chain(installer).find_map(stated))
}
