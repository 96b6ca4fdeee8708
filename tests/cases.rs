//! Makes tests of every `.mlir` file under `tests/cases`.
//!
//! A file in `errors/` is a snapshot of its diagnostics. Any other is a snapshot of its optimised text, and
//! is executed: the interpreter's results on the file as written are the right answer for that text and
//! for the compiled code of every target. A target that this machine cannot run is reported as ignored.
//! So are the targets that this commit does not select for the case; `TOSAKA_CROSS=all` runs every case on them all.
//! A line such as `// without: conv2d` keeps that op out of the optimised text.
//! The ops and the networks also run on several threads, with every kernel split that can be.
//! They run as emitted Rust too, under clippy, on one target each.
//!
//! Random networks are executed in the same way. `TOSAKA_NETWORKS=100..400` chooses other seeds.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use fixtures::{network, network_seeds};
use libtest_mimic::{Failed, Trial};
use support::{check_same, cross, input_sets, rust};
use tosaka::{
    Chip, CompileOptions, ErrorKind, Language, Model, OptimizeOptions, Program, ProgramOptions, Run, Syntax,
    Target, Tensor,
};
use tosaka_ir::OpKind;

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases");

pub fn trials() -> Vec<Trial> {
    let cases = find_cases(Path::new(CASES));
    let mut trials: Vec<Trial> = cases.iter().flat_map(Case::trials).collect();
    trials.extend(network_seeds(0..24).map(Case::random).flat_map(|case| case.trials()));
    trials.push(Trial::test("every_op_has_a_case", move || check_coverage(&cases)));
    trials
}

/// Compares `text` with the file `NAME.snap` in `folder`.
pub fn assert_snapshot(folder: &Path, name: &str, text: &str) {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(folder);
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(name, text));
}

fn check_coverage(cases: &[Case]) -> Result<(), Failed> {
    let executed = cases.iter().filter(|case| !case.is_error());
    let text: String = executed.map(|case| String::from_utf8_lossy(&case.text)).collect();
    let words: HashSet<&str> = text.split([' ', '"']).collect();
    let missing: Vec<_> = OpKind::ALL.iter().filter(|kind| !words.contains(kind.name())).collect();
    if missing.is_empty() { Ok(()) } else { Err(format!("no case uses {missing:?}").into()) }
}

fn find_cases(folder: &Path) -> Vec<Case> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let cases = paths.into_iter().flat_map(|path| match path.extension() {
        _ if path.is_dir() => find_cases(&path),
        Some(extension) if extension == "mlir" => vec![Case::read(path)],
        _ => Vec::new(),
    });
    cases.collect()
}

#[derive(Clone)]
struct Case {
    name: String,
    text: Vec<u8>,
    /// The path of its file, if it has one. Its snapshot lies beside that file.
    path: Option<PathBuf>,
}

impl Case {
    fn read(path: PathBuf) -> Self {
        let name = path.strip_prefix(CASES).unwrap().to_string_lossy().replace('\\', "/");
        Self { name, text: fs::read(&path).unwrap(), path: Some(path) }
    }

    fn random(seed: u64) -> Self {
        Self { name: format!("network/{seed}"), text: network(seed).into_bytes(), path: None }
    }

    fn trials(&self) -> Vec<Trial> {
        if self.is_error() {
            return vec![self.trial("diagnostics", Self::check_diagnostics)];
        }
        let compiled = Target::ALL.iter().map(|&target| {
            self.trial(target.name(), move |case| case.check_compiled(target, None))
                .with_ignored_flag(!self.has_turn_on(target))
        });
        let threaded = [2, 3].into_iter().enumerate().map(|(turn, threads)| {
            let check = move |case: &Self| case.check_compiled(Target::native(), Some(threads));
            self.trial(&format!("{threads}-threads"), check)
                .with_ignored_flag(!self.is_about_kernels() || !cross::has_turn(&self.name, turn, 2))
        });
        [self.trial("optimized", Self::check_optimized)]
            .into_iter()
            .chain(compiled)
            .chain(threaded)
            .chain(self.portable_trials())
            .chain(self.rust_trials())
            .collect()
    }

    /// Builds are slow, so only one target of each group is selected. A case about kernels has four groups of
    /// targets, and any other case has one.
    fn has_turn_on(&self, target: Target) -> bool {
        let group = |target: Target| match target {
            _ if !self.is_about_kernels() => 0,
            Target::Portable => 1,
            Target::CortexM0 | Target::CortexM4 | Target::CortexM55 | Target::Rv32imc => 2,
            _ if target == Target::native() => 3,
            _ => 4,
        };
        let is_peer = |other: &&Target| group(**other) == group(target) && cross::can_run(**other);
        let peers = Vec::from_iter(Target::ALL.iter().filter(is_peer));
        let turn = peers.iter().position(|&&peer| peer == target);
        turn.is_some_and(|turn| cross::has_turn(&self.name, turn, peers.len()))
    }

    fn portable_trials(&self) -> Vec<Trial> {
        let has_turn = cross::has_turn(&self.name, 0, if self.name.starts_with("ops/") { 2 } else { 8 });
        let big_endian = self.trial("big-endian", Self::check_big_endian);
        let mut trials = vec![big_endian.with_ignored_flag(!cross::has_big_endian_tools() || !has_turn)];
        if !cross::has_floats(&String::from_utf8_lossy(&self.text)) {
            let no_floats = self.trial("no-floats", |case| cross::check_no_floats(&case.program()?));
            trials.push(no_floats.with_ignored_flag(!cross::can_run(Target::CortexM4)));
        }
        trials
    }

    fn rust_trials(&self) -> Vec<Trial> {
        let targets = rust::runnable_targets();
        let trial = |(turn, &target): (usize, &Target)| {
            let trial = self.trial(&format!("rust-{target}"), move |case| case.check_rust(target));
            trial.with_ignored_flag(
                !self.is_about_kernels() || !cross::has_turn(&self.name, turn, targets.len()),
            )
        };
        targets.iter().enumerate().map(trial).collect()
    }

    fn trial(&self, what: &str, check: impl FnOnce(&Self) -> Result<(), Failed> + Send + 'static) -> Trial {
        let case = self.clone();
        Trial::test(format!("{}::{what}", self.name), move || check(&case))
    }

    fn check_diagnostics(&self) -> Result<(), Failed> {
        let error = self.program().err().ok_or("the model was accepted")?;
        assert_eq!(error.kind(), ErrorKind::Model);
        self.check_snapshot(&error.to_string());
        Ok(())
    }

    fn check_optimized(&self) -> Result<(), Failed> {
        let (source, mut options) = (str::from_utf8(&self.text)?, OptimizeOptions::default());
        options.without =
            source.lines().filter_map(|line| Some(line.strip_prefix("// without: ")?.into())).collect();
        let setting = |key: &str| source.lines().find_map(|line| line.strip_prefix(key));
        options.target = setting("// target: ").map(str::parse).transpose()?;
        options.chip = setting("// chip: ")
            .map(|name| Chip::open(format!("{}/tests/cases/{name}", env!("CARGO_MANIFEST_DIR"))))
            .transpose()?;
        let text = self.program()?.optimize(&options)?.to_text(Syntax::Custom);
        let reread = Model::load("optimized.mlir", text.as_str())?.program(&ProgramOptions::default())?;
        self.check_results(|inputs| reread.interpret(inputs))?;
        self.check_snapshot(&text);
        Ok(())
    }

    fn check_compiled(&self, target: Target, threads: Option<usize>) -> Result<(), Failed> {
        let mut options = CompileOptions::default();
        options.target = target;
        options.threads = threads;
        options.min_task_cycles = 1;
        let executable = self.program()?.compile(&options)?.build(&cross::strict_build())?;
        self.check_results(|inputs| executable.run(inputs))
    }

    fn check_rust(&self, target: Target) -> Result<(), Failed> {
        let (mut options, build) = (CompileOptions::default(), rust::debug_build(target));
        (options.language, options.target) = (Language::Rust, target);
        let executable = self.program()?.compile(&options)?.build(&build)?;
        self.check_results(|inputs| executable.run(inputs))
    }

    fn check_big_endian(&self) -> Result<(), Failed> {
        let program = self.program()?;
        let answer =
            |(_, inputs): (_, Vec<Tensor>)| program.interpret(&inputs).ok().map(|run| (inputs, run.outputs));
        cross::check_big_endian(
            &program,
            &input_sets(&program).into_iter().filter_map(answer).collect::<Vec<_>>(),
        )
    }

    /// Where the interpreter stops on undefined behaviour, `run` must stop too.
    fn check_results(&self, run: impl Fn(&[Tensor]) -> tosaka::Result<Run>) -> Result<(), Failed> {
        let reference = self.program()?;
        let mut compared = false;
        for (label, inputs) in input_sets(&reference) {
            match (run(&inputs), reference.interpret(&inputs)) {
                (Err(got), Err(want)) if [got.kind(), want.kind()] == [ErrorKind::Run; 2] => {}
                (got, want) => {
                    check_same(&got?.outputs, &want?.outputs)
                        .map_err(|why| format!("on {label} inputs, {why}"))?;
                    compared = true;
                }
            }
        }
        if compared { Ok(()) } else { Err("the model stopped on every input".into()) }
    }

    fn check_snapshot(&self, text: &str) {
        let Some(path) = &self.path else { return };
        assert_snapshot(path.parent().unwrap(), &path.file_stem().unwrap().to_string_lossy(), text);
    }

    fn program(&self) -> tosaka::Result<Program> {
        Model::load(&self.name, self.text.clone())?.program(&ProgramOptions::default())
    }

    fn is_about_kernels(&self) -> bool {
        self.name.starts_with("ops/") || self.name.starts_with("network/")
    }

    fn is_error(&self) -> bool {
        self.name.starts_with("errors/")
    }
}
