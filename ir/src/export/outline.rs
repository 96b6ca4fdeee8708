//! Moves the ops that a chip runs out of a function, into functions that it calls.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexSet;

use super::{region, string};
use crate::module::{Attribute, Block, FunctionType, Operation, Type, ValueId, Values};

/// Marks a function whose ops are all the chip's.
const CHIP_KEY: &str = "tosaka.chip";

/// `function` must be one that was exported, and `phases` has a number for each of its ops but the constants and the
/// return. The phases run in order, and each odd one becomes a function, which takes the next of `names`.
pub(super) fn outline(
    function: &mut Operation,
    phases: &[usize],
    names: impl Iterator<Item = String>,
    values: &mut Values,
) -> Vec<Operation> {
    let body = &mut function.regions[0].blocks[0].operations;
    let end = body.pop().expect("an exported function returns");
    let (constants, ops): (Vec<_>, Vec<_>) = body.drain(..).partition(|op| op.name.starts_with("tosa.const"));
    let constants = Constants(constants.into_iter().map(|op| (op.results[0], op)).collect());

    let mut last_use: HashMap<ValueId, usize> =
        end.operands.iter().map(|&value| (value, usize::MAX)).collect();
    let mut by_phase = BTreeMap::<usize, Vec<Operation>>::new();
    for (op, &phase) in ops.into_iter().zip(phases) {
        for &value in &op.operands {
            last_use.entry(value).and_modify(|last| *last = phase.max(*last)).or_insert(phase);
        }
        by_phase.entry(phase).or_default().push(op);
    }

    let (mut host, mut parts, mut names) = (Vec::new(), Vec::new(), names);
    for (phase, mut ops) in by_phase {
        if phase % 2 == 0 {
            host.append(&mut ops);
            continue;
        }
        let made: HashSet<ValueId> = ops.iter().flat_map(|op| op.results.iter().copied()).collect();
        let operands = ops.iter().flat_map(|op| op.operands.iter().copied());
        let inputs = IndexSet::<_>::from_iter(
            operands.filter(|value| !made.contains(value) && !constants.0.contains_key(value)),
        );
        let results = ops
            .iter()
            .flat_map(|op| op.results.iter().copied())
            .filter(|value| last_use.get(value) > Some(&phase));
        let name = names.next().expect("there is no end of names");
        let call = Operation {
            name: "func.call".into(),
            operands: inputs.into_iter().collect(),
            results: results.collect(),
            attributes: [("callee".into(), Attribute::Symbol(name.clone()))].into(),
            location: ops[0].location,
            ..Default::default()
        };
        parts.push(part(&name, &call, ops, &constants, values));
        host.push(call);
    }
    host.push(end);
    *body = constants.before_their_users(host);
    parts
}

struct Constants(HashMap<ValueId, Operation>);

impl Constants {
    fn before_their_users(&self, ops: Vec<Operation>) -> Vec<Operation> {
        let (mut all, mut placed) = (Vec::new(), HashSet::new());
        for op in ops {
            all.extend(
                op.operands
                    .iter()
                    .filter(|&&value| placed.insert(value))
                    .filter_map(|value| self.0.get(value))
                    .cloned(),
            );
            all.push(op);
        }
        all
    }
}

/// The function that `call` calls. It has values of its own, and its own copy of each constant.
fn part(
    name: &str,
    call: &Operation,
    mut ops: Vec<Operation>,
    constants: &Constants,
    values: &mut Values,
) -> Operation {
    ops.push(Operation {
        name: "func.return".into(),
        operands: call.results[..].into(),
        ..Default::default()
    });
    let (mut operations, mut own) = (constants.before_their_users(ops), HashMap::new());
    let mut renamed =
        |value: ValueId| *own.entry(value).or_insert_with(|| values.add(values.ty(value).clone()));
    let arguments = call.operands.iter().copied().map(&mut renamed).collect();
    operations
        .iter_mut()
        .flat_map(|op| op.operands.iter_mut().chain(&mut op.results))
        .for_each(|value| *value = renamed(*value));

    let types = |ports: &[ValueId]| ports.iter().map(|&port| values.ty(port).clone()).collect();
    let ty = FunctionType { inputs: types(&call.operands), results: types(&call.results) };
    let attributes = [
        ("function_type", Attribute::Type(Type::Function(Arc::new(ty)))),
        ("sym_name", string(name)),
        ("sym_visibility", string("private")),
        (CHIP_KEY, Attribute::Unit),
    ];
    Operation {
        name: "func.func".into(),
        attributes: attributes.map(|(key, value)| (key.to_owned(), value)).into(),
        regions: vec![region(Block { arguments, operations })],
        location: call.location,
        ..Default::default()
    }
}
