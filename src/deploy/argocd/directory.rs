//! A source that is a plain folder of manifests.

use crate::deploy::inventory::objects_in;
use crate::deploy::{Context, Deployment, FaultKind, PatternRole, PatternUse};
use crate::glob::{self, Dialect, Glob};
use crate::kube::{self, Object};
use crate::kustomize::{self, FILE_NAMES, Role};
use crate::repo::{File, FileKind, Lookup, path};
use crate::text::{Evidence, Span, is_templated};
use crate::yaml::{Entry, Node, Reader};

const SKIP_MARKER: &str = "+argocd:skip-file-rendering";

pub(super) fn read(
    context: &Context,
    block: Option<&Entry>,
    folder: &str,
    named_at: Span,
    deployment: &mut Deployment,
) {
    let option =
        |name| block.and_then(|block| block.value.at(name)).filter(|node| !node.is_empty());
    let recurses = option("recurse").and_then(Node::boolean) == Some(true);
    let (include, exclude) = (option("include"), option("exclude"));
    if include.iter().chain(&exclude).any(|pattern| is_templated(pattern.text().unwrap_or(""))) {
        return deployment.cannot_see("pattern with a variable", named_at);
    }
    let all: Vec<&str> = context
        .snapshot
        .below(folder)
        .iter()
        .filter_map(|file| path::below(file.path, folder))
        .collect();
    let is_candidate = |name: &&str| (recurses || !name.contains('/')) && has_known_ending(name);
    let candidates: Vec<&str> = all.iter().copied().filter(is_candidate).collect();
    if let Some(include) = include {
        let mut uses =
            PatternUse::of(PatternRole::DirectoryInclude, include, Dialect::Argo, &candidates);
        if !recurses
            && all.iter().any(|name| name.contains('/') && matcher(Some(include), false)(name))
        {
            uses[0].miss = uses[0].miss.take().map(|miss| miss.with("needs-recurse", ""));
        }
        deployment.patterns.extend(uses);
    }
    deployment.patterns.extend(exclude.iter().flat_map(|exclude| {
        PatternUse::of(PatternRole::DirectoryExclude, exclude, Dialect::Argo, &all)
    }));

    let (is_included, is_excluded) = (matcher(include, true), matcher(exclude, false));
    let (taken, left_out): (Vec<&str>, Vec<&str>) =
        candidates.iter().filter(|name| !is_excluded(name)).partition(|name| is_included(name));
    let file_at = |name: &&str| match context.snapshot.lookup(&path::child(folder, name)) {
        Lookup::File(file) => Some(file),
        Lookup::Outside => context.snapshot.file(&path::child(folder, name)),
        _ => None,
    };
    // A nested kustomization with no kind is passed over like any YAML that is no manifest.
    let is_kustomization = |file: &&'static File| {
        let is_object = || {
            file.parsed()
                .documents
                .first()
                .is_some_and(|top| top.text_at("apiVersion").starts_with("kustomize.config.k8s.io"))
        };
        FILE_NAMES.contains(&file.name()) && (file.folder() == folder || is_object())
    };
    if let Some((block, file)) = block.zip(taken.iter().filter_map(file_at).find(is_kustomization))
    {
        let evidence =
            Evidence::at(block.key_span).with("path", file.path).see("kustomization", file.start());
        return deployment.fault(FaultKind::KustomizeSwitchedOff, evidence);
    }
    taken.iter().filter_map(file_at).for_each(|file| take(file, named_at, deployment));
    if let Some(include) = include.filter(|_| !taken.is_empty()) {
        let meant =
            left_out.iter().filter_map(|name| Some((meant_for(include, name)?, file_at(name)?)));
        // A root that leaves out its own file is applied by hand.
        for (evidence, file) in meant.filter(|(_, file)| file.path != include.span.path()) {
            if let Some(object) = objects_in(file).first() {
                deployment.fault(
                    FaultKind::IncludeLeavesOut,
                    evidence.with("path", file.path).see("manifest", object.span()),
                );
            }
        }
    }
}

fn has_known_ending(name: &str) -> bool {
    path::is_yaml(name) || name.ends_with(".json") || name.ends_with(".jsonnet")
}

/// The option of a source that leaves out the file `name`, and what it does.
pub fn why_not_read(
    source: &Node,
    name: &str,
    file: &File,
) -> Option<(Option<Span>, &'static str)> {
    let (include, exclude) = (source.at("directory.include"), source.at("directory.exclude"));
    if name.contains('/') && !source.is_true_at("directory.recurse") {
        Some((None, "reads no subfolder, since `directory.recurse` is off"))
    } else if !has_known_ending(name) {
        Some((None, "reads only .yaml, .yml, .json and .jsonnet files"))
    } else if matcher(exclude, false)(name) {
        Some((exclude.map(|pattern| pattern.span), "excludes it"))
    } else if !matcher(include, true)(name) {
        Some((include.map(|pattern| pattern.span), "does not include it"))
    } else {
        let marker = file.text().find(SKIP_MARKER)?;
        let span = file.source().ok()?.span(marker..marker + SKIP_MARKER.len());
        Some((Some(span), "skips a file that has this text"))
    }
}

/// A pattern that does not compile matches nothing.
fn matcher(pattern: Option<&Node>, when_absent: bool) -> impl Fn(&str) -> bool + use<> {
    let glob = pattern.map(|pattern| Glob::new(pattern.text().unwrap_or(""), Dialect::Argo).ok());
    move |name| {
        glob.as_ref()
            .map_or(when_absent, |glob| glob.as_ref().is_some_and(|glob| glob.matches(name)))
    }
}

/// The part of `include` that would take `name` if it were read as a shell or git would read it.
fn meant_for(include: &Node, name: &str) -> Option<Evidence> {
    let text = include.text()?;
    let mut parts = glob::alternatives(text);
    parts.retain(|(range, narrowed)| text[range.clone()] == *narrowed);
    parts.push((0..text.len(), text.to_owned()));
    let takes = |pattern: &str, name: &str| {
        Glob::new(pattern, Dialect::Argo).is_ok_and(|glob| glob.matches(name))
    };
    parts.into_iter().filter(|(_, part)| part.contains('*')).find_map(|(range, part)| {
        let mended = match part.strip_suffix(".yaml") {
            _ if part.contains("**/") => part.replace("**/*", "*").replace("**/", "*"),
            _ if !part.contains('/') && takes(&part, path::name(name)) => {
                format!("{{{part},*/{part}}}")
            }
            Some(stem) => format!("{stem}.{{yaml,yml}}"),
            None => return None,
        };
        // `**/app.yaml` was meant for a top-level `app.yaml`, and not for `root-app.yaml`.
        let is_meant =
            !part.contains("**/") || takes(&part.replace("**/", ""), name) || part.contains("**/*");
        (is_meant && takes(&mended, name)).then(|| {
            Evidence::at(include.span_inside(range))
                .with("pattern", &part)
                .with("suggestion", mended)
        })
    })
}

fn take(file: &'static File, named_at: Span, deployment: &mut Deployment) {
    let text = file.text();
    if file.path.ends_with(".jsonnet") || file.is_locked() {
        return deployment.cannot_see(
            if file.is_locked() { "encrypted file" } else { "Jsonnet file" },
            file.start(),
        );
    }
    if text.contains(SKIP_MARKER) {
        return;
    }
    let parsed = file.parsed();
    let stranger = parsed.documents.iter().position(|document| document.at("kind").is_none());
    let looks_like_manifest =
        || ["apiVersion:", "kind:", "metadata:"].iter().all(|key| text.contains(key));
    let is_clean = stranger.is_none() && parsed.error.is_none();
    // Argo CD passes over YAML that shows no sign of being a manifest.
    if !is_clean
        && stranger.unwrap_or(parsed.documents.len()) == 0
        && !looks_like_manifest()
        && file.source().is_ok()
        && file.kind != FileKind::Link
    {
        return;
    }
    deployment.read(file, Role::Resource, Some(named_at));
    for document in &parsed.documents {
        kube::flatten_lists(document, &mut |node| {
            deployment.objects.extend(Object::new(*node, Reader::Kubectl))
        });
    }
    let (kind, evidence) = match (&parsed.error, stranger) {
        (Some(error), _) => (kustomize::FaultKind::Unparsable, Evidence::at(error.span)),
        (None, Some(at)) => {
            let evidence = Evidence::at(parsed.documents[at].span.first_line())
                .with("reason", "it has no kind");
            (kustomize::FaultKind::NotAManifest, evidence.see("listed", named_at))
        }
        (None, None) => return,
    };
    deployment.build_faults.push(kustomize::Fault { kind, evidence });
}
