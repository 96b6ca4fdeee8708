//! Gather and scatter, which move whole rows and check every index. Their outputs are contiguous.

use crate::backend::Status;
use crate::backend::code::{Builder, Compare, Expr, Type};
use crate::backend::kernels::{Anchor, Kernel, Operand};

pub fn gather(f: &mut Builder, kernel: &Kernel, anchor: &Anchor) {
    let (values, [_, rows, channels]) = (&anchor.operands[0], anchor.operands[0].ty.dims());
    let (input, output, count) = (f.input(&values.view), f.output(&kernel.output), anchor.result.shape[1]);
    let indices = Indices::new(f, &anchor.operands[1], rows);
    f.repeat("n", anchor.result.shape[0], |f, batch| {
        f.share("i", count, |f, position| {
            let from = row(&input, values, batch.clone(), indices.checked(f, &batch, &position));
            f.copy(output + (batch * count + position) * channels, from, channels);
        });
    });
}

pub fn scatter(f: &mut Builder, kernel: &Kernel, anchor: &Anchor) {
    let (values, updates, [batches, rows, channels]) =
        (&anchor.operands[0], &anchor.operands[2], anchor.result.dims());
    let old = (values.view != kernel.output).then(|| f.input(&values.view));
    let (new, output) = (f.input(&updates.view), f.output(&kernel.output));
    let output_row = |batch: &Expr, index: &Expr| &output + (batch * rows + index) * channels;
    if let Some(old) = old {
        f.repeat("n", batches, |f, batch| {
            f.repeat("k", rows, |f, index| {
                f.copy(output_row(&batch, &index), row(&old, values, batch, index), channels)
            });
        });
    }
    // Indices may repeat, so the iterations cannot be shared.
    let indices = Indices::new(f, &anchor.operands[1], rows);
    f.repeat("n", batches, |f, batch| {
        f.repeat("i", updates.ty.shape[1], |f, position| {
            let to = output_row(&batch, &indices.checked(f, &batch, &position));
            f.copy(to, row(&new, updates, batch, position), channels);
        });
    });
}

fn row(pointer: &Expr, operand: &Operand, batch: Expr, index: Expr) -> Expr {
    let [batch_pitch, row_pitch, _] = operand.strides();
    pointer + (batch * Expr::index(batch_pitch) + index * Expr::index(row_pitch))
}

/// Indices that must be below `end`.
struct Indices {
    pointer: Expr,
    batch_pitch: i64,
    end: usize,
}

impl Indices {
    fn new(f: &mut Builder, indices: &Operand, end: usize) -> Self {
        let [batch_pitch, _] = indices.strides();
        Self { pointer: f.input(&indices.view), batch_pitch, end }
    }

    fn checked(&self, f: &mut Builder, batch: &Expr, position: &Expr) -> Expr {
        checked_index(f, &self.pointer + (batch * Expr::index(self.batch_pitch) + position), self.end)
    }
}

/// The index at `pointer`. The run fails unless it is below `end`.
pub fn checked_index(f: &mut Builder, pointer: Expr, end: usize) -> Expr {
    let index = f.bind("index", pointer.load());
    let bound = |value: usize| Expr::of(index.element(), value as i64);
    f.when(bound(0).compare(Compare::Greater, &index), |f| f.fail(Status::IndexOutOfRange));
    f.when(index.compare(Compare::Greater, bound(end - 1)), |f| f.fail(Status::IndexOutOfRange));
    index.convert(Type::Index)
}
