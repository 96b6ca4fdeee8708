//! From a program to a module of standard TOSA 1.0.

use std::collections::HashMap;
use std::sync::Arc;

use crate::module::{
    Attribute, Attributes, Block, FunctionType, Module, Operation, Region, Type, ValueId, Values,
};
use crate::op::Constant;
use crate::op::storage::{dense_indices, dense_of, element_type, tensor_type};
use crate::{Graph, Location, Node, Op, Port, Program, Value, Variable};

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
    attributes.extend(port_names("arg_attrs", &program.inputs));
    attributes.insert("function_type".into(), Attribute::Type(Type::Function(Arc::new(ty))));
    attributes.extend(port_names("res_attrs", &program.outputs));
    attributes
        .insert("sym_name".into(), string(if program.name.is_empty() { "main" } else { &program.name }));
    let body = BlockWriter::write(values, graph, "func.return");
    Operation { name: "func.func".into(), attributes, regions: vec![body], ..Default::default() }
}

fn port_names(key: &str, ports: &[Port]) -> Option<(String, Attribute)> {
    let dictionary = |port: &Port| {
        let path = |name: &String| (Port::SIGNATURE_KEY.into(), Attribute::List(vec![string(name)]));
        let name = port.name.iter().map(|name| (Port::NAME_KEY.into(), string(name)));
        Attribute::Dictionary(port.signature_name.iter().map(path).chain(name).collect())
    };
    let any_named = ports.iter().any(|port| port.name.is_some() || port.signature_name.is_some());
    any_named.then(|| (key.into(), Attribute::List(ports.iter().map(dictionary).collect())))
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
        graph.nodes().iter().for_each(|node| writer.node(node));
        let operands = graph.outputs.iter().map(|output| writer.ids[output]).collect();
        writer.block.operations.push(Operation { name: terminator.into(), operands, ..Default::default() });
        region(writer.block)
    }

    fn node(&mut self, node: &Node) {
        if let Op::Const(constant) = &node.op {
            let id = self.constant(Constant::Tensor(constant.values.clone()), node.location);
            self.ids.insert(node.result(), id);
            return;
        }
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

fn region(block: Block) -> Region {
    Region { blocks: vec![block] }
}

fn string(text: &str) -> Attribute {
    Attribute::String(text.into())
}
