//! Admission control may give Kustomizations variables that git does not show.

use super::KUSTOMIZE_GROUP;
use crate::deploy::{Deployment, FaultKind};
use crate::kube::Object;
use crate::yaml::Node;

/// Its webhook comes out of a chart, so only the release is seen.
const CHART: &str = "kustomize-mutating-webhook";

/// In a cluster that adds variables on admission, any variable may be defined.
pub(in crate::deploy) fn excuse_injected(cluster: &mut [Deployment]) {
    let is_undefined = |kind: FaultKind| {
        matches!(kind, FaultKind::VariableUndefined | FaultKind::VariableInSchema)
    };
    if cluster.iter().flat_map(|by| &by.faults).any(|fault| is_undefined(fault.kind))
        && cluster.iter().flat_map(|by| &by.objects).any(adds_variables)
    {
        cluster.iter_mut().for_each(|by| by.faults.retain(|fault| !is_undefined(fault.kind)));
    }
}

fn adds_variables(object: &Object) -> bool {
    let sets_them =
        |node: Option<&Node>| node.is_some_and(|it| it.span.text().contains("postBuild"));
    let node = &object.node;
    match object.id.kind {
        "HelmRelease" => ["metadata.name", "spec.chart.spec.chart", "spec.chartRef.name"]
            .iter()
            .any(|field| node.text_at(field).contains(CHART)),
        "MutatingWebhookConfiguration" => (node.items_at("webhooks").iter())
            .flat_map(|webhook| webhook.items_at("rules"))
            .flat_map(|rule| rule.items_at("apiGroups"))
            .any(|group| group.text() == Some(KUSTOMIZE_GROUP)),
        "MutatingAdmissionPolicy" | "MutatingPolicy" => sets_them(node.at("spec.mutations")),
        // Kyverno's, and then Gatekeeper's.
        "ClusterPolicy" | "Policy" => {
            node.items_at("spec.rules").iter().any(|rule| sets_them(rule.get("mutate")))
        }
        "Assign" | "ModifySet" => sets_them(node.at("spec.location")),
        _ => false,
    }
}
