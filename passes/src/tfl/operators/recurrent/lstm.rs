//! The parts of an LSTM and how they are wired, whatever its arithmetic.

use tosaka_ir::{OpBuilder, Scalar, Tensor, Value};

use super::sequence::{Order, Sequence};
use super::weights::{self, Weights};
use crate::tfl::{Result, Runtime, Writer};

pub(super) const OUTPUT_STATE: usize = 18;
pub(super) const CELL_STATE: usize = 19;

/// Where one direction of a layer has its operands.
#[derive(Clone, Copy)]
pub(super) struct Places {
    /// How much later its weights and biases come than those of a layer with one direction.
    pub shift: usize,
    /// The cell's follows that of the output.
    pub state: usize,
    pub norms: Option<usize>,
    /// The weights of a second input.
    pub auxiliary: Option<usize>,
}

impl Places {
    pub const ONE_WAY: Self =
        Self { shift: 0, state: OUTPUT_STATE, norms: Some(CELL_STATE + 1), auxiliary: None };
}

/// In the order of the operands.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Input,
    Forget,
    Candidate,
    Output,
}

pub(super) struct Gate {
    pub role: Role,
    pub input: Weights,
    pub recurrent: Weights,
    pub bias: Weights,
    pub peephole: Option<Weights>,
    pub norm: Option<Weights>,
}

pub(super) struct Lstm {
    /// Forget, output, input unless it is coupled to the first, and last the candidate, which alone has no sigmoid.
    pub gates: Vec<Gate>,
    pub projection: Option<(Weights, Option<Tensor>)>,
    pub element: Scalar,
    pub cells: usize,
    pub outputs: usize,
    /// The gates' weights together, so that one product serves them all.
    pub input_weights: Tensor,
    pub recurrent_weights: Tensor,
    /// `None` if the biases are added after a normalization.
    pub biases: Option<Tensor>,
    /// The one whose algorithm applies.
    pub runtime: Runtime,
}

/// The pieces of a step. Sums have the cells of all gates side by side.
pub(super) trait Arithmetic {
    fn input_terms(&self, g: &mut Writer, rows: Value) -> Result<Value>;
    fn add_recurrent(&self, g: &mut Writer, terms: Value, hidden: Value) -> Result<Value>;
    fn add_peephole(
        &self,
        g: &mut Writer,
        sums: Value,
        gate: &Gate,
        weights: &Weights,
        cell: Value,
    ) -> Result<Value>;
    fn normalize(&self, g: &mut Writer, sums: Value, weights: &Weights, bias: &Tensor) -> Result<Value>;
    fn sigmoid(&self, g: &mut Writer, sums: Value) -> Result<Value>;
    fn candidate(&self, g: &mut Writer, sums: Value) -> Result<Value>;
    /// One less `gate`.
    fn complement(&self, g: &mut Writer, gate: Value) -> Result<Value>;
    /// The sum of the products of two pairs: the forget gate and the cell, and the input gate and the candidate.
    fn next_cell(&self, g: &mut Writer, kept: [Value; 2], added: [Value; 2]) -> Result<Value>;
    fn output(&self, g: &mut Writer, gate: Value, cell: Value) -> Result<Value>;
}

impl Lstm {
    pub fn read(g: &mut Writer, sequence: &Sequence, Places { shift, norms, .. }: Places) -> Result<Self> {
        let element = g.ty(sequence.rows).element;
        let [matrix, vector, bias] = match element {
            Scalar::F32 => [Scalar::F32; 3],
            Scalar::I8 => [Scalar::I8, Scalar::I16, Scalar::I32],
            Scalar::I16 => [Scalar::I8, Scalar::I16, Scalar::I64],
            other => return Err(format!("{other} is not supported").into()),
        };
        let [cells, outputs] = weights::matrix(g, shift + 8)?;
        let is_coupled = g.optional_input(shift + 1)?.is_none();
        let mut gates = Vec::new();
        for (role, peephole) in [
            (Role::Forget, Some(10)),
            (Role::Output, Some(11)),
            (Role::Input, Some(9)),
            (Role::Candidate, None),
        ] {
            if role == Role::Input && is_coupled {
                continue;
            }
            let at = role as usize;
            gates.push(Gate {
                role,
                input: Weights::read(g, shift + 1 + at, &[cells, sequence.depth], matrix)?,
                recurrent: Weights::read(g, shift + 5 + at, &[cells, outputs], matrix)?,
                bias: Weights::read(g, shift + 12 + at, &[cells], bias)?,
                peephole: peephole
                    .map_or(Ok(None), |index| Weights::optional(g, shift + index, &[cells], vector))?,
                norm: norms.map_or(Ok(None), |first| Weights::optional(g, first + at, &[cells], vector))?,
            });
        }
        let has_norm = gates[0].norm.is_some();
        if gates.iter().any(|gate| gate.norm.is_some() != has_norm) {
            return Err("all gates or none must have layer normalization".into());
        }
        let projection_bias = Weights::optional(g, shift + 17, &[outputs], bias)?.map(|bias| bias.values);
        let projection =
            Weights::optional(g, shift + 16, &[outputs, cells], matrix)?.map(|to| (to, projection_bias));
        if projection.is_none() && outputs != cells {
            return Err(format!("{cells} cells need a projection to give {outputs} outputs").into());
        }
        let is_plain = !is_coupled && projection.is_none() && gates.iter().all(Gate::is_plain);
        let runtime = match (element, is_plain && sequence.order != Order::OneStep) {
            (Scalar::I16, true) => Runtime::Micro,
            (Scalar::I16, false) => {
                return Err("i16 is supported only in a sequence with four plain gates".into());
            }
            (_, true) => g.runtime,
            (_, false) => Runtime::LiteRt,
        };
        Ok(Self {
            input_weights: weights::stacked(gates.iter().map(|gate| &gate.input))?,
            recurrent_weights: weights::stacked(gates.iter().map(|gate| &gate.recurrent))?,
            biases: (!has_norm).then(|| weights::stacked(gates.iter().map(|gate| &gate.bias))).transpose()?,
            gates,
            projection,
            element,
            cells,
            outputs,
            runtime,
        })
    }

    pub fn step(
        &self,
        g: &mut Writer,
        math: &dyn Arithmetic,
        terms: Value,
        [hidden, cell]: [Value; 2],
    ) -> Result<[Value; 2]> {
        let (sums, last) = (math.add_recurrent(g, terms, hidden)?, self.gates.len() - 1);
        let sums_of = |g: &mut Writer, index: usize, cell| {
            let (gate, mut sums) =
                (&self.gates[index], g.slice_axis(sums, 1, index * self.cells, self.cells)?);
            if let Some(weights) = &gate.peephole {
                sums = math.add_peephole(g, sums, gate, weights, cell)?;
            }
            gate.norm.as_ref().map_or(Ok(sums), |weights| math.normalize(g, sums, weights, &gate.bias.values))
        };
        // Plain gates share the code of one sigmoid.
        let mut together = None;
        if self.gates.iter().all(Gate::is_plain) {
            let sums = g.slice_axis(sums, 1, 0, last * self.cells)?;
            together = Some(math.sigmoid(g, sums)?);
        }
        let gate = |g: &mut Writer, index: usize, cell| match together {
            Some(all) => g.slice_axis(all, 1, index * self.cells, self.cells),
            None => sums_of(g, index, cell).and_then(|sums| math.sigmoid(g, sums)),
        };
        let forget = gate(g, 0, cell)?;
        let input =
            if self.gates[2].role == Role::Input { gate(g, 2, cell)? } else { math.complement(g, forget)? };
        let candidate = sums_of(g, last, cell).and_then(|sums| math.candidate(g, sums))?;
        let cell = math.next_cell(g, [forget, cell], [input, candidate])?;
        let output = gate(g, 1, cell)?;
        Ok([math.output(g, output, cell)?, cell])
    }
}

impl Gate {
    fn is_plain(&self) -> bool {
        self.peephole.is_none() && self.norm.is_none()
    }
}

/// The option `cell_clip` or `proj_clip`, where zero means no limit.
pub(super) fn clip(g: &Writer, name: &str) -> Result<Option<f32>> {
    Ok(Some(g.float(name, Some(0.0))?).filter(|&clip| clip > 0.0))
}
