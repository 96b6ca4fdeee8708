//! Ops that only move or pick elements. Rounding keeps their order, so a cast passes through them exactly.

use tosaka_ir::op::{Clamp, Encoding, Pad, Resize, ResizeMode};
use tosaka_ir::{Number, Op, OpBuilder, OpKind, Scalar};

use super::{Stored, Wanted};
use crate::optimize::egraph::{Builder, Value};
use crate::{Rule, Step};

/// How many ops in a row a `dcast` is taken through.
const MAX_MOVES: usize = 16;

pub(super) const RULES: &[Rule] = &[
    rule! {
        /// An op that moves or picks elements does so before a `dcast`.
        Lowering "dequantize-after-move":
        "(identity|pad|reshape|reverse|slice|tile|transpose|max_pool2d|reduce_max|reduce_min|resize ?step ?x)"
        => |g, step: Step, x: Value| {
            let moved = move_stored(g, step.clone(), x, MAX_MOVES)?;
            g.op(Op::Dequantize(moved.encoding), &[moved.value], step.result.element)
        }
    },
    rule! {
        /// An op that moves or picks elements does so after a `qcast`.
        Lowering "quantize-before-move":
        "(qcast ?to (identity|reshape|reverse|slice|tile|transpose|max_pool2d|reduce_max|reduce_min|resize ?step ?x))"
        => |g, to: Wanted, step: Step, x: Value| {
            let encoding = follow(&to.encoding, &step.op, &step.result.shape, &g.ty(x).shape, Towards::Operand)?;
            let stored = Wanted { encoding, ..to }.cast(g, x)?;
            on_integers(g, step.op, stored)
        }
    },
    rule! {
        /// The operands of a concat take the encoding of its result.
        Lowering "quantize-concat": "(qcast ?to (concat ?step ?parts))" => |g, to: Wanted, step: Step, parts: Vec<Value>| {
            let Op::Concat(along) = &step.op else { return None };
            let (mut stored, mut channels) = (Vec::new(), to.encoding.channels().iter().copied());
            for part in parts {
                let mut wanted = to.clone();
                if to.encoding.axis() == Some(along.axis) {
                    let own = channels.by_ref().take(g.ty(part).shape[along.axis]);
                    wanted.encoding = Encoding::new(own, Some(along.axis), to.encoding.range);
                }
                stored.push(wanted.cast(g, part)?);
            }
            g.op(step.op, &stored, to.element)
        }
    },
    rule! {
        /// The operands of a maximum or minimum take the encoding of its result.
        Lowering "quantize-extremum": "(qcast ?to (maximum|minimum ?step ?a ?b))"
        => |g, to: Wanted, step: Step, a: Value, b: Value| {
            let [a, b] = [a, b].map(|real| cast_operand(g, &to, real).and_then(|x| g.cast(x, Scalar::I32)));
            let picked = g.op(step.op, &[a?, b?], Scalar::I32)?;
            g.cast(picked, to.element)
        }
    },
    rule! {
        /// The choices of a select take the encoding of its result.
        Lowering "quantize-select": "(qcast ?to (select ?step ?condition ?a ?b))"
        => |g, to: Wanted, condition: Value, a: Value, b: Value| {
            let [a, b] = [a, b].map(|real| cast_operand(g, &to, real));
            g.op(Op::Select, &[condition, a?, b?], to.element)
        }
    },
    rule! {
        /// The rows of a gather take the encoding of its result.
        Lowering "quantize-gather": "(qcast ?to (gather ?step ?rows ?indices))"
        => |g, to: Wanted, rows: Value, indices: Value| {
            let rows = cast_rows(g, &to, rows)?;
            g.op(Op::Gather, &[rows, indices], to.element)
        }
    },
    rule! {
        /// The old and new rows of a scatter take the encoding of its result.
        Lowering "quantize-scatter": "(qcast ?to (scatter ?step ?old ?indices ?new))"
        => |g, to: Wanted, old: Value, indices: Value, new: Value| {
            let [old, new] = [old, new].map(|rows| cast_rows(g, &to, rows));
            g.op(Op::Scatter, &[old?, indices, new?], to.element)
        }
    },
    rule! {
        /// A pad follows the `qcast`, with its fill quantized.
        Lowering "quantize-pad": "(qcast ?to (pad ?step ?x))" => |g, to: Wanted, step: Step, x: Value| {
            let Op::Pad(pad) = step.op else { return None };
            let fill = |channel| to.encoding.stored(channel, pad.pad_const.to_f64());
            let pads_channels = to.encoding.axis().is_some_and(|axis| pad.padding[2 * axis..][..2] != [0, 0]);
            if pads_channels || (0..to.encoding.channels().len()).any(|channel| fill(channel) != fill(0)) {
                return None;
            }
            let (stored, pad_const) = (to.cast(g, x)?, Number::Int(fill(0)));
            g.unary(Op::Pad(Pad { pad_const, ..pad }), stored)
        }
    },
    rule! {
        /// A clamp follows the `qcast`, with its bounds quantized.
        Lowering "quantize-clamp": "(qcast ?to (clamp ?clamp ?x))" => |g, to: Wanted, clamp: Clamp, x: Value| {
            let bounds = [clamp.min_val, clamp.max_val].map(Number::to_f64);
            let range = |channel| bounds.map(|bound| to.encoding.stored(channel, bound)).into();
            let ranges: Vec<(i64, i64)> = (0..to.encoding.channels().len()).map(range).collect();
            let stored = to.cast(g, x)?;
            match ranges[..] {
                [range] => g.limit(stored, to.encoding.range, range),
                _ => g.limit_channels(stored, to.encoding.axis(), &ranges),
            }
        }
    },
];

/// `step` on the integers behind `real`. It looks through earlier moves itself, so that every chain is
/// settled before the rules that follow are tried, which is only once.
fn move_stored(g: &mut Builder, mut step: Step, real: Value, moves: usize) -> Option<Stored> {
    use OpKind::*;
    let moves_or_picks = matches!(
        step.op.kind(),
        Identity
            | Pad
            | Reshape
            | Reverse
            | Slice
            | Tile
            | Transpose
            | MaxPool2d
            | ReduceMax
            | ReduceMin
            | Resize
    );
    (moves_or_picks && step.result.element.is_float()).then_some(())?;
    let x = Stored::behind(g, real).or_else(|| {
        let (earlier, operands) = g.definitions(real).next()?;
        move_stored(g, earlier.clone(), *operands.first()?, moves.checked_sub(1)?)
    })?;
    let encoding = follow(&x.encoding, &step.op, &g.ty(x.value).shape, &step.result.shape, Towards::Result)?;
    if let Op::Pad(pad) = &mut step.op {
        let is_stored = |zero: &i64| (encoding.range.0..=encoding.range.1).contains(zero);
        pad.pad_const = Number::Int(
            encoding.zero_point().filter(|zero| pad.pad_const.to_f64() == 0.0 && is_stored(zero))?,
        );
    }
    Some(Stored { value: on_integers(g, step.op, x.value)?, encoding })
}

enum Towards {
    Result,
    Operand,
}

/// The encoding on the other side of a unary `op`, which has the shape `there`, if its channels stay whole.
fn follow(
    encoding: &Encoding,
    op: &Op,
    here: &[usize],
    there: &[usize],
    towards: Towards,
) -> Option<Encoding> {
    if matches!(op, Op::Resize(Resize { mode: ResizeMode::Bilinear, .. })) {
        return None;
    }
    let Some(axis) = encoding.axis() else { return Some(encoding.clone()) };
    let before = |shape: &[usize], axis| shape[..axis].iter().product::<usize>();
    // Depthwise weights with a multiplier have their channels on the last two axes.
    let splits_channels = axis == 2 && here.len() == 3 && there.len() == 4 && here[..2] == there[..2];
    let moved = match (op, towards) {
        (Op::Reshape(_), Towards::Result) if splits_channels && there[2] > 1 => {
            return Some(encoding.clone());
        }
        (Op::Transpose(transpose), Towards::Operand) => transpose.perms[axis],
        (Op::Transpose(transpose), Towards::Result) => {
            transpose.perms.iter().position(|&from| from == axis)?
        }
        (Op::Reshape(_), _) => (0..there.len()).rfind(|&other| before(there, other) == before(here, axis))?,
        (Op::Slice(slice), Towards::Result) if here[axis] == encoding.channels().len() => {
            let own = &encoding.channels()[slice.start[axis]..][..there[axis]];
            return Some(Encoding::new(own.iter().copied(), Some(axis), encoding.range));
        }
        (Op::Reverse(along), _) if along.axis == axis => return None,
        (Op::MaxPool2d(_) | Op::Resize(_), _) if axis != 3 => return None,
        _ => axis,
    };
    (there[moved] == here[axis] && here[axis] == encoding.channels().len()).then(|| encoding.with_axis(moved))
}

/// `op`, where TOSA has it for these integers.
fn on_integers(g: &mut Builder, op: Op, x: Value) -> Option<Value> {
    g.standard_op(op, &[x], g.ty(x).element)
}

/// An operand that broadcasts along the channels is repeated first.
fn cast_operand(g: &mut Builder, to: &Wanted, real: Value) -> Option<Value> {
    let shape = &g.ty(real).shape;
    let channels = to.encoding.channel_shape(&g.result().shape)?;
    let multiples: Vec<usize> =
        channels.iter().zip(shape).map(|(wanted, found)| (wanted / found).max(1)).collect();
    let repeated = g.tile(real, &multiples)?;
    to.cast(g, repeated)
}

fn cast_rows(g: &mut Builder, to: &Wanted, rows: Value) -> Option<Value> {
    (to.encoding.axis() != Some(1)).then(|| to.cast(g, rows))?
}
