//! Branches, and loops of a known length, which are unrolled.

use tosaka_ir::{CUT_AROUND, Objection, Op, OpBuilder, Scalar, Value};

use super::{Operator, any};
use crate::onnx::read::axis;
use crate::onnx::{Result, Results, Writer, all, require, unsupported};

pub(super) const OPERATORS: &[Operator] = &[
    any("If", "", branch).note("Unless the condition is constant, both branches must give the same shapes."),
    any("Loop", "", repeat).note("The number of iterations must be known. They are unrolled."),
    any(
        "Scan",
        "num_scan_inputs scan_input_axes scan_input_directions scan_output_axes scan_output_directions",
        scan,
    )
    .note("Unrolled."),
];

const MAX_ITERATIONS: usize = 1 << 16;

/// `None` if only a run can tell.
fn truth(g: &Writer, condition: Value) -> Option<bool> {
    Some(g.site.known(condition)?.as_splat()?.to_i64() != 0)
}

fn branch(g: &mut Writer) -> Result<Results> {
    let [condition] = g.inputs()?;
    require(
        g.site.operation().regions.len() == 2 && g.input_count() == 1,
        "it must have one input and two branches",
    )?;
    match truth(g, condition) {
        Some(holds) => g.site.inline_region(usize::from(!holds), &[]),
        None => Ok(all(g.site.control(Op::CondIf)?)),
    }
}

/// The values that a body passes to its next iteration, and those that it gives in each.
struct Iterations {
    carried: Results,
    gathered: Vec<Vec<Value>>,
    count: usize,
}

impl Iterations {
    fn new(g: &Writer, carried: Results, outputs: usize) -> Result<Self> {
        let gathered = g.output_count().checked_sub(outputs).ok_or("it has too few outputs")?;
        Ok(Self { carried, gathered: vec![Vec::new(); gathered], count: 0 })
    }

    fn step(&mut self, g: &mut Writer, before: &[Value], after: &[Value]) -> Result<()> {
        self.count += 1;
        require(
            self.count <= MAX_ITERATIONS,
            &format!("it has more iterations than the limit of {MAX_ITERATIONS}"),
        )?;
        let arguments = [all(before.to_vec()), self.carried.clone(), all(after.to_vec())].concat();
        let mut results = g.site.inline_region(0, &arguments)?;
        require(
            results.len() == self.carried.len() + self.gathered.len(),
            "its body must give a value for each output",
        )?;
        for (list, value) in self.gathered.iter_mut().zip(results.split_off(self.carried.len())) {
            list.extend(value);
        }
        self.carried = results;
        Ok(())
    }
}

fn repeat(g: &mut Writer) -> Result<Results> {
    let most = g.single(0, "the trip count", Some(i64::MAX))?;
    let (given, always) = (g.optional(1)?, g.number(Scalar::Bool, 1.0));
    let mut carried = vec![given.or(Some(always))];
    for index in 2..g.input_count() {
        carried.push(g.optional(index)?);
    }
    let mut iterations = Iterations::new(g, carried, g.input_count().saturating_sub(2))?;
    for index in 0..most {
        match iterations.carried[0].map_or(Some(true), |condition| truth(g, condition)) {
            Some(true) => {
                let index = g.number(Scalar::I64, index as f64);
                iterations.step(g, &[index], &[])?;
            }
            Some(false) => break,
            None => {
                return Err(Objection::with_help(
                    "the number of iterations depends on the values of the model's inputs",
                    CUT_AROUND,
                ));
            }
        }
    }
    let mut results = iterations.carried.split_off(1);
    for list in iterations.gathered {
        results.push((!list.is_empty()).then(|| g.stack(&list, 0)).transpose()?);
    }
    Ok(results)
}

fn scan(g: &mut Writer) -> Result<Results> {
    if g.opset()? < 9 {
        return Err(unsupported("the Scan of opset 8"));
    }
    let mut states = (0..g.input_count()).map(|index| g.input(index)).collect::<Result<Vec<_>>>()?;
    let count = states.len().checked_sub(g.size("num_scan_inputs", 0)?).ok_or("it has too few inputs")?;
    let option =
        |g: &Writer, name, index: usize| g.ints(name).map(|list| list.get(index).copied().unwrap_or(0));
    let mut sequences = states.split_off(count);
    for (index, x) in sequences.iter_mut().enumerate() {
        *x = g.move_axis(*x, axis(option(g, "scan_input_axes", index)?, g.ty(*x).rank())?, 0)?;
        if option(g, "scan_input_directions", index)? != 0 {
            *x = g.reverse(*x, 0)?;
        }
    }
    let (length, mut iterations) = (g.ty(sequences[0]).shape[0], Iterations::new(g, all(states), count)?);
    require(sequences.iter().all(|&x| g.ty(x).shape[0] == length), "the sequences differ in length")?;
    for step in 0..length {
        let elements = sequences.iter().map(|&x| g.pick(x, 0, step)).collect::<Result<Vec<_>>>()?;
        iterations.step(g, &[], &elements)?;
    }
    let mut results = iterations.carried;
    for (index, mut list) in iterations.gathered.into_iter().enumerate() {
        if option(g, "scan_output_directions", index)? != 0 {
            list.reverse();
        }
        let rank = list.first().map_or(0, |&x| g.ty(x).rank()) + 1;
        results.push(Some(g.stack(&list, axis(option(g, "scan_output_axes", index)?, rank)?)?));
    }
    Ok(results)
}
