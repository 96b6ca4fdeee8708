//! A program's ops and values, for a caller to read.

use std::fmt;

use tosaka_ir as ir;

use super::signature::storage_type;
use crate::model::source::Source;
use crate::optimize::short_name;
use crate::{Attributes, Location, Program, Tensor, TensorType};

/// The ops of a [`Program`], or of one region of a `cond_if` or a `while_loop`.
///
/// A region sees no value but its own inputs and constants.
#[derive(Clone, Copy)]
pub struct Graph<'a> {
    source: &'a Source,
    ir: &'a ir::Graph,
}

/// One op of a [`Graph`].
#[derive(Clone, Copy)]
pub struct Node<'a> {
    graph: Graph<'a>,
    ir: &'a ir::Node,
}

/// A tensor in a [`Graph`]: an input, a constant, or the result of a [`Node`]. It displays as `%3`.
#[derive(Clone, Copy)]
pub struct ValueInfo<'a> {
    graph: Graph<'a>,
    ir: ir::Value,
}

/// State that lasts from one call of a program to the next.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Variable {
    /// What the `name` of a `variable_read` or a `variable_write` calls it.
    pub name: String,
    /// Its shape, and how its elements are stored.
    pub ty: TensorType,
    /// What it holds before the first call. `None` stands for zeros.
    pub initial: Option<Tensor>,
}

impl Program {
    /// The program's ops and values.
    ///
    /// ```
    /// # use tosaka::{Model, ProgramOptions};
    /// let text = "func.func @main(%x: tensor<4xi8>) -> tensor<4xi8> {
    ///     %y = tosa.clamp %x {min_val = 0 : i8, max_val = 6 : i8} : (tensor<4xi8>) -> tensor<4xi8>
    ///     return %y : tensor<4xi8>
    /// }";
    /// let program = Model::load("relu6.mlir", text)?.program(&ProgramOptions::default())?;
    /// let node = program.graph().nodes().next().unwrap();
    /// assert_eq!((node.name(), node.attributes().int("max_val")), ("clamp", Some(6)));
    /// assert_eq!(node.operands(), program.graph().inputs());
    /// assert_eq!(node.location().unwrap().to_string(), "relu6.mlir:2:5");
    /// # Ok::<(), tosaka::Error>(())
    /// ```
    pub fn graph(&self) -> Graph<'_> {
        Graph { source: &self.source, ir: &self.ir.graph }
    }

    /// The program's state. Most have none.
    pub fn variables(&self) -> Vec<Variable> {
        let variable = |ir::Variable { name, ty, initial }: &ir::Variable| Variable {
            name: name.clone(),
            ty: storage_type(ty),
            initial: initial.as_ref().and_then(stored),
        };
        self.ir.variables.iter().map(variable).collect()
    }
}

impl<'a> Graph<'a> {
    /// The inputs, in order.
    pub fn inputs(&self) -> Vec<ValueInfo<'a>> {
        self.values(self.ir.inputs())
    }

    /// The outputs, in order. An output may be an input, a constant, or the same as another.
    pub fn outputs(&self) -> Vec<ValueInfo<'a>> {
        self.values(&self.ir.outputs)
    }

    /// The ops, in an order in which they can run. Constants are not ops: see [`ValueInfo::constant`].
    pub fn nodes(&self) -> impl DoubleEndedIterator<Item = Node<'a>> + use<'a> {
        let graph = *self;
        graph.ir.nodes().iter().filter_map(move |node| graph.node(node))
    }

    /// A bound on [`ValueInfo::index`], for a table with an entry for each value.
    pub fn value_count(&self) -> usize {
        self.ir.value_count()
    }

    fn node(self, ir: &'a ir::Node) -> Option<Node<'a>> {
        (ir.op.kind() != ir::OpKind::Const).then_some(Node { graph: self, ir })
    }

    fn values(self, values: &[ir::Value]) -> Vec<ValueInfo<'a>> {
        values.iter().map(|&ir| ValueInfo { graph: self, ir }).collect()
    }
}

impl<'a> Node<'a> {
    /// The name without `tosa.`, such as `conv2d`.
    pub fn name(&self) -> &'static str {
        short_name(self.ir.op.kind())
    }

    /// In TOSA's order, without those that are [`attributes`](Self::attributes) here.
    pub fn operands(&self) -> Vec<ValueInfo<'a>> {
        self.graph.values(&self.ir.operands)
    }

    /// There is exactly one, except for `cond_if`, `while_loop` and `variable_write`.
    pub fn results(&self) -> Vec<ValueInfo<'a>> {
        self.graph.values(&self.ir.results)
    }

    /// All of the op's parameters. They are gathered anew at each call.
    pub fn attributes(&self) -> Attributes {
        let ty = |&value: &ir::Value| self.graph.ir.ty(value);
        Attributes::of(&self.ir.op, self.ir.operands.iter().map(ty), self.ir.results.iter().map(ty))
    }

    /// The then and else of a `cond_if`, whose inputs are its operands after the condition; or the condition and
    /// body of a `while_loop`, whose inputs are all its operands. Other ops have none.
    pub fn regions(&self) -> Vec<Graph<'a>> {
        self.ir.regions.iter().map(|ir| Graph { source: self.graph.source, ir }).collect()
    }

    /// Where the op was written, or where the op was that it came of.
    pub fn location(&self) -> Option<Location> {
        self.graph.source.locator()(self.ir.location)
    }
}

impl<'a> ValueInfo<'a> {
    /// A number that no other value of the same graph has, below [`Graph::value_count`].
    pub fn index(&self) -> usize {
        self.ir.index()
    }

    /// Its shape, and how its elements are stored.
    pub fn ty(&self) -> TensorType {
        storage_type(self.graph.ir.ty(self.ir))
    }

    /// The bits of an element that count. They are fewer than are stored for a `bool`, an `i4` and an `i48`.
    pub fn bits(&self) -> u32 {
        self.graph.ir.ty(self.ir).element.bits()
    }

    /// Whether it is a constant.
    pub fn is_constant(&self) -> bool {
        self.graph.ir.constant(self.ir).is_some()
    }

    /// A copy of its elements, if it is a constant.
    pub fn constant(&self) -> Option<Tensor> {
        stored(self.graph.ir.constant(self.ir)?)
    }

    /// The op that computes it, unless it is an input or a constant.
    pub fn producer(&self) -> Option<Node<'a>> {
        self.graph.node(self.graph.ir.producer(self.ir)?)
    }
}

pub(crate) fn stored(tensor: &ir::Tensor) -> Option<Tensor> {
    Tensor::from_bytes(storage_type(tensor.ty()), tensor.to_bytes()).ok()
}

/// Whether they are the same value of the same graph.
impl PartialEq for ValueInfo<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.graph.ir, other.graph.ir) && self.ir == other.ir
    }
}

impl Eq for ValueInfo<'_> {}

impl fmt::Display for ValueInfo<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", self.index())
    }
}

impl fmt::Debug for ValueInfo<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}: {}{}", if self.is_constant() { "const " } else { "" }, self.ty())
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct(self.name())
            .field("operands", &self.operands())
            .field("attributes", &self.attributes())
            .field("regions", &self.regions())
            .field("results", &self.results())
            .finish()
    }
}

impl fmt::Debug for Graph<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Graph")
            .field("inputs", &self.inputs())
            .field("nodes", &Vec::from_iter(self.nodes()))
            .field("outputs", &self.outputs())
            .finish()
    }
}
