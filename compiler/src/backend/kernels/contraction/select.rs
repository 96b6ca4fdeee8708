//! The one choice of how a contraction is computed. Pricing, splitting between threads, the search for less RAM and
//! the writing of code all take it from here, so that none can disagree with another.

use tosaka_ir::Scalar;

use super::depthwise::{Sliding, Staged};
use super::gemm::Gemm;
use super::input_layout::Inputs;
use super::microkernel::{GREATEST_SAFE_WEIGHT, stack_weights};
use super::shape::{Contraction, Kind};
use super::staging::Encoding;
use super::tiling::TileShape;
use super::winograd::Winograd;
use crate::backend::code::Budget;
use crate::backend::kernels::common::rates::{KERNEL_CYCLES, Rates};
use crate::backend::kernels::{Narrow, WeightBounds};
use crate::backend::target::{DotForm, Isa, Product};

/// A method that takes more memory for its weights must promise at least this gain.
const LEAST_GAIN: f64 = 1.12;
/// Where the number of pixels may not decide, a layer with so many weights takes the matrix unit.
const LEAST_MATRIX_WEIGHTS: usize = 4096;

pub struct Schedule {
    pub(super) method: Method,
    /// The estimate for all tasks together.
    pub cycles: f64,
}

pub(super) enum Method {
    /// The loops of the definition.
    Naive,
    /// With so many neighbouring pixels taken as one.
    Gemm {
        pixels: usize,
        gemm: Gemm,
    },
    /// The same loops, after packing the right side at run time.
    PackingGemm(Gemm),
    Winograd(Winograd),
    DepthwiseStaged(Staged),
    DepthwiseSliding(Sliding),
}

pub fn select(shape: &Contraction, isa: &'static dyn Isa, budget: Budget) -> Schedule {
    let (rates, finishing) = (Rates::of(isa), shape.finishing(isa));
    let method = match shape.kind {
        Kind::Dense(weights) => dense(shape, weights, isa, budget),
        Kind::Depthwise(weights) => depthwise(shape, weights, finishing, budget),
        Kind::Matmul(_) => packing(shape, finishing, budget),
        Kind::Irregular => Method::Naive,
    };
    let finishing_one_by_one = (shape.outputs() * (shape.epilogue + 8)) as f64 * rates.instruction;
    let weights = shape.depth * shape.channels;
    let loops = match &method {
        Method::Naive => {
            // Finding a tap and testing it against the edges takes about as long as two products.
            let iterations = shape.depth + 2 * shape.depth / shape.window.channels;
            shape.outputs() as f64 * iterations as f64 * rates.scalar_iteration + finishing_one_by_one
        }
        Method::Gemm { gemm, .. } if gemm.dots.isa.width() > finishing.width() => {
            gemm.estimate(rates) + finishing_one_by_one
        }
        Method::Gemm { gemm, .. } => gemm.estimate(rates),
        Method::PackingGemm(gemm) => {
            let each = if finishing.width() > 1 { 4.0 * rates.byte } else { rates.scalar_iteration };
            gemm.estimate(rates) + (shape.window.images.output * weights) as f64 * each
        }
        Method::Winograd(winograd) => winograd.cycles + epilogue_cycles(shape, isa, rates.instruction),
        Method::DepthwiseStaged(staged) => staged.estimate(shape.epilogue, rates),
        Method::DepthwiseSliding(sliding) => sliding.estimate(shape.epilogue, rates),
    };
    let waiting = rates.waiting_for(weights + shape.outputs() * shape.output_bytes);
    Schedule { method, cycles: KERNEL_CYCLES + loops + waiting }
}

fn dense(shape: &Contraction, weights: WeightBounds, isa: &'static dyn Isa, budget: Budget) -> Method {
    let (&Contraction { window, input: stored, accumulator, .. }, finishing) = (shape, shape.finishing(isa));
    // Integer sums stay in vectors even if what follows them cannot, unless a few terms overflow a lane.
    let in_vectors =
        accumulator == Scalar::I32 || (!accumulator.is_float() && weights.greatest <= GREATEST_SAFE_WEIGHT);
    let isa = if in_vectors { isa } else { finishing };
    let product = match finishing.width() < isa.width() {
        true => isa.product(stored, weights.element, Scalar::I32),
        false if accumulator == Scalar::I32 => isa.dense_product(stored, weights.element, accumulator),
        false => isa.product(stored, weights.element, accumulator),
    };
    let narrow = weights
        .narrow
        .filter(|&narrow| narrow == Narrow::Nibbles { by_type: true } || !budget.has_ample_memory());
    let product =
        if narrow.is_some() { product } else { stack_weights(product, stored, shape.depth, weights) };

    let plan = |pixels: usize, product: Product| {
        let encoding = Encoding::nearest(stored, shape.input_zp, product.input);
        let inputs = Inputs { window: window.folded(pixels), stored, encoding };
        (pixels, Gemm::new(isa, budget, product, inputs, pixels * shape.channels, shape.epilogue, narrow))
    };
    let may_grow = finishing.width() > 1 && budget.has_ample_memory() && narrow.is_none();
    let is_of_bytes = (stored, weights.element, accumulator) == (Scalar::I8, Scalar::I8, Scalar::I32);
    let unit = isa.matrix_unit().filter(|_| is_of_bytes && may_grow);
    let in_matrix_unit =
        |&pixels: &usize| Some(plan(pixels, unit?.product(window.folded(pixels).staged_run())));
    let foldings = if budget.shares_weights { &[1] } else { &shape.foldings[..] };
    let gains = |other: &Gemm, best: &Gemm| match budget.shares_weights {
        true => shape.depth * shape.channels >= LEAST_MATRIX_WEIGHTS,
        false => other.cycles * LEAST_GAIN < best.cycles,
    };
    let (pixels, gemm) = (foldings.iter().map(|&pixels| plan(pixels, product)))
        .chain(foldings.iter().filter_map(in_matrix_unit))
        .reduce(|best, other| if gains(&other.1, &best.1) { other } else { best })
        .expect("pixels can be taken one by one");

    let epilogue = epilogue_cycles(shape, isa, gemm.dots.product.timing.simple);
    let winograd = (may_grow && !budget.shares_weights)
        .then(|| Winograd::plan(isa, shape, weights, budget.tasks))
        .flatten();
    match winograd.filter(|winograd| (winograd.cycles + epilogue) * LEAST_GAIN < gemm.cycles) {
        Some(winograd) => Method::Winograd(winograd),
        None => Method::Gemm { pixels, gemm },
    }
}

fn epilogue_cycles(shape: &Contraction, isa: &dyn Isa, instruction: f64) -> f64 {
    (shape.pixels() * shape.channels.div_ceil(isa.width()) * shape.epilogue) as f64 * instruction
}

fn depthwise(shape: &Contraction, weights: WeightBounds, isa: &'static dyn Isa, budget: Budget) -> Method {
    let product = isa.product(shape.input, weights.element, shape.accumulator);
    if !budget.has_ample_memory()
        && let Some(sliding) = Sliding::plan(isa, product, shape.window, shape.input_zp)
    {
        return Method::DepthwiseSliding(sliding);
    }
    let staged = shape.foldings.iter().map(|&fold| Staged::new(isa, budget, product, shape.window, fold));
    Method::DepthwiseStaged(staged.min_by_key(|staged| staged.cost).expect("pixels can be taken one by one"))
}

fn packing(shape: &Contraction, isa: &'static dyn Isa, budget: Budget) -> Method {
    // Bytes without their zero points need 16 bits.
    let centred = if shape.input.is_float() { shape.input } else { Scalar::I16 };
    let product = isa.product(centred, centred, shape.accumulator);
    let encoding = Encoding::centred(shape.input_zp, product.input);
    let inputs = Inputs { window: shape.window, stored: shape.input, encoding };
    Method::PackingGemm(Gemm::new(isa, budget, product, inputs, shape.channels, shape.epilogue, None))
}

impl Schedule {
    /// As the manual calls it.
    pub fn method(&self) -> &'static str {
        match &self.method {
            Method::Naive => "naive",
            Method::Gemm { gemm, .. } if gemm.dots.product.form == DotForm::Matrices => "matrix-unit",
            Method::Gemm { pixels: 1, .. } => "gemm",
            Method::Gemm { .. } => "folded-gemm",
            Method::PackingGemm(_) => "packing-gemm",
            Method::Winograd(_) => "winograd",
            Method::DepthwiseStaged(_) => "depthwise-staged",
            Method::DepthwiseSliding(_) => "depthwise-sliding",
        }
    }

    /// The pixels and the channels whose sums are in registers together.
    pub fn tile(&self) -> [usize; 2] {
        let TileShape { rows, channels } = match &self.method {
            Method::Naive => TileShape { rows: 1, channels: 1 },
            Method::Gemm { gemm, .. } | Method::PackingGemm(gemm) => gemm.dots.tile,
            Method::Winograd(winograd) => winograd.dots.tile,
            Method::DepthwiseStaged(staged) => staged.tile(),
            Method::DepthwiseSliding(sliding) => sliding.tile(),
        };
        [rows, channels]
    }
}
