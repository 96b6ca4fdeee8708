//! Importing arithmetic on quantized types, as float ops between casts.

use super::body::{Binding, Importer, Stop, Target};
use crate::infer::PartialType;
use crate::limits::MAX_CHANNELS;
use crate::module::{Attribute, Operation, Type, ValueId};
use crate::op::storage::{encoding_of, partial_of, scalar_of, stored_partial_of, tensor_of};
use crate::op::{Category, Encoding, Quantize, Refusal, Rounding, Tile};
use crate::verify::symbols::blocks;
use crate::{Graph, Interval, Location, Number, Op, OpKind, Scalar, TensorType, Value, check_node};

/// The type in which an op on quantized types is imported.
const REAL: Scalar = Scalar::F32;

impl<'a> Importer<'a> {
    /// A TOSA op that lacks its rescales.
    pub fn real_op(
        &mut self,
        target: &mut Target,
        op: Op,
        operation: &Operation,
        mut operands: Vec<Value>,
    ) -> Result<Value, Stop> {
        let (kind, location, result) = (op.kind(), operation.location, operation.results[0]);
        let mut encodings: Vec<_> =
            operation.operands[..operands.len()].iter().map(|&id| encoding_of(self.element(id))).collect();
        let encoding = encoding_of(self.element(result));
        let (mut types, mut spread_operand) = (target.types(&operands), None);
        if let (OpKind::DepthwiseConv2d, Some(weights), [_, _, channels, multiplier]) =
            (kind, encodings.get_mut(1).and_then(Option::as_mut), &types[types.len().min(2) - 1].shape[..])
            && weights.channels().len() == channels * multiplier
        {
            // TensorFlow names the last axis for scales that run over the last two.
            *weights = weights.with_axis(2);
            spread_operand = Some(1);
        }
        if let [Some(input), Some(weights), bias @ None] = &mut encodings[..]
            && kind.category() == Category::Contraction
            && !types[2].element.is_float()
        {
            let encoding = bias_encoding(kind, input, weights, &types[1].shape, types[2].element)?;
            if let ([1], count @ 2..) = (&types[2].shape[..], encoding.channels().len()) {
                types[2] = types[2].with_shape(&[count]);
                let tile = Op::Tile(Tile { multiples: [count as i64][..].into() });
                operands[2] = target.graph.add(tile, &[operands[2]], types[2].clone(), location);
            }
            *bias = Some(encoding);
        }

        let mut reals = Vec::new();
        for (index, (&operand, encoding)) in operands.iter().zip(&encodings).enumerate() {
            let element = types[index].element;
            let is_selector =
                matches!((kind, index), (OpKind::Select, 0) | (OpKind::Gather | OpKind::Scatter, 1));
            if spread_operand != Some(index) {
                check_scale_count(encoding.as_ref(), &types[index])?;
            }
            reals.push(match encoding {
                // Convolutions take their weights in 4 bits.
                Some(encoding)
                    if (kind.category(), index) == (Category::Contraction, 1) && kind != OpKind::Matmul =>
                {
                    target.convert(Op::Dequantize(encoding.clone()), operand, REAL, location)?
                }
                Some(encoding) => target.dequantize(operand, encoding.clone(), REAL, location)?,
                None if element.is_float() || is_selector => operand,
                None => return Err(unscaled(&format!("operand {index}"), element)),
            });
        }
        let declared = partial_of(self.values.ty(result))?;
        let element = if encoding.is_some() { REAL } else { declared.element };
        if !element.is_float() && element != Scalar::Bool && kind != OpKind::ArgMax {
            return Err(unscaled("the result", element));
        }
        let op = on_reals(op, &encodings, encoding.as_ref(), types[0].element)?;
        let real = target.checked_op(op, &reals, &PartialType { element, ..declared }, location)?;
        check_scale_count(encoding.as_ref(), target.graph.ty(real))?;
        match encoding {
            Some(encoding) => target.quantize(real, encoding, declared.element, location),
            None => Ok(real),
        }
    }

    /// A `quant.qcast` or `quant.dcast`. Up to MLIR 19 either side of either may be float or quantized.
    pub fn cast(
        &mut self,
        target: &mut Target,
        operation: &Operation,
        operands: &[Binding],
    ) -> Result<Vec<Binding>, Stop> {
        let (mut value, location) = (target.values(self, operands)?[0], operation.location);
        let declared = stored_partial_of(self.values.ty(operation.results[0]))?;
        let real = if declared.element.is_float() { declared.element } else { REAL };
        value = target.with_encoding(
            value,
            self.element(operation.operands[0]),
            location,
            |target, x, from| target.dequantize(x, from, real, location),
        )?;
        value =
            target.with_encoding(value, self.element(operation.results[0]), location, |target, x, to| {
                target.quantize(x, to, declared.element, location)
            })?;
        declared.expect_compatible("the result", "the operand", &target.graph.ty(value).into())?;
        Ok(vec![Binding::Value(value)])
    }

    /// A `quant.stats` is its operand, with a range. That of a constant is known anyway.
    pub fn statistics(
        &mut self,
        target: &mut Target,
        operation: &Operation,
        operands: &[Binding],
    ) -> Result<Vec<Binding>, Stop> {
        if let ([Binding::Value(value)], Some(bounds)) = (operands, operation.attribute("layerStats")) {
            let bounds = tensor_of(bounds, None)?;
            let [low, high] = [0, 1].map(|index| bounds.get(index).to_f64());
            if !(high - low).is_finite() || low > high {
                return Err(format!("the bounds must be finite and in order, found {low} and {high}").into());
            }
            target.graph.ranges.insert(*value, Interval { low, high });
            if let Some(found) = operation.attribute(Graph::PRECISION_KEY) {
                let is_named = |scalar: &Scalar| *found == Attribute::String(scalar.to_string().into());
                let precision = [Scalar::I8, Scalar::I16, Scalar::F32].into_iter().find(is_named);
                let why = || format!(r#"{} must be "i8", "i16" or "f32""#, Graph::PRECISION_KEY);
                target.graph.precisions.insert(*value, precision.ok_or_else(why)?);
            }
        }
        Ok(operands.to_vec())
    }

    /// The body of a `quant.region`, with each operand and result rounded to its spec.
    pub fn quant_region(
        &mut self,
        target: &mut Target,
        operation: &'a Operation,
        operands: &[Binding],
    ) -> Result<Vec<Binding>, Stop> {
        let block = blocks(operation).next().ok_or(Stop::AlreadyReported)?;
        let arguments = self.round_to_specs(target, operation, "input_specs", operands, &block.arguments)?;
        let yielded = self.block(target, block.arguments.iter().copied().zip(arguments).collect(), block)?;
        self.round_to_specs(target, operation, "output_specs", &yielded, &operation.results)
    }

    /// `receivers` are the values that `bindings` are passed to.
    fn round_to_specs(
        &self,
        target: &mut Target,
        region: &Operation,
        name: &str,
        bindings: &[Binding],
        receivers: &[ValueId],
    ) -> Result<Vec<Binding>, Stop> {
        let specs = match region.attribute(name) {
            Some(Attribute::List(specs)) if [bindings.len(), receivers.len()] == [specs.len(); 2] => specs,
            _ => return Err(format!("the body must have one value for each of '{name}'").into()),
        };
        let mut rounded = bindings.to_vec();
        for ((binding, spec), &receiver) in rounded.iter_mut().zip(specs).zip(receivers) {
            let value = target.values(self, &[*binding])?[0];
            let ty = target.graph.ty(value).clone();
            partial_of(self.values.ty(receiver))?.expect_compatible("a value", name, &(&ty).into())?;
            let Attribute::Type(spec) = spec else { continue };
            let storage = scalar_of(spec)?;
            let Some(encoding) = encoding_of(spec) else { continue };
            let stored = target.quantize(value, encoding.clone(), storage, region.location)?;
            *binding = Binding::Value(target.dequantize(stored, encoding, ty.element, region.location)?);
        }
        Ok(rounded)
    }

    pub(super) fn element(&self, value: ValueId) -> &'a Type {
        let ty = self.values.ty(value);
        ty.as_tensor().map_or(ty, |tensor| &tensor.element)
    }
}

impl Target {
    fn quantize(
        &mut self,
        x: Value,
        encoding: Encoding,
        storage: Scalar,
        at: Location,
    ) -> Result<Value, Stop> {
        let quantize = Op::Quantize(Quantize { encoding, rounding: Rounding::default() });
        if storage != Scalar::I4 || self.graph.constant(x).is_some() {
            return self.convert(quantize, x, storage, at);
        }
        // No op computes on 4 bits, so they are bytes in a narrow range until they are stored.
        let bytes = self.convert(quantize, x, Scalar::I8, at)?;
        self.convert(Op::Cast, bytes, storage, at)
    }

    fn dequantize(
        &mut self,
        mut x: Value,
        encoding: Encoding,
        real: Scalar,
        at: Location,
    ) -> Result<Value, Stop> {
        let is_known =
            self.graph.producer(x).is_some_and(|node| matches!(node.op, Op::Const(_) | Op::Quantize(_)));
        if self.graph.ty(x).element == Scalar::I4 && !is_known {
            x = self.convert(Op::Cast, x, Scalar::I8, at)?;
        }
        self.convert(Op::Dequantize(encoding), x, real, at)
    }

    fn convert(&mut self, op: Op, x: Value, element: Scalar, location: Location) -> Result<Value, Stop> {
        let result = self.graph.ty(x).with_element(element);
        check_node(&op, &[self.graph.ty(x)], &result)?;
        Ok(self.graph.add(op, &[x], result, location))
    }
}

/// The verifier asks this only at casts, as MLIR does.
fn check_scale_count(encoding: Option<&Encoding>, ty: &TensorType) -> Result<(), String> {
    match encoding.and_then(|encoding| Some((encoding.axis()?, encoding.channels().len()))) {
        Some((axis, count)) if ty.shape.get(axis) != Some(&count) => {
            Err(format!("{count} scales do not fit axis {axis} of {ty}"))
        }
        _ => Ok(()),
    }
}

/// A plain integer bias counts in steps of the accumulator.
fn bias_encoding(
    kind: OpKind,
    input: &Encoding,
    weights: &Encoding,
    kernel: &[usize],
    storage: Scalar,
) -> Result<Encoding, Refusal> {
    let (input_scale, _) = input.single().ok_or_else(|| needs_one_scale("a plain integer bias"))?;
    let count = weights.channels().len();
    // The number of output channels, and how many in a row share a scale.
    let (channels, run) = match (kind, weights.axis(), kernel) {
        (_, None, _) => (1, 1),
        (OpKind::DepthwiseConv2d, Some(2), &[_, _, inputs, multiplier]) => {
            (inputs * multiplier, if count == inputs { multiplier } else { 1 })
        }
        (OpKind::DepthwiseConv2d, Some(3), &[_, _, inputs, multiplier]) => (inputs * multiplier, 1),
        (_, Some(0), _) if kind != OpKind::DepthwiseConv2d => (count, 1),
        _ => {
            return Err("a plain integer bias needs weights whose scales follow the output channels"
                .to_owned()
                .into());
        }
    };
    if channels > MAX_CHANNELS {
        return Err(format!("{channels} channels have scales, above the limit of {MAX_CHANNELS}").into());
    }
    let scales = (0..channels).map(|channel| (input_scale * weights.channel(channel / run).0, 0));
    Ok(Encoding::new(scales, Some(0), (storage.min_int(), storage.max_int())))
}

/// The op with real numbers in place of the stored ones among its parameters.
fn on_reals(
    mut op: Op,
    operands: &[Option<Encoding>],
    result: Option<&Encoding>,
    storage: Scalar,
) -> Result<Op, Refusal> {
    let operand = |index: usize| operands[index].as_ref();
    let real = |what: &str, number: &mut Number| {
        let (Number::Int(stored), Some(input)) = (*number, operand(0)) else { return Ok(()) };
        input.single().ok_or_else(|| needs_one_scale(what))?;
        *number = Number::float(REAL.round(input.real(0, storage.wrap(stored))));
        Ok::<_, Refusal>(())
    };
    let zero_points = match &mut op {
        Op::Conv2d(conv) | Op::Conv3d(conv) | Op::DepthwiseConv2d(conv) => {
            conv.acc_type = REAL;
            vec![(&mut conv.input_zp, operand(0)), (&mut conv.weight_zp, operand(1))]
        }
        Op::TransposeConv2d(conv) => {
            conv.acc_type = REAL;
            vec![(&mut conv.input_zp, operand(0)), (&mut conv.weight_zp, operand(1))]
        }
        Op::AvgPool2d(pool) => {
            pool.acc_type = REAL;
            vec![(&mut pool.input_zp, operand(0)), (&mut pool.output_zp, result)]
        }
        Op::Matmul(matmul) => vec![(&mut matmul.a_zp, operand(0)), (&mut matmul.b_zp, operand(1))],
        Op::Negate(negate) => vec![(&mut negate.input1_zp, operand(0)), (&mut negate.output_zp, result)],
        Op::Clamp(clamp) => {
            real("a bound", &mut clamp.min_val)?;
            real("a bound", &mut clamp.max_val)?;
            Vec::new()
        }
        Op::Pad(pad) => {
            real("a fill", &mut pad.pad_const)?;
            Vec::new()
        }
        _ => Vec::new(),
    };
    // An op may leave its zero points to its types, but not contradict them.
    for (stated, encoding) in zero_points {
        let (stated, typed) = (std::mem::take(stated), encoding.map_or(0, |encoding| encoding.channel(0).1));
        if stated != 0 && stated != typed {
            return Err(
                format!("the zero point {stated} differs from that of its tensor's type, {typed}").into()
            );
        }
    }
    Ok(op)
}

fn needs_one_scale(what: &str) -> Refusal {
    Refusal::Unsupported(format!("{what} has no one meaning when the input has a scale for each channel"))
}

fn unscaled(what: &str, element: Scalar) -> Stop {
    format!("{what} is plain {element} among quantized types; give it a scale, or write out tosa.rescale ops")
        .into()
}
