//! Runs several kernels as one, band of rows by band of rows, so that what passes between them stays in
//! the first-level cache. Softmax and layer normalisation are such row groups.

use std::collections::HashMap;

use super::Kernel;
use super::common::tile::even_span;
use crate::backend::code::{Builder, Expr};
use crate::backend::target::Isa;
use crate::backend::view::{Access, Storage, StridedDim, View};

/// A band's intermediates take about this much, if that is more than one vector of rows.
const SMALL_BAND_BYTES: usize = 4 << 10;
/// They take no more than this, if that is more than one row.
pub const LARGE_BAND_BYTES: usize = 24 << 10;

/// What one function computes: any one kernel, or several elementwise kernels and reductions whose work
/// falls into the same independent rows.
pub struct RowGroup {
    pub rows: usize,
    /// Each writes contiguously to a buffer of its own, which only later ones read.
    pub kernels: Vec<Kernel>,
    /// For each kernel, whether nothing outside the row group uses its buffer.
    pub private: Vec<bool>,
}

impl From<Kernel> for RowGroup {
    fn from(kernel: Kernel) -> Self {
        Self { rows: 1, kernels: vec![kernel], private: vec![false] }
    }
}

impl RowGroup {
    /// The kernel that it is named after.
    pub fn first(&self) -> &Kernel {
        &self.kernels[0]
    }

    /// Those of its kernels, without the buffers that are its own.
    pub fn uses(&self) -> impl Iterator<Item = (&Storage, bool)> {
        let is_private = |source: &Storage| {
            self.kernels
                .iter()
                .zip(&self.private)
                .any(|(kernel, &private)| private && kernel.output.source == *source)
        };
        self.kernels.iter().flat_map(Kernel::uses).filter(move |(source, _)| !is_private(source))
    }

    pub(super) fn build(&self, f: &mut Builder, isa: &'static dyn Isa) {
        if let [kernel] = &self.kernels[..] {
            return kernel.build(f, isa, None);
        }
        let row_bytes: usize = self
            .kernels
            .iter()
            .map(|kernel| kernel.output.count() / self.rows * kernel.output.element.bytes())
            .sum();
        let most = (SMALL_BAND_BYTES / row_bytes).max(1).next_multiple_of(isa.width());
        let most = most.min(f.budget().band_bytes(LARGE_BAND_BYTES) / row_bytes).min(self.rows / f.parts());
        let band = even_span(self.rows, most.max(1));
        f.share_cover("band", self.rows, band, |f, first| {
            // The band's first element in each buffer that is written, and its offset in the first band.
            let mut written: HashMap<&Storage, (Expr, usize)> = HashMap::new();
            for (kernel, &private) in self.kernels.iter().zip(&self.private) {
                let (output, length) = (&kernel.output, kernel.output.count() / self.rows);
                let pointer = match private {
                    true => f.scratch("band", output.element, band * length),
                    false => f.output(output) + &first * length,
                };
                written.insert(&output.source, (pointer, output.offset));
                let mut in_band = |view: &View| {
                    let (pitch, row) = view.rows(self.rows)?;
                    let access =
                        Access::new([StridedDim::new(band, pitch)].iter().chain(row.dims()).copied());
                    let pointer = match written.get(&view.source) {
                        Some((pointer, offset)) => pointer + (view.offset - offset),
                        None if pitch == 0 => return Some(View { access, ..view.clone() }),
                        None => f.input(view) + &first * Expr::index(pitch),
                    };
                    Some(View { source: f.local(pointer), offset: 0, access, element: view.element })
                };
                let mut formula = kernel.formula.clone();
                formula.relocate(&mut in_band);
                let output = in_band(output).expect("a contiguous view has rows");
                let anchor = kernel.anchor.as_ref().map(|anchor| anchor.for_rows(band, self.rows));
                Kernel { anchor, formula, root: kernel.root, output }.build(f, isa, None);
            }
        });
    }
}
