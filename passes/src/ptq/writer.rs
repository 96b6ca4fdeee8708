//! Writing one graph after the model of another.

use tosaka_ir::{
    Graph, Location, Node, Number, Op, OpBuilder, Program, Scalar, Shape, Tensor, TensorType, Value,
    infer_shape,
};

pub(super) struct Writer<'a> {
    pub source: &'a Graph,
    pub graph: Graph,
    /// Given to the nodes that are added.
    pub location: Location,
    /// What stands for each value of the source.
    twins: Vec<Option<Value>>,
}

impl<'a> Writer<'a> {
    pub fn new(source: &'a Graph) -> Self {
        Self {
            source,
            graph: Graph::default(),
            location: Location::Unknown,
            twins: vec![None; source.value_count()],
        }
    }

    /// One whose graph has the source's inputs.
    pub fn with_inputs(source: &'a Graph) -> Self {
        let mut writer = Self::new(source);
        for &input in source.inputs() {
            let twin = writer.graph.add_input(source.ty(input).clone());
            writer.define(input, twin);
        }
        writer
    }

    /// What stands for a value of the source, if anything does yet.
    pub fn known_twin(&self, old: Value) -> Option<Value> {
        self.twins[old.index()]
    }

    pub fn define(&mut self, old: Value, new: Value) {
        self.twins[old.index()] = Some(new);
    }

    /// A constant is copied when it is first needed.
    pub fn twin(&mut self, old: Value) -> Value {
        self.twins[old.index()].unwrap_or_else(|| {
            let new =
                self.constant(self.source.constant(old).expect("a value is defined before its use").clone());
            self.define(old, new);
            new
        })
    }

    pub fn twins(&mut self, old: &[Value]) -> Vec<Value> {
        old.iter().map(|&old| self.twin(old)).collect()
    }

    /// Adds `node` as it is, but on `operands`.
    pub fn copy(&mut self, node: &Node, operands: &[Value]) {
        let types = node.results.iter().map(|&result| self.source.ty(result).clone());
        let added =
            self.graph.add_node(node.op.clone(), operands, types, node.regions.clone(), node.location);
        node.results.iter().zip(&added.results).for_each(|(old, &new)| self.twins[old.index()] = Some(new));
    }

    /// The program with this graph, and the source's outputs, ranges, precisions and names.
    pub fn finish(mut self, program: &Program) -> Program {
        self.graph.outputs = self.twins(&self.source.outputs);
        for (old, &range) in &self.source.ranges {
            self.graph.ranges.extend(self.twins[old.index()].map(|new| (new, range)));
        }
        for (old, &precision) in &self.source.precisions {
            let new = self.twins[old.index()];
            new.into_iter().for_each(|new| _ = self.graph.precisions.entry(new).or_insert(precision));
        }
        for (old, name) in &self.source.names {
            self.twins[old.index()].into_iter().for_each(|new| self.graph.name(new, name));
        }
        with_graph(program, self.graph)
    }

    pub fn floats(&mut self, shape: &[usize], values: impl IntoIterator<Item = f64>) -> Value {
        self.constant(Tensor::from_floats(TensorType::new(shape, Scalar::F32), values))
    }
}

impl OpBuilder for Writer<'_> {
    type Value = Value;
    type Built = Value;

    fn ty(&self, x: Value) -> &TensorType {
        self.graph.ty(x)
    }

    fn op(&mut self, op: Op, operands: &[Value], element: Scalar) -> Value {
        let types: Vec<_> = operands.iter().map(|&x| self.graph.ty(x)).collect();
        let shape = infer_shape(&op, &types).expect("the operands are those of a verified op");
        self.graph.add(op, operands, TensorType { shape, element }, self.location)
    }

    fn constant(&mut self, tensor: Tensor) -> Value {
        self.graph.add_constant(tensor, self.location)
    }

    /// The integer has the rank of `x` from the start, because this builder would not fold a reshape of it.
    fn like(&mut self, x: Value, value: i64) -> Value {
        let ty = self.graph.ty(x);
        self.constant(Tensor::splat(ty.with_shape(&Shape::from_elem(1, ty.rank())), Number::Int(value)))
    }
}

pub(super) fn with_graph(program: &Program, graph: Graph) -> Program {
    let Program { name, inputs, outputs, variables, .. } = program;
    Program {
        name: name.clone(),
        graph,
        inputs: inputs.clone(),
        outputs: outputs.clone(),
        variables: variables.clone(),
    }
}
