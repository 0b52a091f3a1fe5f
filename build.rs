//! Embeds every file of `rules/`, so that adding a rule takes no Rust.
//!
//! Each comes as written, and as JSON without its examples, which every run reads: that takes a
//! fraction of the time of reading the YAML.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=rules");
    let mut entries = Vec::new();
    for file in fs::read_dir("rules")? {
        let path = format!("rules/{}", file?.file_name().display());
        if path.ends_with(".yaml") {
            let text = fs::read_to_string(&path)?;
            let mut rule: serde_json::Map<_, _> =
                serde_yaml::from_str(&text).map_err(|error| format!("{path}: {error}"))?;
            rule.remove("examples");
            entries.push(format!("({path:?}, {text:?}, {:?})", serde_json::to_string(&rule)?));
        }
    }
    entries.sort();
    let list = format!("&[{}]", entries.join(","));
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("rules.rs"), list)?)
}
