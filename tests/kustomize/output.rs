//! What a build gives.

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
    let file = "{kind: A, metadata: {name: a}, words: [yes, '1', '0x1F', '1:30', '~', 1.2.3, 1]}";
    let rendered = kustomize::render(build("resources: [a.yaml]", &[("app/a.yaml", file)]));
    assert!(
        rendered.ends_with("- \"yes\"\n- \"1\"\n- \"0x1F\"\n- \"1:30\"\n- \"~\"\n- 1.2.3\n- 1\n"),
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
