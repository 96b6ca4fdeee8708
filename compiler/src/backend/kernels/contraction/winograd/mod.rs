//! A 3x3 convolution of bytes by Winograd's F(4x4, 3x3): 36 products of 16 bits in place of 144 of 8.
//!
//! The transforms are scaled to whole numbers, so the outputs come out 576 times too large, modulo 2^32.
//! A 9 can be divided out of that, and the 64 leaves 26 bits, which the weights show to be enough.

use std::array;

use num_integer::gcd;
use tosaka_ir::{Number, Scalar, Tensor};

use super::microkernel::microkernel;
use super::microkernel::{Dots, Factors};
use super::shape::Contraction;
use super::staging::{Encoding, Rows, stage_rows};
use super::tiling::Problem;
use super::weight_code::WeightCode;
use super::weights::{Weights, zero_points};
use crate::backend::code::{Binary, Builder, Expr};
use crate::backend::kernels::common::epilogue::Epilogue;
use crate::backend::kernels::common::step::combine;
use crate::backend::kernels::common::tile::{Span, Tile};
use crate::backend::kernels::common::window::Window;
use crate::backend::kernels::{Anchor, Kernel, WeightBounds};
use crate::backend::target::{Isa, Piece};
use crate::backend::view::Access;

/// Outputs along each side of a patch, and inputs.
const SIDE: usize = 4;
const REACH: usize = 6;
const POINTS: usize = REACH * REACH;
/// 24 times the textbook's, but for a 4 in the last row that is left to the outputs' transform.
const WEIGHT_TRANSFORM: [[i64; 3]; REACH] =
    [[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 6]];
const INVERSE_OF_NINE: i64 = 0x38E3_8E39;
const SUM_LIMIT: i64 = 1 << 25;
/// Transformed weights take eight times the memory, which past this size costs more than it gains.
const MOST_WEIGHT_BYTES: usize = 1200 << 10;
/// Scratch memory may take this much, and half of what the input and the output take.
const FREE_SCRATCH_BYTES: usize = 60 << 10;
/// Of reading weights that have left the first-level cache.
const CYCLES_PER_BYTE: f64 = 1.0 / 24.0;
/// Transforming one vector of a patch's inputs or outputs takes as long as this many simple instructions.
const TRANSFORM: f64 = 480.0;

pub struct Winograd {
    pub dots: Dots<'static>,
    window: Window,
    channels: usize,
    /// Rows of patches that are staged together.
    band: usize,
    /// Patches that are transformed together.
    group: usize,
    /// Without the epilogue.
    pub cycles: f64,
}

impl Winograd {
    /// The best schedule, if the method applies. The work is to be shared by `parts` tasks.
    pub fn plan(
        isa: &'static dyn Isa,
        shape: &Contraction,
        weights: WeightBounds,
        parts: usize,
    ) -> Option<Self> {
        let Contraction { window, channels, .. } = *shape;
        let Window { rows, columns, channels: depth, .. } = window;
        let weight_bytes = POINTS * depth * channels * 2;
        let applies = isa.width() > 1
            && [shape.input, weights.element] == [Scalar::I8; 2]
            && [rows, columns]
                .iter()
                .all(|axis| (axis.taps, axis.stride, axis.dilation) == (3, 1, 1) && axis.output >= SIDE)
            && weight_bytes <= MOST_WEIGHT_BYTES
            && weights.greatest_total * 255 < SUM_LIMIT;
        if !applies {
            return None;
        }
        let (product, across) =
            (isa.product(Scalar::I16, Scalar::I16, Scalar::I32), columns.output.div_ceil(SIDE));
        let room = FREE_SCRATCH_BYTES + rows.output * columns.output * (depth + channels) / 2;
        let vectors = depth.div_ceil(isa.lanes(Scalar::I16)) + channels.div_ceil(isa.width());
        let schedule = |(band, group): (usize, usize)| {
            let problem = Problem {
                shares_weights: false,
                widening: 0,
                rows: group,
                run: None,
                channels,
                steps: depth.div_ceil(product.depth),
                epilogue: 2,
            };
            let (tile, products) = microkernel(product).choose_tile(&problem, isa, product);
            let per_group = (POINTS as f64 * products).max(weight_bytes as f64 * CYCLES_PER_BYTE)
                + weight_bytes as f64 * CYCLES_PER_BYTE / 4.0
                + (group * vectors) as f64 * TRANSFORM * product.timing.simple;
            let bands = rows.output.div_ceil(band * SIDE).next_multiple_of(parts) * window.images.output;
            let cycles = (bands * (band * across).div_ceil(group)) as f64 * per_group;
            let dots = Dots { isa, product, tile, runs: Access::default(), run_length: depth };
            Self { dots, window, channels, band, group, cycles }
        };
        (1..=(rows.output / SIDE).min(8))
            .flat_map(|band| (1..=(band * across).min(32)).map(move |group| (band, group)))
            .map(schedule)
            .filter(|plan| {
                plan.staged_length() + plan.group * POINTS * (2 * plan.pitch() + 4 * plan.block()) <= room
            })
            .min_by(|a, b| a.cycles.total_cmp(&b.cycles))
    }

    pub fn build(&self, f: &mut Builder, kernel: &Kernel, anchor: &Anchor) {
        let (weights, [input_zp, _]) =
            (&Weights::of_constant(anchor), zero_points(&anchor.op).unwrap_or_default());
        let (Window { images, rows, columns, channels: depth }, isa) = (self.window, self.dots.isa);
        let encoding = Encoding::nearest(Scalar::I8, input_zp, Scalar::U8);
        let epilogue = Epilogue::new(f, isa, kernel, self.channels);
        let input = f.input(&anchor.operands[0].view);
        let packed = f.constant("weights", self.pack(weights));
        let initial = f.constant("bias", weights.initial_sums(encoding.zero, Scalar::I32));
        let staged = f.scratch("staged", Scalar::U8, self.staged_length());
        let points = f.scratch("points", Scalar::I16, self.group * POINTS * self.pitch());
        let products = f.scratch("products", Scalar::I32, self.group * POINTS * self.block());

        let (across, height) = (columns.output.div_ceil(SIDE), self.band * SIDE);
        let row_length = self.window.padded_width() * depth;
        // The row and column of a patch's first output. The last of a row moves back to end with the row.
        let corner = |f: &mut Builder, patch: Expr| {
            let patch = f.bind("patch", patch);
            [
                f.bind("y", &patch / across * SIDE),
                f.bind("x", (&patch % across * SIDE).min(columns.output - SIDE)),
            ]
        };
        f.repeat("n", images.output, |f, image| {
            let source = f.bind("image", &input + &image * Expr::index(images.pitch));
            f.share_cover("top", rows.output, height, |f, top| {
                let band = Rows { first: top.clone(), count: (height + 2).into(), least: height + 2 };
                stage_rows(f, isa, &self.window, encoding, [&staged, &source], band);
                f.cover("first", self.band * across, self.group, |f, first| {
                    f.repeat("p", self.group, |f, patch| {
                        let [y, x] = corner(f, &first + &patch);
                        let from = f.bind("from", &staged + (y * row_length + x * depth));
                        let to = f.bind("to", &points + patch * (POINTS * self.pitch()));
                        self.transform_inputs(f, &from, &to);
                    });
                    f.cover("c", self.channels, self.dots.tile.channels, |f, channel| {
                        let panel = f.bind(
                            "panel",
                            &packed + microkernel(self.dots.product).panel(&self.dots, &channel) * POINTS,
                        );
                        self.multiply(f, [&points, &panel, &products]);
                        f.repeat("p", self.group, |f, patch| {
                            let [y, x] = corner(f, &first + &patch);
                            let pixel =
                                f.bind("pixel", (&image * rows.output + &top + y) * columns.output + x);
                            let from = f.bind("from", &products + patch * (POINTS * self.block()));
                            self.finish(f, &epilogue, [&from, &initial], &pixel, &channel);
                        });
                    });
                });
            });
        });
    }

    fn transform_inputs(&self, f: &mut Builder, from: &Expr, to: &Expr) {
        let (isa, depth) = (self.dots.isa, self.window.channels);
        let count = isa.lanes(Scalar::I16).min(depth);
        f.cover("c", depth, count, |f, channel| {
            let (from, to) = (f.bind("from", from + &channel), f.bind("to", to + &channel));
            let rows: [[Expr; REACH]; REACH] = array::from_fn(|y| {
                let row = array::from_fn(|x| {
                    let value =
                        isa.load(f, &from + (y * self.window.padded_width() + x) * depth, count, Scalar::I16);
                    f.bind("v", value)
                });
                Lanes { f, isa }.spread(row)
            });
            let columns = (0..REACH).map(|x| rows.each_ref().map(|row| row[x].clone()));
            for (x, column) in columns.enumerate() {
                for (y, value) in (Lanes { f, isa }).spread(column).into_iter().enumerate() {
                    isa.store(f, Piece { pointer: &to + (y * REACH + x) * self.pitch(), count, value });
                }
            }
        });
    }

    /// One matrix product for each point: of the group's patches by one block of channels.
    fn multiply(&self, f: &mut Builder, [points, panel, products]: [&Expr; 3]) {
        let Dots { isa, tile, .. } = self.dots;
        let (vectors, weight_step) = (self.block() / isa.width(), self.dots.step_length());
        f.repeat("point", POINTS, |f, point| {
            let weights = f.bind("w", panel + &point * (self.dots.steps() * weight_step));
            f.cover("p", self.group, tile.rows, |f, patch| {
                let first = f.bind("first", patch * POINTS + point);
                let (from, to) = (
                    f.bind("x", points + &first * self.pitch()),
                    f.bind("to", products + first * self.block()),
                );
                let step = POINTS * self.pitch();
                let inputs: Vec<Expr> = (0..tile.rows).map(|row| &from + row * step).collect();
                let sums: Vec<Expr> =
                    (0..tile.rows * vectors).map(|_| f.mutable("sum", isa.splat(Expr::i32(0)))).collect();
                let factors = Factors {
                    inputs: &inputs,
                    input_step: step as i64,
                    weights: &weights,
                    weight_step,
                    code: WeightCode::Plain,
                };
                self.dots.accumulate(f, &sums, &factors);
                for (index, value) in sums.into_iter().enumerate() {
                    let pointer =
                        &to + (index / vectors * POINTS * self.block() + index % vectors * isa.width());
                    isa.store(f, Piece { pointer, count: isa.width(), value });
                }
            });
        });
    }

    /// Turns one patch's products into its outputs. The columns' results go back to memory, to keep the code short.
    fn finish(
        &self,
        f: &mut Builder,
        epilogue: &Epilogue,
        [products, initial]: [&Expr; 2],
        pixel: &Expr,
        channel: &Expr,
    ) {
        let (isa, block, width) = (self.dots.isa, self.block(), self.window.columns.output);
        let gather = |f: &mut Builder, first: &Expr, distance: usize| {
            let line = array::from_fn(|index| {
                let value = isa.load(f, first + index * distance, isa.width(), Scalar::I32);
                f.bind("v", value)
            });
            Lanes { f, isa }.gather(line)
        };
        f.range("i", 0, REACH * block, isa.width(), |f, index| {
            let first = f.bind("at", products + index);
            for (y, value) in gather(f, &first, REACH * block).into_iter().enumerate() {
                isa.store(f, Piece { pointer: &first + y * REACH * block, count: isa.width(), value });
            }
        });
        let size = self.dots.tile.channels.min(isa.width());
        f.cover("c", self.dots.tile.channels, size, |f, lane| {
            let start = f.bind("c", channel + &lane);
            let bias = isa.load(f, initial + &start, size, Scalar::I32);
            let bias = f.bind("bias", bias);
            f.repeat("y", SIDE, |f, y| {
                let first = f.bind("at", products + (&y * (REACH * block) + &lane));
                let sums = gather(f, &first, block).map(|scaled| {
                    let times_64 = combine(isa, Binary::Mul, scaled, isa.splat(Expr::i32(INVERSE_OF_NINE)));
                    f.bind(
                        "sum",
                        combine(isa, Binary::Add, isa.shift(Binary::Shr, times_64, 6), bias.clone()),
                    )
                });
                let rows = Span {
                    start: f.bind("pixel", pixel + y * width),
                    count: SIDE,
                    alignment: gcd(SIDE, width),
                };
                let alignment = gcd(size, gcd(self.dots.tile.channels, self.channels));
                epilogue.store(f, &Tile { rows, channels: Span { start, count: size, alignment } }, &sums);
            });
        });
    }

    fn pack(&self, weights: &Weights) -> Tensor {
        let depth = self.window.channels;
        let all_points = Dots { runs: Access::contiguous(POINTS), ..self.dots };
        all_points.pack(self.channels, Scalar::I16, |channel, index| {
            let (point, input) = (index / depth, index % depth);
            let term = |tap: usize| {
                let factor =
                    WEIGHT_TRANSFORM[point / REACH][tap / 3] * WEIGHT_TRANSFORM[point % REACH][tap % 3];
                factor * weights.get(channel, tap * depth + input).to_i64()
            };
            Number::Int((0..9).map(term).sum())
        })
    }

    fn staged_length(&self) -> usize {
        (self.band * SIDE + 2) * self.window.padded_width() * self.window.channels
    }

    /// Between the transformed inputs of neighbouring points.
    fn pitch(&self) -> usize {
        self.window.channels.next_multiple_of(self.dots.isa.lanes(Scalar::I16))
    }

    /// Between the products of neighbouring points.
    fn block(&self) -> usize {
        self.dots.tile.channels.next_multiple_of(self.dots.isa.width())
    }
}

/// Arithmetic on whole vectors.
struct Lanes<'a> {
    f: &'a mut Builder,
    isa: &'a dyn Isa,
}

impl Lanes<'_> {
    /// The inputs' transform along one line.
    fn spread(&mut self, [a, b, c, d, e, g]: [Expr; REACH]) -> [Expr; REACH] {
        let (even, odd) = (self.sub(&e, &c, 0), self.sub(&d, &b, 0));
        let (first, last) = (self.sub(&a, &c, 0), self.sub(&g, &d, 0));
        let (far_even, far_odd) = (self.sub(&e, &c, 2), self.sub(&d, &b, 2));
        [
            self.add(&even, &first, 2),
            self.add(&far_even, &far_odd, 0),
            self.sub(&far_even, &far_odd, 0),
            self.add(&even, &odd, 1),
            self.sub(&even, &odd, 1),
            self.sub(&last, &odd, 2),
        ]
    }

    /// The outputs' transform along one line.
    fn gather(&mut self, [a, b, c, d, e, g]: [Expr; REACH]) -> [Expr; SIDE] {
        let (near_sum, near_difference) = (self.add(&b, &c, 0), self.sub(&b, &c, 0));
        let (far_sum, far_difference) = (self.add(&d, &e, 0), self.sub(&d, &e, 0));
        let (first, last) = (self.add(&a, &near_sum, 0), self.add(&g, &far_difference, 1));
        [
            self.add(&first, &far_sum, 0),
            self.add(&near_difference, &far_difference, 1),
            self.add(&near_sum, &far_sum, 2),
            self.add(&near_difference, &last, 2),
        ]
    }

    /// `a + (b << shift)`.
    fn add(&mut self, a: &Expr, b: &Expr, shift: i64) -> Expr {
        self.combine(Binary::Add, a, b, shift)
    }

    fn sub(&mut self, a: &Expr, b: &Expr, shift: i64) -> Expr {
        self.combine(Binary::Sub, a, b, shift)
    }

    fn combine(&mut self, op: Binary, a: &Expr, b: &Expr, shift: i64) -> Expr {
        let b = if shift == 0 { b.clone() } else { self.isa.shift(Binary::Shl, b.clone(), shift) };
        self.f.bind("v", combine(self.isa, op, a.clone(), b))
    }
}
