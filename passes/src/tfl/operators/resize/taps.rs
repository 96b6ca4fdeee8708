//! Where each row or column of a resized image lies in the input.

use num_integer::gcd;

/// The fraction bits of a position in the kernel for `i8` and `i16`.
pub const BITS: i64 = 10;
pub const ONE: i64 = 1 << BITS;

/// The change of one axis's extent.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub from: i64,
    pub to: i64,
    pub aligns_corners: bool,
    pub has_half_pixels: bool,
}

/// Output `index` lies at `(index * step + offset) / unit`.
#[derive(Clone, Copy)]
pub struct Grid {
    pub unit: i64,
    pub step: i64,
    pub offset: i64,
}

/// Two neighbours, and the weight of the second.
#[derive(Clone, Copy)]
pub struct Tap {
    pub low: i64,
    pub high: i64,
    pub weight: f64,
}

impl Stretch {
    pub fn nearest_picks(self) -> Vec<i64> {
        let pick = |index: i64| {
            let position = (index as f32 + self.half()) * self.float_step();
            (if self.aligns_corners { position.round() } else { position } as i64).min(self.from - 1)
        };
        (0..self.to).map(pick).collect()
    }

    /// TOSA rounds to the nearest, so a grid that is to round down lies half a pixel back.
    pub fn nearest_grid(self) -> Grid {
        let (from, to) = self.spans();
        let offset = from * i64::from(self.has_half_pixels) - to * i64::from(!self.aligns_corners);
        Grid::in_lowest_terms(2 * to, 2 * from, offset)
    }

    /// What the float positions would be without rounding.
    pub fn exact_grid(self) -> Grid {
        let (from, to) = self.spans();
        Grid::in_lowest_terms(2 * to, 2 * from, (from - to) * i64::from(self.has_half_pixels))
    }

    pub fn fixed_grid(self) -> Grid {
        let (from, to) = self.spans();
        let step = (ONE * from + to / 2) / to;
        Grid::in_lowest_terms(ONE, step, (step / 2 - ONE / 2) * i64::from(self.has_half_pixels))
    }

    pub fn fixed_taps(self) -> Vec<Tap> {
        let grid = self.fixed_grid();
        (0..self.to).map(|index| self.tap(grid.at(index) as f64 / grid.unit as f64)).collect()
    }

    pub fn float_taps(self) -> Vec<Tap> {
        let position = |index: i64| (index as f32 + self.half()) * self.float_step() - self.half();
        (0..self.to).map(|index| self.tap(position(index).into())).collect()
    }

    fn tap(self, position: f64) -> Tap {
        let [low, high] =
            [position.floor(), position.ceil()].map(|index| (index as i64).clamp(0, self.from - 1));
        Tap { low, high, weight: position - low as f64 }
    }

    /// The lengths of input and output that are laid over each other.
    fn spans(self) -> (i64, i64) {
        let less = i64::from(self.aligns_corners && self.to > 1);
        (self.from - less, self.to - less)
    }

    fn float_step(self) -> f32 {
        let (from, to) = self.spans();
        from as f32 / to as f32
    }

    fn half(self) -> f32 {
        if self.has_half_pixels { 0.5 } else { 0.0 }
    }
}

impl Grid {
    fn in_lowest_terms(unit: i64, step: i64, offset: i64) -> Self {
        let common = gcd(gcd(unit, step), offset.abs());
        Self { unit: unit / common, step: step / common, offset: offset / common }
    }

    pub fn at(self, index: i64) -> i64 {
        index * self.step + self.offset
    }
}

impl Tap {
    pub fn position(self) -> f64 {
        self.low as f64 + (self.high - self.low) as f64 * self.weight
    }

    pub fn weights(self) -> [f64; 2] {
        [1.0 - self.weight, self.weight]
    }
}
