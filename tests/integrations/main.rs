//! The places where people meet gitops-lint: hooks, the Action, other CI systems and installers.
//!
//! The ignored tests drive the real programs, which `.ci/run` installs.

#![cfg(unix)]
#![allow(clippy::unwrap_used)]

mod action;
mod formats;
mod hook;
mod install;
mod runner;
mod scratch;
#[path = "../support/mod.rs"]
mod support;
