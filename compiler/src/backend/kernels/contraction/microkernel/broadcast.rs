//! The microkernel that broadcasts a few inputs against vectors of channels.

use tosaka_ir::{Scalar, Tensor};

use super::dots::Dots;
use super::interface::{Microkernel, TileJob, WeightAt};
use crate::backend::code::Builder;
use crate::backend::kernels::contraction::sums::start_sums;
use crate::backend::kernels::contraction::tiling::{
    Problem, StepCost, TileShape, choose_tile, choose_tile_by,
};
use crate::backend::target::{Isa, Product};

pub struct Broadcast;

impl Microkernel for Broadcast {
    fn choose_tile(&self, problem: &Problem, isa: &dyn Isa, product: Product) -> (TileShape, f64) {
        if !isa.loads_first() {
            return choose_tile(problem, isa.width(), product.timing);
        }
        choose_tile_by(problem, isa.width(), product.timing, &|rows, vectors| {
            let (dots, loads) = (rows * vectors, rows + vectors * (1 + problem.widening));
            (dots + rows + vectors < product.timing.registers)
                .then_some(StepCost { dots: dots as f64, loads: loads as f64 })
        })
    }

    fn pack(&self, dots: &Dots, channels: usize, element: Scalar, weight: WeightAt) -> Tensor {
        dots.pack(channels, element, weight)
    }

    fn panel_length(&self, dots: &Dots) -> usize {
        dots.steps() * dots.step_length()
    }

    fn compute(&self, f: &mut Builder, dots: &Dots, job: TileJob) {
        let TileJob { tile, factors, initial, epilogue } = job;
        let sums = start_sums(f, dots.isa, dots.product, tile, initial);
        dots.accumulate(f, &sums, factors);
        epilogue.store(f, tile, &sums);
    }
}
