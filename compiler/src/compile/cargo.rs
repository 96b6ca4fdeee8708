//! Compiles a model into a crate, from the crate's build script.

use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use super::cargo_target::Build;
use crate::{CompileOptions, Diagnostic, Error, ErrorKind, Language, Model, ProgramOptions};
use crate::{Result, Severity, Target};

/// What [`compile_for_cargo`] makes of a model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CargoOptions {
    /// The function and its shapes.
    pub program: ProgramOptions,
    /// The language is always Rust. The default target is [`Target::for_cargo`], which also takes the place of one
    /// that is for another architecture than the build's.
    pub compile: CompileOptions,
}

impl Default for CargoOptions {
    fn default() -> Self {
        let compile = CompileOptions { target: Target::for_cargo(), ..CompileOptions::default() };
        Self { program: ProgramOptions::default(), compile }
    }
}

/// What a build script has made. It displays as the lines to print for Cargo: the model's warnings, and that the
/// script need run again only if the model changes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CargoOutput {
    /// `NAME.rs` in Cargo's `OUT_DIR`. Any weights file is beside it.
    pub module: PathBuf,
    /// The target that it is for.
    pub target: Target,
    /// The model, and its external data.
    read: Vec<PathBuf>,
    warnings: Vec<Diagnostic>,
}

/// Compiles the file `model` to a Rust module in Cargo's `OUT_DIR`. It needs no C compiler.
///
/// ```no_run
/// // In build.rs:
/// print!("{}", tosaka::compile_for_cargo("digits.tflite", &Default::default())?);
/// # Ok::<(), tosaka::Error>(())
/// ```
///
/// The crate then has `mod digits { include!(concat!(env!("OUT_DIR"), "/model.rs")); }`.
pub fn compile_for_cargo(model: impl AsRef<Path>, options: &CargoOptions) -> Result<CargoOutput> {
    let model = model.as_ref();
    let folder = env::var_os("OUT_DIR").ok_or_else(|| {
        Error::new(ErrorKind::System, "OUT_DIR is not set, as Cargo sets it for a build script")
    })?;
    let opened = Model::open(model)?;
    let program = opened.program(&options.program)?;

    let mut compile = CompileOptions { language: Language::Rust, ..options.compile.clone() };
    let build = Build::from_env();
    compile.other_targets.retain(|&target| build.suits(target));
    if !build.suits(compile.target) {
        compile.target = build.best();
    }
    let compiled = program.compile(&compile)?;
    for file in &compiled.files {
        let path = Path::new(&folder).join(&file.name);
        fs::write(&path, &file.contents).map_err(|cause| {
            Error::new(ErrorKind::System, format!("cannot write {}: {cause}", path.display()))
        })?;
    }
    Ok(CargoOutput {
        module: Path::new(&folder).join(&compiled.files[0].name),
        target: compiled.target(),
        read: [&[model.into()], &opened.source.data_files[..]].concat(),
        warnings: program.warnings().into(),
    })
}

impl fmt::Display for CargoOutput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A path that is not one line cannot be named. Cargo then watches the whole package.
        let named =
            self.read.iter().map(|path| path.to_str().filter(|path| !path.contains(char::is_control)));
        for path in named.collect::<Option<Vec<_>>>().unwrap_or_default() {
            writeln!(f, "cargo::rerun-if-changed={path}")?;
        }
        for warning in self.warnings.iter().filter(|found| found.severity == Severity::Warning) {
            warning.to_string().lines().try_for_each(|line| writeln!(f, "cargo::warning={line}"))?;
        }
        Ok(())
    }
}
