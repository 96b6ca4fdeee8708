//! Lengthens the runs of an elementwise kernel whose rows are too short or too odd to fill its vectors, by
//! repeating its per-channel operands over several rows.

use num_integer::gcd;
use tosaka_ir::Node;

use super::Planner;
use crate::backend::kernels::Kernel;
use crate::backend::view::{Access, StridedDim, View};

/// Repeated operands stay small beside the first-level cache.
const LONGEST_RUN: usize = 1024;
/// A narrowing store takes this many vectors at once.
const VECTORS: usize = 4;

impl Planner<'_, '_> {
    pub(super) fn lengthen_runs(&mut self, kernel: &mut Kernel, cause: &Node) {
        let (width, count) = (self.shared.width, kernel.output.count());
        let run = kernel.run();
        if width == 1 || run >= 2 * VECTORS * width || run.is_multiple_of(2 * width) {
            return;
        }
        let is_short = |view: &View| view.access.innermost().extent == run;
        // How many rows a view lets a run take. With very short rows, it pays to copy any view.
        let rows = |view: &View| match view.access.dims() {
            _ if !is_short(view) => view.access.innermost().extent / run,
            [.., rows, _] if rows.stride == 0 => rows.extent,
            _ if 2 * run < width && *view != kernel.output => count / run,
            _ => 1,
        };
        let (most, longest) = (kernel.views().map(rows).fold(0, gcd), LONGEST_RUN.min(count / VECTORS));
        let lengths = (1..=longest / run).filter(|rows| most.is_multiple_of(*rows)).map(|rows| rows * run);
        let sixteenths_spent = |length: &usize| 16 * length.next_multiple_of(VECTORS * width) / length;
        let Some(length) = lengths.min_by_key(sixteenths_spent).filter(|&length| length > run) else {
            return;
        };
        let short: Vec<View> = kernel.formula.views().filter(|view| is_short(view)).cloned().collect();
        kernel.formula.relocate(|view| short.contains(view).then(|| self.in_runs(view, length, cause)));
    }

    /// The same elements in contiguous runs of `length`. Runs that are repeated are stored once.
    fn in_runs(&mut self, view: &View, length: usize, cause: &Node) -> View {
        let Some((outer, run)) = view.access.split(length) else { return self.compact(view, cause) };
        let distinct = outer.dims().iter().filter(|dim| dim.stride != 0).chain(run.dims());
        let stored = self.compact(&View { access: Access::new(distinct.copied()), ..view.clone() }, cause);
        let (mut dims, mut pitch) = (vec![StridedDim::new(length, 1)], length);
        for dim in outer.dims().iter().rev() {
            dims.push(StridedDim::new(dim.extent, if dim.stride == 0 { 0 } else { pitch as i64 }));
            pitch *= if dim.stride == 0 { 1 } else { dim.extent };
        }
        View { access: Access::new(dims.into_iter().rev()), ..stored }
    }
}
