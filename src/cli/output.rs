//! Standard output, which goes quiet once its reader has gone.

use std::io::{self, BufWriter, IsTerminal, Write};

use crate::report::printable;

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub enum Color {
    /// On a terminal, unless NO_COLOR is set
    Auto,
    Always,
    Never,
}

impl Color {
    pub fn is_on(self, stream: &impl IsTerminal) -> bool {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        match self {
            Color::Auto => !is_set("NO_COLOR") && (is_set("FORCE_COLOR") || stream.is_terminal()),
            Color::Always => true,
            Color::Never => false,
        }
    }
}

pub struct Output {
    pub color: bool,
    stream: BufWriter<io::Stdout>,
}

impl Output {
    pub fn new(color: Color) -> Output {
        Output { color: color.is_on(&io::stdout()), stream: BufWriter::new(io::stdout()) }
    }

    /// Writes a line that may hold text from the repository.
    pub fn line(&mut self, text: &str) -> io::Result<()> {
        writeln!(self, "{}", printable(text))
    }
}

/// A closed pipe is no error: the exit code still has to say what was found.
fn or_if_closed<T>(result: io::Result<T>, instead: T) -> io::Result<T> {
    result.or_else(
        |error| if error.kind() == io::ErrorKind::BrokenPipe { Ok(instead) } else { Err(error) },
    )
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        or_if_closed(self.stream.write(bytes), bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        or_if_closed(self.stream.flush(), ())
    }
}

/// A remark beside the output, on standard error.
pub fn remark(text: &str) {
    // A closed standard error is no reason to fail.
    let _ = writeln!(io::stderr(), "{}", printable(text));
}
