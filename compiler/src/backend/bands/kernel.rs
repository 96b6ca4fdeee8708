//! A kernel for one band of rows, and the bytes that each of its calls uses.

use std::ops::Range;
use std::rc::Rc;

use indexmap::IndexSet;
use tosaka_ir::{Scalar, Tensor, TensorType};

use super::axis::{Cut, Reach};
use crate::backend::calls::{KernelFactory, Routine};
use crate::backend::kernels::{Kernel, RowGroup};
use crate::backend::plan::PlannedKernel;
use crate::backend::view::{Access, Storage, StridedDim, View};

/// Each call takes an entry in a table, so a kernel with more rows than this takes several at a time.
pub const MOST_BANDS: usize = 256;

/// The first slot is the output.
pub struct Banded {
    pub routine: Rc<Routine>,
    /// For each slot, its bytes in each band.
    pub spans: Vec<Vec<Range<usize>>>,
    /// What the calls cost beyond the kernel's own work.
    pub extra_cycles: u64,
}

impl Banded {
    pub fn count(&self) -> usize {
        self.spans[0].len()
    }

    /// Whether each band writes beyond all that those before it wrote.
    pub fn is_in_order(&self) -> bool {
        self.spans[0].is_sorted_by(|earlier, later| earlier.end <= later.start)
    }
}

/// A planned kernel that can run by bands.
pub struct Divisible<'a> {
    planned: &'a PlannedKernel,
    cut: Option<Cut>,
    pub rows: usize,
}

impl<'a> Divisible<'a> {
    /// Any kernel that has independent rows. Only some numbers of bands [suit](Self::suits) it.
    pub fn of(planned: &'a PlannedKernel) -> Option<Self> {
        let RowGroup { rows, kernels, private } = &planned.row_group;
        let (first, last) = (&kernels[0], kernels.last()?);
        let has_table = |kernel: &Kernel| kernel.formula.tables().next().is_some();
        if kernels.iter().any(has_table)
            || private[..kernels.len() - 1].contains(&false)
            || matches!(last.output.source, Storage::State(_))
            || kernels.iter().flat_map(Kernel::reads).any(|view| view.source == last.output.source)
        {
            return None;
        }
        match &first.anchor {
            None => Some(Self { planned, cut: None, rows: first.output.count() }),
            Some(_) if first.reduction().is_some() => Some(Self { planned, cut: None, rows: *rows }),
            Some(anchor) => Cut::of(anchor).map(|cut| Self { planned, rows: cut.rows(), cut: Some(cut) }),
        }
    }

    /// One that any divisor of its rows suits, and that moves through every buffer from start to end.
    /// A kernel without an anchor has no rows of its own. It takes the first of `hints` that will do.
    pub fn rising(planned: &'a PlannedKernel, hints: impl IntoIterator<Item = usize>) -> Option<Self> {
        let (divisible, kernel) = (Self::of(planned)?, planned.row_group.first());
        let suits = |&rows: &usize| rows > 1 && kernel.views().all(|view| rises(view, rows));
        let Some(anchor) = &kernel.anchor else {
            let rows = hints.into_iter().chain((2..=MOST_BANDS / 4).rev()).find(suits)?;
            return Some(Self { rows, ..divisible });
        };
        let cut = divisible.cut.as_ref()?;
        (cut.operands() == 1 && suits(&cut.rows()) && rises(&anchor.operands[0].view, cut.reach.rows))
            .then_some(divisible)
    }

    /// Whether it can be cut into so many equal bands, and then goes through each buffer that `is_passed` in order.
    pub fn suits(&self, bands: usize, is_passed: impl Fn(&Storage) -> bool) -> bool {
        let (kernels, reach) = (&self.planned.row_group.kernels, self.reach());
        let splits = |view: &View| {
            view.access.split(view.count() / bands).is_some_and(|(starts, band)| {
                let (least, greatest) = band.bounds();
                !is_passed(&view.source) || starts.stride().is_some_and(|pitch| pitch > greatest - least)
            })
        };
        let operands = self
            .cut
            .iter()
            .zip(&kernels[0].anchor)
            .flat_map(|(cut, anchor)| &anchor.operands[..cut.operands()]);
        self.rows.is_multiple_of(bands)
            && kernels.iter().flat_map(Kernel::views).all(splits)
            && operands
                .map(|operand| &operand.view)
                .all(|view| if reach.is_plain() { splits(view) } else { rises(view, reach.rows) })
    }

    pub fn reach(&self) -> Reach {
        self.cut.as_ref().map_or(Reach::plain(self.rows), |cut| cut.reach)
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

    /// With as little scratch memory as will do.
    pub fn smallest(&self, height: usize, factory: &KernelFactory) -> Banded {
        let (band, slots) = self.band(height);
        // Each call reads its window's rows and all the weights again.
        let operands = band.first().anchor.iter().flat_map(|anchor| &anchor.operands).take(2);
        let again = TensorType::new(&[operands.map(|operand| operand.ty.bytes()).sum()], Scalar::I8);
        let extra_cycles = factory
            .counted_band_cycles(self.planned, &band, slots.count)
            .unwrap_or_else(|| slots.count as u64 * factory.costs.copy(&again, true));
        slots.of(factory.build_smallest(self.planned, &band), extra_cycles)
    }

    pub fn fastest(&self, height: usize, factory: &KernelFactory) -> Banded {
        let (band, slots) = self.band(height);
        let routine = factory.build_fastest(self.planned, &band, slots.count);
        slots.of(routine, self.extra_cycles(height, factory))
    }

    /// How much longer [`Self::fastest`] takes than one call.
    pub fn extra_cycles(&self, height: usize, factory: &KernelFactory) -> u64 {
        let (band, Slots { count, .. }) = self.band(height);
        let whole = factory.band_cycles(self.planned, &self.planned.row_group, 1);
        (count as u64 * factory.band_cycles(self.planned, &band, count)).saturating_sub(whole)
    }

    fn band(&self, height: usize) -> (RowGroup, Slots) {
        let (RowGroup { kernels, private, .. }, count) = (&self.planned.row_group, self.rows / height);
        let mut slots = Slots { height, count, sources: Vec::new(), spans: Vec::new() };
        let output = slots.part(&kernels[kernels.len() - 1].output);
        let is_own = |view: &View| kernels.iter().any(|kernel| kernel.output.source == view.source);
        let band = |(index, whole): (usize, &Kernel)| {
            let mut formula = whole.formula.clone();
            formula
                .relocate(|view| Some(if is_own(view) { first_part(view, count) } else { slots.part(view) }));
            let anchor = self.cut.as_ref().map(|cut| {
                let mut anchor = cut.band(height);
                for operand in &mut anchor.operands[..cut.operands()] {
                    operand.view = slots.rows(&operand.view, cut.reach);
                }
                anchor.edges = cut.is_padded().then(|| slots.edges(cut.reach));
                anchor
            });
            let anchor = anchor.or_else(|| Some(whole.anchor.as_ref()?.for_rows(height, self.rows)));
            let output =
                if index + 1 == kernels.len() { output.clone() } else { first_part(&whole.output, count) };
            Kernel { anchor, formula, root: whole.root, output }
        };
        let kernels = kernels.iter().enumerate().map(band).collect();
        (RowGroup { rows: height, kernels, private: private.clone() }, slots)
    }
}

/// The first of so many equal parts of `view`.
fn first_part(view: &View, count: usize) -> View {
    let (_, access) = view.access.split(view.count() / count).expect("the view has these parts");
    View { access, ..view.clone() }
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
    fn of(self, routine: Routine, extra_cycles: u64) -> Banded {
        Banded {
            routine: Rc::new(Routine { slots: self.sources, ..routine }),
            spans: self.spans,
            extra_cycles,
        }
    }

    /// One band of `view`, whose bands have no element in common.
    fn part(&mut self, view: &View) -> View {
        let (starts, access) =
            view.access.split(view.count() / self.count).expect("the view has these parts");
        if starts.is_uniform() && view.is_constant() {
            return View { access, ..view.clone() };
        }
        let (least, greatest) = access.bounds();
        let byte = |band, within| {
            (view.offset as i64 + starts.offset_of(band) + within) as usize * view.element.bytes()
        };
        let spans = (0..self.count).map(|band| byte(band, least)..byte(band, greatest + 1)).collect();
        View {
            source: self.add(view.source.clone(), spans),
            element: view.element,
            offset: -least as usize,
            access,
        }
    }

    /// The rows of `view` that one band reaches.
    fn rows(&mut self, view: &View, reach: Reach) -> View {
        if reach.is_plain() {
            return self.part(view);
        }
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
