//! Finds and calls the C compiler.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use sha2::{Digest, Sha256};

use super::rustc::{self, Rustc};
use super::{child_failed, failed};
use crate::backend::CrossCompiler;
use crate::{Error, ErrorKind, Result, ScratchFolder, SourceFile};

const USUAL_COMPILERS: [&str; 3] = ["cc", "clang", "gcc"];

pub(super) struct Toolchain {
    program: String,
    pub flags: Vec<String>,
    /// What the compiler says of itself, which changes when it is upgraded.
    version: Vec<u8>,
    /// A cross compiler can be installed without its C library.
    library_package: Option<&'static str>,
    /// For a model in Rust.
    pub rustc: Option<Rustc>,
}

impl Toolchain {
    pub fn for_host(cc: Option<&str>) -> Result<Self> {
        let Some(cc) = cc else {
            let found = USUAL_COMPILERS.iter().find_map(|name| Self::probe(name, &[]).ok());
            return found
                .ok_or_else(|| missing(format!("none of {} is installed", USUAL_COMPILERS.join(", "))));
        };
        let (program, flags) = split(cc)?;
        Self::probe(&program, &flags).map_err(|cause| missing(format!("cannot run `{program}`: {cause}")))
    }

    /// The flags in `cc` come after `flags`, and so overrule them.
    pub fn for_cross(compiler: &CrossCompiler, cc: Option<&str>, flags: &[&str]) -> Result<Self> {
        let CrossCompiler { program, package, library_package, .. } = *compiler;
        let (chosen, own_flags) = split(cc.unwrap_or(program))?;
        let flags: Vec<String> = flags.iter().copied().map(String::from).chain(own_flags).collect();
        let found = Self::probe(&chosen, &flags).map_err(|cause| {
            missing(format!(
                "cannot run `{chosen}`: {cause}; Debian has `{program}` in the package {package}"
            ))
        })?;
        Ok(Self { library_package: Some(library_package), ..found })
    }

    fn probe(program: &str, flags: &[String]) -> std::io::Result<Self> {
        let version =
            Command::new(program).args(flags).arg("--version").stdin(Stdio::null()).output()?.stdout;
        let mut flags = flags.to_vec();
        if !flags.iter().any(|flag| flag.starts_with("-O")) {
            flags.push("-O2".into());
        }
        Ok(Self { program: program.into(), flags, version, library_package: None, rustc: None })
    }

    /// A name that is the same only for builds that give the same program.
    pub fn fingerprint(&self, files: &[SourceFile]) -> String {
        let identity = [env::consts::ARCH.as_bytes(), self.program.as_bytes(), &self.version];
        let flags = self.flags.iter().map(String::as_bytes);
        let files = files.iter().flat_map(|file| [file.name.as_bytes(), &file.contents]);
        let rustc = self
            .rustc
            .iter()
            .flat_map(|rustc| rustc.words.iter().map(String::as_bytes).chain([&rustc.version[..]]));
        let mut hash = Sha256::new();
        for part in identity.into_iter().chain(flags).chain(rustc).chain(files) {
            hash.update(part.len().to_le_bytes());
            hash.update(part);
        }
        format!("{:x}", hash.finalize())
    }

    /// Writes `files` to `scratch` and links them into `program`.
    pub fn build(&self, files: &[SourceFile], scratch: &ScratchFolder, program: &Path) -> Result<()> {
        let (folder, mut command) = (scratch.path(), scratch.command(&self.program));
        command.args(&self.flags);
        for file in files {
            let path = folder.join(&file.name);
            fs::write(&path, &file.contents).map_err(failed(&format!("write {}", path.display())))?;
            match path.extension().and_then(|extension| extension.to_str()) {
                Some("c") => command.arg(path),
                Some("ld") => command.arg("-T").arg(path),
                _ => continue,
            };
        }
        // The last Rust file includes the model's.
        if let Some((rustc, root)) =
            self.rustc.as_ref().zip(files.iter().rfind(|file| file.name.ends_with(".rs")))
        {
            command.arg(rustc.build(scratch, &folder.join(&root.name))?).args(rustc::LIBRARIES);
        }
        command.arg("-o").arg(program).arg("-lm").stdin(Stdio::null());
        command.args(self.flags.iter().any(|flag| flag == "-nostdlib").then_some("-lgcc"));
        let output = command.output().map_err(failed("run the C compiler"))?;
        if output.status.success() {
            return Ok(());
        }
        Err(match self.library_package.filter(|_| self.lacks_library(scratch)) {
            Some(package) => {
                let message =
                    format!("`{}` has no C library; Debian has it in the package {package}", self.program);
                Error::new(ErrorKind::NoCompiler, message)
            }
            None => child_failed(&format!("the C compiler `{}`", self.program), &output),
        })
    }

    /// Whether it can read an empty file, but not one that includes a header of the C library.
    fn lacks_library(&self, scratch: &ScratchFolder) -> bool {
        let reads = |text: &str| {
            let path = scratch.path().join("probe-library.c");
            let mut command = scratch.command(&self.program);
            command.args(&self.flags).arg("-E").arg(&path).stdin(Stdio::null());
            fs::write(&path, text).and_then(|()| command.output()).is_ok_and(|output| output.status.success())
        };
        reads("") && !reads("#include <string.h>\n")
    }
}

/// A command's program and flags.
pub(super) fn split(cc: &str) -> Result<(String, Vec<String>)> {
    // A path with spaces in it need not be quoted.
    let words = if Path::new(cc).is_file() { Some(vec![cc.into()]) } else { shlex::split(cc) };
    let Some([program, flags @ ..]) = words.as_deref() else {
        return Err(Error::new(ErrorKind::Options, format!("the compiler `{cc}` is not a command")));
    };
    Ok((program.clone(), flags.to_vec()))
}

fn missing(why: String) -> Error {
    Error::new(ErrorKind::NoCompiler, format!("no C compiler: {why}"))
}
