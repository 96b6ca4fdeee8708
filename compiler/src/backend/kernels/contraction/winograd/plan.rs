//! Chooses the transforms of a convolution, and how many of its patches are worked on together.

use tosaka_ir::Scalar;

use super::Winograd;
use super::transform::Transform;
use crate::backend::kernels::WeightBounds;
use crate::backend::kernels::contraction::microkernel::{Dots, microkernel};
use crate::backend::kernels::contraction::shape::Contraction;
use crate::backend::kernels::contraction::tiling::Problem;
use crate::backend::target::Isa;
use crate::backend::view::Access;

/// Transformed bytes take up to eight times the memory. Past this size they are transformed as they are needed.
const MOST_WEIGHT_BYTES: usize = 1200 << 10;
/// Scratch memory may take this much, and half of what the input and the output take.
const FREE_SCRATCH_BYTES: usize = 60 << 10;
/// It may take this much where that saves storing transformed weights.
const LATE_SCRATCH_BYTES: usize = 704 << 10;
const MOST_BAND_ROWS: usize = 8;
const MOST_PATCHES: usize = 32;
/// Of reading what has left the first-level cache, whose size is this.
const CYCLES_PER_BYTE: f64 = 1.0 / 24.0;
const NEAR_BYTES: usize = 32 << 10;
/// Loading and storing one vector of a point, with its share of the addressing.
const MOVING_INSTRUCTIONS: f64 = 4.3;

impl Winograd {
    /// The best schedule, if the method applies. The work is to be shared by `parts` tasks.
    pub fn plan(
        isa: &'static dyn Isa,
        shape: &Contraction,
        weights: WeightBounds,
        parts: usize,
    ) -> Option<Self> {
        let transforms: &[Transform] = match (shape.input, weights.element) {
            (Scalar::I8 | Scalar::U8, Scalar::I8) => &[Transform::Four, Transform::Two],
            (Scalar::F32, Scalar::F32) => &[Transform::Two],
            _ => &[],
        };
        let greatest_input = if shape.input.is_float() { 0 } else { shape.input.max_int() + 1 };
        let plans = transforms.iter().filter_map(|transform| {
            let transforms = [transform.along(shape.window.rows)?, transform.along(shape.window.columns)?];
            let spare_bits = 31 - (transforms[0].scale() * transforms[1].scale()).trailing_zeros();
            let applies = transforms != [Transform::Identity; 2]
                && weights.greatest_total * greatest_input < 1 << spare_bits;
            applies.then(|| Self::plan_with(transforms, isa, shape, parts))?
        });
        plans.min_by(|a, b| a.cycles.total_cmp(&b.cycles))
    }

    fn plan_with(
        transforms: [Transform; 2],
        isa: &'static dyn Isa,
        shape: &Contraction,
        parts: usize,
    ) -> Option<Self> {
        let Contraction { window, channels, input, .. } = *shape;
        let (depth, pixels) = (window.channels, window.rows.output * window.columns.output);
        let lane = if input.is_float() { input } else { Scalar::I16 };
        let product = isa.product(lane, lane, shape.accumulator);
        let points = transforms[0].points() * transforms[1].points();
        let weight_bytes = points * depth * channels * lane.bytes();
        let is_late = !input.is_float() && weight_bytes > MOST_WEIGHT_BYTES;
        let room = if is_late { LATE_SCRATCH_BYTES } else { FREE_SCRATCH_BYTES * input.bytes().min(2) }
            + pixels * (depth + channels) * input.bytes() / 2;
        let down = window.rows.output.div_ceil(transforms[0].outputs());
        let across = window.columns.output.div_ceil(transforms[1].outputs());
        let per_vector = points as f64
            * (MOVING_INSTRUCTIONS + transforms[0].instructions() + transforms[1].instructions())
            * product.timing.simple;
        let fetching = weight_bytes as f64 * CYCLES_PER_BYTE;
        let weighing =
            if is_late { per_vector * (depth * channels / isa.lanes(lane)) as f64 / 2.0 } else { 0.0 };

        let schedules = (1..=MOST_PATCHES.min(down * across)).flat_map(|group| {
            let steps = depth.div_ceil(product.depth);
            let problem = Problem {
                shares_weights: false,
                widening: 0,
                rows: group,
                run: None,
                channels,
                steps,
                epilogue: 2,
            };
            let (tile, products) = microkernel(product).choose_tile(&problem, isa, product);
            // A line of patches may be as short as one, in which case a band needs as many lines as a group.
            let least = group.div_ceil(across);
            (least..=down.min(least.max(MOST_BAND_ROWS))).map(move |band| {
                let dots = Dots { isa, product, tile, runs: Access::default(), run_length: depth };
                let shares_channels = down / band < parts && channels >= parts * tile.channels;
                let mut plan = Self {
                    dots,
                    window,
                    input,
                    channels,
                    transforms,
                    band,
                    group,
                    is_late,
                    shares_channels,
                    cycles: 0.0,
                };
                let spreads = depth.div_ceil(isa.lanes(lane)) * if shares_channels { parts } else { 1 };
                let spilled = plan.group_bytes().saturating_sub(NEAR_BYTES) as f64 * CYCLES_PER_BYTE / 2.0;
                let per_group = (points as f64 * products).max(fetching)
                    + fetching / 4.0
                    + weighing
                    + spilled
                    + (group * (spreads + channels.div_ceil(isa.width()))) as f64 * per_vector;
                let bands = down.div_ceil(band).next_multiple_of(if shares_channels { 1 } else { parts });
                let staging = (plan.staged_length() * input.bytes()) as f64 * CYCLES_PER_BYTE;
                let per_band = (band * across).div_ceil(group) as f64 * per_group + staging;
                plan.cycles = (window.images.output * bands) as f64 * per_band;
                plan
            })
        });
        schedules
            .filter(|plan| {
                plan.staged_length() * input.bytes() + plan.group_bytes() + 2 * plan.late_length() <= room
            })
            .min_by(|a, b| a.cycles.total_cmp(&b.cycles))
    }
}
