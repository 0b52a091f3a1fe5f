//! Which commit a workflow's run is compared with, and what a shallow checkout must fetch for it.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::variable;
use crate::repo::Git;

pub enum Base {
    Commit(String),
    /// The tip that a force push replaced, which the server may have dropped since.
    Replaced(String),
    /// Where `HEAD` parted from a branch of `origin`.
    ForkFrom(String),
    /// Like `--base`: where `HEAD` parted from a revision, or else that revision.
    Named(String),
}

impl Base {
    pub fn named(revision: &str) -> Result<Base> {
        let is_revision = !revision.starts_with(['-', '+']) && !revision.contains([':', '*']);
        ensure!(is_revision, "the base `{revision}` is not a branch, a tag or a commit");
        Ok(Base::Named(revision.to_owned()))
    }

    /// `None` where the event makes no change, or the workflow has checked out something else.
    pub fn of_event(git: &Git) -> Result<Option<Base>> {
        let read = || -> Result<Value> {
            Ok(serde_json::from_slice(&std::fs::read(variable("GITHUB_EVENT_PATH"))?)?)
        };
        let event = read().context("cannot read the workflow's event")?;
        let text =
            |pointer| event.pointer(pointer).and_then(Value::as_str).unwrap_or("").to_owned();
        let Some(head) = git.commit("HEAD") else { return Ok(None) };

        if event["pull_request"].is_object() {
            let proposed = text("/pull_request/head/sha");
            return Ok(match git.parents(head)?[..] {
                _ if head == proposed => Some(Base::ForkFrom(text("/pull_request/base/ref"))),
                // GitHub's trial merge. The event's own `base.sha` can be stale.
                [target, merged] if merged == proposed => Some(Base::Commit(target.to_owned())),
                _ => None,
            });
        }
        let (before, default_branch) = (text("/before"), text("/repository/default_branch"));
        let (is_new, is_forced) =
            (before.bytes().all(|digit| digit == b'0'), event["forced"] == true);
        Ok(
            match (variable("GITHUB_EVENT_NAME").as_str(), text("/ref").strip_prefix("refs/heads/"))
            {
                _ if head != variable("GITHUB_SHA") => None,
                ("merge_group", _) => Some(Base::Commit(text("/merge_group/base_sha"))),
                ("push", Some(_)) if !is_new && !is_forced => Some(Base::Commit(before)),
                ("push", Some(branch)) if branch != default_branch => {
                    Some(Base::ForkFrom(default_branch))
                }
                ("push", Some(_)) if !is_new => Some(Base::Replaced(before)),
                _ => None,
            },
        )
    }

    fn name(&self) -> &str {
        let (Base::Commit(name) | Base::Replaced(name) | Base::ForkFrom(name) | Base::Named(name)) =
            self;
        name
    }

    /// Its name on the server.
    fn remote_name(&self) -> &str {
        match self {
            Base::Named(name) => name.strip_prefix("origin/").unwrap_or(name),
            _ => self.name(),
        }
    }

    /// Where a fetch puts it. The workflow's own references stay as they are.
    fn fetched_name(&self) -> String {
        format!("refs/gitops-lint/{}/{}", variable("GITHUB_SHA"), self.remote_name())
    }

    fn tip(&self, git: &Git) -> Option<&'static str> {
        let tracking = format!("refs/remotes/origin/{}", self.remote_name());
        // A local branch of that name may be the pull request's own.
        let local = (!matches!(self, Base::ForkFrom(_))).then(|| self.name().to_owned());
        local.into_iter().chain([self.fetched_name(), tracking]).find_map(|name| git.commit(&name))
    }

    /// The last arguments of `git fetch`; `None` if the checkout has all that is needed.
    pub fn to_fetch(&self, git: &Git) -> Option<Vec<String>> {
        let (tip, is_shallow) = (self.tip(git), git.is_shallow());
        let needs_history = matches!(self, Base::ForkFrom(_) | Base::Named(_));
        let is_enough = |tip| !needs_history || !is_shallow || git.fork_point(tip).is_some();
        if tip.is_some_and(is_enough) {
            return None;
        }
        let depth = if needs_history { "--unshallow" } else { "--depth=1" };
        // A depth would cut the history of a full clone.
        let mut arguments: Vec<_> = is_shallow.then(|| depth.to_owned()).into_iter().collect();
        arguments.extend(["--", "origin"].map(String::from));
        arguments.extend(git.commit("HEAD").filter(|_| needs_history).map(String::from));
        // `HEAD~2` is no name on the server; the history supplies it.
        if !self.name().contains(['~', '^']) {
            arguments.push(format!("+{}:{}", self.remote_name(), self.fetched_name()));
        }
        Some(arguments)
    }

    /// After the fetch.
    pub fn commit(&self, git: &Git) -> Result<Option<&'static str>> {
        let tip = self.tip(git);
        Ok(match (self, tip, tip.and_then(|tip| git.fork_point(tip))) {
            (Base::Replaced(_), ..) | (Base::Commit(_), Some(_), _) => tip,
            (Base::Named(_), Some(_), fork_point) => fork_point.or(tip),
            // In a full clone, no fork point means no common history.
            (Base::ForkFrom(_), Some(_), fork_point)
                if fork_point.is_some() || !git.is_shallow() =>
            {
                fork_point
            }
            _ => bail!(
                "cannot get the base `{}`. If it exists, check out with `fetch-depth: 0`, or keep \
                 the checkout's credentials; `base: none` goes without a base",
                self.name()
            ),
        })
    }
}
