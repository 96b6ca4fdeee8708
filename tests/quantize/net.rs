//! Writes float models as text, with seeded weights. Shapes are left to the import.

use fastrand::Rng;
use tosaka::{Model, Tensor};

#[derive(Clone)]
pub struct X {
    name: String,
    ty: String,
}

pub struct Net {
    inputs: Vec<X>,
    lines: Vec<String>,
    float: &'static str,
    random: Rng,
}

pub fn tensor_type(shape: &[usize], element: &str) -> String {
    format!("tensor<{}{element}>", shape.iter().map(|extent| format!("{extent}x")).collect::<String>())
}

/// Bell-shaped, with a deviation of about 1.
pub fn normal(random: &mut Rng) -> f32 {
    (0..3).map(|_| random.f32() * 2.0 - 1.0).sum()
}

pub fn samples(seed: u64, count: usize, row: &[usize]) -> Tensor {
    let (mut random, shape) = (Rng::with_seed(seed), [&[count], row].concat());
    let values: Vec<f32> = (0..shape.iter().product()).map(|_| normal(&mut random)).collect();
    Tensor::from_slice(&shape, &values).unwrap()
}

impl Net {
    pub fn new() -> Self {
        Self::of("f32")
    }

    pub fn of(float: &'static str) -> Self {
        Self { inputs: Vec::new(), lines: Vec::new(), float, random: Rng::with_seed(7) }
    }

    pub fn input(&mut self, shape: &[usize]) -> X {
        self.input_of(shape, self.float)
    }

    pub fn input_of(&mut self, shape: &[usize], element: &str) -> X {
        self.inputs
            .push_mut(X { name: format!("%x{}", self.inputs.len()), ty: tensor_type(shape, element) })
            .clone()
    }

    pub fn text(&self, outputs: &[&X]) -> String {
        let arguments: Vec<_> = self.inputs.iter().map(|x| format!("{}: {}", x.name, x.ty)).collect();
        let (arguments, body, (names, types)) = (arguments.join(", "), self.lines.join("\n"), lists(outputs));
        format!("func.func @main({arguments}) -> ({types}) {{\n{body}\nreturn {names} : {types}\n}}")
    }

    pub fn finish(&self, output: &X) -> Model {
        Model::load("float.mlir", self.text(&[output])).unwrap()
    }

    pub fn typed(&mut self, op: &str, operands: &[&X], attributes: &str, ty: String) -> X {
        let (name, (names, types)) = (format!("%{}", self.lines.len()), lists(operands));
        let dialect = if op.contains('.') { "" } else { "tosa." };
        self.lines.push(format!("{name} = \"{dialect}{op}\"({names}) {{{attributes}}} : ({types}) -> {ty}"));
        X { name, ty }
    }

    pub fn with(&mut self, op: &str, operands: &[&X], attributes: &str) -> X {
        self.typed(op, operands, attributes, format!("tensor<*x{}>", self.float))
    }

    pub fn op(&mut self, op: &str, operands: &[&X]) -> X {
        match op {
            "mul" => {
                let shift =
                    self.typed("const", &[], "values = dense<0> : tensor<1xi8>", "tensor<1xi8>".into());
                self.with(op, &[operands[0], operands[1], &shift], "")
            }
            "negate" | "matmul" => {
                let zero = self.scalar(1, 0.0);
                self.with(op, &[operands, &[&zero, &zero]].concat(), "")
            }
            "greater" => self.typed(op, operands, "", "tensor<*xi1>".into()),
            _ => self.with(op, operands, ""),
        }
    }

    /// An op of the quant dialect, which keeps its operand's type.
    pub fn marked(&mut self, op: &str, x: &X, attributes: &str) -> X {
        self.typed(op, &[x], attributes, x.ty.clone())
    }

    pub fn constant(&mut self, shape: &[usize], mut element: impl FnMut(&mut Rng, usize) -> f32) -> X {
        let values = (0..shape.iter().product()).map(|index| element(&mut self.random, index));
        let bytes = values.flat_map(|value| match self.float {
            "f16" => half::f16::from_f32(value).to_le_bytes().to_vec(),
            _ => value.to_le_bytes().to_vec(),
        });
        let (digits, ty): (String, _) =
            (bytes.map(|byte| format!("{byte:02X}")).collect(), tensor_type(shape, self.float));
        self.typed("const", &[], &format!("values = dense<\"0x{digits}\"> : {ty}"), ty)
    }

    pub fn scalar(&mut self, rank: usize, value: f32) -> X {
        self.constant(&vec![1; rank], |_, _| value)
    }

    /// `x`, then `op` with a scalar.
    pub fn by(&mut self, op: &str, x: &X, rank: usize, value: f32) -> X {
        let scalar = self.scalar(rank, value);
        self.op(op, &[x, &scalar])
    }

    /// `x`, then `op` with random numbers around `mean`.
    pub fn by_each(&mut self, op: &str, x: &X, shape: &[usize], mean: f32) -> X {
        let each = self.constant(shape, |random, _| mean + 0.3 * normal(random));
        self.op(op, &[x, &each])
    }

    pub fn weights(&mut self, shape: &[usize], depth: usize) -> X {
        self.constant(shape, |random, _| normal(random) / (depth as f32).sqrt())
    }

    /// Any convolution, at stride 1 but for a transposed one.
    pub fn convolve(&mut self, op: &str, [x, weights, bias]: [&X; 3], pad: usize) -> X {
        let window = match op {
            "transpose_conv2d" => "out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>".into(),
            _ => format!(
                "pad = array<i64: {pad}, {pad}, {pad}, {pad}>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>"
            ),
        };
        let zero = self.scalar(1, 0.0);
        self.with(op, &[x, weights, bias, &zero, &zero], &format!("acc_type = f32, {window}"))
    }

    pub fn conv(&mut self, op: &str, x: &X, shape: [usize; 4], pad: usize) -> X {
        let channels = if op == "depthwise_conv2d" { shape[2] * shape[3] } else { shape[0] };
        let weights = self.weights(&shape, shape.iter().product::<usize>() / channels);
        let bias = self.constant(&[channels], |random, _| 0.2 * normal(random));
        self.convolve(op, [x, &weights, &bias], pad)
    }

    pub fn clamp(&mut self, x: &X, low: f32, high: f32) -> X {
        self.with(
            "clamp",
            &[x],
            &format!("min_val = {low:.6e} : {0}, max_val = {high:.6e} : {0}", self.float),
        )
    }

    pub fn relu(&mut self, x: &X) -> X {
        self.clamp(x, 0.0, if self.float == "f16" { 6e4 } else { 3.402823e38 })
    }

    pub fn along(&mut self, op: &str, operands: &[&X], axis: usize) -> X {
        self.with(op, operands, &format!("axis = {axis} : i32"))
    }

    pub fn transpose(&mut self, x: &X, perms: &str) -> X {
        self.with("transpose", &[x], &format!("perms = array<i32: {perms}>"))
    }

    pub fn reshape(&mut self, x: &X, shape: &[usize]) -> X {
        let (values, ty) = (
            format!("values = dense<{shape:?}> : tensor<{}xindex>", shape.len()),
            format!("!tosa.shape<{}>", shape.len()),
        );
        let shape = self.typed("const_shape", &[], &values, ty);
        self.with("reshape", &[x, &shape], "")
    }
}

fn lists(values: &[&X]) -> (String, String) {
    let list = |part: fn(&X) -> &str| values.iter().map(|x| part(x)).collect::<Vec<_>>().join(", ");
    (list(|x| &x.name), list(|x| &x.ty))
}
