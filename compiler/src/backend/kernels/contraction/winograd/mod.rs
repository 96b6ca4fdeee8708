//! Convolutions with three taps along either axis, by Winograd's method. F(4x4, 3x3) has 36 products in place of 144.
//!
//! Bytes are multiplied in 16 bits, and their outputs come out some times too large, modulo 2^32. The odd part of that
//! factor can be divided out. The rest leaves fewer bits, which the weights show to be enough.

mod plan;
mod transform;

use num_integer::{Integer, gcd};
use tosaka_ir::{Number, Scalar, Tensor};
use transform::{Lanes, Transform};

use super::microkernel::{Dots, Factors};
use super::staging::{Encoding, Rows, stage_rows};
use super::sums::absorb_addend;
use super::weight_code::WeightCode;
use super::weights::{Weights, zero_points};
use crate::backend::code::{Binary, Builder, Expr};
use crate::backend::kernels::common::epilogue::Epilogue;
use crate::backend::kernels::common::step::combine;
use crate::backend::kernels::common::tile::{Span, Tile, block_index};
use crate::backend::kernels::common::window::Window;
use crate::backend::kernels::{Anchor, Kernel};
use crate::backend::target::Piece;
use crate::backend::view::{ALIGNMENT, Access};

/// Rows that are a multiple of this apart would crowd a few sets of a cache.
const CROWDING_BYTES: usize = 512;

pub struct Winograd {
    pub dots: Dots<'static>,
    window: Window,
    input: Scalar,
    channels: usize,
    /// Down the rows, and along them.
    transforms: [Transform; 2],
    /// Lines of patches that are staged together.
    band: usize,
    /// Patches that are transformed together.
    group: usize,
    /// Whether the weights are stored as they are, and transformed a panel at a time.
    is_late: bool,
    /// Whether tasks share the channels, and not the bands.
    shares_channels: bool,
    /// Without the epilogue.
    pub cycles: f64,
}

impl Winograd {
    pub fn build(&self, f: &mut Builder, kernel: &Kernel, anchor: &Anchor) {
        let (weights, [input_zp, _]) =
            (&Weights::of_constant(anchor), zero_points(&anchor.op).unwrap_or_default());
        let (Window { images, rows, columns, channels: depth }, Dots { isa, product, tile, .. }) =
            (self.window, &self.dots);
        let (isa, [height, width]) = (*isa, self.transforms.map(Transform::outputs));
        let encoding = Encoding { element: self.input, offset: 0, zero: input_zp };
        let (kernel, initial) =
            absorb_addend(kernel, isa, weights.initial_sums(input_zp, product.accumulator));
        let epilogue = Epilogue::new(f, isa, &kernel, self.channels);
        let input = f.input(&anchor.operands[0].view);
        let (packed, initial) = (f.constant("weights", self.pack(weights)), f.constant("bias", initial));
        let staged = f.scratch("staged", self.input, self.staged_length());
        let points = f.scratch("points", product.input, self.group * self.points() * self.pitch());
        let products = f.scratch("products", product.accumulator, self.group * self.points() * self.block());
        let late = f.scratch("panel", product.weight, self.late_length());

        let (down, across) = (rows.output.div_ceil(height), columns.output.div_ceil(width));
        // The row and column of a patch's first output. The last of a line moves back to end with the line.
        let corner = |f: &mut Builder, patch: Expr| {
            let patch = f.bind("patch", patch);
            [
                f.bind("y", &patch / across * height),
                f.bind("x", (&patch % across * width).min(columns.output - width)),
            ]
        };
        let cover = |f: &mut Builder,
                     is_shared,
                     name,
                     total: usize,
                     size,
                     body: &dyn Fn(&mut Builder, Expr)| {
            if is_shared { f.share_cover(name, total, size, body) } else { f.cover(name, total, size, body) }
        };
        f.repeat("n", images.output, |f, image| {
            let source = f.bind("image", &input + &image * Expr::index(images.pitch));
            cover(f, !self.shares_channels, "line", down, self.band, &|f, line| {
                let top = f.bind("top", line * height);
                let band = self.stage(f, encoding, [&staged, &source], &top);
                f.cover("first", self.band * across, self.group, |f, first| {
                    f.repeat("p", self.group, |f, patch| {
                        let [y, x] = corner(f, &first + &patch);
                        let from = f.bind("from", &band + (y * self.row_length() + x * depth));
                        let to = f.bind("to", &points + patch * (self.points() * self.pitch()));
                        self.transform_inputs(f, &from, &to);
                    });
                    cover(f, self.shares_channels, "c", self.channels, tile.channels, &|f, channel| {
                        let panel = self.panel(f, [&packed, &late], &channel);
                        self.multiply(f, [&points, &panel, &products]);
                        f.repeat("p", self.group, |f, patch| {
                            let [y, x] = corner(f, &first + &patch);
                            let y = f.bind("y", &top + y);
                            let pixel = f.bind("pixel", (&image * rows.output + &y) * columns.output + x);
                            // The last line of patches may reach below the image.
                            let lines = match rows.output % height {
                                0 => height.into(),
                                _ => (Expr::from(rows.output) - y).min(height),
                            };
                            let from = f.bind("from", &products + patch * (self.points() * self.block()));
                            self.finish(f, &epilogue, [&from, &initial], (&pixel, lines), &channel);
                        });
                    });
                });
            });
        });
    }

    /// The first input of the band whose outputs start at row `top`.
    fn stage(&self, f: &mut Builder, encoding: Encoding, [staged, image]: [&Expr; 2], top: &Expr) -> Expr {
        let Some(window) = self.staged_window() else {
            return f.bind("band", image + top * self.row_length());
        };
        let count = window.rows.reach(self.band * self.transforms[0].outputs());
        let rows = Rows { first: top.clone(), count: count.into(), least: count };
        stage_rows(f, self.dots.isa, &window, encoding, [staged, image], rows);
        staged.clone()
    }

    fn transform_inputs(&self, f: &mut Builder, from: &Expr, to: &Expr) {
        let (isa, lane, depth) = (self.dots.isa, self.dots.product.input, self.window.channels);
        let count = isa.lanes(lane).min(depth);
        f.cover("c", depth, count, |f, channel| {
            let (from, to) = (f.bind("from", from + &channel), f.bind("to", to + &channel));
            let input =
                |f: &mut Builder, y, x| isa.load(f, &from + (y * self.row_length() + x * depth), count, lane);
            let sides = self.transforms.map(Transform::points);
            self.to_points(
                f,
                (sides, &input),
                &|lanes, _, line| lanes.spread(line),
                (&to, self.pitch(), count),
            );
        });
    }

    /// The transformed weights of the block that starts at `channel`.
    fn panel(&self, f: &mut Builder, [packed, late]: [&Expr; 2], channel: &Expr) -> Expr {
        let (Dots { isa, product, tile, .. }, taps) = (&self.dots, self.transforms.map(Transform::taps));
        let (length, lanes) = (self.dots.steps() * self.dots.step_length(), isa.lanes(product.weight));
        let parts = if self.is_late { taps[0] * taps[1] } else { self.points() };
        let stored = f.bind("panel", packed + block_index(channel, tile.channels) * (parts * length));
        if !self.is_late {
            return stored;
        }
        f.cover("i", length, lanes, |f, at| {
            let (from, to) = (f.bind("from", stored + &at), f.bind("to", late + at));
            let weight = |f: &mut Builder, y, x| {
                isa.load(f, &from + (y * taps[1] + x) * length, lanes, product.weight)
            };
            let weigh = |lanes: &mut Lanes, transform, line: &[Expr]| lanes.weigh(transform, line);
            self.to_points(f, (taps, &weight), &weigh, (&to, self.weight_pitch(), lanes));
        });
        late.clone()
    }

    /// Transforms a grid of vectors along both axes, and stores `count` lanes of each point, `pitch` apart.
    fn to_points(
        &self,
        f: &mut Builder,
        ([height, width], load): ([usize; 2], &Grid),
        transform: &LineTransform,
        (to, pitch, count): (&Expr, usize, usize),
    ) {
        let (isa, [down, along]) = (self.dots.isa, self.transforms);
        let row = |y: usize| {
            let bound = |x: usize| {
                let value = load(f, y, x);
                f.bind("v", value)
            };
            let line: Vec<Expr> = (0..width).map(bound).collect();
            transform(&mut Lanes { f, isa }, along, &line)
        };
        let rows: Vec<Vec<Expr>> = (0..height).map(row).collect();
        for x in 0..along.points() {
            let column: Vec<Expr> = rows.iter().map(|row| row[x].clone()).collect();
            for (y, value) in transform(&mut Lanes { f, isa }, down, &column).into_iter().enumerate() {
                isa.store(f, Piece { pointer: to + (y * along.points() + x) * pitch, count, value });
            }
        }
    }

    /// One matrix product for each point: of the group's patches by one block of channels.
    fn multiply(&self, f: &mut Builder, [points, panel, products]: [&Expr; 3]) {
        let Dots { isa, product, tile, .. } = self.dots;
        let (vectors, weight_step) = (self.block() / isa.width(), self.dots.step_length());
        f.repeat("point", self.points(), |f, point| {
            let weights = f.bind("w", panel + &point * self.weight_pitch());
            f.cover("p", self.group, tile.rows, |f, patch| {
                let first = f.bind("first", patch * self.points() + point);
                let from = f.bind("x", points + &first * self.pitch());
                let to = f.bind("to", products + first * self.block());
                let step = self.points() * self.pitch();
                let inputs: Vec<Expr> = (0..tile.rows).map(|row| &from + row * step).collect();
                let zero = isa.splat(Expr::of(product.accumulator, 0));
                let sums: Vec<Expr> =
                    (0..tile.rows * vectors).map(|_| f.mutable("sum", zero.clone())).collect();
                let (input_step, code) = (step as i64, WeightCode::Plain);
                self.dots.accumulate(
                    f,
                    &sums,
                    &Factors { inputs: &inputs, input_step, weights: &weights, weight_step, code },
                );
                for (index, value) in sums.into_iter().enumerate() {
                    let pointer = &to
                        + (index / vectors * self.points() * self.block() + index % vectors * isa.width());
                    isa.store(f, Piece { pointer, count: isa.width(), value });
                }
            });
        });
    }

    /// Turns one patch's products into so many `lines` of outputs. The columns' results go back to memory, to keep the code short.
    fn finish(
        &self,
        f: &mut Builder,
        epilogue: &Epilogue,
        [products, initial]: [&Expr; 2],
        (pixel, lines): (&Expr, Expr),
        channel: &Expr,
    ) {
        let (Dots { isa, product, tile, .. }, [down, along]) = (&self.dots, self.transforms);
        let (isa, width, line_length) = (*isa, self.window.columns.output, along.points() * self.block());
        let gather = |f: &mut Builder, transform: Transform, first: &Expr, distance: usize| {
            let load = |index: usize| {
                let value = isa.load(f, first + index * distance, isa.width(), product.accumulator);
                f.bind("v", value)
            };
            let line: Vec<Expr> = (0..transform.points()).map(load).collect();
            Lanes { f, isa }.gather(&line)
        };
        f.range(
            "i",
            0,
            if down == Transform::Identity { 0 } else { line_length },
            isa.width(),
            |f, index| {
                let first = f.bind("at", products + index);
                for (y, value) in gather(f, down, &first, line_length).into_iter().enumerate() {
                    isa.store(f, Piece { pointer: &first + y * line_length, count: isa.width(), value });
                }
            },
        );
        let size = tile.channels.min(isa.width());
        f.cover("c", tile.channels, size, |f, lane| {
            let start = f.bind("c", channel + &lane);
            let bias = isa.load(f, initial + &start, size, product.accumulator);
            let bias = f.bind("bias", bias);
            f.repeat("y", lines, |f, y| {
                let first = f.bind("at", products + (&y * line_length + &lane));
                let sums = gather(f, along, &first, self.block()).into_iter();
                let sums: Vec<Expr> = sums
                    .map(|sum| f.bind("sum", combine(isa, Binary::Add, self.unscaled(sum), bias.clone())))
                    .collect();
                let (count, alignment) = (along.outputs(), gcd(along.outputs(), width));
                let rows = Span { start: f.bind("pixel", pixel + y * width), count, alignment };
                let alignment = gcd(size, gcd(tile.channels, self.channels));
                epilogue.store(f, &Tile { rows, channels: Span { start, count: size, alignment } }, &sums);
            });
        });
    }

    /// Floats have the scale in their weights.
    fn unscaled(&self, mut sum: Expr) -> Expr {
        if self.input.is_float() {
            return sum;
        }
        let (isa, shift) = (self.dots.isa, self.scale().trailing_zeros());
        if let odd @ 2.. = self.scale() >> shift {
            sum = combine(isa, Binary::Mul, sum, isa.splat(Expr::i32(odd.extended_gcd(&(1 << 32)).x)));
        }
        isa.shift(Binary::Shr, sum, shift.into())
    }

    fn pack(&self, weights: &Weights) -> Tensor {
        let (depth, [down, along]) = (self.window.channels, self.transforms);
        let parts = |count| Dots { runs: Access::contiguous(count), ..self.dots };
        if self.is_late {
            return parts(down.taps() * along.taps())
                .pack(self.channels, Scalar::I8, |channel, index| weights.get(channel, index));
        }
        parts(self.points()).pack(self.channels, self.dots.product.weight, |channel, index| {
            let (point, input) = (index / depth, index % depth);
            let (by_row, by_column) =
                (down.weights()[point / along.points()], along.weights()[point % along.points()]);
            let factors = by_row.iter().flat_map(|row| by_column.iter().map(move |column| row * column));
            let terms = factors.enumerate().filter(|(_, factor)| *factor != 0);
            let sum: f64 = terms
                .map(|(tap, factor)| factor as f64 * weights.get(channel, tap * depth + input).to_f64())
                .sum();
            if self.input.is_float() {
                Number::float(sum / self.scale() as f64)
            } else {
                Number::Int(sum as i64)
            }
        })
    }

    fn scale(&self) -> i64 {
        self.transforms[0].scale() * self.transforms[1].scale()
    }

    fn points(&self) -> usize {
        self.transforms[0].points() * self.transforms[1].points()
    }

    /// The window with whole lines of patches, unless those can be read in place.
    fn staged_window(&self) -> Option<Window> {
        let mut window = self.window;
        window.rows.output = window.rows.output.next_multiple_of(self.transforms[0].outputs());
        let is_dense = [window.rows.pitch, window.columns.pitch]
            == [self.row_length(), window.channels].map(|it| it as i64);
        (window.rows.is_padded() || window.columns.is_padded() || !is_dense).then_some(window)
    }

    fn row_length(&self) -> usize {
        self.window.padded_width() * self.window.channels
    }

    fn staged_length(&self) -> usize {
        let outputs = self.band * self.transforms[0].outputs();
        self.staged_window().map_or(0, |window| window.rows.reach(outputs) * self.row_length())
    }

    /// Of a group's points and products.
    fn group_bytes(&self) -> usize {
        self.group * self.points() * (self.pitch() * self.dots.product.input.bytes() + self.block() * 4)
    }

    fn late_length(&self) -> usize {
        if self.is_late { self.points() * self.weight_pitch() } else { 0 }
    }

    /// Between the transformed inputs of neighbouring points.
    fn pitch(&self) -> usize {
        self.uncrowded(self.window.channels.next_multiple_of(self.dots.isa.lanes(self.dots.product.input)))
    }

    /// Between the transformed weights of neighbouring points.
    fn weight_pitch(&self) -> usize {
        let length = self.dots.steps() * self.dots.step_length();
        if self.is_late { self.uncrowded(length) } else { length }
    }

    fn uncrowded(&self, pitch: usize) -> usize {
        let size = self.dots.product.input.bytes();
        pitch + if (pitch * size).is_multiple_of(CROWDING_BYTES) { ALIGNMENT / size } else { 0 }
    }

    /// Between the products of neighbouring points.
    fn block(&self) -> usize {
        self.dots.tile.channels.next_multiple_of(self.dots.isa.width())
    }
}

/// Loads the vector at a row and a column.
type Grid<'a> = dyn Fn(&mut Builder, usize, usize) -> Expr + 'a;
type LineTransform = dyn Fn(&mut Lanes, Transform, &[Expr]) -> Vec<Expr>;
