//! A kernel for one band of rows, and the bytes that each of its calls uses.

use std::ops::Range;
use std::rc::Rc;

use indexmap::IndexSet;
use tosaka_ir::{Scalar, Tensor, TensorType};

use super::axis::{Cut, Reach};
use crate::backend::calls::{KernelFactory, Routine};
use crate::backend::formula::Step;
use crate::backend::kernels::Kernel;
use crate::backend::plan::PlannedKernel;
use crate::backend::view::{Access, Storage, StridedDim, View};

/// Each call takes an entry in a table, so a kernel with more rows than this takes several at a time.
const MOST_BANDS: usize = 256;

/// The first slot is the output.
pub struct Banded {
    pub routine: Rc<Routine>,
    /// For each slot, its bytes in each band.
    pub spans: Vec<Vec<Range<usize>>>,
    /// Whether the bands write the output's bytes in order, leaving none out.
    pub is_in_order: bool,
    /// What the calls cost beyond the kernel's own work.
    pub extra_cycles: u64,
}

impl Banded {
    pub fn count(&self) -> usize {
        self.spans[0].len()
    }
}

/// A planned kernel that can run by bands.
pub struct Divisible<'a> {
    planned: &'a PlannedKernel,
    cut: Option<Cut>,
    rows: usize,
}

impl<'a> Divisible<'a> {
    /// A kernel without an anchor has no rows of its own. It takes the first of `hints` that suits it.
    pub fn of(planned: &'a PlannedKernel, hints: impl IntoIterator<Item = usize>) -> Option<Self> {
        let [kernel] = &planned.row_group.kernels[..] else { return None };
        let (formula, output) = (&kernel.formula, &kernel.output);
        let has_table =
            formula.needed(kernel.root).iter().any(|&id| matches!(formula.step(id), Step::Gather(..)));
        if has_table
            || matches!(output.source, Storage::State(_))
            || kernel.reads().any(|view| view.source == output.source)
        {
            return None;
        }
        let suits = |&rows: &usize| rows > 1 && kernel.views().all(|view| rises(view, rows));
        let Some(anchor) = &kernel.anchor else {
            let rows = hints.into_iter().chain((2..=MOST_BANDS / 4).rev()).find(suits)?;
            return Some(Self { planned, cut: None, rows });
        };
        let cut = Cut::of(anchor)
            .filter(|cut| suits(&cut.rows()) && rises(&anchor.operands[0].view, cut.reach.rows))?;
        Some(Self { planned, rows: cut.rows(), cut: Some(cut) })
    }

    /// The greatest height that gives at least so many bands, or else the least. All bands are alike, so that one
    /// function and one packing of the weights serve them.
    pub fn height(&self, bands: usize) -> usize {
        let least = self.rows.div_ceil(MOST_BANDS);
        let divides = |height: &usize| self.rows.is_multiple_of(*height);
        (least..=self.rows / bands)
            .rfind(divides)
            .or_else(|| (least..self.rows).find(divides))
            .unwrap_or(self.rows)
    }

    pub fn build(&self, height: usize, factory: &KernelFactory) -> Banded {
        let (whole, plain) = (self.planned.row_group.first(), Reach::plain(self.rows));
        let mut slots = Slots { height, count: self.rows / height, sources: Vec::new(), spans: Vec::new() };
        let output = slots.rows(&whole.output, plain);
        let mut formula = whole.formula.clone();
        formula.relocate(|view| Some(slots.rows(view, plain)));
        let anchor = self.cut.as_ref().map(|cut| {
            let mut anchor = cut.band(height);
            anchor.operands[0].view = slots.rows(&anchor.operands[0].view, cut.reach);
            anchor.edges = cut.is_padded().then(|| slots.edges(cut.reach));
            anchor
        });

        // Each call reads its window's rows and all the weights again.
        let operands = anchor.iter().flat_map(|anchor| &anchor.operands).take(2);
        let again = TensorType::new(&[operands.map(|operand| operand.ty.bytes()).sum()], Scalar::I8);
        let extra_cycles = slots.count as u64 * factory.costs.copy(&again, true);
        let kernel = Kernel { anchor, formula, root: whole.root, output };
        let routine =
            Routine { slots: slots.sources, ..factory.build_smallest(self.planned, &kernel.into()) };
        let is_in_order = whole.output.access.is_contiguous();
        Banded { routine: Rc::new(routine), spans: slots.spans, is_in_order, extra_cycles }
    }
}

/// Whether `view` has so many rows, evenly spaced and none before the one above it.
fn rises(view: &View, rows: usize) -> bool {
    view.rows(rows).is_some_and(|(pitch, _)| pitch >= 0)
}

/// What moves from band to band.
struct Slots {
    height: usize,
    count: usize,
    sources: Vec<Storage>,
    spans: Vec<Vec<Range<usize>>>,
}

impl Slots {
    /// One band of `view`.
    fn rows(&mut self, view: &View, reach: Reach) -> View {
        let (pitch, row) = view.rows(reach.rows).expect("the view has these rows");
        let access =
            Access::new([StridedDim::new(reach.of(self.height), pitch)].iter().chain(row.dims()).copied());
        if pitch == 0 && view.is_constant() {
            return View { access, ..view.clone() };
        }
        let ((least, greatest), height) = (row.bounds(), self.height);
        let byte = |row: usize, within: i64| {
            (view.offset as i64 + row as i64 * pitch + within) as usize * view.element.bytes()
        };
        let span = |band: usize| {
            let [_, first, rows] = reach.band(band * height, height);
            byte(first, least)..byte(first + rows - 1, greatest + 1)
        };
        let source = self.add(view.source.clone(), (0..self.count).map(span).collect());
        View { source, element: view.element, offset: -least as usize, access }
    }

    /// The view for [`Anchor::edges`](crate::backend::kernels::Anchor::edges).
    fn edges(&mut self, reach: Reach) -> View {
        let (pair, mut pairs) = (TensorType::new(&[2], Scalar::I32), IndexSet::new());
        let span = |band: usize| {
            let [above, _, inside] = reach.band(band * self.height, self.height);
            let (index, _) = pairs.insert_full([above as i64, inside as i64]);
            index * pair.bytes()..(index + 1) * pair.bytes()
        };
        let spans = (0..self.count).map(span).collect();
        let table = Tensor::from_ints(pair.with_shape(&[2 * pairs.len()]), pairs.into_iter().flatten());
        View::whole(self.add(Storage::Constant(table), spans), &pair)
    }

    fn add(&mut self, source: Storage, spans: Vec<Range<usize>>) -> Storage {
        self.sources.push(source);
        self.spans.push(spans);
        Storage::Slot(self.sources.len() - 1)
    }
}
