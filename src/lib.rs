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

pub mod finding;

pub mod fix;

pub mod report;
