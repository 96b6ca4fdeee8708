//! Programs: TOSA 1.0 in SSA form, with static shapes and typed ops.

use smallvec::SmallVec;

use crate::{Location, Op, Tensor, TensorType};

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

/// What a model says about an input or output, beyond its type.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Port {
    pub name: Option<String>,
    /// What a saved model's signature calls it.
    pub signature_name: Option<String>,
    pub quantization: Option<Quantization>,
    /// For an output that [`crate::ImportOptions::keep_layers`] added: the op that gave it, as written.
    pub layer: Option<(String, Location)>,
}

impl Port {
    /// The attributes of a function's argument or result that hold the two names.
    pub const NAME_KEY: &str = "tosa.tensor_name";
    pub const SIGNATURE_KEY: &str = "tf_saved_model.index_path";
}

/// `real = (stored - zero_point) * scale`, with one pair for the tensor or one per index of `axis`.
#[derive(Clone, Debug, PartialEq)]
pub struct Quantization {
    pub scales: Vec<f64>,
    pub zero_points: Vec<i64>,
    pub axis: Option<usize>,
}

/// State that lasts from one call to the next. Without an initial value it starts as zeros.
#[derive(Clone, Debug, PartialEq)]
pub struct Variable {
    pub name: String,
    pub ty: TensorType,
    pub initial: Option<Tensor>,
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
    inputs: Vec<Value>,
    pub outputs: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq)]
struct Definition {
    ty: TensorType,
    node: Option<u32>,
}

impl Graph {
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

    fn define(&mut self, ty: TensorType, node: Option<u32>) -> Value {
        self.values.push(Definition { ty, node });
        Value(self.values.len() as u32 - 1)
    }
}
