//! Takes several neighbouring pixels as one, so that channel counts which fit no vector still fill the lanes.

use tosaka_ir::TensorType;

use crate::backend::kernels::Kernel;
use crate::backend::kernels::common::evaluator::suits_channels;
use crate::backend::view::View;

/// More pixels than this gain nothing, even with one channel.
const MOST_PIXELS: usize = 16;

/// The numbers of pixels that could be taken as one, in lines of `line`. The first is 1.
pub fn foldings(kernel: &Kernel, channels: usize, line: usize, width: usize) -> impl Iterator<Item = usize> {
    let suits = move |&pixels: &usize| {
        let suits = |view: &View| suits_channels(view, pixels * channels, width) || repeats(view, channels);
        !channels.is_multiple_of(width) && line.is_multiple_of(pixels) && kernel.views().all(suits)
    };
    [1].into_iter().chain((2..=MOST_PIXELS).filter(suits))
}

/// The same formula and output, to be read as rows of `pixels * channels`.
pub fn folded(kernel: &Kernel, channels: usize, pixels: usize) -> Kernel {
    let (mut formula, row) = (kernel.formula.clone(), pixels * channels);
    formula.relocate(|view| {
        let (_, one_row) = view.access.split(channels).filter(|_| pixels > 1 && repeats(view, channels))?;
        let once = View { access: one_row, ..view.clone() };
        let longer = once.tiled(&[channels], &[row])?.to_tensor()?;
        debug_assert_eq!(*longer.ty(), TensorType::new(&[row], view.element));
        View::constant(&longer).tiled(&[row], &[view.count()])
    });
    Kernel { anchor: None, formula, root: kernel.root, output: kernel.output.clone() }
}

/// Whether `view` is one constant row, over and over.
fn repeats(view: &View, channels: usize) -> bool {
    view.is_constant() && view.access.split(channels).is_some_and(|(rows, _)| rows.is_uniform())
}
