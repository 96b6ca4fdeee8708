//! Sums of products in Einstein's notation, as products of matrices.

use tosaka_ir::{OpBuilder, Shape, Value};

use super::{Operator, one};
use crate::onnx::{Result, Writer, require, unsupported};

pub(super) const OPERATORS: &[Operator] =
    &[one("Einsum", "equation", einsum).note("No letter twice in one operand.")];

/// A tensor with a label for each axis: a letter, or within an ellipsis the number of its axes that follow.
struct Labelled(Value, Vec<u8>);

fn einsum(g: &mut Writer) -> Result<Value> {
    let equation = g.word("equation", "")?.replace(' ', "");
    let (left, right) =
        equation.split_once("->").map_or((&equation[..], None), |(left, right)| (left, Some(right)));
    let (terms, inputs): (Vec<_>, _) = (left.split(',').collect(), g.present_inputs()?);
    require(
        terms.len() == inputs.len() && inputs.len() <= 64,
        "the equation must have a term for each input",
    )?;
    let operand = |(term, x): (&str, Value)| Ok(Labelled(x, labels(term, g.ty(x).rank())?));
    let mut operands = terms.into_iter().zip(inputs).map(operand).collect::<Result<Vec<_>>>()?;
    let all: Vec<u8> = operands.iter().flat_map(|operand| operand.1.clone()).collect();
    let hidden = all.iter().filter(|label| !label.is_ascii_alphabetic()).max().map_or(0, |&last| last + 1);
    let wanted = match right {
        Some(term) => labels(
            term,
            term.replace("...", "").len() + if term.contains("...") { hidden.into() } else { 0 },
        )?,
        None => (0..hidden)
            .rev()
            .chain((b'A'..=b'z').filter(|letter| all.iter().filter(|&label| label == letter).count() == 1))
            .collect(),
    };
    require(wanted.iter().all(|label| all.contains(label)), "the result has a letter that no input has")?;
    let mut result = operands.remove(0);
    while !operands.is_empty() {
        let next = operands.remove(0);
        let needed: Vec<u8> =
            operands.iter().flat_map(|operand| &operand.1).chain(&wanted).copied().collect();
        result = contract(g, result, next, &needed)?;
    }
    arranged(g, &result, &wanted)
}

fn labels(term: &str, rank: usize) -> Result<Vec<u8>> {
    let (before, after) = term.split_once("...").unwrap_or((term, ""));
    let hidden = if term.contains("...") { rank.saturating_sub(before.len() + after.len()) } else { 0 };
    let labels: Vec<u8> = before.bytes().chain((0..hidden as u8).rev()).chain(after.bytes()).collect();
    if labels.len() != rank || !before.bytes().chain(after.bytes()).all(|letter| letter.is_ascii_alphabetic())
    {
        return Err(format!("the term {term:?} does not fit {rank} axes").into());
    }
    if (0..rank).any(|axis| labels[..axis].contains(&labels[axis])) {
        return Err(unsupported(format!("the repeated letter in {term:?}")));
    }
    Ok(labels)
}

/// With the axes of `order`, and summed along all others.
fn arranged(g: &mut Writer, Labelled(x, labels): &Labelled, order: &[u8]) -> Result<Value> {
    let kept: Shape =
        order.iter().filter_map(|wanted| labels.iter().position(|label| label == wanted)).collect();
    let summed: Shape = (0..labels.len()).filter(|axis| !kept.contains(axis)).collect();
    let shape: Shape = kept.iter().map(|&axis| g.ty(*x).shape[axis]).collect();
    let moved = g.sum(*x, &summed).and_then(|sums| g.transpose(sums, &[&kept[..], &summed].concat()))?;
    g.reshape(moved, &shape)
}

fn contract(g: &mut Writer, a: Labelled, b: Labelled, needed: &[u8]) -> Result<Labelled> {
    let chosen = |own: &Labelled, other: &Labelled, is_shared, is_needed| -> Vec<u8> {
        own.1
            .iter()
            .copied()
            .filter(|label| (other.1.contains(label), needed.contains(label)) == (is_shared, is_needed))
            .collect()
    };
    let (batches, inner) = (chosen(&a, &b, true, true), chosen(&a, &b, true, false));
    let (rows, columns) = (chosen(&a, &b, false, true), chosen(&b, &a, false, true));
    let mut free = Shape::new();
    let [left, right] = [(&a, &rows, &inner, 0), (&b, &inner, &columns, 1)].map(|(x, first, second, own)| {
        let x = arranged(g, x, &[&batches[..], first, second].concat())?;
        let shape = g.shape(x);
        let (outer, matrix) = shape.split_at(batches.len());
        let sides = [&matrix[..first.len()], &matrix[first.len()..]];
        free.extend_from_slice(sides[own]);
        g.reshape(x, &[outer, &sides.map(|side| side.iter().product())].concat())
    });
    let product = g.matmul(left?, right?)?;
    let result = g.reshape(product, &[&g.shape(product)[..batches.len()], &free].concat())?;
    Ok(Labelled(result, [batches, rows, columns].concat()))
}
