//! Graphs as blocks, and nodes as ops.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use prost::Message;
use tosaka_ir::Location;
use tosaka_ir::limits::{MAX_NESTING, MAX_OPS};
use tosaka_ir::module::{Attribute, Block, ONNX_OPSET_KEY, Operation, Type, ValueId, Values};

use super::schema::{self, Function, Graph, Node, Opset, ValueInfo};
use super::{Result, order, values};
use crate::binary::{self, DataFiles, OperatorLabel};

/// Each call of a function copies its nodes, so a small file could ask for any amount of them.
const MAX_INLINED_BYTES: usize = 1 << 26;

pub(super) struct Reader<'m> {
    pub values: Values,
    pub labels: Vec<OperatorLabel>,
    functions: HashMap<[&'m str; 3], &'m Function>,
    data: &'m mut dyn DataFiles,
    /// The graphs and the calls that are being read, outermost first.
    scopes: Vec<Scope<'m>>,
    context: Rc<Context<'m>>,
    graph_count: usize,
    inlined_bytes: usize,
    /// Of the node being read. The constants that it is the first to use share its place.
    location: Location,
}

#[derive(Default)]
struct Scope<'m> {
    defined: HashMap<&'m str, ValueId>,
    /// An initializer is loaded when it is first needed, so one that nothing uses is never at fault.
    initializers: HashMap<&'m str, &'m schema::Tensor>,
    declared: HashMap<&'m str, &'m ValueInfo>,
    operations: Vec<Operation>,
}

/// What differs between the model and each call of a function.
struct Context<'m> {
    opsets: HashMap<&'m str, i64>,
    attributes: HashMap<&'m str, &'m schema::Attribute>,
    /// The outermost scope whose names can be seen. It is 0 for the model alone.
    first_scope: usize,
}

/// Those that are no initializers, which older files list as inputs too.
pub(super) fn true_inputs(graph: &Graph) -> impl Iterator<Item = &ValueInfo> {
    let initializers: HashSet<_> = graph.initializers.iter().map(|tensor| &tensor.name).collect();
    graph.inputs.iter().filter(move |input| !initializers.contains(&input.name))
}

fn domain(name: &str) -> &str {
    if name == "ai.onnx" { "" } else { name }
}

fn versions(opsets: &[Opset]) -> impl Iterator<Item = (&str, i64)> {
    opsets.iter().map(|opset| (domain(&opset.domain), opset.version))
}

impl<'m> Reader<'m> {
    pub fn new(model: &'m schema::Model, data: &'m mut dyn DataFiles) -> Self {
        let keyed = |function: &'m Function| {
            ([domain(&function.domain), &function.name, &function.overload], function)
        };
        let context =
            Context { opsets: versions(&model.opsets).collect(), attributes: HashMap::new(), first_scope: 0 };
        Self {
            values: Values::default(),
            labels: Vec::new(),
            functions: model.functions.iter().map(keyed).collect(),
            data,
            scopes: Vec::new(),
            context: Rc::new(context),
            graph_count: 0,
            inlined_bytes: 0,
            location: Location::Unknown,
        }
    }

    pub fn graph(&mut self, graph: &'m Graph, terminator: &str) -> Result<Block> {
        if !graph.sparse_initializers.is_empty() {
            return Err("sparse initializers are not supported".into());
        }
        let declared = graph.values.iter().chain(&graph.outputs).chain(&graph.inputs);
        self.enter(Scope {
            initializers: graph.initializers.iter().map(|tensor| (&tensor.name[..], tensor)).collect(),
            declared: declared.map(|info| (&info.name[..], info)).collect(),
            ..Scope::default()
        })?;
        let arguments = true_inputs(graph).map(|input| self.define(&input.name)).collect::<Result<_>>()?;
        let outputs = self.body(&graph.nodes, graph.outputs.iter().map(|output| &output.name))?;
        let mut operations = self.leave();
        operations.push(Operation {
            name: terminator.into(),
            operands: outputs.into(),
            ..Operation::default()
        });
        Ok(Block { arguments, operations })
    }

    fn body(&mut self, nodes: &'m [Node], outputs: impl Iterator<Item = &'m String>) -> Result<Vec<ValueId>> {
        let (graph, around) = (self.graph_count, self.location);
        self.graph_count += 1;
        for index in order::sorted(nodes)? {
            let node = &nodes[index];
            if self.labels.len() == MAX_OPS {
                return Err(format!("the model has more nodes than the limit of {MAX_OPS}"));
            }
            self.location = Location::Operator(self.labels.len() as u32);
            let (name, output) = (node.operator.clone(), node.outputs.first().cloned().unwrap_or_default());
            self.labels.push(OperatorLabel { graph, index, name, output });
            self.node(node).map_err(|why| format!("{}: {why}", node.describe(index)))?;
        }
        self.location = around;
        outputs.map(|name| self.read(name).map_err(|why| format!("an output: {why}"))).collect()
    }

    fn node(&mut self, node: &'m Node) -> Result<()> {
        let operands = node.inputs.iter().map(|name| self.read(name)).collect::<Result<Vec<_>>>()?;
        let (domain, mut attributes) = (domain(&node.domain), self.attributes(node));
        if let Some(&function) = self.functions.get(&[domain, &node.operator, &node.overload]) {
            return self.call(function, node, &operands, attributes);
        }
        let name = if domain.is_empty() {
            format!("onnx.{}", node.operator)
        } else {
            format!("onnx.{domain}.{}", node.operator)
        };
        if !name.chars().all(|c| c.is_ascii_alphanumeric() || "._-:".contains(c)) {
            return Err("its operator and its domain must be identifiers".into());
        }
        let mut op =
            Operation { name, operands: operands.into(), location: self.location, ..Operation::default() };
        // The regions of an `If` are `then_branch` and `else_branch`, in this order.
        attributes.sort_by_key(|&(name, _)| name == "else_branch");
        for (name, attribute) in attributes {
            if name.is_empty() || name.contains('.') {
                return Err(format!("{name:?} is not the name of an attribute"));
            } else if let Some(graph) = &attribute.graph {
                op.regions.push(binary::region(self.graph(graph, "onnx.Yield")?));
            } else {
                let value =
                    values::attribute(attribute, self.data).map_err(|why| format!("{name:?}: {why}"))?;
                op.attributes.insert(name.into(), value);
            }
        }
        if domain.is_empty() {
            let version =
                self.context.opsets.get("").ok_or("the file names no opset, so it may be truncated")?;
            op.attributes
                .insert(ONNX_OPSET_KEY.into(), Attribute::Integer((*version).into(), Type::signless(64)));
        }
        op.results = node.outputs.iter().map(|name| self.define(name)).collect::<Result<_>>()?;
        // The names inside a function are those of every call.
        op.origin = binary::origin(&node.outputs).filter(|_| self.context.first_scope == 0);
        self.scope().operations.push(op);
        Ok(())
    }

    /// With the caller's in place of references to them.
    fn attributes(&self, node: &'m Node) -> Vec<(&'m str, &'m schema::Attribute)> {
        let resolve = |attribute: &'m schema::Attribute| match &attribute.reference[..] {
            "" => Some((&attribute.name[..], attribute)),
            reference => Some((&attribute.name[..], *self.context.attributes.get(reference)?)),
        };
        node.attributes.iter().filter_map(resolve).collect()
    }

    fn call(
        &mut self,
        function: &'m Function,
        node: &'m Node,
        operands: &[ValueId],
        attributes: Vec<(&'m str, &'m schema::Attribute)>,
    ) -> Result<()> {
        if operands.len() > function.inputs.len() || node.outputs.len() > function.outputs.len() {
            return Err("it has more inputs or outputs than its function".into());
        }
        let largest = attributes.iter().map(|(_, attribute)| attribute.encoded_len()).max().unwrap_or(0);
        let references =
            function.nodes.iter().flat_map(|node| &node.attributes).filter(|own| !own.reference.is_empty());
        self.inlined_bytes +=
            function.encoded_len() + largest.saturating_mul(references.count()) + self.context.opsets.len();
        if self.inlined_bytes > MAX_INLINED_BYTES {
            return Err(format!(
                "the calls of functions come to more than the limit of {MAX_INLINED_BYTES} bytes"
            ));
        }
        let mut scope = Scope::default();
        for (index, name) in function.inputs.iter().enumerate() {
            scope.defined.insert(name, operands.get(index).copied().map_or_else(|| self.read(""), Ok)?);
        }
        let defaults = function.defaults.iter().map(|default| (&default.name[..], default));
        let context = Context {
            opsets: self.context.opsets.clone().into_iter().chain(versions(&function.opsets)).collect(),
            attributes: defaults.chain(attributes).collect(),
            first_scope: self.scopes.len(),
        };
        let outer = std::mem::replace(&mut self.context, Rc::new(context));
        self.enter(scope)?;
        let outputs = self.body(&function.nodes, function.outputs.iter())?;
        let operations = self.leave();
        self.context = outer;
        self.scope().operations.extend(operations);
        for (name, output) in node.outputs.iter().zip(outputs) {
            let result = self.define(name)?;
            let origin = binary::origin(std::slice::from_ref(name)).filter(|_| self.context.first_scope == 0);
            let named = Operation {
                operands: [output][..].into(),
                origin,
                ..self.operation("onnx.Identity", result)
            };
            self.scope().operations.push(named);
        }
        Ok(())
    }

    /// An empty name stands for an input that is left out.
    fn read(&mut self, name: &'m str) -> Result<ValueId> {
        if name.is_empty() {
            let none = self.values.add(Type::Other("none".into()));
            let op = self.operation("onnx.NoValue", none);
            self.scope().operations.push(op);
            return Ok(none);
        }
        for depth in (self.context.first_scope..self.scopes.len()).rev() {
            if let Some(&value) = self.scopes[depth].defined.get(name) {
                return Ok(value);
            }
            let Some(tensor) = self.scopes[depth].initializers.get(name) else { continue };
            let dense = values::constant(tensor, self.data)
                .map_err(|why| format!("the initializer {name:?}: {why}"))?;
            let value = self.values.add(dense.ty.clone());
            let (attributes, origin) =
                ([("value".into(), Attribute::Dense(dense))].into(), binary::origin(&[name.into()]));
            let op = Operation { attributes, origin, ..self.operation("onnx.Constant", value) };
            self.scopes[depth].operations.push(op);
            self.scopes[depth].defined.insert(name, value);
            return Ok(value);
        }
        Err(format!("{name:?} is neither an input, an initializer nor the output of a node"))
    }

    fn define(&mut self, name: &'m str) -> Result<ValueId> {
        let declared = self.scope().declared.get(name).copied();
        let value = self.values.add(declared.map_or_else(values::unknown_type, values::declared_type));
        let scope = self.scope();
        if !name.is_empty()
            && (scope.defined.insert(name, value).is_some() || scope.initializers.contains_key(name))
        {
            return Err(format!("{name:?} is defined twice"));
        }
        Ok(value)
    }

    fn operation(&self, name: &str, result: ValueId) -> Operation {
        Operation {
            name: name.into(),
            results: [result].into(),
            location: self.location,
            ..Operation::default()
        }
    }

    fn enter(&mut self, scope: Scope<'m>) -> Result<()> {
        if self.scopes.len() == MAX_NESTING / 2 {
            return Err(format!("subgraphs and calls nest deeper than the limit of {}", MAX_NESTING / 2));
        }
        self.scopes.push(scope);
        Ok(())
    }

    fn leave(&mut self) -> Vec<Operation> {
        self.scopes.pop().map(|scope| scope.operations).unwrap_or_default()
    }

    fn scope(&mut self) -> &mut Scope<'m> {
        self.scopes.last_mut().expect("a node is read inside a graph")
    }
}
