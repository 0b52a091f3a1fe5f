//! The repo server's way from an Application's sources to its objects.

use super::{THIS_REPOSITORY, directory, sources};
use crate::deploy::inventory::is_chart;
use crate::deploy::kustomization::Kustomization;
use crate::deploy::unapplied::is_simply_missing;
use crate::deploy::unclaimed::is_post_renderer;
use crate::deploy::{Context, Deployment, FaultKind};
use crate::glob::{Dialect, Glob};
use crate::kube::Object;
use crate::kustomize::{self, Role};
use crate::repo::{File, Lookup, path};
use crate::text::{Evidence, arena, is_templated};
use crate::yaml::{Entry, Node};

pub(in crate::deploy) fn deploy(
    context: &Context,
    application: &Object,
    deployment: &mut Deployment,
) {
    let Some(spec) = application.node.at("spec") else { return };
    match spec.at("destination.name").or(spec.at("destination.server")).and_then(Node::text) {
        None | Some("in-cluster") => {}
        Some(server) if server.starts_with("https://kubernetes.default.svc") => {}
        // Two templates with one text may still mean different clusters.
        Some(unknown) if is_templated(unknown) => {
            deployment.destination = arena::text(&format!("{unknown} of {}", application.id.name));
        }
        Some(remote) => deployment.destination = remote,
    }
    for source in sources(spec) {
        let folder = find_folder(context, source, deployment);
        let source = folder.map_or(*source, |folder| {
            with_overrides(context, source, folder, application, deployment)
        });
        check_one_tool(&source, deployment);
        check_value_files(context, spec, &source, folder, deployment);
        match folder {
            Some(folder) => render(context, &source, folder, deployment),
            None => deployment
                .fragments
                .extend(kustomize::fragments(source.items_at("kustomize.patches"))),
        }
    }
    deployment.settle_namespaces(spec.text_at("destination.namespace"));
    check_generate_paths(application, deployment);
}

fn locate(context: &Context, source: &Node) -> Result<(), &'static str> {
    match source.text_at("repoURL") {
        THIS_REPOSITORY => Ok(()),
        url => context.origin.locate(url, source.text_at("targetRevision")),
    }
}

fn find_folder(
    context: &Context,
    source: &Node,
    deployment: &mut Deployment,
) -> Option<&'static str> {
    if let Some(chart) = source.at("chart") {
        deployment.cannot_see("Helm chart", chart.span);
        return None;
    }
    let named = source.at("path")?;
    let written = named.text()?;
    locate(context, source).inspect_err(|what| deployment.cannot_see(what, named.span)).ok()?;
    match path::join("", written).map(|wanted| context.snapshot.lookup(&wanted)) {
        _ if is_templated(written) => deployment.cannot_see("path with a variable", named.span),
        Some(Lookup::Folder(folder)) => {
            deployment.folders.push((folder, named.span));
            return Some(folder);
        }
        Some(Lookup::Unseen) => deployment.cannot_see("submodule", named.span),
        _ => {
            let wanted = path::clamp(written);
            let near = context
                .snapshot
                .near_path(&wanted)
                .or(Some(wanted))
                .filter(|near| context.snapshot.is_folder(near));
            let evidence =
                Evidence::at(named.span).with("path", written).with_some("suggestion", near);
            deployment.fault(FaultKind::PathMissing, evidence);
        }
    }
    None
}

/// `.argocd-source.yaml` files in the folder beat what the Application says.
fn with_overrides(
    context: &Context,
    source: &Node,
    folder: &str,
    application: &Object,
    deployment: &mut Deployment,
) -> Node {
    let names =
        [".argocd-source.yaml".to_owned(), format!(".argocd-source-{}.yaml", application.id.name)];
    let files = names.iter().filter_map(|name| context.snapshot.file(&path::child(folder, name)));
    files.fold(*source, |source, file| {
        deployment.read(file, Role::Patch, None);
        file.parsed().documents.first().map_or(source, |overrides| source.merged(overrides))
    })
}

/// Argo CD removes a block that holds only defaults, and then detects the tool again.
fn settings_for(source: &Node, tool: &str) -> Option<&'static Entry> {
    let is_set = |entry: &Entry| !entry.value.is_empty() && entry.value.boolean() != Some(false);
    let has_content = |entry: &Entry| {
        is_set(entry) && (entry.key != "jsonnet" || entry.value.entries().iter().any(is_set))
    };
    source.entry(tool).filter(|block| block.value.entries().iter().any(has_content))
}

fn check_one_tool(source: &Node, deployment: &mut Deployment) {
    // An empty `plugin` is not removed.
    let plugin = source.entry("plugin").filter(|block| block.value.is_map());
    let others = ["helm", "kustomize", "directory"].map(|tool| settings_for(source, tool));
    let mut blocks = plugin.into_iter().chain(others.into_iter().flatten());
    if let (Some(first), Some(second)) = (blocks.next(), blocks.next()) {
        let evidence =
            Evidence::at(second.key_span).with("key", second.key).with("other", first.key);
        deployment.fault(FaultKind::SeveralTools, evidence.see("other", first.key_span));
    }
}

fn render(context: &Context, source: &Node, folder: &'static str, deployment: &mut Deployment) {
    let named_at = source.at("path").map_or(source.span, |node| node.span);
    let block = |tool| settings_for(source, tool);
    match context.builder.file_in(folder) {
        // Most plugins wrap kustomize, so its build is the best account of what they apply.
        file if source.get("plugin").is_some() => {
            if file.is_some() && !is_post_renderer(context.snapshot, folder) {
                deployment.take(context.builder.build(folder));
                // A plugin may decrypt or render a file into its folder first.
                deployment.build_faults.retain(|fault| {
                    !is_simply_missing(fault)
                        || path::parent(fault.evidence.span.path()) != folder
                        || fault.evidence.fact("entry").is_some_and(|it| it.contains(".."))
                });
            }
            deployment.cannot_see("plugin", named_at)
        }
        _ if block("helm").is_some() => deployment.cannot_see("Helm chart", named_at),
        _ if block("directory").is_some() => {
            directory::read(context, block("directory"), folder, named_at, deployment)
        }
        Some(file) => build(context, source.at("kustomize"), file, folder, deployment),
        None if block("kustomize").is_some() => {
            let evidence = Evidence::at(named_at).with("entry", folder);
            deployment
                .build_faults
                .push(kustomize::Fault { kind: kustomize::FaultKind::NoKustomization, evidence });
        }
        None if is_chart(context.snapshot, folder) => deployment.cannot_see("Helm chart", named_at),
        None => directory::read(context, None, folder, named_at, deployment),
    }
}

fn build(
    context: &Context,
    options: Option<&Node>,
    file: &'static File,
    folder: &str,
    deployment: &mut Deployment,
) {
    let (Some(options), [written, ..]) = (options, file.parsed().documents.as_slice()) else {
        return deployment.take(context.builder.build(folder));
    };
    let mut kustomization = Kustomization::as_written(*written);
    kustomization.set("namespace", options.at("namespace"));
    kustomization.take_common(context, folder, options);
    kustomization.replace_named(
        "images",
        &options.items_at("images").iter().filter_map(image_entry).collect::<Vec<_>>(),
    );
    let count = |item: &Node| {
        item.get("count").map_or(*item, |count| {
            item.with(Entry::new("count", Node::plain(count.text().unwrap_or(""), count.span)))
        })
    };
    kustomization.replace_named(
        "replicas",
        &options.items_at("replicas").iter().map(count).collect::<Vec<_>>(),
    );
    kustomization.merge("commonAnnotations", options.entries_at("commonAnnotations"));
    match options.at("commonLabels") {
        Some(pairs) if options.is_true_at("labelWithoutSelector") => {
            let templates = options
                .at("labelIncludeTemplates")
                .map(|flag| Entry::new("includeTemplates", *flag));
            let entries: Vec<_> =
                std::iter::once(Entry::new("pairs", *pairs)).chain(templates).collect();
            kustomization.append("labels", &[Node::map(&entries, pairs.span)]);
        }
        _ => kustomization.merge("commonLabels", options.entries_at("commonLabels")),
    }
    kustomization.build(context, folder, deployment);
    if deployment.input(file.path).is_none() {
        deployment.read(file, Role::Kustomization, None);
    }
}

/// `[old=]new[:tag|@digest]` as an item of a kustomization's `images`.
fn image_entry(image: &Node) -> Option<Node> {
    let text = image.text()?;
    let (old, new) = text.split_once('=').map_or((None, text), |(old, new)| (Some(old), new));
    let (new, digest) =
        new.split_once('@').map_or((new, None), |(new, digest)| (new, Some(digest)));
    let (new, tag) = new
        .rsplit_once(':')
        .filter(|(_, tag)| !tag.contains('/'))
        .map_or((new, None), |(new, tag)| (new, Some(tag)));
    let fields = [
        ("name", old.or(Some(new))),
        ("newName", old.and(Some(new))),
        ("newTag", tag),
        ("digest", digest),
    ];
    let entries = fields
        .into_iter()
        .filter_map(|(key, text)| Some(Entry::new(key, Node::string(text?, image.span))));
    Some(Node::map(&entries.collect::<Vec<_>>(), image.span))
}

fn check_value_files(
    context: &Context,
    spec: &Node,
    source: &Node,
    folder: Option<&str>,
    deployment: &mut Deployment,
) {
    for item in source.items_at("helm.valueFiles") {
        let written = item.text().unwrap_or("");
        let missing =
            |near| Evidence::at(item.span).with("path", written).with_some("suggestion", near);
        let (base, rest) = match written.split_once('/') {
            _ if is_templated(written) || written.contains("://") => continue,
            Some((first, rest)) if first.starts_with('$') => {
                let names = || sources(spec).iter().map(|other| other.text_at("ref"));
                match names().position(|name| name == &first[1..]) {
                    Some(at) => (locate(context, &sources(spec)[at]).ok().map(|()| ""), rest),
                    None if names().any(is_templated) || first.starts_with("$KUBE_") => continue,
                    None => {
                        let near = names().find(|name| !name.is_empty());
                        let evidence = missing(near.map(|name| format!("${name}/{rest}")));
                        deployment.fault(FaultKind::ValueFileMissing, evidence);
                        continue;
                    }
                }
            }
            Some(("", rest)) => (folder.map(|_| ""), rest),
            _ => (folder, written),
        };
        let Some(base) = base.filter(|_| !rest.contains(['*', '$', '['])) else { continue };
        let wanted = path::join(base, rest);
        match wanted.as_ref().map(|wanted| context.snapshot.lookup(wanted)) {
            Some(Lookup::File(file)) => deployment.read(file, Role::Data, Some(item.span)),
            Some(Lookup::Unseen) => {}
            _ if source.is_true_at("helm.ignoreMissingValueFiles") => {}
            _ => {
                let prefix = &written[..written.len() - rest.len()];
                let near = wanted.and_then(|wanted| context.snapshot.near_path(&wanted));
                let near = near.map(|near| format!("{prefix}{}", path::relative(&near, base)));
                deployment.fault(FaultKind::ValueFileMissing, missing(near));
            }
        }
    }
}

/// Argo CD keeps its cached manifests when a commit touches nothing that the annotation lists.
fn check_generate_paths(application: &Object, deployment: &mut Deployment) {
    let Some(annotation) = application.annotation("argocd.argoproj.io/manifest-generate-paths")
    else {
        return;
    };
    let Some(text) = annotation.value.text().filter(|text| !text.is_empty() && !is_templated(text))
    else {
        return;
    };
    let mut listed = Vec::new();
    for entry in text.split(';').map(str::trim).filter(|entry| !entry.is_empty()) {
        match entry.strip_prefix('/') {
            Some(from_root) => listed.push(path::clamp(from_root)),
            None if deployment.folders.is_empty() => listed.push(path::clamp(entry)),
            None => listed.extend(
                deployment.folders.iter().filter_map(|(folder, _)| path::join(folder, entry)),
            ),
        }
    }
    let globs: Vec<_> =
        listed.iter().filter_map(|entry| Glob::new(entry, Dialect::GoPath).ok()).collect();
    let is_covered = |file: &str| {
        listed.iter().any(|entry| path::below(file, entry).is_some())
            || globs.iter().any(|glob| glob.matches(file))
    };
    if let Some(input) =
        deployment.inputs.iter().find(|input| !is_covered(input.file.path)).copied()
    {
        let was_meant_from_root = |entry: &&str| {
            let place = path::clamp(entry);
            !place.is_empty() && path::below(input.file.path, &place).is_some()
        };
        let evidence = Evidence::at(annotation.span()).with("path", input.file.path);
        let evidence = match text.split(';').map(str::trim).find(was_meant_from_root) {
            Some(entry) => evidence.with("relative", entry),
            None => evidence.with("entry", format!("/{}", input.file.folder())),
        };
        deployment.fault(FaultKind::OutsideGeneratePaths, evidence.see("needed", input.listed_at));
    }
}
