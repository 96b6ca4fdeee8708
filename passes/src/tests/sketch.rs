//! Builds programs with seeded random contents, and inputs for them.

use fastrand::Rng;
use smallvec::smallvec;
use tosaka_ir::op::{Clamp, Conv, NanMode, Rescale, Reshape, RoundingMode, Transpose, TransposeConv};
use tosaka_ir::{
    Graph, Location, Number, Op, Port, Program, Scalar, Span, Tensor, TensorType, Value, infer_shape,
};

/// The element types of a convolution's input, weight and result.
pub(super) type Types = [Scalar; 3];
pub(super) const INT8: Types = [Scalar::I8, Scalar::I8, Scalar::I32];
pub(super) const INT16: Types = [Scalar::I16, Scalar::I8, Scalar::I48];

pub(super) struct Sketch {
    pub rng: Rng,
    pub graph: Graph,
    inputs: Vec<Tensor>,
}

impl Sketch {
    pub fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), graph: Graph::default(), inputs: Vec::new() }
    }

    pub fn finish(mut self, outputs: &[Value]) -> (Program, Vec<Tensor>) {
        self.graph.outputs = outputs.to_vec();
        let ports = |count| vec![Port::default(); count];
        let (inputs, outputs) = (ports(self.inputs.len()), ports(outputs.len()));
        (
            Program { name: "main".into(), graph: self.graph, inputs, outputs, variables: Vec::new() },
            self.inputs,
        )
    }

    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.rng.usize(..options.len())]
    }

    /// Often an extreme. Floats are small whole numbers, whose sums are exact in any order, and
    /// wide integers leave room to accumulate.
    pub fn number(&mut self, element: Scalar) -> i64 {
        let (min, max) = match element {
            _ if element.is_float() => (-3, 3),
            Scalar::I32 | Scalar::I48 => (-100_000, 100_000),
            _ => (element.min_int(), element.max_int()),
        };
        let any = self.rng.i64(min..=max);
        self.pick(&[min, max, any, any, any])
    }

    pub fn input(&mut self, shape: &[usize], element: Scalar) -> Value {
        let tensor = self.tensor(shape, element);
        self.inputs.push(tensor);
        self.graph.add_input(TensorType::new(shape, element))
    }

    pub fn constant(&mut self, shape: &[usize], element: Scalar) -> Value {
        let tensor = self.tensor(shape, element);
        self.graph.add_constant(tensor, Location::Unknown)
    }

    pub fn constant_or_input(&mut self, shape: &[usize], element: Scalar) -> Value {
        if self.rng.u8(..3) == 0 { self.input(shape, element) } else { self.constant(shape, element) }
    }

    /// Each op is located at its own index.
    pub fn op(&mut self, op: Op, operands: &[Value], element: Scalar) -> Value {
        let types: Vec<_> = operands.iter().map(|&operand| self.graph.ty(operand)).collect();
        let shape = infer_shape(&op, &types).unwrap();
        let start = self.graph.nodes().len() as u32;
        self.graph.add(
            op,
            operands,
            TensorType { shape, element },
            Location::Text(Span { start, end: start + 1 }),
        )
    }

    pub fn unary(&mut self, op: Op, x: Value) -> Value {
        self.op(op, &[x], self.graph.ty(x).element)
    }

    pub fn reshape(&mut self, x: Value, shape: &[usize]) -> Value {
        self.unary(Op::Reshape(Reshape { shape: shape.iter().map(|&extent| extent as i64).collect() }), x)
    }

    pub fn transpose(&mut self, x: Value, perms: &[usize]) -> Value {
        self.unary(Op::Transpose(Transpose { perms: perms.into() }), x)
    }

    pub fn clamp(&mut self, x: Value, min: i64, max: i64) -> Value {
        let [min_val, max_val] = [min, max].map(|bound| Number::of(self.graph.ty(x).element, bound));
        self.unary(Op::Clamp(Clamp { min_val, max_val, nan_mode: NanMode::Propagate }), x)
    }

    /// From `i32` to `i8`, or from `i48` to `i16`.
    pub fn rescale(&mut self, x: Value) -> Value {
        let (scale32, per_channel) = (self.graph.ty(x).element == Scalar::I32, self.rng.bool());
        let channels = if per_channel { *self.graph.ty(x).shape.last().unwrap() } else { 1 };
        let (bits, shifts, element) =
            if scale32 { (31, 38..43, Scalar::I8) } else { (15, 23..28, Scalar::I16) };
        let rescale = Rescale {
            multiplier: (0..channels).map(|_| self.rng.i64(1 << (bits - 1)..1 << bits)).collect(),
            shift: (0..channels).map(|_| self.rng.i64(shifts.clone())).collect(),
            input_zp: 0,
            output_zp: self.zero_point(element),
            scale32,
            rounding_mode: if scale32 && self.rng.bool() {
                RoundingMode::Double
            } else {
                RoundingMode::Single
            },
            per_channel,
            input_unsigned: false,
            output_unsigned: false,
        };
        self.op(Op::Rescale(rescale), &[x], element)
    }

    /// An int8 3x3 convolution that keeps the shape.
    pub fn conv(&mut self, x: Value, depthwise: bool) -> Value {
        let channels = self.graph.ty(x).shape[3];
        let shape = if depthwise { [3, 3, channels, 1] } else { [channels, 3, 3, channels] };
        let (weight, bias) = (self.constant(&shape, Scalar::I8), self.constant(&[channels], Scalar::I32));
        let conv = Conv {
            input_zp: self.zero_point(Scalar::I8),
            weight_zp: self.zero_point(Scalar::I8),
            pad: smallvec![1; 4],
            stride: smallvec![1; 2],
            dilation: smallvec![1; 2],
            acc_type: Scalar::I32,
        };
        self.op(
            if depthwise { Op::DepthwiseConv2d(conv) } else { Op::Conv2d(conv) },
            &[x, weight, bias],
            Scalar::I32,
        )
    }

    pub fn transpose_conv(&mut self, operands: [Value; 3], stride: [usize; 2], out_pad: [i64; 4]) -> Value {
        let [input, weight, acc_type] = operands.map(|operand| self.graph.ty(operand).element);
        let (input_zp, weight_zp) = (self.zero_point(input), self.zero_point(weight));
        let conv = TransposeConv {
            input_zp,
            weight_zp,
            out_pad: out_pad.into(),
            stride: stride[..].into(),
            acc_type,
        };
        self.op(Op::TransposeConv2d(conv), &operands, acc_type)
    }

    pub fn zero_point(&mut self, element: Scalar) -> i64 {
        if element == Scalar::I8 { self.number(element) } else { 0 }
    }

    fn tensor(&mut self, shape: &[usize], element: Scalar) -> Tensor {
        let ty = TensorType::new(shape, element);
        Tensor::from_numbers(ty.clone(), (0..ty.count()).map(|_| Number::of(element, self.number(element))))
    }
}

pub(super) fn sample(seed: u64, generate: fn(&mut Sketch) -> Value) -> (Program, Vec<Tensor>) {
    let mut sketch = Sketch::new(seed);
    let output = generate(&mut sketch);
    sketch.finish(&[output])
}

/// Some of a rescale, a clamp and a table.
pub(super) fn epilogue(s: &mut Sketch, mut x: Value) -> Value {
    if !s.graph.ty(x).element.is_float() {
        if s.rng.u8(..4) == 0 {
            return x;
        }
        x = s.rescale(x);
    }
    if s.rng.bool() {
        x = any_clamp(s, x);
    }
    if s.graph.ty(x).element == Scalar::I8 && s.rng.bool() {
        let table = s.constant(&[256], Scalar::I8);
        x = s.op(Op::Table, &[x, table], Scalar::I8);
    }
    x
}

pub(super) fn any_clamp(s: &mut Sketch, x: Value) -> Value {
    let [a, b] = [(); 2].map(|()| s.number(s.graph.ty(x).element));
    s.clamp(x, a.min(b), a.max(b))
}
