//! One model's code for each target of a bundle, behind one interface and with one set of constants.

use indexmap::IndexSet;
use tosaka_ir::{Diagnostic, Location, Program, Tensor};

use super::arena::liveness::{Arena, Buffers, Owner};
use super::arena::place;
use super::calls::KernelFactory;
use super::code::{Expr, Function, Kind};
use super::external::{self, External};
use super::link::{Linked, link};
use super::plan::{Plan, plan};
use super::target::MATRIX_EFFECT;
use super::view::{ALIGNMENT, Storage};
use super::{Options, Target, bands, ram};

/// A model as it was optimised for each target, from the slowest to the fastest.
pub type Programs<'a> = [(Target, &'a Program)];

/// The code for one target.
pub struct Variant<'a> {
    pub target: Target,
    pub program: &'a Program,
    /// Its constants, the size of its arena and the places of its inputs and outputs are those of all variants.
    pub linked: Linked,
}

/// A whole model, ready to be printed.
pub struct Lowered<'a> {
    /// From the slowest to the fastest. There is at least one.
    pub variants: Vec<Variant<'a>>,
    pub externals: Vec<External>,
    pub options: Options,
}

impl<'a> Lowered<'a> {
    /// The model's own constants follow those that are given.
    pub fn new(
        programs: &Programs<'a>,
        options: Options,
        mut constants: IndexSet<Tensor>,
    ) -> Result<Self, Diagnostic> {
        let externals = external::find(programs[0].1, &options.name)?;
        // Each variant would find other places for inputs and outputs, so a bundle's follow all the rest.
        let shares_ports = programs.len() > 1 && options.max_ram.is_some();
        let mut variants: Vec<Variant> = Vec::new();
        for &(target, program) in programs {
            let options = Options { target, ..options.clone() };
            let linked = lower(program, &options, &externals, shares_ports, constants.clone())?;
            let variant = Variant { target, program, linked };
            if !variants.iter().any(|slower| slower.is_as_good_as(&variant)) {
                constants = variant.linked.constants.clone();
                variants.push(variant);
            }
        }
        let arena_bytes = variants.iter().map(|variant| variant.linked.arena.bytes).max().unwrap_or(0);
        for Variant { program, linked, .. } in &mut variants {
            linked.arena.bytes = arena_bytes;
            if shares_ports {
                append_ports(program, &mut linked.arena);
            }
            check_address_space(program, linked.arena.bytes, &options)?;
        }
        let mut lowered = Self { variants, externals, options };
        lowered.share(&constants);
        Ok(lowered)
    }

    /// `constants` must start with its own.
    pub fn share(&mut self, constants: &IndexSet<Tensor>) {
        self.variants.iter_mut().for_each(|variant| variant.linked.constants = constants.clone());
    }

    /// It stands for all wherever they agree.
    pub fn first(&self) -> &Variant<'a> {
        &self.variants[0]
    }

    /// The one that this machine would run, or else the fastest, as an emulator does.
    pub fn running(&self) -> usize {
        let is_host = self.options.target.runs_here() || self.variants.len() == 1;
        let runs = |variant: &Variant| is_host && variant.target.runs_here();
        self.variants.iter().rposition(runs).unwrap_or(self.variants.len() - 1)
    }
}

impl Variant<'_> {
    /// The least capable target that can run its kernels.
    pub fn needed_target(&self) -> Target {
        needed_target(self.target, self.linked.functions.keys())
    }

    /// Whether `faster` has no use for what its target adds.
    fn is_as_good_as(&self, faster: &Self) -> bool {
        self.needed_target() == faster.needed_target() || self.linked.functions == faster.linked.functions
    }
}

/// The least capable target that can run these kernels, which were made for `target`.
pub fn needed_target<'a>(target: Target, functions: impl Iterator<Item = &'a Function> + Clone) -> Target {
    let any = |test: fn(&Expr) -> bool| functions.clone().any(|function| function.contains(test));
    match target.description().without_matrix_unit {
        // Its plain code too may read bytes as words.
        _ if target.is_microcontroller() => target,
        _ if !any(|expr| matches!(expr.kind(), Kind::Intrinsic(..))) => Target::Portable,
        Some(lesser) if !any(|expr| expr.ty() == MATRIX_EFFECT) => lesser,
        _ => target,
    }
}

fn lower(
    program: &Program,
    options: &Options,
    externals: &[External],
    shares_ports: bool,
    constants: IndexSet<Tensor>,
) -> Result<Linked, Diagnostic> {
    let Plan { stages, reset, temporaries } = plan(program, options, externals);
    let has_ports = options.max_ram.is_some() && !shares_ports;
    let buffers = Buffers { program, temporaries: &temporaries, has_ports };
    let factory = KernelFactory::new(options, &stages);
    let (run, arena) = if let Some(limit) = options.max_ram {
        let apart: usize = ports(program).filter(|_| shares_ports).map(|(_, bytes)| bytes).sum();
        let rest = if limit == usize::MAX { limit } else { limit.saturating_sub(apart) };
        ram::fit(stages, &buffers, &factory, options.goal, rest).map_err(|error| match apart {
            0 => error,
            _ => error.with_help(format!(
                "that is for {}, beside the {apart} bytes that a bundle sets apart for inputs and outputs",
                options.target
            )),
        })?
    } else {
        let run = bands::cache::fastest(&stages, &buffers, &factory);
        let arena = buffers
            .arrange(&run, if factory.most_tasks() > 1 { place::place_for_tasks } else { place::place });
        (run, arena)
    };
    let reset: Vec<_> = reset.iter().map(|stage| factory.smallest(stage)).collect();
    Ok(link(&run, &reset, arena, constants, options))
}

/// Each input and output, and the bytes that it takes in an arena.
fn ports(program: &Program) -> impl Iterator<Item = (Storage, usize)> {
    let graph = &program.graph;
    let inputs = (0..).map(Storage::Input).zip(graph.inputs());
    let ports = inputs.chain((0..).map(Storage::Output).zip(&graph.outputs));
    ports.map(|(storage, &value)| (storage, graph.ty(value).bytes().next_multiple_of(ALIGNMENT)))
}

fn append_ports(program: &Program, arena: &mut Arena) {
    for (storage, bytes) in ports(program) {
        arena.offsets.insert(Owner::Data(storage), arena.bytes);
        arena.bytes += bytes;
    }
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
