//! An order in which a graph's operators can run. The file need not have them in one.

use std::collections::HashMap;

use super::operators::Operator;
use crate::flatbuffer::Result;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Waiting,
    Started,
    Placed,
}

/// Keeps the file's order where that is sound, since it also orders the uses of a variable.
pub(super) fn sorted(operators: &[Operator], is_variable: impl Fn(&str) -> bool) -> Result<Vec<usize>> {
    let mut producers = HashMap::new();
    for (index, operator) in operators.iter().enumerate() {
        for name in operator.outputs.iter().filter(|name| !is_variable(name)) {
            if let Some(first) = producers.insert(name, index) {
                return Err(format!("operators {first} and {index} both give the tensor {name:?}"));
            }
        }
    }
    let (mut order, mut states) = (Vec::new(), vec![State::Waiting; operators.len()]);
    for first in 0..operators.len() {
        if states[first] == State::Placed {
            continue;
        }
        let mut path = vec![(first, operators[first].inputs.iter())];
        while let Some((index, inputs)) = path.last_mut() {
            states[*index] = State::Started;
            let Some(name) = inputs.next() else {
                states[*index] = State::Placed;
                order.push(*index);
                path.pop();
                continue;
            };
            match producers.get(name).map(|&producer| (producer, states[producer])) {
                Some((producer, State::Waiting)) => path.push((producer, operators[producer].inputs.iter())),
                Some((_, State::Started)) => return Err(format!("the tensor {name:?} depends on itself")),
                _ => {}
            }
        }
    }
    Ok(order)
}
