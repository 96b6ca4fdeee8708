//! Kernels: the loops that compute a group of ops, each written once for all targets.

mod common;
mod contraction;
mod elementwise;
mod kernel;
mod movement;
mod reduction;
mod routines;
mod row_group;

use tosaka_ir::op::Category;
use tosaka_ir::{Op, Scalar, TensorType};

use super::code::{Budget, Builder, Built};
use super::target::Isa;
pub use common::evaluator::{STORE_COST, suits_channels};
pub use common::rates::{KERNEL_CYCLES, Rates};
pub use contraction::{Contraction, Schedule, accumulator, select};
pub use kernel::{Anchor, Kernel, Narrow, Operand, Routine, WeightBounds};
use movement::{indexing, resize};
pub use reduction::loops::Extents;
use reduction::{pool, reduce};
pub use routines::cycles as routine_cycles;
pub use row_group::{LARGE_BAND_BYTES, RowGroup};

/// A contraction is alone in its row group, and comes with the schedule that [`select`] gave it for this budget.
pub fn build(
    row_group: &RowGroup,
    isa: &'static dyn Isa,
    budget: Budget,
    schedule: Option<&Schedule>,
) -> Built {
    let mut f = Builder::new(budget);
    match schedule {
        Some(_) => row_group.first().build(&mut f, isa, schedule),
        None => row_group.build(&mut f, isa),
    }
    f.finish()
}

impl Kernel {
    fn build(&self, f: &mut Builder, isa: &'static dyn Isa, schedule: Option<&Schedule>) {
        let isa = self.lanes_on(isa);
        if let Some(edges) = self.anchor.as_ref().and_then(|anchor| anchor.edges.as_ref()) {
            f.clip_rows(edges);
        }
        match (&self.anchor, schedule) {
            (None, _) => elementwise::build(f, isa, self),
            (Some(anchor @ Anchor { routine: Some(routine), .. }), _) => {
                routines::build(f, isa, anchor, routine)
            }
            (Some(anchor), Some(schedule)) => contraction::build(f, isa, self, anchor, schedule),
            (Some(anchor), None) => match &anchor.op {
                Op::AvgPool2d(pool) => pool::average(f, isa, self, anchor, pool),
                Op::MaxPool2d(pool) => pool::max(f, isa, self, anchor, pool),
                Op::Resize(resize) => resize::build(f, isa, self, anchor, resize),
                Op::Gather => indexing::gather(f, self, anchor),
                Op::Scatter => indexing::scatter(f, self, anchor),
                Op::ArgMax(argmax) => reduce::argmax(f, isa, self, anchor, argmax),
                op if op.kind().category() == Category::Reduction => reduce::build(f, isa, self, anchor),
                op => unreachable!("{op:?} has no kernel"),
            },
        }
    }

    pub fn reduction(&self) -> Option<Extents> {
        let anchor =
            self.anchor.as_ref().filter(|anchor| anchor.op.kind().category() == Category::Reduction)?;
        Some(Extents::of(&anchor.op, &anchor.result.shape))
    }

    /// The longest stretch of its elements over which every view has a single stride.
    pub fn run(&self) -> usize {
        elementwise::common_run(self.views().map(|view| &view.access))
    }
}

impl Anchor {
    /// This reduction, for so many of `all` the equal rows into which its results fall.
    pub fn for_rows(&self, rows: usize, all: usize) -> Self {
        let extents = Extents::of(&self.op, &self.result.shape);
        Self::reduction(
            &self.op,
            Extents { outer: extents.outer / all * rows, ..extents },
            self.result.element,
        )
    }

    /// The reduction `op` over an input with these extents.
    pub fn reduction(op: &Op, extents: Extents, element: Scalar) -> Self {
        let (op, shape) = extents.apply(op);
        Self {
            op,
            operands: Vec::new(),
            result: TensorType::new(&shape, element),
            edges: None,
            weights: None,
            routine: None,
        }
    }
}
