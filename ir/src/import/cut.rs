//! Gives a module's entry function other inputs and outputs, and drops what those no longer need.

use std::collections::{HashMap, HashSet};

use super::entry::{choose, innermost_module};
use super::layers::{names, quantization_of_result};
use crate::export::port_attributes;
use crate::module::{FunctionType, Module, Operation, ValueId, Values};
use crate::op::storage::{partial_of, quantization_of};
use crate::verify::symbols::Symbols;
use crate::verify::{canonical, nearest};
use crate::{Diagnostic, Location, Port};

/// Where a function is to start and to end.
pub struct Cut<'a> {
    /// Names of tensors. Those of the function's own inputs that are still needed follow them.
    pub inputs: &'a [String],
    /// If there are none, the function's own stay.
    pub outputs: &'a [String],
    /// Leaves out a quantization of an input, and a dequantization of an output.
    pub integer_edges: bool,
    /// One more name for an op's first result.
    pub alias: &'a dyn Fn(&Operation) -> Option<String>,
}

type Edge = (ValueId, Port);

pub fn cut(module: &mut Module, function: Option<&str>, cut: &Cut) -> Result<(), Diagnostic> {
    let function = choose(&Symbols::of(innermost_module(module)), function)?;
    let ([block], (input_ports, output_ports)) = (function.blocks(), super::ports::read(function)?) else {
        return Err(Diagnostic::error(
            function.operation.location,
            "only a function of one block can be cut",
        ));
    };
    let Some((terminator, body)) = block.operations.split_last() else { return Ok(()) };
    let own_inputs: Vec<Edge> = block.arguments.iter().copied().zip(input_ports).collect();
    let own_outputs: Vec<Edge> = terminator.operands.iter().copied().zip(output_ports).collect();
    let known = Named::new(body, own_inputs.iter().chain(&own_outputs), &module.values, cut.alias);
    let mut inputs = known.find_all(cut.inputs)?;
    let mut outputs = if cut.outputs.is_empty() { own_outputs } else { known.find_all(cut.outputs)? };
    let mut given = HashSet::new();
    if let Some(index) = inputs.iter().position(|(value, _)| !given.insert(*value)) {
        return Err(Diagnostic::error(
            Location::Unknown,
            format!("{:?} is an input twice", cut.inputs[index]),
        ));
    }
    let (needed, _) = needed_by(body, &outputs, &given);
    let is_whole = cut.inputs.is_empty() && cut.outputs.is_empty();
    inputs.extend(own_inputs.into_iter().filter(|(value, _)| is_whole || needed.contains(value)));
    if cut.integer_edges {
        move_to_integers(body, &needed, &module.values, [&mut inputs, &mut outputs]);
        let is_float =
            |(value, _): &Edge| partial_of(module.values.ty(*value)).is_ok_and(|ty| ty.element.is_float());
        if inputs.iter().chain(&outputs).all(is_float) {
            let why =
                "--io int needs an input that is quantized at once, or an output that is only dequantized";
            return Err(Diagnostic::error(Location::Unknown, why)
                .with_help("`tosaka quantize` makes an integer model of a float one"));
        }
    }
    let (_, is_live) = needed_by(body, &outputs, &inputs.iter().map(|(value, _)| *value).collect());
    let kept = body.iter().zip(is_live).filter(|(_, is_live)| *is_live).map(|(op, _)| op.clone());
    let mut operations: Vec<Operation> = kept.collect();
    operations.push(Operation {
        operands: outputs.iter().map(|(value, _)| *value).collect(),
        ..terminator.clone()
    });
    let (name, location) =
        (function.operation.attributes.get("sym_name").cloned(), function.operation.location);
    let is_entry = |op: &Operation| op.location == location && op.attributes.get("sym_name") == name.as_ref();
    let mut body = Some(operations);
    module.root.walk_mut(&mut |op| {
        if let Some(operations) = body.take_if(|_| op.name == "func.func" && is_entry(op)) {
            rebuild(op, operations, [&inputs, &outputs], &mut module.values);
        }
    });
    Ok(())
}

/// The tensors of a function by their names.
struct Named(Vec<(String, Edge)>);

impl Named {
    /// Later entries win, since converters give a layer's name to all of its ops.
    fn new<'e>(
        body: &[Operation],
        edges: impl Iterator<Item = &'e Edge>,
        values: &Values,
        alias: &dyn Fn(&Operation) -> Option<String>,
    ) -> Self {
        let mut known = Vec::new();
        for op in body {
            let names = op.origin.as_deref().map(names).unwrap_or_default();
            for (name, &value) in names.into_iter().zip(&op.results).chain(alias(op).zip(op.results.first()))
            {
                let quantization = quantization_of_result(op, values.ty(value));
                known.push((
                    name.clone(),
                    (value, Port { name: Some(name), quantization, ..Port::default() }),
                ));
            }
        }
        for edge @ (_, port) in edges {
            known.extend(
                port.name.iter().chain(&port.signature_name).map(|name| (name.clone(), edge.clone())),
            );
        }
        Self(known)
    }

    fn find_all(&self, wanted: &[String]) -> Result<Vec<Edge>, Diagnostic> {
        let find = |name: &String| {
            let found = self.0.iter().rfind(|(known, _)| known == name).map(|(_, edge)| edge.clone());
            found.ok_or_else(|| {
                let known = || self.0.iter().map(|(known, _)| known.as_str());
                let near = known().find(|known| known.contains(name.as_str())).or(nearest(name, known()));
                Diagnostic::error(Location::Unknown, format!("the model has no tensor named {name:?}"))
                    .with_help(near.map_or(
                        "`tosaka opt --passes none` prints the model with its names".into(),
                        |near| format!("did you mean {near:?}?"),
                    ))
            })
        };
        wanted.iter().map(find).collect()
    }
}

/// The values that `outputs` need besides those that are `given`, and whether each op must stay.
fn needed_by(
    body: &[Operation],
    outputs: &[Edge],
    given: &HashSet<ValueId>,
) -> (HashSet<ValueId>, Vec<bool>) {
    let mut makers: HashMap<ValueId, usize> = HashMap::new();
    let mut writers: HashMap<String, Vec<usize>> = HashMap::new();
    let variable = |op: &Operation, makers: &HashMap<ValueId, usize>| {
        let named =
            op.operands.first().filter(|_| op.name.starts_with("tfl.")).and_then(|handle| makers.get(handle));
        let named = named.map_or(op, |&maker| &body[maker]);
        ["name", "shared_name"].iter().find_map(|key| named.attributes.get(*key)?.text())
    };
    let mut pending = Vec::new();
    for (index, op) in body.iter().enumerate() {
        makers.extend(op.results.iter().map(|&result| (result, index)));
        // A write stays if its variable is read, and any other effect always.
        match variable(op, &makers) {
            _ if !op.results.is_empty() => {}
            Some(name) => writers.entry(name).or_default().push(index),
            None => pending.push(index),
        }
    }
    let (mut needed, mut is_live) = (HashSet::new(), vec![false; body.len()]);
    let mut need = |value: ValueId, pending: &mut Vec<usize>| {
        if !given.contains(&value) && needed.insert(value) {
            pending.extend(makers.get(&value));
        }
    };
    outputs.iter().for_each(|(value, _)| need(*value, &mut pending));
    while let Some(index) = pending.pop() {
        let op = &body[index];
        if !std::mem::replace(&mut is_live[index], true) {
            pending.extend(variable(op, &makers).and_then(|name| writers.remove(&name)).unwrap_or_default());
            let inside = [op].into_iter().chain(op.descendants());
            inside.flat_map(|op| &op.operands).for_each(|&operand| need(operand, &mut pending));
        }
    }
    (needed, is_live)
}

fn move_to_integers(body: &[Operation], needed: &HashSet<ValueId>, values: &Values, edges: [&mut [Edge]; 2]) {
    let [inputs, outputs] = edges;
    let is = |op: &Operation, names: [&str; 3]| {
        names.contains(&&*canonical(op).replace("com.microsoft.", ""))
            && !op.operands.is_empty()
            && op.results.len() == 1
    };
    let is_quantized = |value| quantization_of(values.ty(value)).is_some();
    for (value, _) in inputs.iter_mut().filter(|(value, _)| !is_quantized(*value)) {
        let is_live =
            |op: &&Operation| op.results.is_empty() || op.results.iter().any(|id| needed.contains(id));
        let reads =
            |op: &&Operation| [*op].into_iter().chain(op.descendants()).any(|op| op.operands.contains(value));
        if let [only] = body.iter().filter(is_live).filter(reads).collect::<Vec<_>>()[..]
            && is(only, ["tfl.quantize", "quant.qcast", "onnx.QuantizeLinear"])
            && only.operands[0] == *value
            && (only.operands.len() == 1 || is_quantized(only.results[0]))
            && outputs.iter().all(|(output, _)| output != value)
        {
            *value = only.results[0];
        }
    }
    for (value, _) in outputs {
        let maker = body.iter().find(|op| op.results.contains(value));
        let stored = maker
            .filter(|op| is(op, ["tfl.dequantize", "quant.dcast", "onnx.DequantizeLinear"]))
            .map(|op| op.operands[0]);
        *value = stored.filter(|&stored| is_quantized(stored)).unwrap_or(*value);
    }
}

/// Each input gets a value of its own, since an op that stays may still define the old one.
fn rebuild(function: &mut Operation, mut body: Vec<Operation>, edges: [&[Edge]; 2], values: &mut Values) {
    let arguments: Vec<ValueId> =
        edges[0].iter().map(|(value, _)| values.add(values.ty(*value).clone())).collect();
    let moved: HashMap<ValueId, ValueId> =
        edges[0].iter().map(|(value, _)| *value).zip(arguments.clone()).collect();
    for op in &mut body {
        op.walk_mut(&mut |op| op.operands.iter_mut().for_each(|id| *id = *moved.get(id).unwrap_or(id)));
    }
    let [inputs, results] =
        edges.map(|edges| edges.iter().map(|(value, _)| values.ty(*value).clone()).collect());
    if let Some(ty) = function.function_type_mut() {
        *ty = FunctionType { inputs, results };
    }
    function.attributes.shift_remove("tf.entry_function");
    for (key, edges) in ["arg_attrs", "res_attrs"].into_iter().zip(edges) {
        let port = |(value, port): &Edge| {
            let is_in_type = quantization_of(values.ty(*value)).is_some();
            Port { quantization: port.quantization.clone().filter(|_| !is_in_type), ..port.clone() }
        };
        function.attributes.shift_remove(key);
        function.attributes.extend(port_attributes(key, &edges.iter().map(port).collect::<Vec<_>>()));
    }
    let block = &mut function.regions[0].blocks[0];
    (block.arguments, block.operations) = (arguments, body);
}
