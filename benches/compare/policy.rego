# Three of gitops-lint's rules, as a team would write them for conftest.
package main

annotations := object.get(input, ["metadata", "annotations"], {})

allowed_prefixes := {"kubernetes.io", "k8s.io", "fluxcd.io", "argoproj.io"}

deny contains message if {
	some key in {"flux.weave.works/ignore", "fluxcd.io/ignore"}
	annotations[key] in {"true", true}
	message := sprintf("%s is committed", [key])
}

deny contains message if {
	contains(input.apiVersion, ".toolkit.fluxcd.io/")
	input.spec.suspend == true
	message := sprintf("%s %s is suspended in git", [input.kind, input.metadata.name])
}

deny contains message if {
	some key, _ in annotations
	contains(key, "/")
	not is_allowed(split(key, "/")[0])
	message := sprintf("the prefix of %s is not allowed", [key])
}

is_allowed(prefix) if {
	some allowed in allowed_prefixes
	endswith(concat("", [".", prefix]), concat("", [".", allowed]))
}
