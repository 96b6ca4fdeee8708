//! Runs the models in `saved`, each an archive of a `.tflite` file, its inputs and a runtime's outputs.
//!
//! `compare.py --save` writes them. A name that ends in `_micro` has the outputs of TFLite Micro.
//! One with no outputs is a model on whose inputs the runtime fails.

mod long_rows;
mod reset;
mod rounding;
mod standard;

use std::fs;
use std::path::Path;

use libtest_mimic::{Failed, Trial};
use support::check_same;
use support::cross;
use tosaka::{
    BuildOptions, CompileOptions, ErrorKind, Model, OptimizeOptions, Program, ProgramOptions, Rounding, Run,
    Syntax, Target, Tensor,
};

const SAVED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tflite/saved");

pub fn trials() -> Vec<Trial> {
    let mut paths: Vec<_> = fs::read_dir(SAVED).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let trials = paths
        .iter()
        .flat_map(|path| saved_trials(path))
        .chain(reset::trials())
        .chain(rounding::trials())
        .chain(standard::trials())
        .chain(long_rows::trials());
    trials.collect()
}

fn saved_trials(path: &Path) -> Vec<Trial> {
    let name = path.file_stem().unwrap().to_string_lossy().into_owned();
    let trial = |suffix: &str, check: fn(Saved) -> Result<(), Failed>| {
        let (name, path) = (name.clone(), path.to_owned());
        Trial::test(format!("{name}{suffix}"), move || check(Saved::read(&name, &path)?))
    };
    let big_endian = |saved: Saved| cross::check_big_endian(&saved.program, &[(saved.inputs, saved.want)]);
    let no_floats = |saved: Saved| cross::check_no_floats(&saved.program);
    let mut trials = vec![trial("", check)];
    if Saved::read(&name, path).is_ok_and(|saved| saved.want.is_empty()) {
        return trials;
    }
    let skips = !cross::has_big_endian_tools() || !cross::has_turn(&name, 0, 8);
    trials.push(trial("::big-endian", big_endian).with_ignored_flag(skips));
    let builds = cross::user_builds();
    let turns = 2 * builds.len();
    for (turn, build) in builds.into_iter().enumerate() {
        let skips = !cross::has_turn(&name, turn, turns) || !build.is_available();
        let (title, name, path) = (format!("{name}::{}", build.name()), name.clone(), path.to_owned());
        let check = move || Saved::read(&name, &path)?.check_compiled(build.target, &build.options());
        trials.push(Trial::test(title, check).with_ignored_flag(skips));
    }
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
        let named = |prefix| support::arrays_named(&arrays, prefix);
        let mut options = ProgramOptions::default();
        if name.ends_with("_micro") {
            options.rounding = Rounding::TfliteMicro;
        }
        let model = Model::load(name, named("model")[0].as_bytes())?;
        let program = model.program(&options)?;
        Ok(Self { model, options, program, inputs: named("input"), want: named("output") })
    }

    fn check_compiled(&self, target: Target, build: &BuildOptions) -> Result<(), Failed> {
        let mut options = CompileOptions::default();
        options.target = target;
        let run = self.program.compile(&options)?.build(build)?.run(&self.inputs);
        Ok(self.check_run(run).map_err(|why| format!("compiled: {why}"))?)
    }

    fn check_run(&self, run: tosaka::Result<Run>) -> Result<(), String> {
        match run {
            Ok(run) => check_same(&run.outputs, &self.want),
            Err(error) if self.want.is_empty() && error.kind() == ErrorKind::Run => Ok(()),
            Err(error) => Err(error.to_string()),
        }
    }

    /// The runtimes define a bilinear resize of `u8` by the roundings of floats, as the manual warns.
    fn is_all_integer(&self) -> bool {
        let text = self.model.to_text(Syntax::Custom);
        let resizes_u8 = |line: &str| line.contains("tfl.resize_bilinear") && line.contains("u8");
        !cross::has_floats(&text) && !text.lines().any(resizes_u8)
    }
}

fn check(saved: Saved) -> Result<(), Failed> {
    let Saved { model, options, program, inputs, .. } = &saved;
    let as_tfl = Model::load("tfl", model.to_text(Syntax::Custom))?.program(options)?;
    let optimized = program.optimize(&OptimizeOptions::default())?.to_text(Syntax::Custom);
    let as_tosa = Model::load("tosa", optimized)?.program(options)?;
    for (form, program) in [("the file", program), ("its tfl text", &as_tfl), ("its TOSA text", &as_tosa)] {
        saved.check_run(program.interpret(inputs)).map_err(|why| format!("{form}: {why}"))?;
    }
    saved.check_compiled(Target::native(), &BuildOptions::from_env())
}
