//! The command line. Exit code 0 passes, 1 has findings, 2 could not run.

mod action;
mod arguments;
mod check;
mod fix;
mod hook;
mod init;
mod inspect;
mod manual;
mod output;
mod workspace;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use arguments::{Arguments, Command, Schema};
use output::Output;

use crate::config::Config;
use crate::report;
use crate::rules::Mistake;
use crate::rules::language::RuleFile;
use crate::text::arena;

/// Deep YAML and long chains of bases are followed by recursion.
const STACK_BYTES: usize = 64 << 20;

pub fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let color = arguments.common.color;
    std::panic::set_hook(Box::new(|panic| {
        output::remark(&format!("error: the run cannot go on: {}", panic_message(panic)));
        std::process::exit(2);
    }));
    let threads = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES);
    let pool = threads.start_handler(|_| arena::widen_heap()).build();
    let error =
        match pool.map_err(anyhow::Error::from).and_then(|pool| pool.install(|| run(arguments))) {
            Ok(passes) => return ExitCode::from(u8::from(!passes)),
            Err(error) => error,
        };
    let text = match error.downcast_ref::<Mistake>() {
        Some(mistake) => report::annotated_error(
            &mistake.message,
            &mistake.help,
            mistake.span,
            color.is_on(&io::stderr()),
        ),
        None => format!("error: {}\n", report::printable(&format!("{error:#}"))),
    };
    // There is nowhere left to report a failure of this.
    let _ = io::stderr().write_all(text.as_bytes());
    ExitCode::from(2)
}

/// Running out of memory is a panic too. The text of any other could quote a Secret.
fn panic_message(panic: &std::panic::PanicHookInfo) -> String {
    let text = panic.payload().downcast_ref::<String>().map(String::as_str);
    match (text.or(panic.payload().downcast_ref().copied()), panic.location()) {
        (Some(text), _) if text == "out of memory" || text.starts_with(arena::OVER_BUDGET) => {
            text.to_owned()
        }
        (_, place) => {
            format!("a bug in gitops-lint, at {}", place.map_or("?".into(), |it| it.to_string()))
        }
    }
}

/// Gives whether the run passes.
fn run(Arguments { command, check, common }: Arguments) -> Result<bool> {
    let is_misplaced = command.is_some() && check != Arguments::parse_from(["gitops-lint"]).check;
    anyhow::ensure!(
        !is_misplaced,
        "a command's flags go after its name; to check a folder of that name, write `check NAME`"
    );
    let mut out = Output::new(common.color);
    let passes = match command.unwrap_or(Command::Check(check)) {
        Command::Check(check) => check::run(&check, &common, &mut out)?,
        Command::Action { step } => action::run(step)?,
        Command::Render { folder } => inspect::render(&folder, &common, &mut out)?,
        Command::Why { file } => inspect::why(&file, &common, &mut out)?,
        Command::Tree { path, format } => inspect::tree(&path, format, &common, &mut out)?,
        Command::Rules { id, markdown } => {
            manual::rules(id.as_deref(), markdown, &common, &mut out)?
        }
        Command::Test { ids, built_in } => manual::test(&ids, built_in, &common, &mut out)?,
        Command::Init { path } => init::run(&path, &common, &mut out)?,
        Command::Schema { of } => {
            let schema = match of {
                Schema::Config => schemars::schema_for!(Config),
                Schema::Rule => schemars::schema_for!(RuleFile),
            };
            writeln!(out, "{}", serde_json::to_string_pretty(&schema)?).map(|()| true)?
        }
        Command::Completions { shell } => {
            clap_complete::generate(shell, &mut Arguments::command(), "gitops-lint", &mut out);
            true
        }
    };
    out.flush()?;
    Ok(passes)
}
