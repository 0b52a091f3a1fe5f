//! The kustomize builder: its output, where it places values and faults, its limits and its sharing.

use std::path::{Path, PathBuf};
use std::process::Command;

use gitops_lint::kustomize::{self, Aim, Build, Builder, FaultKind, Role};
use gitops_lint::repo::{File, Snapshot};
use gitops_lint::text::{Source, Span};
use gitops_lint::yaml::{self, Node};
use proptest::prelude::*;
use proptest::sample::select;
use rayon::prelude::*;

const WEB: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    spec:
      containers:
        - name: web
          image: example.com/web:1
";

const COMPONENT: &str = "kind: Component\n";

fn documents(text: &str) -> Vec<Node> {
    let parsed = yaml::parse(Source::new("inline", text));
    assert!(parsed.error.is_none(), "{:?} in\n{text}", parsed.error);
    parsed.documents
}

/// `app` holds the kustomization and `WEB` as `web.yaml`; `base` builds to `WEB` too.
fn repository(kustomization: &str, more: &[(&str, &str)]) -> Snapshot {
    let usual = [
        ("app/kustomization.yaml", kustomization),
        ("app/web.yaml", WEB),
        ("base/kustomization.yaml", "resources: [web.yaml]"),
        ("base/web.yaml", WEB),
    ];
    Snapshot::of(more.iter().copied().chain(usual))
}

fn build(kustomization: &str, more: &[(&str, &str)]) -> &'static Build {
    Builder::new(&repository(kustomization, more)).build("app")
}

fn build_owned(files: &[(String, String)], folder: &str) -> &'static Build {
    Builder::new(&Snapshot::of(files.iter().map(|(path, text)| (&**path, &**text)))).build(folder)
}

fn faults(build: &Build) -> Vec<String> {
    build.faults.iter().map(|fault| format!("{:?} {}", fault.kind, fault.evidence.span)).collect()
}

fn kinds(build: &Build) -> Vec<FaultKind> {
    build.faults.iter().map(|fault| fault.kind).collect()
}

mod output {
    use super::*;

    fn root() -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/kustomize")
    }

    /// Compares each fixture's build with what `expected` gives for its folder.
    fn compare_with(expected: impl Fn(&Path) -> String) {
        let files = walkdir::WalkDir::new(root()).into_iter().flatten().filter_map(|entry| {
            let path = entry.path().strip_prefix(root()).ok()?.to_str()?.replace('\\', "/");
            let text = std::fs::read_to_string(entry.path()).ok()?.replace("\r\n", "\n");
            Some(File::holding(&path, Ok(text.into())))
        });
        let snapshot = Snapshot::new(files.collect());
        let builder = Builder::new(&snapshot);
        assert!(builder.tops().len() > 10);
        for top in builder.tops() {
            let build = builder.build(top);
            assert_eq!(faults(build), [""; 0], "{top}");
            let rendered = kustomize::render(build);
            let (ours, theirs) = (documents(&rendered), documents(&expected(&root().join(top))));
            let agree =
                ours.len() == theirs.len() && ours.iter().zip(&theirs).all(|(a, b)| a.same_data(b));
            assert!(agree, "{top} built to:\n{rendered}");
        }
    }

    #[test]
    fn fixtures_build_to_what_is_expected() {
        compare_with(|folder| std::fs::read_to_string(folder.join("expected.yaml")).unwrap());
    }

    #[test]
    #[ignore = "needs kustomize"]
    fn fixtures_build_as_in_kustomize() {
        compare_with(|folder| {
            let run = Command::new("kustomize").arg("build").arg(folder).output().unwrap();
            String::from_utf8(run.stdout).unwrap()
        });
    }

    #[test]
    fn strings_that_look_like_other_types_are_quoted() {
        let file =
            "{kind: A, metadata: {name: a}, words: [yes, '1', '0x1F', '1:30', '~', 1.2.3, 1]}";
        let rendered = kustomize::render(build("resources: [a.yaml]", &[("app/a.yaml", file)]));
        assert!(
            rendered
                .ends_with("- \"yes\"\n- \"1\"\n- \"0x1F\"\n- \"1:30\"\n- \"~\"\n- 1.2.3\n- 1\n"),
            "{rendered}"
        );
    }

    #[test]
    fn inputs_are_listed_once_with_their_roles() {
        let text = "resources: [../base]\npatches: [{path: web.yaml}, {path: web.yaml}]\nsecretGenerator: [{name: a, files: [a]}]";
        let inputs = &build(text, &[("app/a", "")]).inputs;
        let inputs: Vec<_> = inputs.iter().map(|input| (input.file.path, input.role)).collect();
        let expected = [
            ("app/kustomization.yaml", Role::Kustomization),
            ("base/kustomization.yaml", Role::Kustomization),
            ("app/a", Role::Data),
            ("app/web.yaml", Role::Patch),
            ("base/web.yaml", Role::Resource),
        ];
        assert_eq!(inputs, expected);
    }
}

mod provenance {
    use super::*;

    fn place(span: Span) -> String {
        format!("{span} {}", span.text())
    }

    #[test]
    fn each_value_points_at_the_line_that_set_it() {
        let text = "\
resources: [../base]
namespace: shop
commonAnnotations:
  owner: me
images:
  - name: example.com/web
    newTag: '2'
patches:
  - patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        paused: true
  - target: {kind: Deployment}
    patch: |
      - op: add
        path: /metadata/annotations/a~1b
        value: 5
configMapGenerator:
  - name: settings
    literals: [key=value]
";
        let [web, settings] = build(text, &[]).objects[..] else { panic!() };
        let entry = |path| web.node.entry_at(path).unwrap();
        assert_eq!(place(web.span()), "base/web.yaml:2 kind: Deployment");
        assert_eq!(place(entry("metadata.name").span()), "base/web.yaml:4 name: web");
        assert_eq!(place(entry("metadata.namespace").span()), "app/kustomization.yaml:2 shop");
        assert_eq!(
            place(entry("metadata.annotations.owner").span()),
            "app/kustomization.yaml:4 owner: me"
        );
        assert_eq!(place(entry("spec.paused").span()), "app/kustomization.yaml:14 paused: true");
        let added = web.annotation("a/b").unwrap();
        assert_eq!(place(added.key_span), "app/kustomization.yaml:18 a~1b");
        assert_eq!(place(added.value.span), "app/kustomization.yaml:19 5");
        assert_eq!(added.value.number(), None);
        let image = web.node.items_at("spec.template.spec.containers")[0].get("image").unwrap();
        assert_eq!(place(image.span), "app/kustomization.yaml:7 '2'");
        assert_eq!(place(settings.span()), "app/kustomization.yaml:21 name: settings");
        assert_eq!(
            place(settings.node.at("data.key").unwrap().span),
            "app/kustomization.yaml:22 value"
        );
    }

    #[test]
    fn an_edited_kustomization_is_built_in_place_of_the_file() {
        let snapshot = repository("resources: [web.yaml]", &[]);
        let builder = Builder::new(&snapshot);
        let spec = documents("resources: [web.yaml]\nnamespace: edited")[0];
        let build = builder.build_as("app", spec);
        assert_eq!(
            place(build.objects[0].node.at("metadata.namespace").unwrap().span),
            "inline:2 edited"
        );
        assert!(std::ptr::eq(build, builder.build_as("app", spec)));
        assert_eq!(builder.build("app").objects[0].id.namespace, "");
        assert_eq!(builder.build_as("", documents("resources: [base]")[0]).objects.len(), 1);
    }
}

mod failures {
    use super::*;

    #[test]
    fn each_fault_stands_at_its_cause() {
        let json =
            |operation| format!("patches:\n- target: {{name: web}}\n  patch: |\n    - {operation}");
        let files = [
            ("app/loose/a.yaml", WEB),
            ("app/values.yaml", "\nreplicas: 1"),
            ("app/broken.yaml", "a: 1\nb: [\n"),
            ("app/twice.yaml", "kind: A\nmetadata: {name: a}\nspec: 1\nspec: 2"),
            ("app/ports.yaml", "kind: A\nmetadata: {name: a}\ndata:\n  80: web"),
            ("app/other.yaml", "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: wbe"),
            ("app/dashes.yaml", "# Two objects\n--- {kind: A, metadata: {name: a}}\n"),
            ("app/part/kustomization.yaml", "kind: Component\nnamePrefix: a"),
        ];
        for (more, expected) in [
            ("- gone.yaml", "MissingFile app/kustomization.yaml:3"),
            ("- loose", "NoKustomization app/kustomization.yaml:3"),
            ("- ../../etc", "OutsideRepository app/kustomization.yaml:3"),
            ("- /etc/passwd", "OutsideRepository app/kustomization.yaml:3"),
            ("- web.yaml", "DuplicateObject app/web.yaml:2"),
            ("- ../base/web.yaml", "DuplicateObject app/kustomization.yaml:3"),
            ("- .", "Cycle app/kustomization.yaml:3"),
            ("- values.yaml", "NotAManifest app/values.yaml:2"),
            ("- broken.yaml", "Unparsable app/broken.yaml:2"),
            ("- twice.yaml", "Unparsable app/twice.yaml:4"),
            ("- ports.yaml", "Invalid app/ports.yaml:4"),
            ("- dashes.yaml", "Invalid app/dashes.yaml:2"),
            ("- part", "Invalid app/kustomization.yaml:3"),
            ("components: [../base]", "Invalid app/kustomization.yaml:3"),
            ("namesapce: a", "UnknownField app/kustomization.yaml:3"),
            ("images:\n- name: a\n  newTag: 1.2", "Invalid app/kustomization.yaml:5"),
            ("replicas:\n- count: 1\n  name: wbe", "Invalid app/kustomization.yaml:5"),
            ("patches: [{path: other.yaml}]", "PatchWithoutObject app/other.yaml:4"),
            ("patches: [{path: values.yaml}]", "PatchFails app/values.yaml:2"),
            (&json("op: remove\n      path: /spec/nothing"), "PatchFails app/kustomization.yaml:7"),
            (&json("{op: ad, path: /a}"), "PatchFails app/kustomization.yaml:6"),
            (
                "configMapGenerator:\n- name: a\n  behavior: merge",
                "Invalid app/kustomization.yaml:5",
            ),
            (
                "replacements:\n- source: {kind: A}\n  targets: [{select: {}}]",
                "PatchFails app/kustomization.yaml:4",
            ),
            ("vars:\n- name: A", "Invalid app/kustomization.yaml:4"),
        ] {
            let above = [("top/kustomization.yaml", "namePrefix: a-\nresources: [../app]")];
            let snapshot = repository(
                &format!("resources:\n- ../base\n{more}"),
                &[&files[..], &above].concat(),
            );
            for folder in ["app", "top"] {
                assert_eq!(faults(Builder::new(&snapshot).build(folder)), [expected], "{more}");
            }
        }
    }

    #[test]
    fn several_faults_come_from_one_build_with_suggestions() {
        let build = build("resources: [./Web.yml, gone]\nnamePrefx: a-", &[]);
        let suggestions: Vec<_> =
            build.faults.iter().map(|f| f.evidence.fact("suggestion")).collect();
        assert_eq!(suggestions, [Some("namePrefix"), Some("./web.yaml"), None]);
    }

    #[test]
    fn a_reason_never_holds_a_secret() {
        let text = "\
secretGenerator:
- {name: a, literals: [hunter2, k=hunter2, k=hunter2]}
- {name: b, literals: [k=hunter2]}
patches:
- target: {name: b}
  patch: '[{op: test, path: /data/k, value: hunter2}]'";
        let build = build(text, &[]);
        assert_eq!(build.faults.len(), 3);
        assert!(!format!("{:?}", build.faults).contains("hunter2"));
    }

    const DEPENDENT: &str = "
patches:
- patch: '{apiVersion: v1, kind: Service, metadata: {name: far}, spec: {type: NodePort}}'
- target: {kind: HelmRelease, name: far}
  patch: '[{op: add, path: /spec/suspend, value: true}]'
images: [{name: far, newTag: a}]
replicas: [{name: far, count: 2}]
configMapGenerator: [{name: far, behavior: merge}]
replacements: [{source: {kind: Far}, targets: [{select: {kind: Far}}]}]
vars: [{name: FAR, objref: {kind: Far, name: far}}]";

    #[test]
    fn nothing_is_claimed_that_depends_on_what_is_unseen_or_lost() {
        let locked = [
            ("app/locked.yaml", "\0GITCRYPT\0"),
            ("app/plugin.yaml", "{kind: A, metadata: {name: a}}"),
        ];
        for (source, unseen, faults) in [
            ("resources: [https://example.com/repo//base?ref=v1]", Some("remote base"), 0),
            ("resources: [git@example.com:team/repo]", Some("remote base"), 0),
            ("helmCharts: [{name: far}]", Some("Helm chart"), 0),
            ("generators: [plugin.yaml]", Some("plugin"), 0),
            ("resources: [locked.yaml]", Some("encrypted file"), 0),
            ("resources: [gone.yaml]", None, 1),
            (COMPONENT, None, 0),
        ] {
            // Generators of the first kind run before charts and plugins, so those are in a base.
            let inner = [("app/inner/kustomization.yaml", &*source.replace("[p", "[../p"))];
            let is_late = source.starts_with("helm") || source.starts_with("gen");
            let text = [if is_late { "resources: [inner]" } else { source }, DEPENDENT].concat();
            let build = build(&text, &[&locked[..], &inner].concat());
            assert_eq!(build.faults.len(), faults, "{source}: {:?}", build.faults);
            assert_eq!(build.unseen.first().map(|unseen| unseen.what), unseen);
            assert!(build.aims.len() == 3 && build.aims.iter().all(|aim| aim.missed.is_none()));
            let [service, release] = build.fragments[..] else { panic!("{source}") };
            assert_eq!(service.node.text_at("spec.type"), "NodePort");
            assert!(release.id.kind == "HelmRelease" && release.node.is_true_at("spec.suspend"));
        }
        assert_eq!(build(&["resources: [web.yaml]", DEPENDENT].concat(), &[]).faults.len(), 5);
    }

    #[test]
    fn a_patch_that_builds_on_a_lost_one_is_no_fault() {
        let text = "\
resources: [web.yaml]
patches:
- path: gone.yaml
- target: {name: web}
  patch: '[{op: remove, path: /spec/addedByTheLostPatch}]'";
        assert_eq!(kinds(build(text, &[])), [FaultKind::MissingFile]);
    }

    #[test]
    fn files_that_sops_encrypted_cause_no_fault() {
        let variables = |key| format!("{key}=ENC[AES256_GCM,data:a]\nsops_version=3\n");
        let whole = r#"{"data": "ENC[AES256_GCM,data:a]", "sops": {}}"#;
        let text = "secretGenerator: [{name: a, envs: [a.env, b.env]}]\npatches: [{path: p.yaml}]";
        let build = build(
            text,
            &[
                ("app/a.env", &variables("A")),
                ("app/b.env", &variables("B")),
                ("app/p.yaml", whole),
            ],
        );
        assert_eq!((faults(build), build.unseen.len()), (vec![], 1));
    }

    #[test]
    fn a_miss_names_the_nearest_object_and_the_part_that_differs() {
        let patch = |target| format!("patches: [{{target: {target}, path: web.yaml}}]");
        for (entry, part, suggestion) in [
            (patch("{kind: Deployment, version: v2}"), "version", "v1"),
            (patch("{kind: Deployment, name: wbe}"), "name", "web"),
            (patch("{kind: deployment, name: web}"), "kind", "Deployment"),
            ("images: [{name: web, newTag: a}]".into(), "name", "example.com/web"),
        ] {
            let build = build(&format!("resources: [../base]\n{entry}"), &[]);
            let miss = build.aims.iter().find_map(Aim::explain).unwrap();
            let facts = ["nearest", "part", "suggestion"].map(|name| miss.fact(name).unwrap());
            assert_eq!(facts, ["Deployment/web", part, suggestion]);
        }
    }

    #[test]
    fn a_variable_in_a_target_is_ordinary_text() {
        let text = "resources: [../base]\npatches: [{target: {name: '${APP}'}, path: web.yaml}]";
        assert_eq!(faults(build(text, &[])), [""; 0]);
    }

    #[test]
    fn a_later_patch_on_something_unseen_overrides_an_earlier_one() {
        let entry = |value| {
            format!(
                "- {{target: {{name: a}}, patch: '[{{op: add, path: /spec/suspend, value: {value}}}]'}}\n"
            )
        };
        let [fragment] =
            kustomize::fragments(documents(&(entry(true) + &entry(false)))[0].items())[..]
        else {
            panic!()
        };
        let suspend = fragment.node.at("spec.suspend").unwrap();
        assert_eq!(
            (fragment.id.kind, suspend.text(), suspend.span.start().line),
            ("", Some("false"), 2)
        );
    }
}

mod limits {
    use super::*;

    fn kustomization(folder: String, text: String) -> (String, String) {
        (format!("{folder}/kustomization.yaml"), text)
    }

    fn with_leaf(mut files: Vec<(String, String)>, folder: &str) -> Vec<(String, String)> {
        files.push(kustomization(folder.into(), "resources: [web.yaml]".into()));
        files.push((format!("{folder}/web.yaml"), WEB.into()));
        files
    }

    #[test]
    fn a_cycle_is_one_fault_wherever_a_build_enters_it() {
        let snapshot = Snapshot::of([
            ("a/kustomization.yaml", "resources: [../b]"),
            ("b/kustomization.yaml", "resources: [../c, ../0]"),
            ("c/kustomization.yaml", "resources: [../a]"),
            ("0/kustomization.yaml", "resources: []"),
        ]);
        let builder = Builder::new(&snapshot);
        assert_eq!(builder.tops(), ["a"]);
        ["c", "b", "a"].repeat(8).par_iter().for_each(|folder| {
            let build = builder.build(folder);
            assert_eq!(faults(build), ["Cycle c/kustomization.yaml:1"]);
            assert_eq!(build.faults[0].evidence.fact("chain"), Some("a -> b -> c -> a"));
        });
    }

    #[test]
    fn bases_that_double_end_with_one_fault() {
        let twice =
            |n| kustomization(format!("{n}"), format!("resources: [../{0}, ../{0}/.]", n + 1));
        assert_eq!(
            kinds(build_owned(&with_leaf((0..60).map(twice).collect(), "60"), "0")),
            [FaultKind::DuplicateObject]
        );

        let prefixed = |n| {
            let side = |side| {
                kustomization(
                    format!("{n}{side}"),
                    format!("namePrefix: {side}\nresources: [../{}]", n + 1),
                )
            };
            [
                kustomization(format!("{n}"), format!("resources: [../{n}a, ../{n}b]")),
                side("a"),
                side("b"),
            ]
        };
        assert_eq!(
            kinds(build_owned(&with_leaf((0..40).flat_map(prefixed).collect(), "40"), "0")),
            [FaultKind::TooLarge]
        );
    }

    #[test]
    fn components_that_double_end_with_one_fault() {
        let twice = |n| {
            kustomization(format!("{n}"), format!("{COMPONENT}components: [../{0}, ../{0}]", n + 1))
        };
        let last = kustomization("60".into(), format!("{COMPONENT}namespace: a"));
        let files: Vec<_> = (0..60).map(twice).chain([last]).collect();
        assert_eq!(kinds(build_owned(&files, "0")), [FaultKind::TooLarge]);
    }

    #[test]
    fn a_long_chain_does_not_overflow_the_stack() {
        let chain = |length: usize| {
            let link = |n| kustomization(format!("{n}"), format!("resources: [../{}]", n + 1));
            build_owned(&with_leaf((0..length).map(link).collect(), &length.to_string()), "0")
        };
        assert_eq!(chain(kustomize::MAX_NESTING - 1).objects.len(), 1);
        assert_eq!(kinds(chain(5000)), [FaultKind::TooLarge]);
    }

    #[test]
    fn copies_that_double_end_with_one_fault() {
        let operations = |path: fn(usize) -> String| {
            let copies: String = (0..300)
                .map(|n| format!("    - {{op: copy, from: /spec, path: {}}}\n", path(n)))
                .collect();
            format!("patches:\n- target: {{name: web}}\n  patch: |\n{copies}")
        };
        let replacement = "- {source: {name: web, fieldPath: metadata.name}, targets: [{select: {}, options: {delimiter: ., index: -1}}]}\n";
        let replacements = format!(
            "replacements:\n{}",
            replacement.replace("name: web,", "kind: Deployment,").repeat(60)
        );
        for bomb in
            [operations(|n| format!("/spec/{n}")), operations(|_| "/spec/a".into()), replacements]
        {
            assert_eq!(
                kinds(build(&format!("resources: [web.yaml]\n{bomb}"), &[])),
                [FaultKind::TooLarge]
            );
        }
    }

    /// In quadratic time this would take minutes.
    #[test]
    fn many_objects_each_with_a_patch_and_a_reference() {
        let each = |line: fn(usize) -> String| (0..5000).map(line).collect::<String>();
        let pods = each(|n| {
            format!(
                "---\n{{apiVersion: v1, kind: Pod, metadata: {{name: p{n}}}, spec: {{volumes: [configMap: {{name: c{n}}}]}}}}\n"
            )
        });
        let maps = each(|n| format!("- {{name: c{n}}}\n"));
        let patches = each(|n| {
            format!("- {{target: {{name: p{n}}}, patch: '[{{op: add, path: /a, value: {n}}}]'}}\n")
        });
        let text = format!(
            "namespace: a\nresources: [pods.yaml]\nconfigMapGenerator:\n{maps}patches:\n{patches}"
        );
        let build = build(&text, &[("app/pods.yaml", &pods)]);
        assert_eq!((faults(build), build.objects.len()), (vec![], 10_000));
        let (pod, map) = (build.objects[4999].node, build.objects[9999].id);
        assert_eq!(
            (pod.text_at("a"), pod.items_at("spec.volumes")[0].text_at("configMap.name")),
            ("4999", map.name)
        );
    }
}

mod sharing {
    use super::*;

    /// Whether `app` is the very same build once `path` holds `text`, or is gone.
    fn is_shared_after(kustomization: &str, path: &str, text: Option<&str>) -> bool {
        let now = repository(kustomization, &[("app/unlisted.yaml", WEB)]);
        let kept = now.files().iter().copied().filter(|file| file.path != path);
        let then = Snapshot::new(
            kept.chain(text.map(|text| File::holding(path, Ok(text.into())))).collect(),
        );
        let builder = Builder::new(&now);
        let shared = Builder::sharing(&then, &builder, &then.changed_from(&now)).build("app");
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
}

/// Any small YAML value made of the words that mean something to the builder.
fn values() -> impl Strategy<Value = String> {
    const KEYS: &str = "name kind path patch target source targets select fieldPath fieldPaths options \
        create delimiter index op from value metadata spec containers image $patch behavior literals files \
        envs count objref pairs fields newTag labelSelector namespace annotations template apiVersion";
    const WORDS: &str = "web Deployment web.yaml other.yaml ../base . '' null true 1 -1 add move copy remove \
        replace delete merge /spec /spec/template/spec/containers/0 / spec.template.spec.containers.0 \
        metadata.name.a spec.* '[' '(' a=é é:/@ apps/v1 builtin spec/template '$(web)' '$('";
    let words = |text: &'static str| select(text.split(' ').collect::<Vec<_>>());
    words(WORDS).prop_map(String::from).prop_recursive(4, 24, 4, move |inner| {
        let pairs = prop::collection::btree_map(words(KEYS), inner.clone(), 0..5);
        let pairs = pairs.prop_map(|pairs| {
            pairs.iter().map(|(key, value)| format!("{key}: {value}, ")).collect::<String>()
        });
        prop_oneof![
            pairs.prop_map(|pairs| format!("{{{pairs}}}")),
            prop::collection::vec(inner, 0..3).prop_map(|items| format!("[{}]", items.join(", "))),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_kustomization_builds_without_a_panic(a in values(), b in values(), c in values()) {
        let other = format!("{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: web, labels: {b}}}, spec: {a}}}");
        let operations = format!("[{{op: add, path: {b}, value: {a}}}, {{op: move, from: {b}, path: {c}}}, {c}]");
        for line in [
            format!("resources: [web.yaml, {a}]\ncomponents: [{b}]\ntransformers: [{c}]"),
            format!("resources: [other.yaml]\nnamespace: {b}\ncommonLabels: {{a: b}}\nimages: [{{name: {c}}}]"),
            format!("resources: [web.yaml]\npatches: [{{path: other.yaml}}, {a}]\nlabels: [{b}]"),
            format!("resources: [other.yaml]\npatches: [{{path: web.yaml}}]\nvars: [{c}]\nreplicas: [{b}]"),
            "resources: [web.yaml]\npatches: [{target: {}, path: operations.yaml}]".into(),
            format!("resources: [other.yaml]\nconfigMapGenerator: [{{name: a, literals: [{b}], files: [{c}]}}, {a}]"),
            format!("resources: [other.yaml]\nreplacements: [{{source: {{fieldPath: {b}}}, targets: [{{select: {{}}, fieldPaths: [{c}], options: {{create: true}}}}]}}]"),
        ] {
            let build = build(&line, &[("app/other.yaml", &other), ("app/operations.yaml", &operations)]);
            build.aims.iter().for_each(|aim| drop(aim.explain()));
            prop_assert_eq!(documents(&kustomize::render(build)).len(), build.objects.len());
        }
    }
}
