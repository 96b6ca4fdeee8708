//! Building and running C programs that call emitted code.

use std::path::Path;
use std::process::Command;

use tosaka::BuildOptions;

/// The command that runs what was built.
pub fn build<'a>(folder: &Path, arguments: impl IntoIterator<Item = &'a str>) -> Result<Command, String> {
    let cc = BuildOptions::from_env().cc.unwrap_or("cc".into());
    let cc = shlex::split(&cc).ok_or("$CC is not a command")?;
    let mut command = Command::new(&cc[0]);
    command.args(&cc[1..]).args(arguments).args(["-O1", "-pthread", "-o", "program", "-lm"]);
    output_of(command.current_dir(folder))?;
    Ok(Command::new(folder.join("program")))
}

pub fn output_of(command: &mut Command) -> Result<String, String> {
    let output = command.output().map_err(|cause| cause.to_string())?;
    if !output.status.success() {
        return Err(format!("{}: {}", output.status, String::from_utf8_lossy(&output.stderr)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into())
}
