//! The base commit: reading it, accepting a change against it, and `--new-only`.

use serde_json::json;

use crate::platform::*;
use crate::support::{NONE, Repo};
use crate::{CLAIM, WEB};

const FILE: &str = "apps/shop/claim.yaml";
const ACCEPT: &str =
    "# gitops-lint: accept data-deleted PersistentVolumeClaim/shop/uploads -- unused\n";

fn with_claim() -> Repo {
    flux("prune: true").with(FILE, CLAIM).committed()
}

#[test]
fn the_index_is_compared_with_head() {
    let repo = with_claim();
    repo.remove(FILE);
    assert_eq!(repo.findings(&["--staged"]), NONE);
    assert_eq!(repo.findings(&[]), NONE);
    repo.git(&["add", "--all"]);
    repo.write(FILE, CLAIM);
    repo.write("accepted.yaml", ACCEPT);
    assert_eq!(repo.findings(&["--staged"]), ["data-deleted apps/shop/claim.yaml:2"]);
}

#[test]
fn an_acceptance_holds_for_its_own_change_alone() {
    let repo = with_claim();
    repo.remove(FILE);
    repo.write("apps/shop/settings.yaml", format!("{ACCEPT}{SETTINGS}"));
    repo.git(&["add", "--all"]);
    assert_eq!(repo.findings(&["--hook"]), NONE);
    repo.commit();
    assert_eq!(repo.findings(&["--base", "HEAD~"]), NONE);

    repo.write(FILE, CLAIM);
    repo.git(&["add", "--all"]);
    assert_eq!(repo.findings(&["--hook"]), NONE, "the comment may stay");
    repo.commit();
    repo.remove(FILE);
    repo.rename("apps/shop/settings.yaml", "apps/shop/config.yaml");
    assert_eq!(repo.changes(), ["data-deleted apps/shop/claim.yaml:2"], "but has had its turn");
}

#[test]
fn an_acceptance_names_its_rule_and_its_objects() {
    let repo = with_claim();
    repo.remove(FILE);
    for (words, passes) in [
        ("data-deleted */shop/*", true),
        ("data-deleted PersistentVolumeClaim/shop/other", false),
        ("immutable-field-changed */shop/*", false),
    ] {
        repo.write("apps/shop/accepted.yaml", format!("# gitops-lint: accept {words}\r\n"));
        assert_eq!(repo.run(&["--base", "HEAD"]).code == 0, passes, "{words}");
    }
}

#[test]
fn a_base_that_cannot_be_read_is_exit_2() {
    let repo = with_claim();
    let ran = repo.run(&["--base", "origin/main"]);
    assert!(ran.code == 2 && ran.stderr.contains("git fetch"), "{ran:?}");
    assert_eq!(Repo::plain(&[(FILE, CLAIM)]).run(&["--base", "HEAD"]).code, 2);

    let blob = repo.git(&["rev-parse", &format!("HEAD:{FILE}")]);
    repo.remove(FILE);
    repo.remove(&format!(".git/objects/{}/{}", &blob[..2], &blob[2..]));
    let ran = repo.run(&["--base", "HEAD"]);
    assert_eq!(ran.code, 2, "{ran:?}");
}

#[test]
fn the_report_lists_objects_per_cluster() {
    let repo = with_claim().with("apps/shop/web.yaml", WEB);
    repo.write("apps/shop/kustomization.yaml", "resources: [web.yaml, config.yaml]");
    repo.rename("apps/shop/settings.yaml", "apps/shop/config.yaml");
    let change =
        |action, object| json!({"cluster": "clusters/prod", "action": action, "object": object});
    assert_eq!(
        repo.report(&["--base", "HEAD"])["summary"]["changes"],
        json!([
            change("added", "Deployment/shop/web"),
            change("removed", "PersistentVolumeClaim/shop/uploads")
        ])
    );
}

fn release(name: &str) -> String {
    format!(
        "---\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\n\
         metadata: {{name: {name}, namespace: shop}}\nspec:\n  suspend: true\n"
    )
}

#[test]
fn an_old_finding_stays_old_wherever_it_goes() {
    let repo = flux("").with("apps/shop/a.yaml", release("a")).committed();
    let new = || repo.findings(&["--base", "HEAD", "--new-only"]);
    assert_eq!(repo.findings(&[]), ["flux-suspended apps/shop/a.yaml:6"]);
    repo.write("apps/shop/a.yaml", release("renamed"));
    assert_eq!(new(), NONE);
    repo.write("apps/shop/a.yaml", release("a").replace("\n  suspend: true", " {suspend: True}"));
    assert_eq!(new().iter().filter(|it| it.starts_with("flux-suspended")).count(), 0);
    repo.remove("apps/shop/a.yaml");
    repo.write("apps/shop/more/all.yaml", format!("# moved\n{}", release("a")));
    assert_eq!(new(), NONE);
    repo.write("apps/shop/more/all.yaml", release("b") + &release("a"));
    assert_eq!(new(), ["flux-suspended apps/shop/more/all.yaml:6"]);
}

#[test]
fn mending_one_object_does_not_excuse_another() {
    let resumed = |name| release(name).replace("suspend: true", "interval: 1h");
    for second in ["apps/shop/b.yaml", "apps/shop/a.yaml"] {
        let repo = flux("").with("apps/shop/a.yaml", release("a")).committed();
        repo.write("apps/shop/a.yaml", resumed("a"));
        let rest = if second.ends_with("a.yaml") { resumed("a") } else { String::new() };
        repo.write(second, release("b") + &rest);
        assert_eq!(repo.findings(&["--new-only"]), [format!("flux-suspended {second}:6")]);
    }
}
