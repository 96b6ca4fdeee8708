//! Intel's matrix unit. Registers 0 to 3 hold sums, 4 and 5 inputs, and 6 and 7 weights.

use tosaka_ir::Scalar;

use crate::backend::code::{Builder, Expr, Stmt};
use crate::backend::target::{
    DotForm, MATRICES_PER_SIDE, MATRIX_WEIGHT_DEPTH, MatrixBlock, MatrixUnit, Product, Strided, Timing,
};

const ROW_BYTES: usize = 64;
pub const INPUTS: usize = 4;
pub const WEIGHTS: usize = 6;
pub const REGISTERS: usize = 8;

/// `dot` and `load` are for each row of a register. CPUs with this unit do two vector dot products in the
/// time that is assumed for one, so the unit's times are raised to compare with those.
const TIMING: Timing = Timing { registers: REGISTERS, dot: 1.6, latency: 84.0, load: 1.2, simple: 0.54 };

pub struct Amx;

impl MatrixUnit for Amx {
    fn product(&self, run_length: usize) -> Product {
        let depth = run_length.div_ceil(run_length.div_ceil(ROW_BYTES)).next_multiple_of(MATRIX_WEIGHT_DEPTH);
        let (input, weight, accumulator) = (Scalar::I8, Scalar::I8, Scalar::I32);
        Product { input, weight, accumulator, depth, form: DotForm::Matrices, timing: TIMING }
    }

    fn configure(&self, f: &mut Builder, product: Product, block: MatrixBlock) {
        // The palette, then each register's bytes in a row from byte 16, and its rows from byte 48.
        let mut bytes = [0; 64];
        bytes[0] = 1;
        for register in 0..REGISTERS {
            let (rows, row_bytes) = match register {
                ..INPUTS => (block.rows, ROW_BYTES),
                INPUTS..WEIGHTS => (block.rows, product.depth),
                _ => (product.depth / MATRIX_WEIGHT_DEPTH, ROW_BYTES),
            };
            (bytes[16 + 2 * register], bytes[48 + register]) = (row_bytes as u8, rows as u8);
        }
        let shapes = f.array("shapes", Scalar::I8, bytes.len());
        for (index, word) in bytes.as_chunks().0.iter().enumerate() {
            let (pointer, value) =
                (&shapes + index * word.len(), Expr::of(Scalar::I64, i64::from_le_bytes(*word)));
            f.push(Stmt::StoreUnaligned { pointer, value });
        }
        effect(f, "configure_matrices", [shapes]);
    }

    fn release(&self, f: &mut Builder) {
        effect(f, "release_matrices", []);
    }

    fn clear_sums(&self, f: &mut Builder, block: MatrixBlock) {
        for (input, weight) in pairs(block) {
            effect(f, &format!("clear_matrix_{}", sums(input, weight)), []);
        }
    }

    fn multiply(&self, f: &mut Builder, inputs: &[Strided], weights: &[Strided]) {
        // Registers are not renamed, so each is loaded as late as it can be, when its last product is done.
        for (input, rows) in inputs.iter().enumerate() {
            transfer(f, "load", INPUTS + input, rows);
            for (weight, columns) in weights.iter().enumerate() {
                if input == 0 {
                    transfer(f, "load", WEIGHTS + weight, columns);
                }
                effect(f, &format!("multiply_matrix_{}", sums(input, weight)), []);
            }
        }
    }

    fn store_sums(&self, f: &mut Builder, block: MatrixBlock, to: &Strided) {
        for (input, weight) in pairs(block) {
            let offset = input * block.rows * to.pitch as usize + weight * ROW_BYTES / size_of::<i32>();
            transfer(f, "store", sums(input, weight), &Strided { first: &to.first + offset, ..*to });
        }
    }
}

fn sums(input: usize, weight: usize) -> usize {
    input * MATRICES_PER_SIDE + weight
}

fn pairs(block: MatrixBlock) -> impl Iterator<Item = (usize, usize)> {
    (0..block.inputs).flat_map(move |input| (0..block.weights).map(move |weight| (input, weight)))
}

fn transfer(f: &mut Builder, how: &str, register: usize, matrix: &Strided) {
    let pitch = Expr::index(matrix.pitch * matrix.first.element().bytes() as i64);
    effect(f, &format!("{how}_matrix_{register}"), [matrix.first.clone(), pitch]);
}

fn effect<const N: usize>(f: &mut Builder, helper: &str, arguments: [Expr; N]) {
    f.push(Stmt::Effect(Expr::intrinsic(super::MATRIX_EFFECT, format!("$_{helper}"), arguments)));
}
