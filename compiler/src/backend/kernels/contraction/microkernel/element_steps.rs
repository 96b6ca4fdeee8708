//! The dot products of a target that loads a whole register of each row's inputs, and multiplies by its elements.

use crate::backend::code::{Builder, Expr};
use crate::backend::kernels::contraction::weight_code::WeightCode;
use crate::backend::target::{DotForm, ElementProducts, Isa, Product};

pub const WEIGHT_REGISTERS: usize = 2;

#[derive(Clone, Copy)]
pub struct StepShape<'a> {
    pub isa: &'a dyn Isa,
    pub product: Product,
    /// The weights that one dot product into every sum reads, and the distance to those of the next.
    pub step_length: usize,
    pub weight_step: usize,
    pub code: WeightCode,
}

/// How many dot products into each sum one register of inputs serves.
pub fn steps_per_load(isa: &dyn Isa, product: Product) -> usize {
    if isa.element_products().is_some() { isa.lanes(product.input) / product.depth } else { 1 }
}

/// Adds `steps` dot products to each sum. Steps alternate between the `copies` of the tile.
pub fn add_steps(
    f: &mut Builder,
    shape: StepShape,
    copies: &[&[Expr]],
    (rows, weights): (&[Expr], &Expr),
    steps: usize,
) {
    let (isa, product, element_products) = (shape.isa, shape.product, element_products(shape.isa));
    let per_load = steps_per_load(isa, product);
    for first in (0..steps).step_by(per_load) {
        let count = per_load.min(steps - first);
        let mut inputs: Vec<Expr> = Vec::new();
        for rows in rows.chunks(rows_together(product)) {
            let load = |row: &Expr| {
                let loaded = isa.load(f, row + first * product.depth, count * product.depth, product.input);
                f.bind("x", loaded)
            };
            match &rows.iter().map(load).collect::<Vec<_>>()[..] {
                [upper, lower] => {
                    inputs.extend(element_products.zip_halves(upper, lower).map(|pair| f.bind("x", pair)))
                }
                row => inputs.extend_from_slice(row),
            }
        }
        for index in 0..count {
            let weights = weights + (first + index) * shape.weight_step;
            add_step(f, shape, copies[(first + index) % copies.len()], &inputs, index, &weights);
        }
    }
}

/// The `index`th step that `inputs` serve.
fn add_step(f: &mut Builder, shape: StepShape, sums: &[Expr], inputs: &[Expr], index: usize, weights: &Expr) {
    let (isa, product, element_products) = (shape.isa, shape.product, element_products(shape.isa));
    let (lanes, length, together) = (isa.lanes(product.weight), shape.step_length, rows_together(product));
    let per_sum = isa.width() * product.depth / together;
    let firsts: Vec<usize> = (0..length).step_by(lanes).collect();
    // Loads that follow each other can become one instruction.
    for firsts in firsts.chunks(WEIGHT_REGISTERS) {
        let load = |&first: &usize| {
            let count = lanes.min(length - first);
            let loaded = shape.code.load(f, isa, weights + first, count, product.weight);
            (first / per_sum..(first + count) / per_sum, f.bind("w", loaded))
        };
        for (served, weights) in firsts.iter().map(load).collect::<Vec<_>>() {
            for (sums, inputs) in sums.chunks(length / per_sum).zip(inputs.chunks(together)) {
                match product.form {
                    DotForm::Blocks => {
                        element_products.dot_halves(f, &sums[served.start], &inputs[index], &weights)
                    }
                    _ => {
                        element_products.dot_by_element(f, &sums[served.clone()], &inputs[0], index, &weights)
                    }
                }
            }
        }
    }
}

/// The rows that one instruction multiplies.
pub fn rows_together(product: Product) -> usize {
    if product.form == DotForm::Blocks { 2 } else { 1 }
}

pub fn element_products(isa: &dyn Isa) -> &dyn ElementProducts {
    isa.element_products().expect("only a target with tiles has these forms")
}
