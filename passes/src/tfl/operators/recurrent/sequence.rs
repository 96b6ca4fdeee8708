//! Running a step for each point in time.

use std::{array, mem};

use tosaka_ir::{Graph, Number, Op, OpBuilder, Scalar, Tensor, TensorType, Value};

use super::State;
use crate::tfl::{Result, Writer};

/// Up to so many steps are written out. More become a loop.
const MAX_UNROLLED: usize = 2;

/// The input of a recurrent layer.
pub(super) struct Sequence {
    /// A row for each step and batch, with time outermost.
    pub rows: Value,
    steps: usize,
    pub batches: usize,
    pub depth: usize,
    pub order: Order,
    /// Whether time runs from the last step to the first.
    is_reversed: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    OneStep,
    TimeMajor,
    BatchMajor,
}

impl Sequence {
    pub fn step(g: &mut Writer) -> Result<Self> {
        let [batches, depth] = super::weights::matrix(g, 0)?;
        Ok(Self {
            rows: g.input(0)?.value,
            steps: 1,
            batches,
            depth,
            order: Order::OneStep,
            is_reversed: false,
        })
    }

    pub fn steps(g: &mut Writer) -> Result<Self> {
        Self::of(g, 0, false)
    }

    pub fn of(g: &mut Writer, input: usize, is_reversed: bool) -> Result<Self> {
        let x = g.input(input)?;
        if x.ty.rank() != 3 {
            return Err(format!("the input must have rank 3, found {}", x.ty).into());
        }
        let order = if g.flag("time_major")? { Order::TimeMajor } else { Order::BatchMajor };
        let by_time = order.swap(g, x.value)?;
        let by_time = if is_reversed { g.reverse(by_time, 0)? } else { by_time };
        let [steps, batches, depth] = g.ty(by_time).dims();
        Ok(Self {
            rows: g.reshape(by_time, &[steps * batches, depth])?,
            steps,
            batches,
            depth,
            order,
            is_reversed,
        })
    }

    /// Takes `states` through `step` with each time's rows of `terms`. The layer's output is the first state after
    /// every step. `step` may write to another graph, so it must use no value but its arguments.
    pub fn scan<const N: usize>(
        &self,
        g: &mut Writer,
        terms: Value,
        states: [State; N],
        step: impl Fn(&mut Writer, Value, [Value; N]) -> Result<[Value; N]>,
    ) -> Result<Value> {
        let mut values = states.each_ref().map(|state| state.first);
        let mut outputs = if self.steps <= MAX_UNROLLED {
            let mut outputs = Vec::new();
            for time in 0..self.steps {
                let terms = g.slice_axis(terms, 0, time * self.batches, self.batches)?;
                values = step(g, terms, values)?;
                outputs.push(values[0]);
            }
            g.concat(&outputs, 0)?
        } else {
            self.repeat(g, terms, &mut values, step)?
        };
        states.iter().zip(values).try_for_each(|(state, last)| state.keep(g, last))?;
        if self.order != Order::OneStep {
            outputs = g.reshape(outputs, &[self.steps, self.batches, g.ty(values[0]).shape[1]])?;
        }
        if self.is_reversed {
            outputs = g.reverse(outputs, 0)?;
        }
        self.order.swap(g, outputs)
    }

    /// A loop that carries the time, the terms, the outputs so far and the states.
    fn repeat<const N: usize>(
        &self,
        g: &mut Writer,
        terms: Value,
        states: &mut [Value; N],
        step: impl Fn(&mut Writer, Value, [Value; N]) -> Result<[Value; N]>,
    ) -> Result<Value> {
        let (width, output) = (g.ty(terms).shape[1], g.ty(states[0]).clone());
        let zeros =
            |shape: &[usize], element| Tensor::splat(TensorType::new(shape, element), Number::of(element, 0));
        let mut first = vec![
            g.constant(zeros(&[1, 1], Scalar::I32)),
            g.reshape(terms, &[1, self.steps, self.batches * width])?,
            g.constant(zeros(&[1, self.steps, output.count()], output.element)),
        ];
        first.extend(*states);
        let types: Vec<TensorType> = first.iter().map(|&value| g.ty(value).clone()).collect();
        let test = region(g, &types, |g, carried| {
            let (end, time) =
                (g.scalar(Scalar::I32, Number::Int(self.steps as i64)), g.reshape(carried[0], &[])?);
            Ok(vec![g.op(Op::Greater, &[end, time], Scalar::Bool)?])
        })?;
        let body = region(g, &types, |g, carried| {
            let [time, terms, outputs] = array::from_fn(|index| carried[index]);
            let now = g.op(Op::Gather, &[terms, time], g.ty(terms).element)?;
            let now = g.reshape(now, &[self.batches, width])?;
            let next = step(g, now, array::from_fn(|index| carried[3 + index]))?;
            let row = g.reshape(next[0], &[1, 1, output.count()])?;
            let outputs = g.op(Op::Scatter, &[outputs, time, row], output.element)?;
            Ok([g.with_int(Op::Add, time, 1)?, terms, outputs].into_iter().chain(next).collect())
        })?;
        let location = g.site.operation().location;
        let last =
            &g.site.graph_mut().add_node(Op::WhileLoop, &first, types, vec![test, body], location).results;
        states.copy_from_slice(&last[3..]);
        Ok(last[2])
    }
}

impl Order {
    /// Between this order and time first.
    fn swap(self, g: &mut Writer, x: Value) -> Result<Value> {
        if self == Self::BatchMajor { g.transpose(x, &[1, 0, 2]) } else { Ok(x) }
    }
}

/// The graph that `write` makes from inputs of `types`.
fn region(
    g: &mut Writer,
    types: &[TensorType],
    write: impl FnOnce(&mut Writer, &[Value]) -> Result<Vec<Value>>,
) -> Result<Graph> {
    let outer = mem::take(g.site.graph_mut());
    let inputs: Vec<Value> = types.iter().map(|ty| g.site.graph_mut().add_input(ty.clone())).collect();
    let outputs = write(g, &inputs);
    let mut inner = mem::replace(g.site.graph_mut(), outer);
    inner.outputs = outputs?;
    Ok(inner)
}
