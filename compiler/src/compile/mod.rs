//! From a program to the files that implement it.

mod cargo;
mod cargo_target;
mod family;

use std::sync::Arc;

pub use cargo::{CargoOptions, CargoOutput, compile_for_cargo};
pub use family::{CompiledFamily, Member};

use crate::backend::Bundle;
use crate::large_stack::on_large_stack;
use crate::model::source::Source;
use crate::program::signature::Signature;
use crate::{Error, ErrorKind, Goal, Language, OptimizeOptions, Program, Result, Target, Weights, backend};

/// Short enough for a file name anywhere, and for C's limit on significant characters.
const LONGEST_NAME: usize = 64;

/// Mach-O's limit on the name of a segment, and of a section.
const LONGEST_MACH_O_NAME: usize = 16;

/// Each task has scratch memory of its own, so a mistyped count could ask for any amount.
const MOST_THREADS: usize = 256;
/// About a microsecond: several times what the default pool takes to hand a task over.
const MIN_TASK_CYCLES: u64 = 3000;

/// What to generate.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CompileOptions {
    /// Names the files and prefixes every symbol in them. The default is `model`.
    pub name: String,
    /// The instructions to use. The default is the best that this machine has.
    pub target: Target,
    /// More targets for the same architecture. The code then has kernels for each, and runs the fastest that the CPU
    /// has, as a [bundle](Target::BUNDLES) does.
    pub other_targets: Vec<Target>,
    /// The default is C. Rust has every target but `cortex-m55`.
    pub language: Language,
    /// As [`OptimizeOptions::lowering_only`].
    pub lowering_only: bool,
    /// Adds an entry point that splits large kernels into up to this many tasks, from 1 to 256, and a thread
    /// pool for it. A built model then runs on this many threads. The default is neither.
    pub threads: Option<usize>,
    /// A kernel is split only into tasks of at least this many estimated cycles, and only in a model of
    /// 32 times as many. The default suits the default pool; raise it for a parallel-for that is slower to start.
    pub min_task_cycles: u64,
    /// What to make the most of. The default is speed.
    pub goal: Goal,
    /// The most bytes that the arena may have, with the inputs and outputs inside it. A model that cannot fit is an
    /// error that gives the least that would do.
    pub max_ram: Option<usize>,
    /// Where the constants go. The default is among the source's read-only data.
    pub weights: Weights,
}

impl Default for CompileOptions {
    fn default() -> Self {
        Self {
            name: "model".into(),
            target: Target::native(),
            other_targets: Vec::new(),
            language: Language::C,
            lowering_only: false,
            threads: None,
            min_task_cycles: MIN_TASK_CYCLES,
            goal: Goal::Speed,
            max_ram: None,
            weights: Weights::InSource,
        }
    }
}

impl CompileOptions {
    /// Checks the options, which is quick, and gives the targets.
    fn check(&self) -> Result<Bundle> {
        check_name(&self.name)?;
        if let Weights::InSection(section) = &self.weights {
            check_section(section)?;
        }
        if let Some(threads) = self.threads.filter(|threads| !(1..=MOST_THREADS).contains(threads)) {
            let message = format!("cannot compile for {threads} threads: expected 1 to {MOST_THREADS}");
            return Err(Error::new(ErrorKind::Options, message));
        }
        let bundle = Bundle::of(&[&[self.target], &self.other_targets[..]].concat())
            .map_err(|message| Error::new(ErrorKind::Options, message))?;
        if self.language == Language::Rust && bundle.whole.architecture().rust.is_none() {
            let message = format!(
                "stable Rust lacks the instructions of {}; its cores also run Rust for cortex-m4",
                bundle.whole
            );
            return Err(Error::new(ErrorKind::Options, message));
        }
        Ok(bundle)
    }

    fn for_optimizing(&self, target: Target, goal: Goal) -> OptimizeOptions {
        OptimizeOptions {
            target: Some(target),
            goal,
            lowering_only: self.lowering_only,
            ..Default::default()
        }
    }

    fn for_backend(&self, target: Target) -> backend::Options {
        let Self { name, language, threads, min_task_cycles, goal, max_ram, weights, .. } = self.clone();
        let max_ram = self.saves_ram().then_some(max_ram.unwrap_or(usize::MAX));
        backend::Options {
            name,
            target,
            language,
            threads,
            min_task_cycles,
            goal,
            max_ram,
            weights,
            family: None,
        }
    }

    /// Whether inputs and outputs have places in the arena.
    pub(crate) fn saves_ram(&self) -> bool {
        self.goal == Goal::Memory || self.max_ram.is_some() || self.target.is_microcontroller()
    }
}

/// A compiled model: source files in memory, and what they need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Compiled {
    /// `NAME.c` and `NAME.h`, and with threads `NAME_pool.c` and `NAME_pool.h`. They belong in one folder.
    /// With [`Weights::InFile`], `NAME_weights.bin` comes last. In Rust, `NAME.rs` stands for all the C.
    pub files: Vec<SourceFile>,
    /// The working memory that the caller provides.
    pub arena_bytes: usize,
    /// The inputs and outputs, unless they have places in the arena. With it and the stack, that is all the RAM.
    pub outside_bytes: usize,
    /// The size of the packed constants, tables included, or of their file.
    pub weight_bytes: usize,
    /// The multiply-accumulates of one run.
    pub macs: u64,
    pub(crate) options: CompileOptions,
    running: Target,
    pub(crate) signature: Signature,
    pub(crate) stateful: bool,
    pub(crate) externals: Vec<String>,
    pub(crate) source: Arc<Source>,
    pub(crate) kernels: Vec<backend::KernelInfo>,
    pub(crate) arena: backend::ArenaMap,
    pub(crate) harness: backend::Harness,
}

impl Compiled {
    /// The target that the code is for. For a list of targets, it is the bundle of their architecture.
    pub fn target(&self) -> Target {
        self.options.target
    }

    /// The one whose kernels are run, measured and reported on here: of a bundle, the fastest that this machine has,
    /// or else the fastest of all.
    pub fn running_target(&self) -> Target {
        self.running
    }
}

/// One generated file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SourceFile {
    /// A file name with no folder.
    pub name: String,
    /// What to write to it.
    pub contents: Vec<u8>,
}

impl SourceFile {
    pub(crate) fn new(name: String, text: String) -> Self {
        Self { name, contents: text.into_bytes() }
    }

    /// Whether a file that starts with these bytes, of which 64 are enough, came from tosaka.
    pub fn is_generated(start: &[u8]) -> bool {
        backend::is_generated(start)
    }
}

/// Compiles the programs that `optimize` gives, and passes that of the [running target](Compiled::running_target) on
/// with whatever came with it.
pub(crate) fn compile_with<T>(
    options: &CompileOptions,
    optimize: impl Fn(&OptimizeOptions) -> Result<(Program, T)>,
) -> Result<(Compiled, Program, T)> {
    let (bundle, mut goal) = (options.check()?, options.goal);
    loop {
        let optimized = bundle.members.iter().map(|&target| optimize(&options.for_optimizing(target, goal)));
        let (mut programs, mut extras): (Vec<_>, Vec<_>) = optimized.collect::<Result<_>>()?;
        match compile_as_they_are(&bundle, &programs, options) {
            // Where the fastest ops take too much RAM, others may not.
            Err(_) if options.max_ram.is_some() && goal != Goal::Memory => goal = Goal::Memory,
            Err(error) => return Err(error),
            Ok(compiled) => {
                let running = bundle.members.iter().take_while(|&&target| target != compiled.running).count();
                return Ok((compiled, programs.swap_remove(running), extras.swap_remove(running)));
            }
        }
    }
}

impl Program {
    /// Optimises the program for a target and generates its code.
    pub fn compile(&self, options: &CompileOptions) -> Result<Compiled> {
        Ok(compile_with(options, |options| Ok((self.optimize(options)?, ())))?.0)
    }
}

/// `programs` has one for each member of `bundle`.
fn by_target<'a>(bundle: &Bundle, programs: &'a [Program]) -> Vec<(Target, &'a tosaka_ir::Program)> {
    bundle.members.iter().copied().zip(programs.iter().map(|program| &program.ir)).collect()
}

fn compile_as_they_are(bundle: &Bundle, programs: &[Program], options: &CompileOptions) -> Result<Compiled> {
    let (first, programs) = (&programs[0], by_target(bundle, programs));
    let output = on_large_stack(|| backend::compile(&programs, &options.for_backend(bundle.whole)))
        .map_err(|diagnostic| first.source.error(vec![diagnostic]))?;
    let backend::Printed { files, weight_bytes, harness } = output.printed;
    let signature = Signature::of(&first.ir);
    let ports = signature.inputs.iter().chain(&signature.outputs);
    Ok(Compiled {
        files: files.into_iter().map(|(name, contents)| SourceFile { name, contents }).collect(),
        outside_bytes: if options.saves_ram() { 0 } else { ports.map(|ty| ty.bytes()).sum() },
        arena_bytes: output.arena_bytes,
        weight_bytes,
        macs: output.kernels.iter().fold(0, |macs, kernel| kernel.macs.saturating_add(macs)),
        options: CompileOptions { target: bundle.whole, ..options.clone() },
        running: output.target,
        signature,
        stateful: output.stateful,
        externals: output.externals,
        source: first.source.clone(),
        kernels: output.kernels,
        arena: output.arena,
        harness,
    })
}

/// C reserves names that start with an underscore. A keyword will do, as every use adds a suffix.
fn check_name(name: &str) -> Result<()> {
    let valid = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && name.len() <= LONGEST_NAME;
    if valid {
        return Ok(());
    }
    let rule = format!("a letter and then letters, digits and underscores, at most {LONGEST_NAME} in all");
    Err(Error::new(ErrorKind::Options, format!("the name {name:?} is not a C identifier: expected {rule}")))
}

/// The name goes into a C string, and from there unquoted to the assembler.
fn check_section(section: &str) -> Result<()> {
    let is_word = |word: &str, longest: usize| {
        word.starts_with(|c: char| c.is_ascii_alphabetic() || "._".contains(c))
            && word.contains(|c: char| c.is_ascii_alphanumeric())
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
            && word.len() <= longest
    };
    let valid = match section.split_once(',') {
        Some((segment, section)) => [segment, section].iter().all(|word| is_word(word, LONGEST_MACH_O_NAME)),
        None => is_word(section, LONGEST_NAME),
    };
    if valid {
        return Ok(());
    }
    let rule = format!(
        "up to {LONGEST_NAME} letters, digits and `._-` as in .weights, or for Mach-O twice up to \
         {LONGEST_MACH_O_NAME} as in __TEXT,__weights"
    );
    Err(Error::new(ErrorKind::Options, format!("{section:?} is not a section's name: expected {rule}")))
}
