//! Convolutions and pools.

use tosaka_ir::module::{Attribute, Attributes, Dim, ElementFormat, FloatType, Operation, Type};

use super::attributes::{array, integers, set, take_integers};
use super::rewriter::{operands, result, sizes};
use super::{Obstacle, Rewriter, zero_points};

pub(super) fn convolution(rewriter: &mut Rewriter, op: &mut Operation) -> Result<(), Obstacle> {
    let [_, weight, _] = operands(op)?;
    let first_axis = usize::from(op.name != "tosa.depthwise_conv2d");
    let window = |(axis, dilation): (usize, i64)| {
        let kernel = rewriter.extent(weight, first_axis + axis)? as i64;
        (kernel - 1).checked_mul(dilation)?.checked_add(1)
    };
    let windows: Vec<_> = integers(op, "dilation")?.into_iter().enumerate().map(window).collect();
    trim_remainder(rewriter, op, &windows)?;
    add_conv_parameters(rewriter, op)
}

/// `[N,I]` by `[O,I]` is a convolution of images of one pixel.
pub(super) fn fully_connected(rewriter: &mut Rewriter, op: &mut Operation) -> Result<(), Obstacle> {
    let ([input, weight, bias], result) = (operands(op)?, result(op)?);
    for (name, tensor) in [("input", input), ("weight", weight), ("the result", result)] {
        if rewriter.dims(tensor).is_some_and(|dims| dims.len() != 2) {
            return Err(format!("{name} must have rank 2, found {}", rewriter.ty(tensor)).into());
        }
    }
    let shared = |what: &str, extents: [Dim; 2]| match extents {
        [Some(a), Some(b)] if a != b => Err(format!("{what} must agree, found {a} and {b}")),
        [a, b] => Ok(a.or(b)),
    };
    let extent = |tensor, axis| rewriter.extent(tensor, axis);
    let rows = shared("the rows of input and the result", [extent(input, 0), extent(result, 0)])?;
    let depth = shared("the columns of input and weight", [extent(input, 1), extent(weight, 1)])?;
    let outputs =
        shared("the rows of weight and the result's columns", [extent(weight, 0), extent(result, 1)])?;
    let outputs = outputs.or(extent(bias, 0).filter(|&length| length > 1));

    op.operands[0] = rewriter.reshape(input, &[rows, Some(1), Some(1), depth])?;
    op.operands[1] = rewriter.reshape(weight, &[outputs, Some(1), Some(1), depth])?;
    add_conv_parameters(rewriter, op)?;
    for (name, values) in [("dilation", &[1, 1][..]), ("pad", &[0; 4]), ("stride", &[1, 1])] {
        set(op, name, array(64, values));
    }
    op.attributes.sort_keys();
    let ty = Type::tensor(Some(vec![rows, Some(1), Some(1), outputs]), rewriter.element(result)?);
    let pixels = rewriter.emit("tosa.conv2d", &op.operands, std::mem::take(&mut op.attributes), ty);
    op.name = "tosa.reshape".into();
    op.operands = [pixels, rewriter.shape_of(&[rows, outputs])?].into_iter().collect();
    Ok(())
}

/// In MLIR 15 a positive `out_pad` crops the result. Since 16 it grows it.
pub(super) fn transpose_conv(rewriter: &mut Rewriter, op: &mut Operation) -> Result<(), Obstacle> {
    if op.attributes.contains_key("dilation") && take_integers(op, "dilation")? != [1, 1] {
        return Err(Obstacle::Inexpressible("the kernel is dilated".into()));
    }
    let [height, width] = growth(rewriter, op)?;
    let pads = integers(op, "out_pad")?;
    let negated: Vec<i64> = pads.iter().map(|pad| pad.saturating_neg()).collect();
    let fits = |pads: &[i64]| {
        let mut sides = pads.chunks(2).zip([height, width]);
        sides.all(|(pair, growth)| growth.is_none_or(|growth| pair[0].checked_add(pair[1]) == Some(growth)))
    };
    let is_list = matches!(op.attributes["out_pad"], Attribute::List(_));
    let pads = match negated[..] {
        // The earliest form gives only the top and left, and leaves the rest to the result's shape.
        [top, left] => {
            let rest =
                |growth: Option<i64>, first: i64| growth.map_or(0, |growth| growth.saturating_sub(first));
            vec![top, rest(height, top), left, rest(width, left)]
        }
        [_, _, _, _] if is_list && pads.iter().all(|&pad| pad >= 0) && (fits(&negated) || !fits(&pads)) => {
            negated
        }
        _ => pads,
    };
    set(op, "out_pad", array(64, &pads));
    if op.operands.len() == 5 { Ok(()) } else { add_conv_parameters(rewriter, op) }
}

/// Takes `out_shape`, and says by how much the result's height and width exceed those that no padding gives.
fn growth(rewriter: &Rewriter, op: &mut Operation) -> Result<[Option<i64>; 2], Obstacle> {
    let (result, strides) = (result(op)?, integers(op, "stride")?);
    let stated =
        if op.attributes.contains_key("out_shape") { take_integers(op, "out_shape")? } else { Vec::new() };
    let stated = |axis: usize| usize::try_from(*stated.get(axis)?).ok();
    if let Some(axis) =
        (0..4).find(|&axis| stated(axis).zip(rewriter.extent(result, axis)).is_some_and(|(a, b)| a != b))
    {
        return Err(
            format!("out_shape differs on axis {axis} from the result, {}", rewriter.ty(result)).into()
        );
    }
    Ok([1, 2].map(|axis| {
        let extent = |operand: usize| Some(rewriter.extent(*op.operands.get(operand)?, axis)? as i128);
        let unpadded = (extent(0)? - 1) * i128::from(*strides.get(axis - 1)?) + extent(1)?;
        i64::try_from(rewriter.extent(result, axis).or(stated(axis))? as i128 - unpadded).ok()
    }))
}

pub(super) fn avg_pool(rewriter: &mut Rewriter, op: &mut Operation) -> Result<(), Obstacle> {
    max_pool(rewriter, op)?;
    let input = op.operands[0];
    default_accumulator(op, &rewriter.element(input)?, 32);
    zero_points::append(rewriter, op, [("input_zp", input), ("output_zp", result(op)?)])
}

pub(super) fn max_pool(rewriter: &mut Rewriter, op: &mut Operation) -> Result<(), Obstacle> {
    let windows: Vec<_> = integers(op, "kernel")?.into_iter().map(Some).collect();
    trim_remainder(rewriter, op, &windows)
}

fn add_conv_parameters(rewriter: &mut Rewriter, op: &mut Operation) -> Result<(), Obstacle> {
    let [input, weight, _] = operands(op)?;
    let element = rewriter.element(input)?;
    let is_wide = ElementFormat::of(&element).is_some_and(|format| format.bits() == 16);
    default_accumulator(op, &element, if is_wide { 48 } else { 32 });
    zero_points::append(rewriter, op, [("input_zp", input), ("weight_zp", weight)])
}

fn default_accumulator(op: &mut Operation, element: &Type, integer_bits: u32) {
    let ty = match element {
        Type::Float(FloatType::F64) => element.clone(),
        Type::Float(_) => Type::Float(FloatType::F32),
        _ => Type::signless(integer_bits),
    };
    op.attributes.entry("acc_type".into()).or_insert(Attribute::Type(ty));
}

/// The last window now has to end where the padded input does. What old releases ignored beyond it is
/// taken off the padding, and then off the input.
fn trim_remainder(
    rewriter: &mut Rewriter,
    op: &mut Operation,
    windows: &[Option<i64>],
) -> Result<(), Obstacle> {
    let (input, mut pads, strides) = (op.operands[0], integers(op, "pad")?, integers(op, "stride")?);
    let Some(whole) = rewriter.dims(input).filter(|dims| dims.len() == windows.len() + 2) else {
        return Ok(());
    };
    let mut kept = whole.to_vec();
    for (((pads, &stride), window), dim) in
        pads.chunks_exact_mut(2).zip(&strides).zip(windows).zip(&mut kept[1..])
    {
        let (Some(window), Some(extent)) = (*window, dim) else { continue };
        let slack = *extent as i128 + i128::from(pads[0]) + i128::from(pads[1]) - i128::from(window);
        if stride < 1 || slack < 0 || pads[1] < 0 {
            continue;
        }
        let unused = (slack % i128::from(stride)) as i64;
        *extent = extent.saturating_sub((unused - pads[1]).max(0) as usize);
        pads[1] = (pads[1] - unused).max(0);
    }
    if kept != whole {
        let operands = [input, rewriter.shape(&vec![0; kept.len()]), rewriter.shape(&sizes(&kept))];
        let ty = Type::tensor(Some(kept), rewriter.element(input)?);
        op.operands[0] = rewriter.emit("tosa.slice", &operands, Attributes::new(), ty);
    }
    set(op, "pad", array(64, &pads));
    Ok(())
}
