//! Builds emitted Rust into a library that the C compiler links.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::toolchain::split;
use super::{child_failed, failed};
use crate::{Error, ErrorKind, Result, ScratchFolder};

/// What the standard library needs of the system, besides the C library and libm.
pub(super) const LIBRARIES: [&str; 2] = ["-pthread", "-ldl"];

pub(super) struct Rustc {
    /// The program and its flags.
    pub words: Vec<String>,
    pub version: Vec<u8>,
}

impl Rustc {
    pub fn find(command: Option<&str>) -> Result<Self> {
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
        Ok(Self { words: [vec![program], flags].concat(), version: version.stdout })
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
