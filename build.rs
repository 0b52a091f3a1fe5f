//! Embeds every file of `rules/`, so that adding a rule takes no Rust.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=rules");
    let mut names = Vec::new();
    for entry in fs::read_dir("rules")? {
        names.extend(entry?.file_name().into_string().ok().filter(|name| name.ends_with(".yaml")));
    }
    names.sort();
    let entry = |name| {
        format!(
            r#"("rules/{name}", include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/rules/{name}"))),"#
        )
    };
    let list: String = names.iter().map(entry).collect();
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("rules.rs"), format!("&[{list}]"))?)
}
