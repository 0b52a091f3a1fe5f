//! Enough of GitHub's runner to run the real steps of action.yml. It skips the cache steps.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::scratch::{Ran, Scratch, run};
use crate::support::{BINARY, PROJECT};

pub struct Runner {
    pub workspace: Scratch,
    pub action_path: String,
    /// What `${{ }}` can name.
    pub context: BTreeMap<String, String>,
    event: (&'static str, Value),
    temp: Scratch,
}

impl Runner {
    /// Checks out one commit of `origin` as actions/checkout does: shallow, and with no branch.
    pub fn checkout(origin: &Scratch, commit: &str) -> Runner {
        let workspace = Scratch::new();
        workspace.git("init");
        workspace.git(&format!("remote add origin {}", origin.url()));
        workspace.git(&format!("fetch --depth=1 origin {commit}"));
        workspace.git("checkout FETCH_HEAD");
        let context = [("inputs.binary", BINARY), ("github.sha", commit)];
        Runner {
            temp: workspace.beside("temp"),
            workspace,
            action_path: PROJECT.to_owned(),
            context: context.map(|(name, value)| (name.to_owned(), value.to_owned())).into(),
            event: ("workflow_dispatch", json!({})),
        }
    }

    pub fn on(mut self, name: &'static str, mut payload: Value) -> Runner {
        payload["repository"] = json!({ "default_branch": "main" });
        self.event = (name, payload);
        self
    }

    pub fn with(mut self, name: &str, value: &str) -> Runner {
        self.context.insert(name.to_owned(), value.to_owned());
        self
    }

    pub fn summary(&self) -> String {
        self.temp.read("summary")
    }

    /// Runs the steps until one fails, and sets `outputs.*`.
    pub fn run(&mut self) -> Ran {
        let action = std::fs::read_to_string(format!("{}/action.yml", self.action_path)).unwrap();
        let action: Value = serde_yaml::from_str(&action).unwrap();
        for (name, input) in action["inputs"].as_object().unwrap() {
            let default = input["default"].as_str().unwrap().to_owned();
            self.context.entry(format!("inputs.{name}")).or_insert(default);
        }
        self.context.retain(|name, _| !name.starts_with("steps."));
        self.temp.write("event.json", &self.event.1.to_string());

        let mut job = Ran { code: 0, text: String::new() };
        for step in action["runs"]["steps"].as_array().unwrap() {
            let is_due = step["if"].as_str().is_none_or(|name| !self.value(name).is_empty());
            if job.code == 0 && is_due && step["run"].is_string() {
                let ran = self.run_step(step);
                job = Ran { code: ran.code, text: job.text + &ran.text };
            }
        }
        for (name, output) in action["outputs"].as_object().unwrap() {
            self.context.insert(format!("outputs.{name}"), self.expand(&output["value"]));
        }
        job
    }

    fn run_step(&mut self, step: &Value) -> Ran {
        let mut bash = self.workspace.command("bash");
        bash.args([
            "--noprofile",
            "--norc",
            "-eo",
            "pipefail",
            "-c",
            step["run"].as_str().unwrap(),
        ]);
        bash.current_dir(self.workspace.path.join(self.expand(&step["working-directory"])));
        for (variable, file) in [("GITHUB_OUTPUT", "output"), ("GITHUB_STEP_SUMMARY", "summary")] {
            self.temp.write(file, "");
            bash.env(variable, self.temp.path.join(file));
        }
        bash.env("GITHUB_EVENT_PATH", self.temp.path.join("event.json"));
        bash.env("GITHUB_WORKSPACE", &self.workspace.path).env("RUNNER_TEMP", &self.temp.path);
        bash.envs([
            ("GITHUB_ACTIONS", "true"),
            ("GITHUB_ACTION_PATH", &self.action_path),
            ("GITHUB_EVENT_NAME", self.event.0),
            ("GITHUB_SHA", self.value("github.sha")),
            ("GITHUB_SERVER_URL", self.value("github.server_url")),
            ("RUNNER_OS", "Linux"),
            ("RUNNER_ARCH", "X64"),
        ]);
        for (name, value) in step["env"].as_object().into_iter().flatten() {
            bash.env(name, self.expand(value));
        }
        let ran = run(&mut bash);
        for (name, value) in self.temp.read("output").lines().map(|l| l.split_once('=').unwrap()) {
            let name = format!("steps.{}.outputs.{name}", step["id"].as_str().unwrap());
            self.context.insert(name, value.to_owned());
        }
        ran
    }

    pub fn value(&self, name: &str) -> &str {
        self.context.get(name).map_or("", String::as_str)
    }

    /// Each expression in action.yml is a whole value, and a plain name.
    fn expand(&self, value: &Value) -> String {
        let text = value.as_str().unwrap_or("");
        let name = text.strip_prefix("${{ ").and_then(|rest| rest.strip_suffix(" }}"));
        name.map_or(text, |name| self.value(name)).to_owned()
    }
}

/// The lines of a log that the runner would act on.
pub fn commands(log: &str) -> Vec<&str> {
    let (mut commands, mut lines) = (Vec::new(), log.lines());
    while let Some(line) = lines.next() {
        if let Some(token) = line.strip_prefix("::stop-commands::") {
            lines.find(|line| *line == format!("::{token}::")).expect("commands stay stopped");
        } else if line.trim_start().starts_with("::") || line.contains("##[") {
            commands.push(line);
        }
    }
    commands
}
