//! Moves in which each element's place follows from its own indices.

use tosaka_ir::{Op, OpBuilder, Value};

use super::{Operator, operator};
use crate::foreign::iota;
use crate::tfl::movement::ANY_TYPE;
use crate::tfl::read::axis;
use crate::tfl::{Result, Writer};

pub(super) const OPERATORS: &[Operator] = &[
    operator("dilate", ANY_TYPE, "The dilations and the padding value must be constant.", dilate),
    operator("matrix_diag", ANY_TYPE, "", matrix_diag),
    operator("matrix_set_diag", ANY_TYPE, "", matrix_set_diag),
    operator("reverse_sequence", ANY_TYPE, "", reverse_sequence),
];

fn dilate(g: &mut Writer) -> Result<Vec<Value>> {
    let (x, steps, fill) = (g.data(0)?, g.sizes(1, "the dilations", 1)?, g.data(2)?);
    let fill = g
        .site
        .known(fill)
        .and_then(|fill| fill.as_splat())
        .ok_or("the padding value must be one constant")?;
    if steps.len() != g.ty(x).rank() {
        return Err(format!("there must be a dilation for each axis of {}", g.ty(x)).into());
    }
    let spaced =
        steps.into_iter().enumerate().try_fold(x, |x, (axis, step)| g.dilate(x, axis, step, fill))?;
    g.results(&[spaced])
}

fn matrix_diag(g: &mut Writer) -> Result<Vec<Value>> {
    let diagonals = g.data(0)?;
    let count = g.ty(diagonals).shape.last().copied().ok_or("the input must have an axis")?;
    let zero = g.like(
        diagonals,
        if g.output(0)?.element.is_unsigned() && g.ty(diagonals).element.bits() == 8 { -128 } else { 0 },
    );
    with_diagonals(g, zero, diagonals, [count, count])
}

fn matrix_set_diag(g: &mut Writer) -> Result<Vec<Value>> {
    let (matrices, diagonals) = (g.data(0)?, g.data(1)?);
    match (&g.shape(matrices)[..], &g.shape(diagonals)[..]) {
        (&[.., rows, columns], &[.., count]) if count == rows.min(columns) => {
            with_diagonals(g, matrices, diagonals, [rows, columns])
        }
        _ => Err(format!("diagonals of {} do not fit {}", g.ty(diagonals), g.ty(matrices)).into()),
    }
}

fn with_diagonals(
    g: &mut Writer,
    matrices: Value,
    diagonals: Value,
    [rows, columns]: [usize; 2],
) -> Result<Vec<Value>> {
    let mut shape = g.shape(diagonals);
    shape.insert(if rows <= columns { shape.len() } else { shape.len() - 1 }, 1);
    let (diagonals, places) =
        (g.reshape(diagonals, &shape)?, [iota(g, rows, 0, 2)?, iota(g, columns, 1, 2)?]);
    let chosen = g.choose(Op::Equal, places, diagonals, matrices)?;
    g.results(&[chosen])
}

fn reverse_sequence(g: &mut Writer) -> Result<Vec<Value>> {
    let (x, lengths) = (g.data(0)?, g.indices(1)?);
    let shape = g.shape(x);
    let (batch, time) =
        (axis(g.int("batch_dim", Some(0))?, shape.len())?, axis(g.int("seq_dim", None)?, shape.len())?);
    if batch == time {
        return Err("'batch_dim' and 'seq_dim' must differ".into());
    }
    let order: Vec<usize> = [batch, time]
        .into_iter()
        .chain((0..shape.len()).filter(|axis| ![batch, time].contains(axis)))
        .collect();
    let (lengths, steps) = (g.reshape(lengths, &[shape[batch], 1])?, iota(g, shape[time], 1, 2)?);
    let mirrored = g.with_int(Op::Sub, lengths, 1).and_then(|last| g.binary(Op::Sub, last, steps))?;
    let sources = g.choose(Op::Greater, [lengths, steps], mirrored, steps)?;
    let reversed = g.transpose(x, &order).and_then(|x| g.take(x, sources, 1, 1))?;
    let mut back: Vec<usize> = (0..shape.len()).collect();
    back.sort_by_key(|&axis| order[axis]);
    let reversed = g.transpose(reversed, &back)?;
    g.results(&[reversed])
}
