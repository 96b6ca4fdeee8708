//! Builds emitted Rust into a library that the C compiler links.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::toolchain::split;
use super::{child_failed, failed};
use crate::{Error, ErrorKind, Result, ScratchFolder};

pub(super) struct Rustc {
    /// The program and its flags.
    pub words: Vec<String>,
    pub version: Vec<u8>,
}

impl Rustc {
    /// One that builds for `target`, or else for this machine.
    pub fn find(command: Option<&str>, target: Option<&str>) -> Result<Self> {
        let (program, mut flags) = split(command.unwrap_or("rustc"))?;
        let version =
            Command::new(&program).arg("--version").stdin(Stdio::null()).output().map_err(|cause| {
                Error::new(
                    ErrorKind::NoCompiler,
                    format!("no Rust compiler: cannot run `{program}`: {cause}"),
                )
            })?;
        if !flags.iter().any(|flag| flag == "-O" || flag.contains("opt-level")) {
            flags.push("-Copt-level=3".into());
        }
        let target = target.filter(|_| !flags.iter().any(|flag| flag.starts_with("--target")));
        flags.extend(target.map(|target| format!("--target={target}")));
        let rustc = Self { words: [vec![program], flags].concat(), version: version.stdout };
        match target.filter(|_| !rustc.has_core()) {
            Some(target) => {
                let message = format!(
                    "`{}` has no `core` for {target}; `rustup target add {target}` installs it",
                    rustc.words[0]
                );
                Err(Error::new(ErrorKind::NoCompiler, message))
            }
            None => Ok(rustc),
        }
    }

    fn has_core(&self) -> bool {
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).arg("--print=target-libdir").stdin(Stdio::null());
        command
            .output()
            .is_ok_and(|said| Path::new(String::from_utf8_lossy(&said.stdout).trim_end()).is_dir())
    }

    /// Gives the path of the library.
    pub fn build(&self, scratch: &ScratchFolder, crate_root: &Path) -> Result<PathBuf> {
        let library = crate_root.with_extension("a");
        let mut command = scratch.command(&self.words[0]);
        command.args(&self.words[1..]).args(["--edition=2021", "--crate-type=staticlib", "-Cpanic=abort"]);
        command.arg(crate_root).arg("-o").arg(&library).stdin(Stdio::null());
        let output = command.output().map_err(failed("run the Rust compiler"))?;
        if output.status.success() {
            return Ok(library);
        }
        Err(child_failed(&format!("the Rust compiler `{}`", self.words[0]), &output))
    }
}
