//! Puts a `qcast` and a `dcast` after each op, and stores the constants as integers.

mod constants;
mod edges;
mod names;

use std::collections::BTreeSet;

pub use edges::Edges;
use tosaka_ir::op::{Encoding, Quantize, Rounding};
use tosaka_ir::{Diagnostic, Location, Node, Op, OpBuilder, Program, Scalar, Value};

use super::idioms::Idiom;
use super::masks::tested_scores;
use super::plan::{Plan, is_contraction, with_outputs};
use super::roles::Role;
use super::scales::Scales;
use super::writer::{Writer, with_graph};

/// A program whose ops lie between casts.
pub struct Typed {
    pub program: Program,
    /// Each observed tensor of the plan as it is stored, which may be as floats.
    pub(super) observed: Vec<(Value, Option<Encoding>)>,
}

impl Typed {
    /// The program with the observed tensors, as they are stored, as further outputs.
    pub fn probe(&self) -> Program {
        with_outputs(&self.program, &self.observed.iter().map(|&(value, _)| value).collect::<Vec<_>>())
    }
}

/// `program` has been prepared, and has a range for each tensor that `plan` observes.
pub fn assign_types(program: &Program, plan: &Plan, edges: Edges) -> Result<Typed, Vec<Diagnostic>> {
    let source = &program.graph;
    let stored = vec![None; source.value_count()];
    let mut typer = Typer { g: Writer::new(source), plan, scales: Scales::new(source, plan)?, stored };
    let (mut inputs, mut outputs) = (program.inputs.clone(), program.outputs.clone());
    for (index, (&input, port)) in source.inputs().iter().zip(&mut inputs).enumerate() {
        typer.input(input, port, edges.float(|graph| graph.inputs()[index]));
    }
    for (node, role) in source.nodes().iter().zip(&plan.roles) {
        typer.node(node, role).map_err(|why| {
            vec![Diagnostic::error(node.location, format!("{}: {why}", node.op.kind().name()))]
        })?;
    }
    typer.g.location = Location::Unknown;
    for (index, (&output, port)) in source.outputs.iter().zip(&mut outputs).enumerate() {
        let twin = typer.output(output, port, edges.float(|graph| graph.outputs[index]));
        typer.g.graph.outputs.push(twin);
    }
    typer.keep_names();
    let as_stored = |&value: &Value| match typer.stored(value) {
        Some((stored, encoding)) => (stored, Some(encoding)),
        None => (typer.g.twin(value), None),
    };
    let observed = plan.observed.iter().map(as_stored).collect();
    Ok(Typed { program: Program { inputs, outputs, ..with_graph(program, typer.g.graph) }, observed })
}

struct Typer<'a> {
    /// The twin of a stored value is its `dcast`.
    g: Writer<'a>,
    plan: &'a Plan,
    scales: Scales<'a>,
    stored: Vec<Option<Value>>,
}

impl Typer<'_> {
    fn node(&mut self, node: &Node, role: &Role) -> Result<(), String> {
        self.g.location = node.location;
        if let Some(is_masked) = self.masked_elements(node) {
            self.g.define(node.result(), is_masked);
            return Ok(());
        }
        let is_float = |value: &Value| self.plan.group(*value).is_some() && self.scales.of(*value).is_none();
        let is_in_float = !is_contraction(node) && node.operands.iter().chain(&node.results).any(is_float);
        let operands = match role {
            Role::InIdiom => return Ok(()),
            Role::Idiom(idiom) if is_float(&idiom.input) => {
                self.copy_parts(idiom);
                self.g.twins(&node.operands)
            }
            Role::Plain if matches!(node.op, Op::Const(_)) => return Ok(()),
            Role::Layer => {
                vec![self.g.twin(node.operands[0]), self.weights(node)?, self.g.twin(node.operands[2])]
            }
            Role::Arithmetic if !is_in_float => {
                (0..node.operands.len()).map(|index| self.operand(node, index)).collect::<Result<_, _>>()?
            }
            _ => match self.integer_result(node, role) {
                Some((integers, encoding)) => {
                    let real = self.dequantize(integers, encoding);
                    self.store(node.result(), real);
                    return Ok(());
                }
                None => self.g.twins(&node.operands),
            },
        };
        self.g.copy(node, &operands);
        if matches!(role, Role::Float) || is_in_float || self.has_float_input(node, role) {
            // Rescale insertion would warn about the op if its casts shared its location.
            self.g.location = Location::Unknown;
        }
        for &result in &node.results {
            let mut real = self.g.twin(result);
            if is_contraction(node)
                && self.scales.of(result).is_none()
                && let Some(sums) = self.sums(real)
            {
                let stored = self.quantize(real, sums.clone(), Scalar::I32);
                real = self.dequantize(stored, sums);
            }
            self.store(result, real);
        }
        Ok(())
    }

    fn has_float_input(&self, node: &Node, role: &Role) -> bool {
        role.inputs(self.g.source, node).into_iter().any(|input| self.scales.of(input).is_none())
    }

    fn copy_parts(&mut self, idiom: &Idiom) {
        for &index in BTreeSet::from_iter(&idiom.inner) {
            let part = &self.g.source.nodes()[index];
            let operands = self.g.twins(&part.operands);
            self.g.copy(part, &operands);
        }
    }

    /// A mask saturates when it is stored, so a test for the mask becomes a test for the least stored value.
    fn masked_elements(&mut self, node: &Node) -> Option<Value> {
        let (stored, encoding) = self.stored(tested_scores(self.g.source, self.plan, node)?)?;
        let wide = self.g.cast(stored, Scalar::I32);
        // Sixteen bits are symmetric, so they may have room below the depth that masks were given.
        let least = self.scales.least(tested_scores(self.g.source, self.plan, node)?);
        let floor = self.g.like(wide, encoding.stored(0, least));
        Some(self.g.op(Op::GreaterEqual, &[floor, wide], Scalar::Bool))
    }

    /// An encoding in 32 bits that holds any sum of the contraction that gives `real`, and loses next to nothing of it.
    fn sums(&self, real: Value) -> Option<Encoding> {
        let graph = &self.g.graph;
        let node = graph.producer(real)?;
        let encoding_of = |mut value: Value| loop {
            match graph.producer(value)? {
                Node { op: Op::Dequantize(encoding), .. } => return Some(encoding),
                Node { op: Op::Reshape(_), operands, .. } => value = operands[0],
                _ => return None,
            }
        };
        let (x, weights) = (encoding_of(node.operands[0])?, encoding_of(node.operands[1])?);
        let shape = &graph.ty(real).shape;
        let (axis, channels) = (shape.len() - 1, *shape.last()?);
        let terms = match node.op {
            Op::Matmul(_) => graph.ty(node.operands[0]).shape[2],
            _ => graph.ty(node.operands[1]).count() / channels,
        };
        let bias = node.operands.get(2).and_then(|&bias| graph.constant(bias));
        let scale = |channel: usize| {
            let unit = x.channel(0).0 * weights.channel(channel).0;
            let bias = bias.map_or(0.0, |bias| bias.get(channel % bias.ty().count()).to_f64().abs());
            let reach = terms as f64 * x.reach() as f64 * weights.reach() as f64 + bias / unit;
            (unit * libm::exp2((libm::log2(reach).ceil() - 30.0).max(0.0)), 0)
        };
        Some(Encoding::new((0..channels).map(scale), Some(axis), (i32::MIN.into(), i32::MAX.into())))
    }

    /// Integers that stand for the result, where the op needs no rule to become them.
    fn integer_result(&mut self, node: &Node, role: &Role) -> Option<(Value, Encoding)> {
        match role {
            Role::Scale(x, factor) => {
                let (stored, from) = self.stored(*x)?;
                Some((stored, from.map(from.range, |scale, zero| (scale * factor, zero))))
            }
            Role::Idiom(idiom) => {
                let (stored, from) = self.stored(idiom.input)?;
                Some(idiom.write(&mut self.g, stored, &from))
            }
            Role::FromInteger if node.op == Op::Cast => {
                let x = self.g.twin(node.operands[0]);
                let element = self.g.graph.ty(x).element;
                let x = if element == Scalar::Bool { self.g.cast(x, Scalar::I8) } else { x };
                Some((x, Encoding::per_tensor(1.0, 0, (element.min_int(), element.max_int()))))
            }
            _ => None,
        }
    }

    /// Makes `real` the twin of `value`, by way of integers if that is stored.
    fn store(&mut self, value: Value, real: Value) {
        let Some((encoding, element)) = self.scales.of(value) else { return self.g.define(value, real) };
        let stored = self.quantize(real, encoding.clone(), element);
        self.define_stored(value, stored);
    }

    fn define_stored(&mut self, value: Value, stored: Value) {
        self.stored[value.index()] = Some(stored);
        if let Some((_, encoding)) = self.stored(value) {
            let real = self.dequantize(stored, encoding);
            self.g.define(value, real);
        }
    }

    fn stored(&self, value: Value) -> Option<(Value, Encoding)> {
        Some((self.stored[value.index()]?, self.scales.of(value)?.0.clone()))
    }

    fn quantize(&mut self, real: Value, encoding: Encoding, element: Scalar) -> Value {
        self.g.op(Op::Quantize(Quantize { encoding, rounding: Rounding::default() }), &[real], element)
    }

    fn dequantize(&mut self, stored: Value, encoding: Encoding) -> Value {
        // The cast has no location. If float ops read it, it becomes a product, which rescale insertion would
        // mistake for the source op at that location.
        let ty = self.g.graph.ty(stored).with_element(Scalar::F32);
        self.g.graph.add(Op::Dequantize(encoding), &[stored], ty, Location::Unknown)
    }
}
