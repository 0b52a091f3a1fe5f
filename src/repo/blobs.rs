//! Reads files out of git's objects, any number with one process.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};

use super::{MAX_FILE_BYTES, Unreadable};

type Blob = Result<Vec<u8>, Unreadable>;

/// A `git cat-file --batch`, which may start up before it is known what to ask for.
pub(super) struct Blobs(Child);

impl Blobs {
    pub fn start(mut command: Command) -> Result<Blobs> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        command.spawn().map(Blobs).context("could not start git")
    }

    pub fn read(self, ids: &[&str]) -> Result<Vec<Blob>> {
        let lacks = |id| format!("this clone lacks the object {id}; fetch without --filter");
        let found = self.look_up(ids)?.into_iter().zip(ids);
        found.map(|(blob, id)| blob.with_context(|| lacks(id))).collect()
    }

    /// Takes ids or `COMMIT:PATH`.
    pub fn look_up(mut self, names: &[impl AsRef<str>]) -> Result<Vec<Option<Blob>>> {
        let (mut input, output) =
            self.0.stdin.take().zip(self.0.stdout.take()).context("git has no pipes")?;
        let lines: String = names.iter().flat_map(|name| [name.as_ref(), "\n"]).collect();
        std::thread::scope(|scope| {
            scope.spawn(move || input.write_all(lines.as_bytes()));
            // Closing this pipe ends git, and so the writer, after a failure.
            let mut output = BufReader::new(output);
            names.iter().map(|_| read_blob(&mut output)).collect()
        })
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        // Waiting closes its input. What it has printed, or not, is the whole answer.
        let _ = self.0.wait();
    }
}

fn read_blob(output: &mut impl BufRead) -> Result<Option<Blob>> {
    let mut header = String::new();
    output.read_line(&mut header)?;
    // For an object that git lacks, the last word says so.
    let size = header.split_whitespace().next_back().and_then(|size| size.parse::<u64>().ok());
    let Some(size) = size else { return Ok(None) };
    let mut blob = output.take(size + 1);
    if size > MAX_FILE_BYTES {
        std::io::copy(&mut blob, &mut std::io::sink())?;
        return Ok(Some(Err(Unreadable::TooLarge)));
    }
    let mut bytes = vec![0; size as usize + 1];
    blob.read_exact(&mut bytes)?;
    bytes.pop();
    Ok(Some(Ok(bytes)))
}
