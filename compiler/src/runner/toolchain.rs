//! Finds and calls the C compiler.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use sha2::{Digest, Sha256};

use super::rustc::Rustc;
use super::{child_failed, failed};
use crate::backend::CrossCompiler;
use crate::{Error, ErrorKind, Result, ScratchFolder, SourceFile};

const USUAL_COMPILERS: [&str; 3] = ["cc", "clang", "gcc"];

pub(super) struct Toolchain {
    program: String,
    pub flags: Vec<String>,
    /// What the compiler says of itself, which changes when it is upgraded.
    version: Vec<u8>,
    cross: Option<&'static CrossCompiler>,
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
    pub fn for_cross(compiler: &'static CrossCompiler, cc: Option<&str>, flags: &[&str]) -> Result<Self> {
        let CrossCompiler { program, package, .. } = *compiler;
        let (chosen, own_flags) = split(cc.unwrap_or(program))?;
        let flags: Vec<String> = flags.iter().copied().map(String::from).chain(own_flags).collect();
        let found = Self::probe(&chosen, &flags).map_err(|cause| {
            missing(format!(
                "cannot run `{chosen}`: {cause}; Debian has `{program}` in the package {package}"
            ))
        })?;
        Ok(Self { cross: Some(compiler), ..found })
    }

    fn probe(program: &str, flags: &[String]) -> std::io::Result<Self> {
        let version =
            Command::new(program).args(flags).arg("--version").stdin(Stdio::null()).output()?.stdout;
        let mut flags = flags.to_vec();
        if !flags.iter().any(|flag| flag.starts_with("-O")) {
            flags.push("-O2".into());
        }
        Ok(Self { program: program.into(), flags, version, cross: None, rustc: None })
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
            command.arg(rustc.build(scratch, &folder.join(&root.name))?);
            // Parts of `core` that no model uses call routines that a cross compiler lacks.
            command.args(self.cross.map(|_| "-Wl,--gc-sections"));
        }
        command.arg("-o").arg(program).stdin(Stdio::null());
        if self.cross.is_none_or(|cross| cross.library_package.is_some()) {
            command.arg("-lm").args(self.flags.iter().any(|flag| flag == "-nostdlib").then_some("-lgcc"));
        }
        let output = command.output().map_err(failed("run the C compiler"))?;
        if output.status.success() {
            return Ok(());
        }
        Err(match self.missing_part(scratch) {
            Some((part, package)) => {
                let message =
                    format!("`{}` has no {part}; Debian has it in the package {package}", self.program);
                Error::new(ErrorKind::NoCompiler, message)
            }
            None => child_failed(&format!("the C compiler `{}`", self.program), &output),
        })
    }

    /// What a cross compiler was installed without, and its package.
    fn missing_part(&self, scratch: &ScratchFolder) -> Option<(&'static str, &'static str)> {
        let builds = |text: &str, flags: &[String], stage: Option<&str>| {
            let (path, mut command) = (scratch.path().join("probe.c"), scratch.command(&self.program));
            command.args(flags).args(stage).arg("-o").arg(path.with_extension("out")).arg(&path);
            let output = fs::write(&path, text).and_then(|()| command.stdin(Stdio::null()).output());
            output.is_ok_and(|output| output.status.success())
        };
        // The file of specs comes with the library.
        let own_flags =
            Vec::from_iter(self.flags.iter().filter(|flag| !flag.starts_with("--specs")).cloned());
        let cross = self.cross.filter(|_| builds("", &own_flags, Some("-E")))?;
        let library =
            cross.library_package.filter(|_| !builds("#include <string.h>\n", &self.flags, Some("-E")));
        let linker = || cross.linker_package.filter(|_| !builds("int x;\n", &self.flags, None));
        library.map(|package| ("C library", package)).or_else(|| Some(("linker", linker()?)))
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
