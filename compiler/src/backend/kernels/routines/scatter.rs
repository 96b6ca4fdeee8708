//! A scatter that combines each row with what is there.

use tosaka_ir::op::Combiner;

use crate::backend::code::{Binary, Builder, Expr};
use crate::backend::kernels::Anchor;
use crate::backend::kernels::movement::indexing::checked_index;

pub fn build(f: &mut Builder, anchor: &Anchor, how: Combiner, inputs: &[Expr], output: &Expr) {
    let [rows, channels] = anchor.result.dims();
    let op = match how {
        Combiner::Add => Binary::Add,
        Combiner::Mul => Binary::Mul,
        Combiner::Max => Binary::Max,
        Combiner::Min => Binary::Min,
    };
    f.copy(output.clone(), inputs[0].clone(), rows * channels);
    f.repeat("i", anchor.operands[1].ty.count(), |f, position| {
        let index = checked_index(f, &inputs[1] + &position, rows);
        let (to, from) =
            (f.bind("to", output + index * channels), f.bind("from", &inputs[2] + position * channels));
        f.repeat("c", channels, |f, channel| {
            f.store(&to + &channel, (from + &channel).load().binary(op, (&to + &channel).load()))
        });
    });
}
