//! Programs: TOSA 1.0 in SSA form, with static shapes and typed ops.

use std::collections::{BTreeMap, HashMap};

use smallvec::SmallVec;

use crate::op::VariableAccess;
use crate::{Location, Number, Op, Scalar, Tensor, TensorType};

/// One entry function with everything that it calls inlined.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    pub name: String,
    pub graph: Graph,
    /// One port for each of the graph's inputs.
    pub inputs: Vec<Port>,
    /// One port for each of the graph's outputs.
    pub outputs: Vec<Port>,
    pub variables: Vec<Variable>,
}

impl Program {
    /// The same program, except that every run starts from the variables' first values.
    pub fn resetting(&self) -> Self {
        let (source, mut graph) = (&self.graph, Graph::default());
        let mut moved: HashMap<Value, Value> =
            source.inputs.iter().map(|&input| (input, graph.add_input(source.ty(input).clone()))).collect();
        for variable in &self.variables {
            let first = graph.add_constant(variable.first_value(), Location::Unknown);
            let write = Op::VariableWrite(VariableAccess { name: variable.name.clone() });
            graph.add_node(write, &[first], [], Vec::new(), Location::Unknown);
        }
        for node in &source.nodes {
            let operands: Vec<Value> = node.operands.iter().map(|operand| moved[operand]).collect();
            let types = node.results.iter().map(|&result| source.ty(result).clone());
            let copy = graph.add_node(node.op.clone(), &operands, types, node.regions.clone(), node.location);
            moved.extend(node.results.iter().copied().zip(copy.results.iter().copied()));
        }
        graph.outputs = source.outputs.iter().map(|output| moved[output]).collect();
        graph.names = source.names.iter().map(|(value, name)| (moved[value], name.clone())).collect();
        Self { graph, ..self.clone() }
    }
}

/// What a model says about an input or output, beyond its type.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Port {
    pub name: Option<String>,
    /// What a saved model's signature calls it.
    pub signature_name: Option<String>,
    pub quantization: Option<Quantization>,
    /// For an output that [`crate::ImportOptions::keep_layers`] added: the op that gave it, as written.
    pub layer: Option<(String, Location)>,
    pub normalization: Option<Normalization>,
    pub labels: Option<Labels>,
    /// What a module calls each extent of an input, where an empty name is none. A program's ports have none.
    pub dim_names: Vec<String>,
}

/// An input was trained on `(x - mean) / deviation`, with one pair of those or one for each channel.
#[derive(Clone, Debug, PartialEq)]
pub struct Normalization {
    pub means: Vec<f64>,
    pub deviations: Vec<f64>,
}

impl Normalization {
    /// `None` unless the numbers are sound.
    pub fn new(means: Vec<f64>, deviations: Vec<f64>) -> Option<Self> {
        let is_sound = !means.is_empty()
            && means.len() == deviations.len()
            && means.iter().chain(&deviations).all(|number| number.is_finite())
            && deviations.iter().all(|&deviation| deviation > 0.0);
        is_sound.then_some(Self { means, deviations })
    }
}

/// The names of an output's classes.
#[derive(Clone, Debug, PartialEq)]
pub struct Labels {
    pub names: Vec<String>,
    /// Whether the output's values choose among them. If not, there is one for each index of its last axis.
    pub of_values: bool,
}

impl Port {
    /// The attributes of a function's argument or result that hold the two names.
    pub const NAME_KEY: &str = "tosa.tensor_name";
    pub const SIGNATURE_KEY: &str = "tf_saved_model.index_path";
    /// Those that hold the quantization where the type is a plain integer.
    pub const SCALES_KEY: &str = "tosaka.scales";
    pub const ZERO_POINTS_KEY: &str = "tosaka.zero_points";
    pub const AXIS_KEY: &str = "tosaka.quantized_axis";
    /// Those of the normalization, and of the labels of an axis or of values.
    pub const MEAN_KEY: &str = "tosaka.mean";
    pub const DEVIATION_KEY: &str = "tosaka.std";
    pub const AXIS_LABELS_KEY: &str = "tosaka.axis_labels";
    pub const VALUE_LABELS_KEY: &str = "tosaka.value_labels";
    pub const DIM_NAMES_KEY: &str = "onnx.dim_names";
}

/// What a model calls the result of an op, and what its integers stand for.
#[derive(Clone, Debug, PartialEq)]
pub struct TensorName {
    pub name: String,
    pub quantization: Option<Quantization>,
}

/// `real = (stored - zero_point) * scale`, with one pair for the tensor or one per index of `axis`.
#[derive(Clone, Debug, PartialEq)]
pub struct Quantization {
    pub scales: Vec<f64>,
    pub zero_points: Vec<i64>,
    pub axis: Option<usize>,
}

/// The real numbers from `low` to `high`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub const ZERO: Self = Self { low: 0.0, high: 0.0 };

    /// The least interval that holds all of `values`, unless there are none.
    pub fn around(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        values.into_iter().map(|value| Self { low: value, high: value }).reduce(Self::hull)
    }

    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// Where the two do not meet, the point of `other` that is nearest.
    pub fn within(self, other: Self) -> Self {
        Self { low: other.nearest(self.low), high: other.nearest(self.high) }
    }

    pub fn nearest(self, value: f64) -> f64 {
        value.max(self.low).min(self.high)
    }

    pub fn width(self) -> f64 {
        self.high - self.low
    }

    /// The greatest magnitude.
    pub fn reach(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }
}

/// State that lasts from one call to the next. Without an initial value it starts as zeros.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: String,
    pub ty: TensorType,
    pub initial: Option<Tensor>,
}

impl Variable {
    pub fn first_value(&self) -> Tensor {
        self.initial.clone().unwrap_or_else(|| Tensor::splat(self.ty.clone(), Number::of(self.ty.element, 0)))
    }
}

/// A tensor in one [`Graph`]: an input, or the result of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(u32);

impl Value {
    /// A number below [`Graph::value_count`], for side tables.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub op: Op,
    pub operands: SmallVec<[Value; 3]>,
    pub results: SmallVec<[Value; 1]>,
    /// Then and else, or condition and body. A region sees no value but its own inputs.
    pub regions: Vec<Graph>,
    pub location: Location,
}

impl Node {
    /// The result of an op that has exactly one.
    pub fn result(&self) -> Value {
        self.results[0]
    }
}

/// Nodes in an order in which they can run. Built by appending, so every use follows its definition.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph {
    values: Vec<Definition>,
    nodes: Vec<Node>,
    /// No two are the same. A rewrite keeps a name only on a value that has the same elements.
    pub names: BTreeMap<Value, TensorName>,
    inputs: Vec<Value>,
    pub outputs: Vec<Value>,
    /// What `quant.stats` says of some floats. It changes no result, and only the quantizer reads it.
    pub ranges: BTreeMap<Value, Interval>,
    /// The types in which the quantizer is to keep some floats: `i8`, `i16` or `f32`.
    pub precisions: BTreeMap<Value, Scalar>,
}

#[derive(Clone, Debug, PartialEq)]
struct Definition {
    ty: TensorType,
    node: Option<u32>,
}

impl Graph {
    /// The attribute of a `quant.stats` that holds its tensor's precision.
    pub const PRECISION_KEY: &str = "tosaka.precision";

    pub fn add_input(&mut self, ty: TensorType) -> Value {
        let value = self.define(ty, None);
        self.inputs.push(value);
        value
    }

    pub fn add_constant(&mut self, tensor: Tensor, location: Location) -> Value {
        let ty = tensor.ty().clone();
        self.add(Op::constant(tensor), &[], ty, location)
    }

    /// Appends an op that has one result and no regions.
    pub fn add(&mut self, op: Op, operands: &[Value], result: TensorType, location: Location) -> Value {
        self.add_node(op, operands, [result], Vec::new(), location).result()
    }

    pub fn add_node(
        &mut self,
        op: Op,
        operands: &[Value],
        results: impl IntoIterator<Item = TensorType>,
        regions: Vec<Graph>,
        location: Location,
    ) -> &Node {
        let index = self.nodes.len();
        let results = results.into_iter().map(|ty| self.define(ty, Some(index as u32))).collect();
        self.nodes.push(Node { op, operands: operands.into(), results, regions, location });
        &self.nodes[index]
    }

    pub fn inputs(&self) -> &[Value] {
        &self.inputs
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    pub fn ty(&self, value: Value) -> &TensorType {
        &self.values[value.index()].ty
    }

    /// The index of the node that defines `value`, unless it is an input.
    pub fn producer_index(&self, value: Value) -> Option<usize> {
        self.values[value.index()].node.map(|index| index as usize)
    }

    pub fn producer(&self, value: Value) -> Option<&Node> {
        self.producer_index(value).map(|index| &self.nodes[index])
    }

    pub fn constant(&self, value: Value) -> Option<&Tensor> {
        match &self.producer(value)?.op {
            Op::Const(constant) => Some(&constant.values),
            _ => None,
        }
    }

    /// Names `value`, unless it has a name already, or is an input or a constant.
    pub fn name(&mut self, value: Value, name: &TensorName) {
        if self.producer(value).is_some() && self.constant(value).is_none() {
            self.names.entry(value).or_insert_with(|| name.clone());
        }
    }

    /// Gives a constant other elements of the same type.
    pub fn set_constant(&mut self, value: Value, tensor: Tensor) {
        debug_assert_eq!(self.constant(value).map(Tensor::ty), Some(tensor.ty()));
        if let Some(index) = self.producer_index(value) {
            self.nodes[index].op = Op::constant(tensor);
        }
    }

    /// Forgets the ranges and the precisions, in regions too.
    pub fn clear_ranges(&mut self) {
        self.ranges.clear();
        self.precisions.clear();
        self.nodes.iter_mut().flat_map(|node| &mut node.regions).for_each(Self::clear_ranges);
    }

    fn define(&mut self, ty: TensorType, node: Option<u32>) -> Value {
        self.values.push(Definition { ty, node });
        Value(self.values.len() as u32 - 1)
    }
}
