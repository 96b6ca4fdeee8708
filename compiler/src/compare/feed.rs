//! The inputs of each run, as each of the two programs takes them.

use super::CompareOptions;
use super::generate::Generator;
use super::pair::Pair;
use crate::program::signature::storage_type;
use crate::{Error, ErrorKind, Program, Result, Samples, Tensor, TensorType};

pub(super) struct Feed<'a, 's> {
    programs: [&'a Program; 2],
    pairs: &'a [Pair],
    source: Source<'a, 's>,
    pub runs: usize,
}

enum Source<'a, 's> {
    Generated(Generator<'a>),
    /// A run takes `rows` of the samples.
    Given {
        samples: &'a mut (dyn Samples + 's),
        rows: usize,
    },
}

impl<'a, 's> Feed<'a, 's> {
    pub fn new(
        programs: [&'a Program; 2],
        pairs: &'a [Pair],
        samples: Option<&'a mut (dyn Samples + 's)>,
        options: &CompareOptions,
    ) -> Result<Self> {
        let Some(samples) = samples else {
            let is_constant = pairs.is_empty() && !programs.iter().any(|program| program.has_state());
            let source = Source::Generated(Generator::new(programs, pairs, options.seed));
            return Ok(Self { programs, pairs, source, runs: if is_constant { 1 } else { options.count } });
        };
        let count = samples.count();
        if count == 0 {
            return Err(Error::new(ErrorKind::Data, "there are no samples"));
        }
        let first = read(samples, 0)?;
        let rows_of = |(pair, tensor): (&Pair, &Tensor)| {
            let ty = &pair.0[0].ty;
            is_row(&ty.shape, tensor.shape()).then(|| ty.shape[0].max(1))
        };
        let rows = pairs.iter().zip(&first).find_map(rows_of).unwrap_or(1);
        if count % rows != 0 {
            let message = format!("the models take {rows} samples at a time, but there are {count}");
            return Err(Error::new(ErrorKind::Data, message));
        }
        let mut feed = Self { programs, pairs, source: Source::Given { samples, rows }, runs: count / rows };
        // Samples that do not fit are refused before the wait for a build.
        feed.inputs(0)?;
        Ok(feed)
    }

    pub fn is_generated(&self) -> bool {
        matches!(self.source, Source::Generated(_))
    }

    /// What messages call the inputs of a run.
    pub fn name(&self, run: usize) -> String {
        match &self.source {
            Source::Generated(_) => Generator::name(run),
            Source::Given { samples, rows: 1 } => samples.name(run),
            Source::Given { samples, rows } => format!("the batch from {}", samples.name(run * rows)),
        }
    }

    /// A's and B's, each in its own order.
    pub fn inputs(&mut self, run: usize) -> Result<[Vec<Tensor>; 2]> {
        let sample = match &mut self.source {
            Source::Generated(generator) => generator.sample(run)?,
            Source::Given { samples, rows } => {
                let parts = (run * *rows..(run + 1) * *rows).map(|index| read(*samples, index));
                join(self.pairs, parts.collect::<Result<_>>()?)?
            }
        };
        let inputs = self.for_side(0, &sample).and_then(|a| Ok([a, self.for_side(1, &sample)?]));
        inputs.map_err(|error| {
            let mut diagnostics = error.diagnostics().to_vec();
            diagnostics.iter_mut().for_each(|it| it.message = format!("{}: {}", self.name(run), it.message));
            Error::of(error.kind(), diagnostics)
        })
    }

    fn for_side(&self, side: usize, sample: &[Tensor]) -> Result<Vec<Tensor>> {
        let program = self.programs[side];
        if sample.len() != self.pairs.len() {
            program.check_inputs(sample)?;
        }
        let mut inputs = Vec::new();
        for (pair, tensor) in self.pairs.iter().zip(sample) {
            let stored = &pair.0[pair.stored_side()];
            let is_stored = !tensor.ty().element.is_float() && stored.quantization.is_some();
            let input = if is_stored && side != pair.stored_side() && !pair.is_stored_alike() {
                Tensor::from_slice(tensor.shape(), &stored.reals(tensor))?
            } else {
                tensor.clone()
            };
            inputs.push((pair.0[side].index, pair, input));
        }
        inputs.sort_by_key(|&(index, ..)| index);
        let quantizations =
            inputs.iter().map(|(_, pair, _)| pair.0[side].quantization.as_ref()).collect::<Vec<_>>();
        let inputs = Vec::from_iter(inputs.into_iter().map(|(.., input)| input));
        let inputs = program.quantize_by(&inputs, quantizations)?;
        program.check_inputs(&inputs)?;
        // A stack would pass that check, but make several runs.
        let mut pairs = self.pairs.iter().map(|pair| &pair.0[side]);
        if let Some(input) = pairs.find(|input| inputs[input.index].shape() != &input.ty.shape[..]) {
            let (index, found) = (input.index, inputs[input.index].ty());
            let message = format!(
                "input {index} has the wrong shape: expected {}, found {found}",
                storage_type(&input.ty)
            );
            return Err(Error::new(ErrorKind::Input(index), message));
        }
        Ok(inputs)
    }
}

fn read(samples: &mut dyn Samples, index: usize) -> Result<Vec<Tensor>> {
    let sample = samples.read(index);
    sample.map_err(|cause| Error::new(ErrorKind::Data, format!("{}: {cause}", samples.name(index))))
}

/// Whether `found` is one row of an input of this `shape`, and not the whole.
fn is_row(shape: &[usize], found: &[usize]) -> bool {
    let [_, row @ ..] = shape else { return false };
    found != shape && (found == row || found.split_first() == Some((&1, row)))
}

/// One tensor for each input from the rows in `parts`. What is no row is left for the program to judge.
fn join(pairs: &[Pair], parts: Vec<Vec<Tensor>>) -> Result<Vec<Tensor>> {
    let joined = |(index, first): (usize, &Tensor)| {
        let mut shape = match pairs.get(index).map(|pair| &pair.0[0].ty.shape) {
            Some(shape) if is_row(shape, first.shape()) => shape.to_vec(),
            _ if parts.len() == 1 => return Ok(first.clone()),
            _ => [&[1], first.shape()].concat(),
        };
        shape[0] = parts.len();
        let rows = parts.iter().filter_map(|part| part.get(index)).filter(|row| row.ty() == first.ty());
        Tensor::from_bytes(
            TensorType::new(first.ty().element, &shape),
            Vec::from_iter(rows.map(Tensor::as_bytes)).concat(),
        )
    };
    parts[0].iter().enumerate().map(joined).collect()
}
