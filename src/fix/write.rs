//! Puts a fixed file in place of the one that was read.

use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::FixedFile;

impl FixedFile {
    /// Replaces the file in one step, so that a failure leaves it as it was. Refuses a link, and a
    /// file that has changed since it was read.
    pub fn write(&self, root: &Path) -> Result<()> {
        self.replace(root).with_context(|| format!("cannot fix {}", self.source.path))
    }

    fn replace(&self, root: &Path) -> Result<()> {
        let path = root.join(self.source.path);
        for step in path.ancestors().take(self.source.path.split('/').count()) {
            ensure!(!step.is_symlink(), "it is a symbolic link, or lies behind one");
        }
        let metadata = fs::metadata(&path)?;
        ensure!(metadata.is_file(), "it is not a regular file");
        let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(root))?;
        draft.write_all(&self.bytes())?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Root in a container must not take the file over. Others may lack the right to try.
            let _ = fchown(draft.as_file(), Some(metadata.uid()), Some(metadata.gid()));
        }
        draft.as_file().set_permissions(metadata.permissions())?;
        draft.as_file().sync_all()?;
        ensure!(fs::read(&path)? == self.source.bytes, "it has changed since it was read");
        draft.persist(&path).map_err(|failure| failure.error)?;
        Ok(())
    }

    pub(super) fn byte_order_mark(&self) -> &'static [u8] {
        &self.source.bytes[..Encoding::for_bom(self.source.bytes).map_or(0, |(_, length)| length)]
    }

    /// encoding_rs does not write UTF-16.
    pub(super) fn bytes(&self) -> Vec<u8> {
        let mut bytes = self.byte_order_mark().to_vec();
        let units = self.text.encode_utf16();
        match self.source.encoding {
            encoding if encoding == UTF_16LE => bytes.extend(units.flat_map(u16::to_le_bytes)),
            encoding if encoding == UTF_16BE => bytes.extend(units.flat_map(u16::to_be_bytes)),
            _ => bytes.extend(self.text.as_bytes()),
        }
        bytes
    }
}
