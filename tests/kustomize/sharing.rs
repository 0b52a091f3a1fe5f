//! What overlays and commits share.

use super::*;

/// Whether `app` is the very same build once `path` holds `text`, or is gone.
fn is_shared_after(kustomization: &str, path: &str, text: Option<&str>) -> bool {
    let now = repository(kustomization, &[("app/unlisted.yaml", WEB)]);
    let kept = now.files().iter().copied().filter(|file| file.path != path);
    let then =
        Snapshot::new(kept.chain(text.map(|text| File::holding(path, Ok(text.into())))).collect());
    let builder = Builder::new(&now);
    let shared = Builder::sharing(&then, &builder).build("app");
    let alone = Builder::new(&then).build("app");
    assert_eq!(
        (kustomize::render(shared), faults(shared)),
        (kustomize::render(alone), faults(alone))
    );
    std::ptr::eq(shared, builder.build("app"))
}

#[test]
fn a_build_is_shared_unless_a_change_can_reach_it() {
    let overlay = "resources: [../base]";
    assert!(is_shared_after(overlay, "app/unlisted.yaml", None));
    assert!(is_shared_after(overlay, "base/README.md", Some("")));
    assert!(!is_shared_after(overlay, "base/web.yaml", Some("")));
    assert!(!is_shared_after(overlay, "base/kustomization.yaml", None));
    assert!(!is_shared_after(overlay, "base/kustomization.yml", Some("")));
    assert!(!is_shared_after(overlay, "base/kustomization.yaml", Some("resources: [../app]")));
    assert!(!is_shared_after(overlay, "app/kustomization.yaml", Some("resources: []")));
}

#[test]
fn paths_that_were_missing_count() {
    let broken = "resources: [gone.yaml]";
    assert!(is_shared_after(broken, "base/web.yaml", None));
    assert!(!is_shared_after(broken, "app/gone.yaml", Some(WEB)));
    assert!(!is_shared_after(broken, "app/gone.yml", Some(WEB)));
}

#[test]
fn an_overlay_copies_only_what_it_changes() {
    let snapshot = repository("resources: [../base]\nnamespace: a", &[]);
    let builder = Builder::new(&snapshot);
    let spec = |folder| builder.build(folder).objects[0].node.entries_at("spec");
    assert!(std::ptr::eq(spec("app"), spec("base")));
}
