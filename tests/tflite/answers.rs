//! Runs the models in `saved`, each an archive of a `.tflite` file, its inputs and a runtime's outputs.
//!
//! `compare.py --save` writes them. A name that ends in `_micro` has the outputs of TFLite Micro.

#[path = "../support/c.rs"]
mod c;
mod reset;
#[path = "../support/mod.rs"]
pub mod support;

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use support::check_same;
use tosaka::{
    BuildOptions, CompileOptions, Model, OptimizeOptions, ProgramOptions, Rounding, Syntax, Tensor,
};

const SAVED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tflite/saved");

fn main() -> ExitCode {
    let mut paths: Vec<_> = fs::read_dir(SAVED).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let trial = |path: std::path::PathBuf| {
        let name = path.file_stem().unwrap().to_string_lossy().into_owned();
        Trial::test(name.clone(), move || check(&name, &path))
    };
    let trials = paths.into_iter().map(trial).chain(reset::trials());
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn check(name: &str, path: &Path) -> Result<(), Failed> {
    let arrays = Tensor::from_npz(&fs::read(path)?)?;
    let named = |prefix: &str| -> Vec<Tensor> {
        arrays.iter().filter(|(name, _)| name.starts_with(prefix)).map(|(_, array)| array.clone()).collect()
    };
    let (inputs, want) = (named("input"), named("output"));
    let mut options = ProgramOptions::default();
    if name.ends_with("_micro") {
        options.rounding = Rounding::TfliteMicro;
    }
    let model = Model::load(name, named("model")[0].as_bytes())?;
    let program = model.program(&options)?;
    let as_tfl = Model::load("tfl", model.to_text(Syntax::Custom))?.program(&options)?;
    let optimized = program.optimize(&OptimizeOptions::default())?.to_text(Syntax::Custom);
    let as_tosa = Model::load("tosa", optimized)?.program(&options)?;
    for (form, program) in [("the file", &program), ("its tfl text", &as_tfl), ("its TOSA text", &as_tosa)] {
        check_same(&program.interpret(&inputs)?.outputs, &want).map_err(|why| format!("{form}: {why}"))?;
    }
    let executable = program.compile(&CompileOptions::default())?.build(&BuildOptions::from_env())?;
    Ok(check_same(&executable.run(&inputs)?.outputs, &want).map_err(|why| format!("compiled: {why}"))?)
}
