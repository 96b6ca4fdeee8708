//! Kernels: the loops that compute a group of ops, each written once for all targets.

mod across;
mod chain;
mod contraction;
mod conv;
mod copy;
mod depthwise;
mod direct;
mod dots;
mod elementwise;
mod epilogue;
mod evaluator;
mod folding;
mod gemm;
mod halves;
mod indexing;
mod inner;
mod lanes;
mod left;
mod matmul;
mod matrices;
mod pool;
mod pooling;
mod reduce;
mod reducer;
mod resize;
mod schedule;
mod spans;
mod staging;
mod tiles;
mod walk;
mod weights;
mod window;
mod winograd;

pub use chain::{Chain, LARGE_BAND_BYTES};
pub use contraction::accumulator;
pub use evaluator::suits_channels;
use tosaka_ir::op::Category;
use tosaka_ir::{Op, Scalar, TensorType};
pub use walk::Extents;

use super::code::{Builder, Built, Room};
use super::formula::{Formula, Id};
use super::memory::{Source, View};
use super::target::{Isa, OneLane};

/// One pass over a tensor. Its core, if it has one, gives the formula its accumulator; only a reduction
/// works the other way round, and takes the formula's values as its input.
pub struct Kernel {
    pub core: Option<Core>,
    pub formula: Formula,
    pub root: Id,
    pub output: View,
}

/// The op that decides a kernel's loops.
#[derive(Clone)]
pub struct Core {
    pub op: Op,
    /// A reduction has none.
    pub operands: Vec<Operand>,
    /// The type of the elements that the formula is computed for: for a reduction, that of its input.
    pub result: TensorType,
    /// For a window whose band of rows may reach into the padding: two `i32`s, the rows of padding before the
    /// input and the rows of input. They stand in for those of `op` and of the operand's type.
    pub edges: Option<View>,
}

/// A tensor in memory whose axes each have a stride. The last stride is one.
#[derive(Clone)]
pub struct Operand {
    pub view: View,
    pub ty: TensorType,
}

impl Operand {
    pub fn strides<const RANK: usize>(&self) -> [i64; RANK] {
        let strides = self.all_strides();
        std::array::from_fn(|axis| strides[axis])
    }

    fn all_strides(&self) -> Vec<i64> {
        self.view.strides(&self.ty.shape).expect("operands are strided").to_vec()
    }
}

/// The kernel may split itself into as many as `parts` tasks.
pub fn build(chain: &Chain, isa: &'static dyn Isa, parts: usize, room: Room) -> Built {
    let mut f = Builder::new(parts, room);
    chain.build(&mut f, isa);
    f.finish()
}

impl Kernel {
    fn build(&self, f: &mut Builder, isa: &'static dyn Isa) {
        let (vectors, isa) = (isa, self.lanes_on(isa));
        if let Some(edges) = self.core.as_ref().and_then(|core| core.edges.as_ref()) {
            f.clip_rows(edges);
        }
        match &self.core {
            None => elementwise::build(f, isa, self),
            Some(core) => match &core.op {
                Op::Conv2d(conv) if core.has_known_weights() => conv::build(f, vectors, self, core, conv),
                Op::DepthwiseConv2d(conv) if core.has_known_weights() => {
                    depthwise::build(f, isa, self, core, conv)
                }
                Op::Conv2d(conv) | Op::Conv3d(conv) | Op::DepthwiseConv2d(conv) => {
                    direct::build(f, self, core, conv)
                }
                Op::Matmul(matmul) => matmul::build(f, vectors, self, core, matmul),
                Op::AvgPool2d(pool) => pool::average(f, isa, self, core, pool),
                Op::MaxPool2d(pool) => pool::max(f, isa, self, core, pool),
                Op::Resize(resize) => resize::build(f, isa, self, core, resize),
                Op::Gather => indexing::gather(f, self, core),
                Op::Scatter => indexing::scatter(f, self, core),
                Op::ArgMax(argmax) => reduce::argmax(f, isa, self, core, argmax),
                op if op.kind().category() == Category::Reduction => reduce::build(f, isa, self, core),
                op => unreachable!("{op:?} has no kernel"),
            },
        }
    }

    /// `isa` if its vectors can compute the formula, and else one lane.
    fn lanes_on<'a>(&self, isa: &'a dyn Isa) -> &'a dyn Isa {
        let suits_types = isa.has_float_lanes() || !self.formula.has_floats();
        if suits_types && self.formula.suits_vectors(self.root) { isa } else { &OneLane }
    }

    /// The shapes that it works on, for people to read.
    pub fn sizes(&self) -> String {
        let Some(core) = &self.core else { return format!("{} elements", self.output.count()) };
        let operands = core.operands.iter().take(2).map(|operand| operand.ty.to_string());
        let shapes = operands.chain([core.result.to_string()]).collect::<Vec<_>>().join(" ");
        match core.multiply_accumulates() {
            0 => shapes,
            macs => format!("{shapes}; {macs} MACs"),
        }
    }

    /// What the formula reads, and the output.
    pub fn views(&self) -> impl Iterator<Item = &View> {
        self.formula.views().chain([&self.output])
    }

    pub fn reads(&self) -> impl Iterator<Item = &View> {
        let operands = self.core.iter().flat_map(|core| &core.operands).map(|operand| &operand.view);
        self.formula.views().chain(self.formula.tables()).chain(operands)
    }

    /// Each use of a buffer that is not constant, with whether it writes.
    pub fn uses(&self) -> impl Iterator<Item = (&Source, bool)> {
        let reads = self.reads().filter(|view| !view.is_constant()).map(|view| (&view.source, false));
        reads.chain([(&self.output.source, true)])
    }

    pub fn reduction(&self) -> Option<Extents> {
        let core = self.core.as_ref().filter(|core| core.op.kind().category() == Category::Reduction)?;
        Some(Extents::of(&core.op, &core.result.shape))
    }

    /// The longest stretch of its elements over which every view has a single stride.
    pub fn run(&self) -> usize {
        elementwise::common_run(self.views().map(|view| &view.access))
    }

    /// Whether its elements can be taken as rows of `length`, in vectors of `width`.
    fn suits_rows(&self, length: usize, width: usize) -> bool {
        self.views().all(|view| suits_channels(view, length, width))
    }
}

impl Core {
    /// The reduction `op` over an input with these extents.
    pub fn reduction(op: &Op, extents: Extents, element: Scalar) -> Self {
        let (op, shape) = extents.apply(op);
        Self { op, operands: Vec::new(), result: TensorType::new(&shape, element), edges: None }
    }

    fn has_known_weights(&self) -> bool {
        self.operands[1].view.is_constant()
    }

    /// The extent of the result's last axis.
    pub fn channels(&self) -> usize {
        self.result.shape.last().copied().unwrap_or(1)
    }

    pub fn multiply_accumulates(&self) -> u64 {
        let per_element = match self.op {
            Op::Conv2d(_) | Op::Conv3d(_) | Op::DepthwiseConv2d(_) => {
                self.operands[1].ty.count() / self.channels()
            }
            Op::Matmul(_) => self.operands[1].ty.shape[1],
            _ => 0,
        };
        per_element as u64 * self.result.count() as u64
    }
}
