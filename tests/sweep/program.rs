//! A program of many independent results, with its inputs and the interpreter's answers.

use std::collections::HashMap;

use fastrand::Rng;
use libtest_mimic::Failed;
use tosaka::{ElementType, Model, ProgramOptions};
use tosaka_ir::{
    Graph, Location, Number, Op, Port, Program, Scalar, Syntax, Tensor, TensorType, Value, check_node,
    export, infer_shape, print,
};

use super::extremes::{extremes, summand};

/// Enough for every pair of extremes, and no multiple of a vector's length.
const ELEMENTS: usize = 37 * 37;

/// What an input holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Contents {
    /// The extremes, one after another.
    Left,
    /// Each extreme beside every one of `Left`.
    Right,
    /// As `Right`, without zero.
    Divisors,
    /// As `Right`, without NaN, for which newlib's `pow` of -1 gives 1.
    Exponents,
    Summands(&'static [usize]),
    /// The first integers, backwards.
    Indices(&'static [usize]),
}

pub struct Builder {
    pub graph: Graph,
    random: Rng,
    known: HashMap<(Contents, Scalar), Value>,
    inputs: Vec<Tensor>,
}

impl Builder {
    pub fn new() -> Self {
        Self { graph: Graph::default(), random: Rng::with_seed(1), known: HashMap::new(), inputs: Vec::new() }
    }

    pub fn input(&mut self, contents: Contents, element: Scalar) -> Value {
        if let Some(&value) = self.known.get(&(contents, element)) {
            return value;
        }
        let tensor = self.tensor(contents, element);
        let value = self.graph.add_input(tensor.ty().clone());
        self.inputs.push(tensor);
        self.known.insert((contents, element), value);
        value
    }

    /// A constant of finite values.
    pub fn constant(&mut self, shape: &[usize], element: Scalar) -> Value {
        let ty = TensorType::new(shape, element);
        let values = std::iter::repeat_with(|| summand(&mut self.random, element));
        let finite = values.filter(|value| value.to_f64().is_finite()).take(ty.count());
        self.graph.add_constant(Tensor::from_numbers(ty, finite), Location::Unknown)
    }

    /// A constant whose values are small enough that sums do not overflow.
    pub fn small_constant(&mut self, length: usize, element: Scalar) -> Value {
        let values = (0..length).map(|_| Number::of(element, self.random.i64(-9..=9)));
        self.graph.add_constant(
            Tensor::from_numbers(TensorType::new(&[length], element), values),
            Location::Unknown,
        )
    }

    /// Adds the op, if it takes these types.
    pub fn op(&mut self, op: Op, operands: &[Value], element: Scalar) -> Option<Value> {
        let types = Vec::from_iter(operands.iter().map(|&operand| self.graph.ty(operand)));
        let ty = TensorType { shape: infer_shape(&op, &types).ok()?, element };
        check_node(&op, &types, &ty).ok()?;
        Some(self.graph.add(op, operands, ty, Location::Unknown))
    }

    /// Makes a result of the op, if it takes these types.
    pub fn result(&mut self, op: Op, operands: &[Value], element: Scalar) {
        let value = self.op(op, operands, element);
        self.graph.outputs.extend(value);
    }

    fn tensor(&mut self, contents: Contents, element: Scalar) -> Tensor {
        let mut values = extremes(element);
        let (shape, period) = match contents {
            Contents::Left => (&[ELEMENTS][..], 1),
            Contents::Right | Contents::Divisors | Contents::Exponents => (&[ELEMENTS][..], values.len()),
            Contents::Summands(shape) | Contents::Indices(shape) => (shape, 1),
        };
        let ty = TensorType::new(shape, element);
        match contents {
            Contents::Left | Contents::Right => {}
            Contents::Divisors => values.retain(|value| value.to_f64() != 0.0),
            Contents::Exponents => values.retain(|value| !value.to_f64().is_nan()),
            Contents::Summands(_) => {
                values = (0..ty.count()).map(|_| summand(&mut self.random, element)).collect()
            }
            Contents::Indices(_) => values = (0..ty.count() as i64).rev().map(Number::Int).collect(),
        }
        Tensor::from_numbers(ty.clone(), (0..ty.count()).map(|index| values[index / period % values.len()]))
    }

    /// As in `tosa.cast(tosa.clamp(i32) -> i32) -> i16`.
    fn describe(&self, value: Value) -> String {
        let element = self.graph.ty(value).element;
        let Some(node) = self.graph.producer(value) else { return element.to_string() };
        let operands = Vec::from_iter(node.operands.iter().map(|&operand| self.describe(operand)));
        format!("{}({}) -> {element}", node.op.kind().name(), operands.join(", "))
    }
}

pub struct Sweep {
    pub program: tosaka::Program,
    pub inputs: Vec<tosaka::Tensor>,
    /// What each result is, and its right value.
    answers: Vec<(String, tosaka::Tensor)>,
}

impl Sweep {
    pub fn new(make: fn(&mut Builder)) -> Self {
        let mut builder = Builder::new();
        make(&mut builder);
        let names = Vec::from_iter(builder.graph.outputs.iter().map(|&output| builder.describe(output)));
        let [inputs, outputs] = [builder.inputs.len(), names.len()].map(|count| vec![Port::default(); count]);
        let program =
            Program { name: "main".into(), graph: builder.graph, inputs, outputs, variables: Vec::new() };
        let model = Model::load("sweep", print(&export(&program), Syntax::Custom)).unwrap();
        let program = model.program(&ProgramOptions::default()).unwrap();
        let input = |(ty, tensor): (_, &Tensor)| tosaka::Tensor::from_bytes(ty, tensor.to_bytes()).unwrap();
        let inputs = Vec::from_iter(program.inputs().into_iter().zip(&builder.inputs).map(input));
        let answers = names.into_iter().zip(program.interpret(&inputs).unwrap().outputs).collect();
        Self { program, inputs, answers }
    }

    /// `flushes` says that the processor was set to give zero for a subnormal result.
    pub fn check(&self, outputs: &[tosaka::Tensor], flushes: bool) -> Result<(), Failed> {
        assert_eq!(outputs.len(), self.answers.len());
        let fault = |(got, (name, want)): (&tosaka::Tensor, &(String, tosaka::Tensor))| {
            let is_inexact = INEXACT.iter().any(|op| name.starts_with(&format!("tosa.{op}(")));
            let index = first_difference(got, want, is_inexact, flushes)?;
            let [got, want] = [got, want].map(|tensor| tensor.to_f64_vec()[index]);
            Some(format!("{name}: element {index} is {got:?}, expected {want:?}"))
        };
        let faults = Vec::from_iter(outputs.iter().zip(&self.answers).filter_map(fault));
        if faults.is_empty() { Ok(()) } else { Err(faults.join("\n").into()) }
    }
}

/// The ops whose floats may be a few units in the last place from the interpreter's.
const INEXACT: [&str; 10] =
    ["avg_pool2d", "cos", "erf", "exp", "log", "pow", "rsqrt", "sigmoid", "sin", "tanh"];

fn first_difference(
    got: &tosaka::Tensor,
    want: &tosaka::Tensor,
    is_inexact: bool,
    flushes: bool,
) -> Option<usize> {
    let (epsilon, least_normal) = match want.ty().element {
        ElementType::F16 => (2f64.powi(-10), 2f64.powi(-14)),
        ElementType::F32 => (f32::EPSILON.into(), f32::MIN_POSITIVE.into()),
        // The emitted Rust's own functions aim at the precision of `f32`, and have bits to spare.
        ElementType::F64 => (2f64.powi(-44), f64::MIN_POSITIVE),
        element => {
            let position = got.as_bytes().iter().zip(want.as_bytes()).position(|(a, b)| a != b);
            return position.map(|byte| byte / element.bytes());
        }
    };
    let flushes = flushes && want.ty().element != ElementType::F16;
    let is_right = |(got, want): (f64, f64)| {
        got == want
            || got.is_nan() && want.is_nan()
            || is_inexact
                && want.is_finite()
                && (got - want).abs() <= 4.0 * epsilon * want.abs().max(least_normal)
            || flushes && got == 0.0 && want.abs() <= least_normal
    };
    got.to_f64_vec().into_iter().zip(want.to_f64_vec()).position(|pair| !is_right(pair))
}
