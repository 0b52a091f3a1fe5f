//! What no controller applies: dumps, builds by hand, and leftovers.

use crate::{BOOTSTRAP, judge, repository, shop};

const DUMP: &str = "
@Service shop/web
  uid: 5cbdfb4d # metadata-server-written!
  resourceVersion: '8113' # metadata-server-written!
status: {loadBalancer: {}}";

#[test]
fn a_dump_is_judged_only_where_something_may_apply_it() {
    let record = DUMP.replace(" # metadata-server-written!", "");
    judge(&format!("{BOOTSTRAP}=== evidence/web.yaml{record}"));
    judge(&shop(&format!("\n=== shop/web.yaml{DUMP}")));
    judge(&format!("=== evidence/web.yaml{DUMP}"));
    judge(&format!("{BOOTSTRAP}=== a/kustomization.yaml\nresources: [b.yaml]\n=== a/b.yaml{DUMP}"));

    let (repo, _) = repository(&format!("{BOOTSTRAP}=== evidence/web.yaml{DUMP}"));
    assert!(repo.run(&[]).stdout.contains("1 cluster dump"));
    assert_eq!(repo.findings(&["evidence/web.yaml"]).len(), 2);
}

#[test]
fn a_file_that_git_ignores_fails_only_a_controller() {
    let build = |folder: &str, sign: &str| {
        format!(
            "
=== .gitignore
*.env
=== {folder}/.gitignore
!public.env
=== {folder}/kustomization.yaml
secretGenerator:
  - name: login
    envs:
      - login.env # kustomize-file-missing{sign}
      - public.env # kustomize-file-missing!"
        )
    };
    judge(&shop(&build("shop", "!")));
    judge(&[BOOTSTRAP, &build("by-hand", "?")].concat());
    judge(&build("by-hand", "?"));
    // A controller in another repository may well build this one.
    judge(&build("shop", "!").replace("secretGenerator", "configMapGenerator"));
}

#[test]
fn a_kustomization_with_none_of_its_files_is_one_note() {
    let alone = |first: &str, second: &str| {
        format!("\n=== shop/kustomization.yaml\nresources:\n- web.yaml{first}\n- api.yaml{second}")
    };
    let error = " # kustomize-file-missing!";
    judge(&alone(" # kustomize-file-missing?", ""));
    judge(&shop(&alone(error, error)));
    judge(&(alone(error, "") + "\n=== shop/api.yaml\n@Service shop/api"));
    judge(&format!("=== shop/kustomization.yaml\nresources: [web.yaml]{error}"));
}

#[test]
fn deleting_the_last_file_of_a_kustomization_is_an_error() {
    let files = "=== a/kustomization.yaml\nresources: [b.yaml]\n=== a/b.yaml\n@Service a/b";
    let (repo, _) = repository(&[BOOTSTRAP, files].concat());
    repo.commit();
    repo.commit();
    repo.remove("a/b.yaml");
    for mode in [&[][..], &["--base", "HEAD"]] {
        assert_eq!(repo.report(mode)["findings"][0]["severity"], "error");
    }
}

#[test]
fn a_plugin_may_write_a_file_into_its_folder() {
    judge(
        "
=== app.yaml
@Application argocd/shop
spec: {source: {repoURL: @URL, path: shop, plugin: {name: decrypt}}}
=== shop/kustomization.yaml
resources:
  - login.yaml
  - ../base # kustomize-file-missing!",
    );
}

#[test]
fn an_unlisted_application_whose_folder_is_gone_is_left_over() {
    judge(
        "
=== argocd/kustomization.yaml
resources: [root.yaml, blog.yaml] # wiki.yaml is off
=== argocd/root.yaml
@Application argocd/root
spec: {source: {repoURL: @URL, path: argocd}}
=== argocd/blog.yaml
@Application argocd/blog
spec: {source: {repoURL: @URL, path: blog}} # path-missing!
=== argocd/wiki.yaml
@Application argocd/wiki
spec: {source: {repoURL: @URL, path: wiki}} # path-missing?",
    );
}

#[test]
fn a_root_that_gives_itself_its_namespace_is_one_application() {
    judge(
        "
=== argocd/root.yaml
@Application root
spec: {source: {repoURL: @URL, path: argocd}, destination: {namespace: argocd}}
=== argocd/shop.yaml
@Application shop
spec: {source: {repoURL: @URL, path: shop}}
=== shop/web.yaml
@Service shop/web",
    );
}

#[test]
fn a_comment_may_switch_an_app_off_by_one_of_its_files() {
    judge(&shop(
        "
=== shop/kustomization.yaml
resources:
  - web
  # - ./api/api.yaml
=== shop/web/kustomization.yaml
resources: [web.yaml]
=== shop/web/web.yaml
@Service shop/web
=== shop/api/kustomization.yaml
resources: [api.yaml]
=== shop/api/api.yaml
@Service shop/api",
    ));
}

#[test]
fn git_may_ignore_by_name_a_file_that_a_script_writes() {
    let with = |pattern: &str, sign: &str| {
        judge(&format!(
            "=== .gitignore\n{pattern}\n=== shop/web.yaml\n@Service shop/web\n=== shop/kustomization.yaml
resources: [web.yaml, rendered.yaml] # kustomize-file-missing{sign}"
        ));
    };
    with("**/rendered.yaml", "?");
    with("/shop/rendered.yaml", "?");
    with("render*", "!");
}

#[test]
fn a_patch_may_wait_for_an_entry_that_is_commented_out() {
    judge(&shop(
        "
=== shop/kustomization.yaml
resources:
  - web.yaml
  # - api.yaml
patches:
  - {target: {kind: Service, name: api}, patch: '- {op: add, path: /a, value: b}'} # kustomize-target-unmatched?
  - {target: {kind: Service, name: cart}, patch: '- {op: add, path: /a, value: b}'} # kustomize-target-unmatched!
=== shop/web.yaml
@Service shop/web
=== shop/api.yaml
@Service shop/api",
    ));
}

#[test]
fn a_script_may_fill_a_blank_in_a_label() {
    let labelled =
        |mark| format!("\n=== shop/web.yaml\n@Service a/b\n  labels: {{pool: $pool}}{mark}");
    judge(&labelled(""));
    judge(&shop(&labelled(" # metadata-malformed!")));
}

#[test]
fn go_s_vendored_and_test_files_are_no_manifests() {
    let broken = "@Service a/b\n  uid: 5cbdfb4d";
    judge(&format!(
        "=== vendor/a.yaml\n{broken}\n=== test/a.yaml\n{broken}\n=== test-plan.txt\n=== go.mod\n"
    ));
}

#[test]
fn kustomizations_with_none_of_their_paths_here_are_for_another_repository() {
    let of = |name| format!("@Kustomization flux-system/{name}\nspec: {{path: {name}, @SOURCE}}");
    judge(&format!("=== tools/seed.yaml\n{}", ["istio", "flagger", "web"].map(of).join("\n---\n")));
    judge(&format!("=== tools/seed.yaml\n{} # path-missing!", of("web")));
}

#[test]
fn a_root_that_is_applied_by_hand_may_depend_on_another_and_leave_one_out() {
    judge(
        "
=== clusters/home/root.yaml
@Kustomization flux-system/home
spec: {path: clusters/home, dependsOn: [{name: storage}], @SOURCE}
---
@Kustomization flux-system/apps
spec: {path: apps, @SOURCE}
=== setup/storage.yaml
@Kustomization flux-system/storage
spec: {path: storage, @SOURCE}
=== storage/class.yaml
@Namespace storage
=== apps/kustomization.yaml
resources: [namespace.yaml]
=== apps/namespace.yaml
@Namespace shop
=== apps/old/ks.yaml
@Kustomization flux-system/old
spec: {path: apps/old/app, postBuild: {substitute: {APP: old}}, @SOURCE}
=== apps/old/app/settings.yaml
@ConfigMap shop/old
data: {host: '${DOMAIN}'}",
    );
}

#[test]
fn a_script_may_write_what_a_build_by_hand_needs() {
    let files = |sign: &str| {
        format!(
            "\n=== setup.sh\nenvsubst < a.tpl > \"$ROOT/shop/values.yaml\"\n=== shop/web.yaml\n@Service shop/web
=== shop/kustomization.yaml\nresources: [web.yaml, values.yaml] # kustomize-file-missing{sign}"
        )
    };
    judge(&files("?"));
    judge(&shop(&files("!")));
}

#[test]
fn a_base_may_wait_for_its_users_namespace() {
    let files = |mark: &str| {
        format!(
            "\n=== shop/web.yaml\n@Service web\n=== shop/kustomization.yaml\nresources: [web.yaml]\nvars:
- {{name: a, objref: {{apiVersion: v1, kind: Service, name: web}}, fieldref: {{fieldPath: metadata.namespace}}}}{mark}"
        )
    };
    judge(&files(""));
    judge(&shop(&files(" # kustomize-invalid!")));
}

#[test]
fn a_manifest_may_say_that_it_is_applied_by_hand() {
    judge(&shop(
        "\n=== shop/kustomization.yaml\nresources: [web.yaml]\n=== shop/web.yaml\n@Service shop/web
=== shop/seed.yaml\n# kubectl apply -f shop/seed.yaml\n@Service shop/seed",
    ));
}

#[test]
fn what_is_commented_out_is_noted_until_a_commit_lists_it() {
    let (repo, _) = repository(&shop(
        "\n=== shop/kustomization.yaml\nresources:\n- web.yaml\n# - api.yaml\n=== shop/web.yaml\n@Service shop/web
=== shop/api.yaml\n@HelmRelease shop/api\nspec: {suspend: true}",
    ));
    repo.commit();
    assert_eq!(repo.report(&[])["findings"][0]["severity"], "note");
    repo.write("shop/kustomization.yaml", "resources: [web.yaml, api.yaml]");
    assert_eq!(repo.report(&["--new-only"])["findings"][0]["severity"], "error");
}
