//! Pieces of seeded random programs that several tests share.

pub(super) use fixtures::sketch::{INT8, INT16, Sketch, Types};
use tosaka_ir::op::{Conv, Matmul};
use tosaka_ir::{Op, Program, Scalar, Shape, Tensor, Value};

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

/// A kernel's extents, and parameters with which it fits an image.
#[derive(Clone)]
pub(super) struct Window {
    pub kernel: [usize; 2],
    pub conv: Conv,
}

impl Window {
    pub fn any(s: &mut Sketch, x: Value) -> Self {
        let [kernel, stride, dilation] =
            [[1, 1, 2, 3], [1, 1, 2, 3], [1, 1, 1, 2]].map(|options| [s.pick(&options), s.pick(&options)]);
        Self::fitted(s, x, kernel, stride, dilation)
    }

    /// With random zero points and padding.
    pub fn fitted(
        s: &mut Sketch,
        x: Value,
        kernel: [usize; 2],
        stride: [usize; 2],
        dilation: [usize; 2],
    ) -> Self {
        let (shape, element) = (s.graph.ty(x).shape.clone(), s.graph.ty(x).element);
        let mut pad = Shape::new();
        for axis in 0..2 {
            let reach = (kernel[axis] - 1) * dilation[axis];
            let (before, least) = (s.rng.usize(..=reach), s.rng.usize(..=reach));
            let last_start = |after: usize| (before + shape[axis + 1] + after).checked_sub(reach + 1);
            let fits = |&after: &usize| last_start(after).is_some_and(|start| start % stride[axis] == 0);
            pad.extend([before, (least..).find(fits).unwrap()]);
        }
        let (weights, acc_type) = match element {
            Scalar::I8 => (Scalar::I8, Scalar::I32),
            Scalar::I16 => (Scalar::I8, Scalar::I48),
            float => (float, float),
        };
        let (input_zp, weight_zp) = (s.zero_point(element), s.zero_point(weights));
        let conv = Conv {
            input_zp,
            weight_zp,
            pad,
            stride: stride[..].into(),
            dilation: dilation[..].into(),
            acc_type,
        };
        Self { kernel, conv }
    }

    pub fn weight_type(&self) -> Scalar {
        if self.conv.acc_type.is_float() { self.conv.acc_type } else { Scalar::I8 }
    }

    pub fn conv2d(&self, s: &mut Sketch, x: Value, channels: usize) -> Value {
        let shape = [channels, self.kernel[0], self.kernel[1], s.graph.ty(x).shape[3]];
        let weight = s.constant(&shape, self.weight_type());
        self.with_weight(s, Op::Conv2d, x, weight, channels)
    }

    pub fn depthwise(&self, s: &mut Sketch, x: Value, multiplier: usize) -> Value {
        let channels = s.graph.ty(x).shape[3];
        let weight = s.constant(&[self.kernel[0], self.kernel[1], channels, multiplier], self.weight_type());
        self.with_weight(s, Op::DepthwiseConv2d, x, weight, channels * multiplier)
    }

    pub fn any_convolution(&self, s: &mut Sketch, x: Value) -> Value {
        let channels = s.rng.usize(1..=6);
        if s.rng.u8(..3) == 0 { self.depthwise(s, x, channels / 5 + 1) } else { self.conv2d(s, x, channels) }
    }

    pub fn with_weight(
        &self,
        s: &mut Sketch,
        op: fn(Conv) -> Op,
        x: Value,
        weight: Value,
        channels: usize,
    ) -> Value {
        let biases = s.pick(&[1, channels, channels]);
        let bias = s.constant(&[biases], self.conv.acc_type);
        s.op(op(self.conv.clone()), &[x, weight, bias], self.conv.acc_type)
    }
}

/// An input of up to two images, with extents up to these.
pub(super) fn any_image(s: &mut Sketch, most: [usize; 3]) -> Value {
    let ([height, width, channels], images) = (most.map(|most| s.rng.usize(1..=most)), s.pick(&[1, 1, 2]));
    let element = s.pick(&[Scalar::I8, Scalar::I8, Scalar::I8, Scalar::I16, Scalar::F32]);
    s.input(&[images, height, width, channels], element)
}

/// An epilogue that ends in a type that convolutions take.
pub(super) fn finished(s: &mut Sketch, sums: Value) -> Value {
    let x = epilogue(s, sums);
    if matches!(s.graph.ty(x).element, Scalar::I32 | Scalar::I48) { s.rescale(x) } else { x }
}

/// `a` times a constant with so many columns.
pub(super) fn dense(s: &mut Sketch, a: Value, columns: usize) -> Value {
    let ([batches, _, depth], element) = (s.graph.ty(a).dims(), s.graph.ty(a).element);
    let weight = s.constant(&[batches, depth, columns], element);
    let sums = match element {
        Scalar::I8 => Scalar::I32,
        Scalar::I16 => Scalar::I48,
        float => float,
    };
    let zero_point = if element == Scalar::I8 { -3 } else { 0 };
    s.op(Op::Matmul(Matmul { a_zp: zero_point, b_zp: 0 }), &[a, weight], sums)
}
