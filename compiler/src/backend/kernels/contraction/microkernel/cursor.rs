//! The loops of a microkernel without vectors: long stretches of steps, whose operands lie at constant offsets
//! from a few pointers.

use indexmap::IndexSet;

use super::dots::{Dots, Factors};
use crate::backend::code::{Builder, Expr};

/// So many instructions make the loop's own four cost about 2%, in a kilobyte of code.
const INSTRUCTIONS_PER_ITERATION: usize = 256;
/// A tile of up to this many is written out.
const MOST_WITHOUT_A_LOOP: usize = 448;

/// What one dot product into each sum of a tile takes.
#[derive(Clone, Copy)]
pub struct StepSize {
    pub instructions: usize,
    pub weights: usize,
    /// How many weights a load can reach from one pointer.
    pub reach: usize,
}

/// Where the operands of one step are.
pub struct Operands {
    /// For each row, its inputs and what is known to divide their address.
    pub inputs: Vec<(Expr, usize)>,
    pub weights: Expr,
}

/// Has `step` write each step of a tile.
pub fn for_each_step(
    f: &mut Builder,
    dots: &Dots,
    factors: &Factors,
    size: StepSize,
    step: &dyn Fn(&mut Builder, Operands),
) {
    let (steps, runs) = (dots.run_steps(), dots.runs.count());
    let weights = f.mutable("w", dots.isa.pin(factors.weights.clone()));
    if runs * steps * size.instructions <= MOST_WITHOUT_A_LOOP {
        let mut cursor = Cursor::new(f, dots, size, factors.inputs, &0.into(), &weights);
        return (0..runs).for_each(|run| cursor.add_steps(f, dots.runs.offset_of(run), steps, step));
    }
    let most = INSTRUCTIONS_PER_ITERATION / size.instructions;
    // Steps that are left over have code of their own.
    let whole = (most * 2 / 3..=most * 4 / 3).rfind(|&count| steps.is_multiple_of(count));
    let iteration = whole.unwrap_or(steps / steps.div_ceil(most));
    f.repeat("run", runs, |f, run| {
        let start = f.bind("start", dots.runs.offset(&run));
        let mut cursor = Cursor::new(f, dots, size, factors.inputs, &start, &weights);
        for (iterations, count) in [(steps / iteration, iteration), (1, steps % iteration)] {
            f.repeat("k", if count == 0 { 0 } else { iterations }, |f, _| {
                cursor.add_steps(f, 0, count, step);
                cursor.advance(f, count);
            });
        }
    });
}

/// The pointers that move through a tile's operands.
struct Cursor<'a> {
    dots: &'a Dots<'a>,
    size: StepSize,
    weights: &'a Expr,
    /// The weights that have been read since their pointer last moved.
    passed: usize,
    /// Rows that are a constant apart share one.
    pointers: Vec<Expr>,
    rows: Vec<Expr>,
    /// Of each row. The pointers move by whole steps.
    alignments: Vec<usize>,
}

impl<'a> Cursor<'a> {
    fn new(
        f: &mut Builder,
        dots: &'a Dots,
        size: StepSize,
        inputs: &[Expr],
        start: &Expr,
        weights: &'a Expr,
    ) -> Self {
        let bases: IndexSet<&Expr> = inputs.iter().map(|input| input.split_offset().0).collect();
        let pointers: Vec<Expr> =
            bases.iter().map(|&base| f.mutable("x", dots.isa.pin(base + start))).collect();
        let row = |(base, offset)| {
            &pointers[bases.get_index_of(base).expect("every base is listed")] + Expr::index(offset)
        };
        let rows = inputs.iter().map(Expr::split_offset).map(row).collect();
        let alignments = inputs.iter().map(|input| f.alignment(&(input + start))).collect();
        Self { dots, size, weights, passed: 0, pointers, rows, alignments }
    }

    /// The inputs start `offset` past the pointers.
    fn add_steps(
        &mut self,
        f: &mut Builder,
        offset: i64,
        count: usize,
        step: &dyn Fn(&mut Builder, Operands),
    ) {
        let Dots { isa, product, tile, .. } = *self.dots;
        for index in 0..count {
            // Windows overlap, and a compiler that saw it would keep inputs on the stack to use them again.
            if tile.rows > 1 {
                self.pointers.iter().for_each(|pointer| f.set(pointer, isa.pin(pointer.clone())));
            }
            if self.passed + self.size.weights > self.size.reach {
                f.set(self.weights, isa.pin(self.weights + std::mem::take(&mut self.passed)));
            }
            let input = |(row, &alignment): (&Expr, &usize)| {
                let is_whole = offset % product.depth as i64 == 0;
                let at = row + Expr::index(offset + (index * product.depth) as i64);
                (at, if is_whole { alignment } else { product.input.bytes() })
            };
            let inputs = self.rows.iter().zip(&self.alignments).map(input).collect();
            step(f, Operands { inputs, weights: self.weights + self.passed });
            self.passed += self.size.weights;
        }
    }

    fn advance(&mut self, f: &mut Builder, steps: usize) {
        self.pointers.iter().for_each(|pointer| f.set(pointer, pointer + steps * self.dots.product.depth));
        f.set(self.weights, self.weights + std::mem::take(&mut self.passed));
    }
}
