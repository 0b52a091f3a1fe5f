//! Answers one question, offline: will the controller do what this commit says?
//!
//! Each module uses only those above it. `docs/architecture.md` has the tour.

pub mod text;

pub mod yaml;

pub mod repo;

pub mod glob;

pub mod envsubst;

pub mod kube;

pub mod kustomize;

pub mod deploy;

pub mod change;
pub mod explain;

pub mod finding;

pub mod rules;

pub mod fix;
pub mod report;

pub mod config;

pub mod run;

pub mod examples;

pub mod cli;

/// Property tests try the same cases on every run, and write no file.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
