//! From an optimised program to source code.
//!
//! [`plan`] groups ops into kernels, [`kernels`] writes each as a function of the kernel IR in [`code`],
//! using the vocabulary of a [`target`]; [`ram`] trades time for memory where that is asked for; [`arena`]
//! lays out the arena, [`link`] gives all data its address, and [`emit`] prints the result.
//! [`variants`] does all that once for each target of a bundle.

mod arena;
mod bands;
mod calls;
mod code;
mod cost;
mod emit;
mod external;
mod formula;
mod fusion;
mod kernels;
mod link;
mod plan;
mod ram;
mod status;
mod target;
mod variants;
mod view;

pub use arena::map::{ArenaMap, Buffer, Footprint, Piece, Role, Within};
pub use cost::TargetCosts;
use cost::peak;
pub use cost::peak::Arithmetic;
pub use emit::{Harness, Language, Printed, Weights, byte_array, is_generated};
use indexmap::IndexSet;
pub use status::Status;
pub use target::{Board, Bundle, CrossCompiler, Emulation, Emulator, Process, Target};
use tosaka_ir::{Diagnostic, Location, OpKind, TensorType};
pub use variants::Programs;
use variants::{Lowered, Variant};
pub use view::ALIGNMENT;

/// What a compiled model should be best at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Goal {
    /// The shortest run.
    #[default]
    Speed,
    /// The smallest arena, with the inputs and outputs inside it.
    Memory,
    /// The least code and constants: weights keep the width that they are stored in, and similar kernels share their code.
    Size,
}

#[derive(Clone)]
pub struct Options {
    /// A C identifier, which every emitted name starts with.
    pub name: String,
    /// A bundle only until each of its members is lowered.
    pub target: Target,
    pub language: Language,
    /// The most tasks in a kernel, if there is to be an entry point that takes a parallel-for.
    pub threads: Option<usize>,
    /// A kernel is split only into tasks of at least this many estimated cycles.
    pub min_task_cycles: u64,
    pub goal: Goal,
    /// The most bytes that the arena may have. With a limit, inputs and outputs have places in it.
    pub max_ram: Option<usize>,
    pub weights: Weights,
    /// The name of all the programs that share their constants, if this is one of several.
    pub family: Option<String>,
}

impl Options {
    /// Whether code is worth sharing at a small cost in time.
    fn saves_code(&self) -> bool {
        self.goal == Goal::Size || self.target.is_microcontroller()
    }
}

pub struct Output {
    pub printed: Printed,
    /// That of the variant which this machine would run. The map of the arena and the kernels are its own too.
    pub target: Target,
    pub arena_bytes: usize,
    pub arena: ArenaMap,
    pub stateful: bool,
    /// The functions that the user must supply.
    pub externals: Vec<String>,
    /// In the order in which they run.
    pub kernels: Vec<KernelInfo>,
}

#[derive(Clone, Debug)]
pub struct KernelInfo {
    pub kind: &'static str,
    pub ops: Vec<(OpKind, Location)>,
    pub inputs: Vec<TensorType>,
    pub output: TensorType,
    pub macs: u64,
    pub arithmetic: Option<Arithmetic>,
    pub method: Option<Method>,
    pub cycles: u64,
    pub tasks: usize,
    /// How many calls make up its work.
    pub bands: usize,
}

/// How a convolution or a matrix product is computed. It displays as `gemm 6x16`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Method {
    /// One of those in the manual's page on the architecture, such as `gemm` or `winograd`.
    pub name: &'static str,
    /// The pixels and the channels whose sums are in registers together.
    pub tile: [usize; 2],
}

impl std::fmt::Display for Method {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}x{}", self.name, self.tile[0], self.tile[1])
    }
}

/// C that defines `void NAME(int which, void *memory)`, which does dot products of one of [`Arithmetic::ALL`].
pub struct Peaks {
    pub source: String,
    pub memory_bytes: usize,
    /// Of one call, for each kind.
    pub macs: Vec<u64>,
}

/// Each program must hold only ops that its target's costs allow.
pub fn compile(programs: &Programs, options: &Options) -> Result<Output, Diagnostic> {
    let mut model = Lowered::new(programs, options.clone(), IndexSet::new())?;
    let printed = emit::print(&model);
    let Variant { target, program, linked } = model.variants.swap_remove(model.running());
    Ok(Output {
        printed,
        target,
        externals: model.externals.into_iter().map(|external| external.symbol).collect(),
        arena_bytes: linked.arena.bytes,
        arena: ArenaMap::of(program, &linked),
        stateful: !program.variables.is_empty(),
        kernels: linked.kernels,
    })
}

/// Models with one set of constants. Each is named after `options` and its own suffix. Also gives their arenas' sizes.
pub fn compile_family(
    models: &[(&str, &Programs)],
    options: &Options,
) -> Result<(Printed, Vec<usize>), Diagnostic> {
    let (mut members, mut constants) = (Vec::new(), IndexSet::new());
    for &(suffix, programs) in models {
        let options = Options {
            name: format!("{}_{suffix}", options.name),
            family: Some(options.name.clone()),
            ..options.clone()
        };
        let member = Lowered::new(programs, options, constants)?;
        constants = member.first().linked.constants.clone();
        members.push(member);
    }
    members.iter_mut().for_each(|member| member.share(&constants));
    let arenas = members.iter().map(|member| member.first().linked.arena.bytes).collect();
    Ok((emit::print_family(&members, options), arenas))
}

pub fn peaks(name: &str, target: Target) -> Peaks {
    let (loops, macs): (Vec<_>, _) =
        Arithmetic::ALL.iter().map(|&arithmetic| peak::dot_products(target.isa(), arithmetic)).unzip();
    let memory_bytes = loops.iter().map(|built| built.scratch_bytes).max().unwrap_or(0);
    Peaks { source: emit::selector(name, target, &loops), memory_bytes, macs }
}
