//! `tosaka completions`

use clap::{Arg, CommandFactory, ValueHint};
use clap_complete::Shell;

use crate::cli::{Command, Failure, files};

#[derive(clap::Args)]
pub struct Arguments {
    /// The shell that will read the script
    shell: Shell,
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let mut command = Command::command().mut_subcommands(|command| command.mut_args(with_hint));
    // The generator panics if it cannot write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command, "tosaka", &mut script);
    files::write(&[(files::STANDARD_STREAM, script)])
}

/// Without a hint, a shell offers files for a number or a name.
fn with_hint(flag: Arg) -> Arg {
    let is_free_text = flag.get_action().takes_values()
        && flag.get_value_hint() == ValueHint::Unknown
        && flag.get_possible_values().is_empty();
    if is_free_text { flag.value_hint(ValueHint::Other) } else { flag }
}
