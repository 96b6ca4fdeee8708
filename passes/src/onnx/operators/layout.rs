//! Operators that give elements other places.

use tosaka_ir::{OpBuilder, Shape, Value};

use super::{Operator, any, one};
use crate::onnx::build::common_shape;
use crate::onnx::read::{axis, distinct_axes, extents};
use crate::onnx::{Result, Results, Writer, all, require, unsupported};

const FIXED_SHAPE: &str = "The shape must be constant.";

pub(super) const OPERATORS: &[Operator] = &[
    any("Concat", "axis", concat),
    one("DepthToSpace", "blocksize mode", depth_to_space),
    any("Dropout", "ratio seed", dropout).note("Not in training mode."),
    one("Expand", "", expand).note(FIXED_SHAPE),
    one("Flatten", "axis", flatten),
    any("Identity", "", |g| Ok(vec![g.optional(0)?])),
    one("Reshape", "allowzero", reshape).note(FIXED_SHAPE),
    one("SpaceToDepth", "blocksize", space_to_depth),
    one("Squeeze", "axes", squeeze),
    one("Tile", "", |g| {
        let (x, repeats) = (g.input(0)?, g.list(1, "repeats")?);
        g.tile(x, &extents(&repeats, "repeats")?)
    })
    .note("The repeats must be constant."),
    one("Transpose", "perm", transpose),
    one("Unsqueeze", "axes", unsqueeze),
];

fn concat(g: &mut Writer) -> Result<Results> {
    let parts = g.present_inputs()?;
    Ok(vec![parts.first().map(|&first| g.concat(&parts, g.axis_of(first, 0)?)).transpose()?])
}

fn dropout(g: &mut Writer) -> Result<Results> {
    let x = g.input(0)?;
    if g.single(2, "training_mode", Some(0))? != 0 {
        return Err(unsupported("training"));
    }
    Ok(all([x, g.filled(&g.shape(x), tosaka_ir::Scalar::Bool, 1)?]))
}

fn expand(g: &mut Writer) -> Result<Value> {
    let (x, shape) = (g.input(0)?, extents(&g.list(1, "shape")?, "shape")?);
    let common = common_shape(&g.shape(x), &shape);
    let fits =
        shape.iter().rev().zip(common.iter().rev()).all(|(&asked, &found)| asked == 1 || asked == found);
    if !fits {
        return Err(format!("{} cannot be broadcast to {shape:?}", g.ty(x)).into());
    }
    g.broadcast(x, &common)
}

fn flatten(g: &mut Writer) -> Result<Value> {
    let (x, index) = (g.input(0)?, g.int("axis", 1)?);
    let shape = g.shape(x);
    let (outer, inner) =
        shape.split_at(if index == shape.len() as i64 { shape.len() } else { axis(index, shape.len())? });
    g.reshape(x, &[outer.iter().product(), inner.iter().product()])
}

fn reshape(g: &mut Writer) -> Result<Value> {
    let (x, mut asked, copies) = (g.input(0)?, g.list(1, "shape")?, !g.flag("allowzero", false)?);
    for (extent, &own) in asked.iter_mut().zip(&g.ty(x).shape).filter(|(extent, _)| copies && **extent == 0) {
        *extent = own as i64;
    }
    let (open, shown) = (asked.iter().position(|&extent| extent == -1), asked.clone());
    open.into_iter().for_each(|open| asked[open] = 1);
    let mut shape = extents(&asked, "shape")?;
    if let Some(open) = open {
        shape[open] = g.ty(x).count() / shape.iter().product::<usize>();
    }
    if shape.iter().product::<usize>() != g.ty(x).count() {
        return Err(format!("{} cannot take the shape {shown:?}", g.ty(x)).into());
    }
    g.reshape(x, &shape)
}

fn squeeze(g: &mut Writer) -> Result<Value> {
    let x = g.input(0)?;
    let (shape, axes) = (g.shape(x), g.axes(1, g.ty(x).rank())?);
    if let Some(axis) = axes.iter().find(|&&axis| shape[axis] != 1) {
        return Err(format!("axis {axis} of {} does not have an extent of 1", g.ty(x)).into());
    }
    let stays = |axis: &usize| if axes.is_empty() { shape[*axis] > 1 } else { !axes.contains(axis) };
    g.reshape(x, &(0..shape.len()).filter(stays).map(|axis| shape[axis]).collect::<Shape>())
}

fn unsqueeze(g: &mut Writer) -> Result<Value> {
    let (x, added) = (g.input(0)?, g.list(1, "axes")?);
    require(added.len() <= tosaka_ir::limits::MAX_RANK, "there are too many axes")?;
    let mut shape = g.shape(x);
    let mut axes = distinct_axes(&added, shape.len() + added.len())?;
    axes.sort_unstable();
    axes.into_iter().for_each(|axis| shape.insert(axis, 1));
    g.reshape(x, &shape)
}

fn transpose(g: &mut Writer) -> Result<Value> {
    let x = g.input(0)?;
    let rank = g.ty(x).rank();
    let order =
        if g.has("perm") { distinct_axes(&g.ints("perm")?, rank)? } else { (0..rank).rev().collect() };
    g.transpose(x, &order)
}

fn depth_to_space(g: &mut Writer) -> Result<Value> {
    let (x, block) = (g.input(0)?, g.size("blocksize", 0)?);
    let [batch, channels, height, width] = g.dims(x, "the input")?;
    require(channels.is_multiple_of(block * block), "the channels must divide into blocks")?;
    let depth = channels / (block * block);
    let (split, order) = match g.word("mode", "DCR")? {
        "DCR" => ([batch, height, width, block, block, depth], [0, 1, 3, 2, 4, 5]),
        "CRD" => ([batch, height, width, depth, block, block], [0, 1, 4, 2, 5, 3]),
        other => return Err(unsupported(format!("the mode {other:?}"))),
    };
    let spread = g.move_axis(x, 1, 3).and_then(|pixels| g.shuffle(pixels, &split, &order))?;
    g.shuffle(spread, &[batch, height * block, width * block, depth], &[0, 3, 1, 2])
}

fn space_to_depth(g: &mut Writer) -> Result<Value> {
    let (x, block) = (g.input(0)?, g.size("blocksize", 0)?);
    let [batch, channels, height, width] = g.dims(x, "the input")?;
    require(
        height.is_multiple_of(block) && width.is_multiple_of(block),
        "the picture must divide into blocks",
    )?;
    let (rows, columns, pixels) = (height / block, width / block, g.move_axis(x, 1, 3)?);
    let gathered = g.shuffle(pixels, &[batch, rows, block, columns, block, channels], &[0, 1, 3, 2, 4, 5])?;
    g.shuffle(gathered, &[batch, rows, columns, block * block * channels], &[0, 3, 1, 2])
}
