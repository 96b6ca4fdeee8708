//! From a program to a module: standard TOSA 1.0, and the quant dialect for any casts and ranges.

mod outline;
mod rebuild;

use std::collections::HashMap;
use std::sync::Arc;

use crate::module::{
    Attribute, Attributes, Block, FloatType, FunctionType, Module, Operation, QuantKind, QuantType, Region,
    Type, ValueId, Values,
};
use crate::op::storage::{dense_indices, dense_of, element_type, tensor_type};
use crate::op::{Category, Constant, Encoding};
use crate::{
    Graph, Interval, Labels, Location, Node, Normalization, Number, Op, Port, Program, Quantization, Scalar,
    Tensor, TensorType, Value, Variable,
};

pub use rebuild::{Rebuilt, callee, defined_functions};

/// Equal constants that store no more bytes than this are written once. Hashing weights is not worth its time.
const SHARED_BYTES: usize = 4096;

pub fn export(program: &Program) -> Module {
    let mut values = Values::default();
    let mut operations: Vec<Operation> = program.variables.iter().map(variable).collect();
    operations.push(function(&mut values, program));
    let body = region(Block { operations, ..Default::default() });
    let root = Operation { name: "builtin.module".into(), regions: vec![body], ..Default::default() };
    Module { root, values, ..Default::default() }
}

fn variable(variable: &Variable) -> Operation {
    let shape: Vec<i64> = variable.ty.shape.iter().map(|&extent| extent as i64).collect();
    let mut attributes = Attributes::new();
    attributes.extend(variable.initial.as_ref().map(|initial| ("initial_value".into(), dense_of(initial))));
    attributes.insert("sym_name".into(), string(&variable.name));
    attributes.insert("type".into(), Attribute::Type(element_type(variable.ty.element)));
    attributes.insert("var_shape".into(), dense_indices(&shape));
    Operation { name: "tosa.variable".into(), attributes, ..Default::default() }
}

fn function(values: &mut Values, program: &Program) -> Operation {
    let graph = &program.graph;
    let types = |ports: &[Value]| ports.iter().map(|&port| tensor_type(graph.ty(port))).collect();
    let ty = FunctionType { inputs: types(graph.inputs()), results: types(&graph.outputs) };
    let mut attributes = Attributes::new();
    attributes.extend(port_attributes("arg_attrs", &program.inputs));
    attributes.insert("function_type".into(), Attribute::Type(Type::Function(Arc::new(ty))));
    attributes.extend(port_attributes("res_attrs", &program.outputs));
    attributes
        .insert("sym_name".into(), string(if program.name.is_empty() { "main" } else { &program.name }));
    let body = BlockWriter::write(values, graph, "func.return");
    Operation { name: "func.func".into(), attributes, regions: vec![body], ..Default::default() }
}

pub(crate) fn port_attributes(key: &str, ports: &[Port]) -> Option<(String, Attribute)> {
    let dictionaries: Vec<_> = ports.iter().map(Port::attributes).collect();
    let says_anything = dictionaries.iter().any(|dictionary| !dictionary.is_empty());
    says_anything
        .then(|| (key.into(), Attribute::List(dictionaries.into_iter().map(Attribute::Dictionary).collect())))
}

impl Port {
    /// As a function's argument or result has them, in the order in which MLIR prints them.
    pub fn attributes(&self) -> Attributes {
        let mut entries = Attributes::new();
        let strings = |texts: &[String]| Attribute::List(texts.iter().map(|text| string(text)).collect());
        let path = |name| (Self::SIGNATURE_KEY.into(), strings(std::slice::from_ref(name)));
        entries.extend(self.signature_name.iter().map(path));
        entries.extend(self.name.iter().map(|name| (Self::NAME_KEY.into(), string(name))));
        record_quantization(&mut entries, self.quantization.as_ref());
        if let Some(Normalization { means, deviations }) = &self.normalization {
            for (key, numbers) in [(Self::MEAN_KEY, means), (Self::DEVIATION_KEY, deviations)] {
                let numbers = numbers.iter().copied().map(Number::float).collect();
                entries.insert(key.into(), Attribute::Array(Type::Float(FloatType::F64), numbers));
            }
        }
        if let Some(Labels { names, of_values }) = &self.labels {
            let key = if *of_values { Self::VALUE_LABELS_KEY } else { Self::AXIS_LABELS_KEY };
            entries.insert(key.into(), strings(names));
        }
        entries.extend(
            (!self.dim_names.is_empty()).then(|| (Self::DIM_NAMES_KEY.into(), strings(&self.dim_names))),
        );
        entries.sort_keys();
        entries
    }
}

fn record_quantization(entries: &mut Attributes, quantization: Option<&Quantization>) {
    if let Some(Quantization { scales, zero_points, axis }) = quantization {
        let (real, integer) = (Type::Float(FloatType::F64), Type::signless(64));
        entries.extend(
            axis.map(|axis| (Port::AXIS_KEY.into(), Attribute::Integer(axis as i128, integer.clone()))),
        );
        let scales = scales.iter().copied().map(Number::float).collect();
        entries.insert(Port::SCALES_KEY.into(), Attribute::Array(real, scales));
        let zero_points = zero_points.iter().copied().map(Number::Int).collect();
        entries.insert(Port::ZERO_POINTS_KEY.into(), Attribute::Array(integer, zero_points));
    }
}

struct BlockWriter<'a> {
    values: &'a mut Values,
    graph: &'a Graph,
    ids: HashMap<Value, ValueId>,
    shared: HashMap<Constant, ValueId>,
    block: Block,
}

impl<'a> BlockWriter<'a> {
    fn write(values: &'a mut Values, graph: &'a Graph, terminator: &str) -> Region {
        let mut writer =
            Self { values, graph, ids: HashMap::new(), shared: HashMap::new(), block: Block::default() };
        writer.block.arguments = graph.inputs().iter().map(|&input| writer.define(input)).collect();
        graph.inputs().iter().for_each(|&input| writer.statistics(input, Location::Unknown));
        for node in graph.nodes() {
            writer.node(node);
            writer.name(node);
            node.results.iter().for_each(|&result| writer.statistics(result, node.location));
        }
        let operands = graph.outputs.iter().map(|output| writer.ids[output]).collect();
        writer.block.operations.push(Operation { name: terminator.into(), operands, ..Default::default() });
        region(writer.block)
    }

    fn node(&mut self, node: &Node) {
        let id = match &node.op {
            Op::Const(constant) => self.constant(Constant::Tensor(constant.values.clone()), node.location),
            Op::Quantize(to) => self.cast(node, &to.encoding, ["quant.qcast", "quant.scast"]),
            Op::Dequantize(from) => self.cast(node, from, ["quant.scast", "quant.dcast"]),
            _ => return self.tosa_op(node),
        };
        self.ids.insert(node.result(), id);
    }

    /// Gives the op that was just written for `node` the name of its result.
    fn name(&mut self, node: &Node) {
        let [result] = &node.results[..] else { return };
        if let (Some(named), Some(operation)) =
            (self.graph.names.get(result), self.block.operations.last_mut())
        {
            operation.origin = Some(string(&named.name).to_string().into());
            // The custom syntax of control flow and variables has no place for more attributes.
            if node.op.kind().category() != Category::Control {
                record_quantization(&mut operation.attributes, named.quantization.as_ref());
            }
        }
    }

    /// Two ops, with the quantized type between them.
    fn cast(&mut self, node: &Node, encoding: &Encoding, [first, second]: [&str; 2]) -> ValueId {
        let (operand, result) = (self.graph.ty(node.operands[0]), self.graph.ty(node.result()));
        let (real, stored) = if operand.element.is_float() { (operand, result) } else { (result, operand) };
        let quantized = quantized_type(stored, real.element, encoding);
        let between = self.unary(first, self.ids[&node.operands[0]], quantized, node.location).results[0];
        self.unary(second, between, tensor_type(result), node.location).results[0]
    }

    fn statistics(&mut self, value: Value, location: Location) {
        let Some(&Interval { low, high }) = self.graph.ranges.get(&value) else { return };
        let precision = self.graph.precisions.get(&value);
        let bounds = Tensor::from_floats(TensorType::new(&[2], Scalar::F32), [low, high]);
        let operation =
            self.unary("quant.stats", self.ids[&value], tensor_type(self.graph.ty(value)), location);
        operation.attributes.insert("layerStats".into(), dense_of(&bounds));
        if let Some(precision) = precision {
            operation
                .attributes
                .insert(Graph::PRECISION_KEY.into(), Attribute::String(precision.to_string().into()));
        }
        let id = operation.results[0];
        self.ids.insert(value, id);
    }

    fn unary(&mut self, name: &str, operand: ValueId, result: Type, location: Location) -> &mut Operation {
        let mut operation = Operation { name: name.into(), location, ..Default::default() };
        operation.operands.push(operand);
        operation.results.push(self.values.add(result));
        self.block.operations.push_mut(operation)
    }

    fn tosa_op(&mut self, node: &Node) {
        let element = |&value: &Value| self.graph.ty(value).element;
        let elements: Vec<_> = node.operands.iter().map(element).collect();
        let (attributes, constants) = node.op.write(&elements, node.results.first().map(element));
        let name = node.op.kind().name().into();
        let mut operation = Operation { name, attributes, location: node.location, ..Default::default() };
        operation.operands.extend(node.operands.iter().map(|operand| self.ids[operand]));
        operation
            .operands
            .extend(constants.into_iter().map(|constant| self.constant(constant, node.location)));
        operation.results.extend(node.results.iter().map(|&result| self.define(result)));
        operation
            .regions
            .extend(node.regions.iter().map(|graph| BlockWriter::write(self.values, graph, "tosa.yield")));
        self.block.operations.push(operation);
    }

    fn constant(&mut self, constant: Constant, location: Location) -> ValueId {
        let is_small =
            !matches!(&constant, Constant::Tensor(tensor) if tensor.stored_bytes().len() > SHARED_BYTES);
        if is_small && let Some(&id) = self.shared.get(&constant) {
            return id;
        }
        let (name, ty, dense) = match &constant {
            Constant::Tensor(tensor) => ("tosa.const", tensor_type(tensor.ty()), dense_of(tensor)),
            Constant::Shape(extents) => {
                ("tosa.const_shape", Type::Shape(extents.len()), dense_indices(extents))
            }
        };
        let id = self.values.add(ty);
        let (results, attributes) = ([id].into(), [("values".into(), dense)].into());
        self.block.operations.push(Operation {
            name: name.into(),
            results,
            attributes,
            location,
            ..Default::default()
        });
        if is_small {
            self.shared.insert(constant, id);
        }
        id
    }

    fn define(&mut self, value: Value) -> ValueId {
        let id = self.values.add(tensor_type(self.graph.ty(value)));
        self.ids.insert(value, id);
        id
    }
}

fn quantized_type(stored: &TensorType, real: Scalar, encoding: &Encoding) -> Type {
    let quant = QuantType {
        signed: !stored.element.is_unsigned(),
        bits: stored.element.bits(),
        range: encoding.range,
        expressed: if let Type::Float(float) = element_type(real) { Some(float) } else { None },
        kind: QuantKind::Uniform(encoding.into()),
    };
    Type::tensor(Some(stored.shape.iter().copied().map(Some).collect()), Type::Quant(Arc::new(quant)))
}

fn region(block: Block) -> Region {
    Region { blocks: vec![block] }
}

fn string(text: &str) -> Attribute {
    Attribute::String(text.into())
}
