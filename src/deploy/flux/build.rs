//! kustomize-controller's way from a Kustomization to its objects, in the controller's order.

use super::artifact::{Artifact, Hidden, Place, resolve};
use super::{ClusterState, substitute, switch};
use crate::deploy::inventory::feeds_a_secret;
use crate::deploy::kustomization::Kustomization;
use crate::deploy::{Context, Deployment, FaultKind};
use crate::kube::Object;
use crate::kustomize::{self, Input, Role};
use crate::repo::{File, FileKind, Lookup, path};
use crate::text::{Evidence, Span, arena, is_templated};
use crate::yaml::{Entry, Node};

pub(in crate::deploy) fn deploy(
    context: &Context,
    cluster: &ClusterState,
    object: &Object,
    deployment: &mut Deployment,
) {
    let Some(spec) = object.node.at("spec") else { return };
    if let Some(remote) = spec.at("kubeConfig") {
        let name =
            remote.at("secretRef.name").or(remote.at("configMapRef.name")).and_then(Node::text);
        deployment.destination =
            arena::text(&format!("{}/{}", object.id.namespace, name.unwrap_or("")));
    }
    let Some((artifact, folder, named_at)) = find_folder(context, cluster, object, deployment)
    else {
        deployment.fragments.extend(kustomize::fragments(spec.items_at("patches")));
        return;
    };
    deployment.folders.push((folder, named_at));
    build(context, &artifact, spec, deployment);
    check_inputs(&artifact, deployment);
    check_charts(deployment);
    check_decryption(context, object, deployment);
    substitute::apply(cluster, object, deployment);
    add_common_metadata(spec, deployment);
    deployment.settle_namespaces("");
    deployment.artifact = Some(artifact);
}

fn add_common_metadata(spec: &Node, deployment: &mut Deployment) {
    let Some(common) = spec.at("commonMetadata") else { return };
    for place in ["annotations", "labels"] {
        for entry in common.entries_at(place) {
            for object in &mut deployment.objects {
                object.node = object.node.with_below(&["metadata", place], *entry);
            }
        }
    }
}

fn find_folder(
    context: &Context,
    cluster: &ClusterState,
    object: &Object,
    deployment: &mut Deployment,
) -> Option<(Artifact, &'static str, Span)> {
    let written = object.node.text_at("spec.path");
    let named_at = object.node.at("spec.path").map_or(object.span(), |node| node.span);
    let Some(reference) = object.node.at("spec.sourceRef") else {
        deployment.cannot_see("source", named_at);
        return None;
    };
    let (source, artifact) = resolve(context, cluster, object, reference);
    deployment.source = source;
    let mut artifact = artifact.inspect_err(|what| deployment.cannot_see(what, named_at)).ok()?;
    artifact.find_root(context.snapshot, object);
    let wanted = match artifact.place_of(written) {
        Place::Here(wanted) => wanted,
        Place::Nowhere if !is_templated(written) => {
            deployment.fault(FaultKind::PathMissing, Evidence::at(named_at).with("path", written));
            return None;
        }
        Place::Nowhere | Place::Assembled => {
            deployment.cannot_see("generated artifact", named_at);
            return None;
        }
    };
    match context.snapshot.lookup(&wanted) {
        _ if is_templated(written) => deployment.cannot_see("path with a variable", named_at),
        Lookup::Folder(folder) if !(artifact.is_guess && folder.is_empty()) => {
            match artifact.hides_folder(context.snapshot, folder) {
                Some(hidden) => hidden_fault(hidden, folder, named_at, deployment),
                None if folder == wanted => return Some((artifact, folder, named_at)),
                None => deployment
                    .fault(FaultKind::InputIsLink, Evidence::at(named_at).with("path", wanted)),
            }
        }
        Lookup::Unseen => deployment.cannot_see("submodule", named_at),
        _ if artifact.is_guess => deployment.cannot_see("source", named_at),
        _ if artifact.includes.is_some() => {
            deployment.cannot_see("path in another repository", named_at)
        }
        found => {
            let near = match found {
                Lookup::File(file) => Some(file.folder().to_owned()),
                _ => context
                    .snapshot
                    .near_path(&wanted)
                    .filter(|near| context.snapshot.is_folder(near)),
            };
            let near = near.filter(|_| artifact.copies.is_none());
            let near = near.map(|near| format!("./{}", path::relative(&near, artifact.root)));
            let evidence =
                Evidence::at(named_at).with("path", written).with_some("suggestion", near);
            deployment.fault(FaultKind::PathMissing, evidence);
        }
    }
    None
}

fn build(context: &Context, artifact: &Artifact, spec: &Node, deployment: &mut Deployment) {
    let (folder, named_at) = deployment.folders[0];
    let file = visible_kustomization(context, artifact, folder);
    let mut kustomization = match file.map(File::parsed) {
        Some(parsed) if parsed.error.is_some() => {
            return deployment.take(context.builder.build(folder));
        }
        Some(parsed) => Kustomization::as_written(
            *parsed.documents.first().unwrap_or(&Node::map(&[], named_at)),
        ),
        None => {
            let mut listing = Vec::new();
            list(context, artifact, folder, &mut listing);
            let entry = |found: &&'static str| {
                Node::string(path::below(found, folder).unwrap_or(found), named_at)
            };
            Kustomization::generated(Node::list(
                &listing.iter().map(entry).collect::<Vec<_>>(),
                named_at,
            ))
        }
    };
    // Flux reads the file into a struct and writes it out again.
    for entry in
        kustomization.node().entries().iter().filter(|entry| !kustomize::is_known_field(entry.key))
    {
        kustomization.remove(entry.key);
        let near = kustomize::nearest_field(entry.key);
        deployment.fault(
            FaultKind::KeyDropped,
            Evidence::at(entry.key_span).with("key", entry.key).with_some("suggestion", near),
        );
    }
    kustomization.set("namespace", spec.at("targetNamespace"));
    kustomization.take_common(context, folder, spec);
    kustomization.replace_named("images", spec.items_at("images"));

    // Unlike kustomize, Flux accepts a kustomization with nothing in it.
    let has_content =
        |entry: &Entry| !matches!(entry.key, "apiVersion" | "kind") && !entry.value.is_empty();
    if kustomization.node().entries().iter().any(has_content) {
        kustomization.build(context, folder, deployment);
    }
    if let Some(file) = file.filter(|file| deployment.input(file.path).is_none()) {
        deployment.read(file, Role::Kustomization, None);
    }
}

fn visible_kustomization(
    context: &Context,
    artifact: &Artifact,
    folder: &str,
) -> Option<&'static File> {
    context.builder.file_in(folder).filter(|file| artifact.hides(file.path, false).is_none())
}

/// What Flux lists where a folder has no kustomization: YAML files, and folders that have one.
fn list(context: &Context, artifact: &Artifact, folder: &str, listing: &mut Vec<&'static str>) {
    for child in context.snapshot.children(folder) {
        match context.snapshot.file(child) {
            Some(file)
                if file.kind == FileKind::Regular
                    && path::is_yaml(child)
                    && artifact.hides(child, false).is_none() =>
            {
                listing.push(child)
            }
            Some(_) => {}
            None if visible_kustomization(context, artifact, child).is_some() => {
                listing.push(child)
            }
            None => list(context, artifact, child, listing),
        }
    }
}

/// The build saw the whole repository; the controller sees only the artifact.
fn check_inputs(artifact: &Artifact, deployment: &mut Deployment) {
    if let Some(span) = artifact.includes {
        let before = deployment.build_faults.len();
        deployment.build_faults.retain(|fault| fault.kind != kustomize::FaultKind::MissingFile);
        if deployment.build_faults.len() < before {
            deployment.cannot_see("path in another repository", span);
        }
    }
    let is_hidden = |span: Span| artifact.hides(span.path(), false).is_some();
    for input in deployment.inputs.clone() {
        let Some(listed_at) = input.listed_at else { continue };
        match artifact.hides(input.file.path, false) {
            _ if input.through_link => deployment.fault(
                FaultKind::InputIsLink,
                Evidence::at(listed_at).with("path", input.file.path),
            ),
            // The build stops at the first hidden file of a chain.
            Some(hidden) if !is_hidden(listed_at) => {
                hidden_fault(hidden, input.file.path, listed_at, deployment)
            }
            _ => {}
        }
    }
}

fn hidden_fault(hidden: Hidden, place: &str, needed_at: Span, deployment: &mut Deployment) {
    let (kind, evidence) = match hidden {
        Hidden::At(span) => (FaultKind::InputIgnored, Evidence::at(span).see("needed", needed_at)),
        Hidden::ByDefault(line) => {
            (FaultKind::InputExcludedByDefault, Evidence::at(needed_at).with("pattern", line))
        }
    };
    deployment.fault(kind, evidence.with("path", place));
}

/// Flux runs kustomize without `--enable-helm`.
fn check_charts(deployment: &mut Deployment) {
    for chart in deployment.unseen.iter().filter(|unseen| unseen.what == "Helm chart") {
        let reason = "Flux does not inflate `helmCharts`; a chart takes a HelmRelease";
        let evidence = Evidence::at(chart.span.first_line()).with("reason", reason);
        let fault = kustomize::Fault { kind: kustomize::FaultKind::Invalid, evidence };
        deployment.build_faults.push(fault);
    }
}

fn check_decryption(context: &Context, spec: &Object, deployment: &mut Deployment) {
    if spec.node.at("spec.decryption").is_some() {
        return;
    }
    let object_fault = |object: &Object| {
        let sops = object.node.entry("sops").filter(|sops| sops.value.at("mac").is_some())?;
        // The SOPS operator's own kind is decrypted in the cluster.
        (object.id.kind != "SopsSecret" && switch(object, "decrypt", "disabled").is_none())
            .then(|| (FaultKind::NotDecrypted, Evidence::at(sops.span()).with("object", object.id)))
    };
    let input_fault = |input: &Input| {
        let at = input.listed_at.filter(|_| input.role == Role::Data)?;
        (feeds_a_secret(context.snapshot, at) && input.file.text().contains("ENC[AES256_GCM,"))
            .then(|| (FaultKind::InputNotDecrypted, Evidence::at(at).with("path", input.file.path)))
    };
    let objects = deployment.objects.iter().filter_map(object_fault);
    let faults: Vec<_> = objects.chain(deployment.inputs.iter().filter_map(input_fault)).collect();
    for (kind, evidence) in faults {
        deployment.fault(kind, evidence.see("deployment", spec.span()));
    }
}
