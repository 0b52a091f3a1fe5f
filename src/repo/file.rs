//! One file of a snapshot, read and parsed on first use.

use std::fmt;
use std::io::Read;
use std::path::Path;
use std::sync::OnceLock;

use super::{Git, path};
use crate::text::{Source, Span, arena};
use crate::yaml::{self, Parsed};

pub const MAX_FILE_BYTES: u64 = 64 << 20;

pub struct File {
    pub path: &'static str,
    pub kind: FileKind,
    origin: Origin,
    source: OnceLock<Result<&'static Source, Unreadable>>,
    parsed: OnceLock<Parsed>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Regular,
    /// Its content is its target.
    Link,
    /// A folder whose content is another repository's.
    Submodule,
}

pub(super) enum Origin {
    Disk { root: &'static Path },
    Blob { git: &'static Git, id: &'static str, earlier: bool },
    Memory,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unreadable {
    TooLarge,
    Failed(String),
}

impl fmt::Display for Unreadable {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Unreadable::TooLarge => write!(out, "it is larger than {} MiB", MAX_FILE_BYTES >> 20),
            Unreadable::Failed(reason) => out.write_str(reason),
        }
    }
}

impl File {
    pub(super) fn new(path: &'static str, kind: FileKind, origin: Origin) -> &'static File {
        arena::value(File { path, kind, origin, source: OnceLock::new(), parsed: OnceLock::new() })
    }

    /// A file whose content, or the reason why it has none, is already known.
    pub fn holding(path: &str, content: Result<Vec<u8>, Unreadable>) -> &'static File {
        let file = File::new(arena::text(path), FileKind::Regular, Origin::Memory);
        file.fill(|| Ok(content?.leak()));
        file
    }

    pub(super) fn fill(
        &self,
        read: impl FnOnce() -> Result<&'static [u8], Unreadable>,
    ) -> &Result<&'static Source, Unreadable> {
        let earlier = matches!(self.origin, Origin::Blob { earlier: true, .. });
        self.source.get_or_init(|| Ok(Source::decode(self.path, read()?, earlier)))
    }

    /// The id of the blob that is still to be read from git.
    pub(super) fn blob(&self) -> Option<&'static str> {
        match self.origin {
            Origin::Blob { id, .. } if self.kind != FileKind::Submodule => Some(id),
            _ => None,
        }
    }

    pub fn name(&self) -> &'static str {
        path::name(self.path)
    }

    pub fn folder(&self) -> &'static str {
        path::parent(self.path)
    }

    pub fn source(&self) -> Result<&'static Source, Unreadable> {
        self.fill(|| self.read()).clone()
    }

    /// The file's text; empty if it cannot be read.
    pub fn text(&self) -> &'static str {
        self.source().map_or("", |source| source.text)
    }

    /// For what concerns the file as a whole, readable or not.
    pub fn start(&self) -> Span {
        self.source().unwrap_or_else(|_| Source::new(self.path, "")).start()
    }

    /// The file as YAML. One that cannot be read as text has no documents and an error.
    pub fn parsed(&'static self) -> &'static Parsed {
        self.parsed.get_or_init(|| {
            let (span, reason, over_limit) = match self.source() {
                // Any other link would have been followed.
                _ if self.kind == FileKind::Link => (
                    self.start(),
                    "it is a link that leaves the repository or never ends".into(),
                    false,
                ),
                Ok(source) if !source.malformed => return yaml::parse(source),
                Ok(source) => {
                    let at = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
                    (
                        source.span(at..at),
                        format!("it is not valid {}", source.encoding.name()),
                        false,
                    )
                }
                Err(why) => (self.start(), why.to_string(), why == Unreadable::TooLarge),
            };
            Parsed {
                error: Some(yaml::ParseError { span, reason, over_limit }),
                ..Parsed::default()
            }
        })
    }

    /// Why the file could not be read, if something has tried to.
    pub fn read_failure(&self) -> Option<&Unreadable> {
        self.source.get()?.as_ref().err()
    }

    /// A script, a task file or a workflow, by its name.
    pub fn is_script(&self) -> bool {
        let name = self.name();
        let is_task_file = ["Makefile", "Taskfile", "justfile", "Justfile", "Tiltfile"];
        is_task_file.iter().any(|start| name.starts_with(start))
            || [".sh", ".bash", ".mk", ".just", ".tf", ".py"].iter().any(|end| name.ends_with(end))
            || [".github/", ".taskfiles/"].iter().any(|start| self.path.starts_with(start))
    }

    /// Encrypted as a whole by git-crypt, so that only a key holder sees its content.
    pub fn is_locked(&self) -> bool {
        self.source().is_ok_and(|source| source.bytes.starts_with(b"\0GITCRYPT\0"))
    }

    fn read(&self) -> Result<&'static [u8], Unreadable> {
        match self.origin {
            Origin::Disk { root } if self.kind == FileKind::Link => {
                let target = std::fs::read_link(root.join(self.path)).map_err(failed)?;
                Ok(target
                    .to_string_lossy()
                    .replace(std::path::MAIN_SEPARATOR, "/")
                    .into_bytes()
                    .leak())
            }
            Origin::Disk { root } => read_limited(&root.join(self.path)),
            Origin::Blob { git, id, .. } => {
                let read = git.blobs().and_then(|blobs| blobs.read(&[id]));
                Ok(read.map_err(failed)?.remove(0)?.leak())
            }
            Origin::Memory => Ok(&[]),
        }
    }
}

fn failed(error: impl fmt::Display) -> Unreadable {
    Unreadable::Failed(error.to_string())
}

fn read_limited(path: &Path) -> Result<&'static [u8], Unreadable> {
    let mut file = std::fs::File::open(path).map_err(failed)?;
    let size = file.metadata().map_err(failed)?.len();
    if size > MAX_FILE_BYTES {
        return Err(Unreadable::TooLarge);
    }
    let bytes = arena::buffer(size as usize);
    file.read_exact(bytes).map_err(failed)?;
    Ok(bytes)
}
