//! From an optimised program to source code.
//!
//! [`plan`] groups ops into kernels, [`kernels`] writes each as a function of the kernel IR in [`code`],
//! using the vocabulary of a [`target`]; [`ram`] trades time for memory where that is asked for; [`arena`]
//! lays out the arena, [`link`] gives all data its address, and [`emit`] prints the result.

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
mod view;

use arena::liveness::Buffers;
pub use arena::map::{ArenaMap, Buffer, Footprint, Piece, Role, Within};
use arena::place;
use calls::KernelFactory;
pub use cost::TargetCosts;
use cost::peak;
pub use cost::peak::Arithmetic;
pub use emit::{Harness, Language, Printed, Weights, byte_array, is_generated};
use indexmap::IndexSet;
use plan::Plan;
pub use status::Status;
pub use target::{Board, CrossCompiler, Emulation, Emulator, Process, Target};
use tosaka_ir::{Diagnostic, Location, OpKind, Program, Tensor, TensorType};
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

/// `program` must hold only ops that the target's costs allow.
pub fn compile(program: &Program, options: &Options) -> Result<Output, Vec<Diagnostic>> {
    let (linked, externals) = lower(program, options, IndexSet::new())?;
    Ok(Output {
        printed: emit::print(program, &linked, &externals, options),
        externals: externals.into_iter().map(|external| external.symbol).collect(),
        arena_bytes: linked.arena.bytes,
        arena: ArenaMap::of(program, &linked),
        stateful: !program.variables.is_empty(),
        kernels: linked.kernels,
    })
}

/// Programs with one set of constants. Each is named after `options` and its own suffix. Also gives their arenas' sizes.
pub fn compile_family(
    programs: &[(&str, &Program)],
    options: &Options,
) -> Result<(Printed, Vec<usize>), Vec<Diagnostic>> {
    let (mut members, mut constants) = (Vec::new(), IndexSet::new());
    for &(suffix, program) in programs {
        let options = Options {
            name: format!("{}_{suffix}", options.name),
            family: Some(options.name.clone()),
            ..options.clone()
        };
        let (mut linked, externals) = lower(program, &options, constants)?;
        constants = std::mem::take(&mut linked.constants);
        members.push(emit::Member { program, linked, externals, options });
    }
    members.iter_mut().for_each(|member| member.linked.constants = constants.clone());
    Ok((
        emit::print_family(&members, options),
        members.iter().map(|member| member.linked.arena.bytes).collect(),
    ))
}

/// The program's own constants follow those that are given.
fn lower(
    program: &Program,
    options: &Options,
    constants: IndexSet<Tensor>,
) -> Result<(link::Linked, Vec<external::External>), Vec<Diagnostic>> {
    let externals = external::find(program, &options.name).map_err(|error| vec![error])?;
    let Plan { stages, reset, temporaries } = plan::plan(program, options, &externals);
    let buffers = Buffers { program, temporaries: &temporaries, has_ports: options.max_ram.is_some() };
    let factory = KernelFactory::new(options, &stages);
    let (run, arena) = if let Some(limit) = options.max_ram {
        ram::fit(stages, &buffers, &factory, options.goal, limit).map_err(|error| vec![error])?
    } else {
        let run = bands::cache::fastest(&stages, &buffers, &factory);
        let arena = buffers
            .arrange(&run, if factory.most_tasks() > 1 { place::place_for_tasks } else { place::place });
        (run, arena)
    };
    let reset: Vec<_> = reset.iter().map(|stage| factory.smallest(stage)).collect();
    check_address_space(program, arena.bytes, options).map_err(|error| vec![error])?;
    Ok((link::link(&run, &reset, arena, constants, options), externals))
}

fn check_address_space(program: &Program, arena_bytes: usize, options: &Options) -> Result<(), Diagnostic> {
    let (graph, target) = (&program.graph, options.target);
    let outside = graph.inputs().iter().chain(&graph.outputs).filter(|_| options.max_ram.is_none());
    let needed =
        outside.fold(arena_bytes as u64, |bytes, &port| bytes.saturating_add(graph.ty(port).bytes() as u64));
    if needed <= target.most_bytes() {
        return Ok(());
    }
    let message = format!(
        "the arena, inputs and outputs take {needed} bytes, but code for {target} can address only {}",
        target.most_bytes()
    );
    Err(Diagnostic::error(Location::Unknown, message))
}

pub fn peaks(name: &str, target: Target) -> Peaks {
    let (loops, macs): (Vec<_>, _) =
        Arithmetic::ALL.iter().map(|&arithmetic| peak::dot_products(target.isa(), arithmetic)).unzip();
    let memory_bytes = loops.iter().map(|built| built.scratch_bytes).max().unwrap_or(0);
    Peaks { source: emit::selector(name, target, &loops), memory_bytes, macs }
}
