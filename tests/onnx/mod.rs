//! Runs the models in `saved`, each an archive of an `.onnx` file, its inputs, ONNX Runtime's outputs, and how far
//! from each of those a result may be. `compare.py --save` writes them.

use std::fs;
use std::path::Path;

use libtest_mimic::{Failed, Trial};
use support::{check_same, cross};
use tosaka::{
    BuildOptions, CompileOptions, Model, OptimizeOptions, Program, ProgramOptions, Syntax, Target, Tensor,
};

const SAVED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/onnx/saved");

pub fn trials() -> Vec<Trial> {
    let mut paths: Vec<_> = fs::read_dir(SAVED).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let (mut trials, builds) = (Vec::new(), cross::user_builds().len());
    for path in paths {
        let name = path.file_stem().unwrap().to_string_lossy().into_owned();
        for (turn, build) in cross::user_builds().into_iter().enumerate() {
            let (skips, path) =
                (!cross::has_turn(&name, turn, builds) || !build.is_available(), path.clone());
            let title = format!("{name}::{}", build.name());
            let check = move || Saved::read(&path)?.check_compiled(build.target, &build.options());
            trials.push(Trial::test(title, check).with_ignored_flag(skips));
        }
        trials.push(Trial::test(name, move || Saved::read(&path)?.check()));
    }
    trials
}

struct Saved {
    model: Model,
    program: Program,
    inputs: Vec<Tensor>,
    want: Vec<Tensor>,
    slack: Vec<f64>,
}

impl Saved {
    fn read(path: &Path) -> Result<Self, Failed> {
        let arrays = Tensor::from_npz(&fs::read(path)?)?;
        let named = |prefix| support::arrays_named(&arrays, prefix);
        let model = Model::load("model.onnx", named("model")[0].as_bytes())?;
        let (program, slack) =
            (model.program(&ProgramOptions::default())?, named("slack")[0].to_vec().unwrap());
        Ok(Self { model, program, inputs: named("input"), want: named("output"), slack })
    }

    fn check(&self) -> Result<(), Failed> {
        let optimized = self.program.optimize(&OptimizeOptions::default())?.to_text(Syntax::Custom);
        for text in [self.model.to_text(Syntax::Custom), optimized] {
            let program = Model::load("text", text)?.program(&ProgramOptions::default())?;
            self.check_outputs(&program.interpret(&self.inputs)?.outputs)?;
        }
        self.check_compiled(Target::native(), &BuildOptions::from_env())
    }

    fn check_compiled(&self, target: Target, build: &BuildOptions) -> Result<(), Failed> {
        let mut options = CompileOptions::default();
        options.target = target;
        let outputs = self.program.compile(&options)?.build(build)?.run(&self.inputs)?.outputs;
        // Integers may be a step from the runtime's, but not from the interpreter's.
        check_same(&outputs, &self.program.interpret(&self.inputs)?.outputs)?;
        self.check_outputs(&outputs)
    }

    fn check_outputs(&self, outputs: &[Tensor]) -> Result<(), Failed> {
        assert_eq!(outputs.len(), self.want.len());
        for (index, ((got, want), slack)) in outputs.iter().zip(&self.want).zip(&self.slack).enumerate() {
            let is_near = got
                .to_f64_vec()
                .into_iter()
                .zip(want.to_f64_vec())
                .all(|(got, want)| (got - want).abs() <= *slack);
            if got.ty() != want.ty() || !is_near {
                return Err(format!("output {index} is {got:?}, expected {want:?}").into());
            }
        }
        Ok(())
    }
}
