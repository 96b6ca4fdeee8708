//! Runs the models in `saved`, each an archive of a `.tflite` file, its inputs and a runtime's outputs.
//!
//! `compare.py --save` writes them. A name that ends in `_micro` has the outputs of TFLite Micro.

#[path = "../support/c.rs"]
mod c;
#[path = "../support/cross/mod.rs"]
pub mod cross;
mod reset;
mod rounding;
#[path = "../support/mod.rs"]
pub mod support;

use std::fs;
use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Failed, Trial};
use support::check_same;
use tosaka::{
    BuildOptions, CompileOptions, Model, OptimizeOptions, Program, ProgramOptions, Rounding, Syntax, Target,
    Tensor,
};

const SAVED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tflite/saved");

fn main() -> ExitCode {
    let mut paths: Vec<_> = fs::read_dir(SAVED).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let trials = paths.iter().flat_map(|path| trials(path)).chain(reset::trials()).chain(rounding::trials());
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn trials(path: &Path) -> Vec<Trial> {
    let name = path.file_stem().unwrap().to_string_lossy().into_owned();
    let trial = |suffix: &str, check: fn(Saved) -> Result<(), Failed>| {
        let (name, path) = (name.clone(), path.to_owned());
        Trial::test(format!("{name}{suffix}"), move || check(Saved::read(&name, &path)?))
    };
    let big_endian = |saved: Saved| cross::check_big_endian(&saved.program, &[(saved.inputs, saved.want)]);
    let no_floats = |saved: Saved| cross::check_no_floats(&saved.program);
    let mut trials = vec![
        trial("", check),
        trial("::big-endian", big_endian)
            .with_ignored_flag(!cross::has_big_endian_tools() || !cross::has_turn(&name, 0, 8)),
    ];
    if Saved::read(&name, path).is_ok_and(|saved| saved.is_all_integer()) {
        trials.push(trial("::no-floats", no_floats).with_ignored_flag(!cross::can_run(Target::CortexM4)));
    }
    trials
}

struct Saved {
    model: Model,
    options: ProgramOptions,
    program: Program,
    inputs: Vec<Tensor>,
    want: Vec<Tensor>,
}

impl Saved {
    fn read(name: &str, path: &Path) -> Result<Self, Failed> {
        let arrays = Tensor::from_npz(&fs::read(path)?)?;
        let named = |prefix: &str| -> Vec<Tensor> {
            arrays
                .iter()
                .filter(|(name, _)| name.starts_with(prefix))
                .map(|(_, array)| array.clone())
                .collect()
        };
        let mut options = ProgramOptions::default();
        if name.ends_with("_micro") {
            options.rounding = Rounding::TfliteMicro;
        }
        let model = Model::load(name, named("model")[0].as_bytes())?;
        let program = model.program(&options)?;
        Ok(Self { model, options, program, inputs: named("input"), want: named("output") })
    }

    /// The runtimes define a bilinear resize of `u8` by the roundings of floats, as the manual warns.
    fn is_all_integer(&self) -> bool {
        let text = self.model.to_text(Syntax::Custom);
        let resizes_u8 = |line: &str| line.contains("tfl.resize_bilinear") && line.contains("u8");
        !cross::has_floats(&text) && !text.lines().any(resizes_u8)
    }
}

fn check(Saved { model, options, program, inputs, want }: Saved) -> Result<(), Failed> {
    let as_tfl = Model::load("tfl", model.to_text(Syntax::Custom))?.program(&options)?;
    let optimized = program.optimize(&OptimizeOptions::default())?.to_text(Syntax::Custom);
    let as_tosa = Model::load("tosa", optimized)?.program(&options)?;
    for (form, program) in [("the file", &program), ("its tfl text", &as_tfl), ("its TOSA text", &as_tosa)] {
        check_same(&program.interpret(&inputs)?.outputs, &want).map_err(|why| format!("{form}: {why}"))?;
    }
    let executable = program.compile(&CompileOptions::default())?.build(&BuildOptions::from_env())?;
    Ok(check_same(&executable.run(&inputs)?.outputs, &want).map_err(|why| format!("compiled: {why}"))?)
}
