//! Pairs the inputs and the outputs of two programs.

use tosaka_ir as ir;
use tosaka_ir::words::counted;

use super::pair::{Operand, Pair};
use crate::program::signature::storage_type;
use crate::{
    Diagnostic, Error, ErrorKind, Model, Port, Program, ProgramOptions, Result, Severity, TensorType,
};

/// In A's order.
pub(super) struct Ports {
    pub inputs: Vec<Pair>,
    pub outputs: Vec<Pair>,
}

impl Ports {
    pub fn of(programs: [&Program; 2], warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        let inputs = programs.map(|it| (it.ir.graph.inputs(), &it.ir.inputs[..]));
        let outputs = programs.map(|it| (&it.ir.graph.outputs[..], &it.ir.outputs[..]));
        Ok(Self {
            inputs: pair(programs, "input", inputs, warnings)?,
            outputs: pair(programs, "output", outputs, warnings)?,
        })
    }
}

impl Model {
    /// As [`program`](Self::program), with the extents that are open taken from the inputs of `other`, for
    /// [`Program::compare`]. The shapes and the batch of `options` are not used.
    pub fn program_like(&self, other: &Program, options: &ProgramOptions) -> Result<Program> {
        let (own, types) = (self.input_ports(options), other.inputs());
        let mut options = ProgramOptions { batch: None, input_shapes: Vec::new(), ..options.clone() };
        if own.len() == types.len() {
            let partners = partners(&own, &other.input_ports());
            options =
                self.shaped_for(partners.iter().map(|partner| &types[partner.index].shape[..]), &options);
        }
        self.program(&options)
    }
}

impl Program {
    /// For each input, the type and the port whose stored values a sample of integers holds in a comparison with `other`.
    /// It serves the command, and is no part of the library's interface.
    #[doc(hidden)]
    pub fn compared_inputs(&self, other: &Self) -> Result<Vec<(TensorType, Port)>> {
        let programs = [self, other];
        let input = |pair: &Pair| {
            let side = pair.stored_side();
            let Operand { index, ty, quantization, .. } = pair.0[side].clone();
            (
                storage_type(&ty),
                Port::of(&ir::Port { quantization, ..programs[side].ir.inputs[index].clone() }),
            )
        };
        Ok(Ports::of(programs, &mut Vec::new())?.inputs.iter().map(input).collect())
    }
}

fn pair(
    programs: [&Program; 2],
    noun: &str,
    sides: [(&[ir::Value], &[ir::Port]); 2],
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<Pair>> {
    let [a, b] = sides.map(|(_, ports)| Vec::from_iter(ports.iter().map(Port::of)));
    if a.len() != b.len() {
        return Err(mismatch(format!("A has {}, and B has {}", counted(a.len(), noun), b.len())));
    }
    let partners = partners(&a, &b);
    let is_guess = |(own, partner): &(&Port, &Partner)| {
        !partner.is_by_name && !own.names().is_empty() && !b[partner.index].names().is_empty()
    };
    if a.iter().zip(&partners).filter(is_guess).count() > 1 {
        let message = format!("the models' {noun}s have different names, so they are paired by order");
        warnings.push(Diagnostic::new(Severity::Note, message));
    }
    let operand = |side: usize, index: usize| {
        let (values, ports) = sides[side];
        Operand::new(programs[side], index, values[index], ports[index].quantization.as_ref())
    };
    let pair = |(index, partner): (usize, &Partner)| {
        let (first, second) = (operand(0, index), operand(1, partner.index));
        let both = format!(
            "{noun} {index}{} of A is {}, and {noun} {}{} of B is {}",
            a[index].names(),
            storage_type(&first.ty),
            partner.index,
            b[partner.index].names(),
            storage_type(&second.ty),
        );
        if first.ty.shape != second.ty.shape {
            return Err(mismatch(both));
        }
        Pair::new(first, second).map_err(|why| mismatch(format!("{both}; {why}")))
    };
    partners.iter().enumerate().map(pair).collect()
}

fn mismatch(why: String) -> Error {
    Error::new(ErrorKind::Model, format!("the signatures do not match: {why}"))
}

struct Partner {
    index: usize,
    is_by_name: bool,
}

/// For each of `own`, one of as many `others`. Those that no name pairs go in order.
fn partners(own: &[Port], others: &[Port]) -> Vec<Partner> {
    let (mut found, mut is_taken) = (vec![None; own.len()], vec![false; others.len()]);
    // The signature comes first, since converters number their tensors in no fixed order.
    let keys: [fn(&Port) -> &Option<String>; 2] = [|port| &port.signature_name, |port| &port.name];
    for key in keys {
        for (port, found) in
            own.iter().zip(&mut found).filter(|(port, found)| found.is_none() && key(port).is_some())
        {
            *found = (0..others.len()).find(|&index| !is_taken[index] && key(&others[index]) == key(port));
            found.iter().for_each(|&index| is_taken[index] = true);
        }
    }
    let mut rest = (0..others.len()).filter(|&index| !is_taken[index]);
    let partner = |named: Option<usize>| {
        Some(Partner { index: named.or_else(|| rest.next())?, is_by_name: named.is_some() })
    };
    found.into_iter().filter_map(partner).collect()
}
