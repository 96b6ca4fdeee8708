//! The one choice of how a contraction is computed. Pricing, splitting between threads, the search for less RAM and
//! the writing of code all take it from here, so that none can disagree with another.

use tosaka_ir::Scalar;

use super::depthwise::{Sliding, Staged};
use super::gemm::Gemm;
use super::input_layout::Inputs;
use super::microkernel::{stack_weights, with_signed_weights};
use super::shape::{Contraction, Kind};
use super::staging::{Encoding, WORD};
use super::tiling::TileShape;
use super::wide_sums::GREATEST_SAFE_WEIGHT;
use super::winograd::Winograd;
use crate::backend::code::Budget;
use crate::backend::kernels::common::rates::{KERNEL_CYCLES, Rates};
use crate::backend::kernels::{Narrow, WeightBounds};
use crate::backend::target::{DotForm, Isa, Product, SAFE_WEIGHT_PAIR};

/// A method that takes more memory for its weights must promise at least this gain.
const LEAST_GAIN: f64 = 1.12;
/// And one that takes more code.
const LEAST_GAIN_FOR_CODE: f64 = 1.1;
/// Where the number of pixels may not decide, a layer with so many weights takes the matrix unit.
const LEAST_MATRIX_WEIGHTS: usize = 4096;
/// Likewise, a layer with so many channels in and out sets its outliers apart.
const LEAST_OUTLIER_CHANNELS: usize = 64;
/// With one pixel and more weights than this, a layer waits for them whatever its products take.
const MOST_NEAR_WEIGHTS: usize = 128 << 10;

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
        Kind::Matmul { element, zero_point } => packing(shape, (element, zero_point), isa, budget),
        Kind::Irregular => Method::Naive,
    };
    let finishing_one_by_one = (shape.outputs() * (shape.epilogue + 8)) as f64 * rates.instruction;
    let weights = shape.depth * shape.channels;
    let multiplying = |gemm: &Gemm| {
        gemm.estimate(rates)
            + if gemm.dots.isa.width() > finishing.width() { finishing_one_by_one } else { 0.0 }
    };
    let loops = match &method {
        Method::Naive => {
            // Finding a tap and testing it against the edges takes about as long as two products.
            let iterations = shape.depth + 2 * shape.depth / shape.window.channels;
            shape.outputs() as f64 * iterations as f64 * rates.scalar_iteration + finishing_one_by_one
        }
        Method::Gemm { gemm, .. } => multiplying(gemm),
        Method::PackingGemm(gemm) => {
            let each = if gemm.dots.isa.width() > 1 { 4.0 * rates.byte } else { rates.scalar_iteration };
            multiplying(gemm) + (shape.window.images.output * weights) as f64 * each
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
    // Integer sums stay in vectors even if what follows them cannot. Large weights take two passes, and so twice the code.
    let is_safe = weights.greatest <= GREATEST_SAFE_WEIGHT || budget.has_ample_memory();
    // So do floats whose formula must not flush subnormals.
    let would_flush = (stored, accumulator) == (Scalar::F32, Scalar::F32) && !isa.has_float_lanes();
    let in_vectors = accumulator == Scalar::I32 || would_flush || (!accumulator.is_float() && is_safe);
    let isa = if in_vectors { isa } else { finishing };
    let product = match finishing.width() < isa.width() {
        true => isa.product(stored, weights.element, if would_flush { accumulator } else { Scalar::I32 }),
        false if accumulator == Scalar::I32 => isa.dense_product(stored, weights.element, accumulator),
        false => isa.product(stored, weights.element, accumulator),
    };
    let narrow = weights
        .narrow
        .filter(|&narrow| narrow == Narrow::Nibbles { by_type: true } || !budget.has_ample_memory());
    let product = match narrow {
        Some(_) => with_signed_weights(product),
        None => stack_weights(product, stored, shape.depth, weights),
    };

    let is_of_bytes = (stored, weights.element, accumulator) == (Scalar::I8, Scalar::I8, Scalar::I32);
    let saturating = isa.saturating_products().filter(|_| is_of_bytes).map(|it| it.saturating_product());
    let never_saturates = weights.greatest_pair <= SAFE_WEIGHT_PAIR;
    let product = saturating.filter(|_| never_saturates).unwrap_or(product);

    let new_gemm = |pixels: usize, product: Product, has_outliers: bool| {
        let encoding = Encoding::nearest(stored, shape.input_zp, product.input);
        let inputs = Inputs { window: window.folded(pixels), stored, encoding, has_outliers };
        Gemm::new(isa, budget, product, inputs, pixels * shape.channels, shape, narrow)
    };
    let plan = |pixels: usize, product: Product| (pixels, new_gemm(pixels, product, false));
    let may_grow = finishing.width() > 1 && budget.has_ample_memory() && narrow.is_none();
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
    let pays = |other: &Gemm| match budget.shares_weights {
        true => shape.depth.min(shape.channels) >= LEAST_OUTLIER_CHANNELS,
        false if shape.pixels() == 1 && shape.depth * shape.channels > MOST_NEAR_WEIGHTS => false,
        false => other.cycles * LEAST_GAIN_FOR_CODE < gemm.cycles,
    };
    let has_outliers =
        may_grow && !never_saturates && window.is_pointwise() && shape.depth.is_multiple_of(WORD);
    if let Some(gemm) =
        saturating.filter(|_| has_outliers).map(|product| new_gemm(1, product, true)).filter(pays)
    {
        return Method::Gemm { pixels: 1, gemm };
    }

    let epilogue = epilogue_cycles(shape, isa, gemm.dots.product.timing.simple);
    let winograd =
        |parts| Winograd::plan(isa, shape, weights, parts).filter(|_| may_grow && !budget.shares_weights);
    let chosen = match budget.parts {
        // The methods round floats differently, and results must not depend on the number of tasks.
        parts @ 2.. if stored.is_float() => {
            let alone = dense(shape, weights, isa, Budget { parts: 1, ..budget });
            if let Method::Winograd(alone) = alone { winograd(parts).or(Some(alone)) } else { None }
        }
        parts => winograd(parts).filter(|winograd| (winograd.cycles + epilogue) * LEAST_GAIN < gemm.cycles),
    };
    chosen.map_or(Method::Gemm { pixels, gemm }, Method::Winograd)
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
    let staged = shape.foldings.iter().map(|&fold| Staged::new(isa, budget, product, shape, fold));
    Method::DepthwiseStaged(staged.min_by_key(|staged| staged.cost).expect("pixels can be taken one by one"))
}

/// The right side has this `element` and `zero_point`.
fn packing(
    shape: &Contraction,
    (element, zero_point): (Scalar, i64),
    isa: &'static dyn Isa,
    budget: Budget,
) -> Method {
    let (&Contraction { window, input: stored, .. }, finishing) = (shape, shape.finishing(isa));
    let isa = if budget.has_ample_memory() && !stored.is_float() { isa } else { finishing };
    let accumulator = if finishing.width() < isa.width() { Scalar::I32 } else { shape.accumulator };
    let of_bytes = isa.product(Scalar::I8, Scalar::I8, Scalar::I32);
    let in_bytes = [stored, element, of_bytes.weight] == [Scalar::I8; 3]
        && of_bytes.depth > 1
        && finishing.width() > 1
        && (zero_point == 0 || shape.depth.is_multiple_of(of_bytes.depth));
    let (product, encoding) = if in_bytes {
        (of_bytes, Encoding::nearest(stored, shape.input_zp, of_bytes.input))
    } else {
        // Bytes without their zero points need 16 bits.
        let centred = if stored.is_float() { stored } else { Scalar::I16 };
        let product = isa.product(centred, centred, accumulator);
        (product, Encoding::centred(shape.input_zp, product.input))
    };
    let inputs = Inputs { window, stored, encoding, has_outliers: false };
    Method::PackingGemm(Gemm::new(isa, budget, product, inputs, shape.channels, shape, None))
}

impl Schedule {
    /// As the manual calls it.
    pub fn method(&self) -> &'static str {
        match &self.method {
            Method::Naive => "naive",
            Method::Gemm { gemm, .. } if gemm.dots.product.form == DotForm::Matrices => "matrix-unit",
            Method::Gemm { gemm, .. } if gemm.inputs.has_outliers => "outlier-gemm",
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
