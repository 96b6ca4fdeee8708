//! Takes several neighbouring pixels as one, so that channel counts which fit no vector still fill the lanes.

use tosaka_ir::TensorType;

use crate::backend::kernels::Kernel;
use crate::backend::kernels::common::evaluator::suits_channels;
use crate::backend::view::View;

/// More pixels than this gain nothing, even with one channel.
pub const MOST_PIXELS: usize = 16;

/// Whether the formula can take so many pixels as one row, in vectors of `width`.
pub fn suits_folding(kernel: &Kernel, channels: usize, pixels: usize, width: usize) -> bool {
    kernel
        .views()
        .all(|view| suits_channels(view, pixels * channels, width) || view.repeated_row(channels).is_some())
}

/// The same formula and output, to be read as rows of `pixels * channels`.
pub fn folded(kernel: &Kernel, channels: usize, pixels: usize) -> Kernel {
    let (mut formula, row) = (kernel.formula.clone(), pixels * channels);
    formula.relocate(|view| {
        let once = view.repeated_row(channels).filter(|_| pixels > 1)?;
        let longer = once.tiled(&[channels], &[row])?.to_tensor()?;
        debug_assert_eq!(*longer.ty(), TensorType::new(&[row], view.element));
        View::constant(&longer).tiled(&[row], &[view.count()])
    });
    Kernel { anchor: None, formula, root: kernel.root, output: kernel.output.clone() }
}
