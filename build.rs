//! Embeds every file of `rules/`, so that adding a rule takes no Rust.
//!
//! Each comes as written, and as JSON with its defaults filled in and no examples, which every run
//! reads: that takes a fraction of the time of reading the YAML.

#[path = "src/rules/params.rs"]
mod params;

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
            let mut rule: serde_json::Map<String, _> =
                serde_yaml::from_str(&text).map_err(|error| format!("{path}: {error}"))?;
            rule.remove("examples");
            let defaults = rule.get("params").cloned().map(serde_json::from_value).transpose()?;
            let mut rule = rule.into();
            params::fill_in(&mut rule, &defaults.unwrap_or_default());
            entries.push(format!("({path:?}, {text:?}, {:?})", serde_json::to_string(&rule)?));
        }
    }
    entries.sort();
    let list = format!("&[{}]", entries.join(","));
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("rules.rs"), list)?)
}
