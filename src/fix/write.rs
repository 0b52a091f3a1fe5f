//! Puts a fixed file in place of the one that was read.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use super::{FixedFile, Skipped};

const DIFFERS: &str = "the file on disk has changed since it was read or staged";

impl FixedFile {
    /// Replaces the file in one step, so that a failure leaves it as it was. Refuses a link, and a
    /// file that has changed since it was read.
    pub fn write(&self, root: &Path) -> io::Result<Result<(), Skipped>> {
        let span = self.source.span(self.splices[0].range.clone());
        let refuse = |reason| Ok(Err(Skipped { span, reason }));
        let path = root.join(self.source.path);
        if path.ancestors().take(self.source.path.split('/').count()).any(Path::is_symlink) {
            return refuse("the file is a symbolic link, or lies behind one");
        }
        let Some(metadata) = fs::metadata(&path).ok().filter(fs::Metadata::is_file) else {
            return refuse(DIFFERS);
        };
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
        if fs::read(&path)? != self.source.bytes {
            return refuse(DIFFERS);
        }
        draft.persist(&path)?;
        Ok(Ok(()))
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
