//! What a kernel computes for each element: a sequence of elementwise ops as one list of lane operations.
//!
//! The range of every integer step is known, which is how wraps, clamps and wide arithmetic are left
//! out wherever they cannot change the result.

mod arithmetic;
mod cost;
mod half;
mod ops;
mod rescale;
mod shortcut;

use indexmap::IndexMap;
use smallvec::{SmallVec, smallvec};
use tosaka_ir::{Number, Scalar, Tensor, TensorType};

use super::code::range::Range;
use super::code::{Binary, Compare, Unary, machine_type};
use super::view::{Storage, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Id(usize);

impl Id {
    pub fn index(self) -> usize {
        self.0
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// What the kernel's own loop computed for this element.
    Accumulator,
    /// The view's element at this element's index.
    Load(View),
    Constant(Number),
    Unary(Unary, Id),
    Binary(Binary, Id, Id),
    Convert(Id),
    Reinterpret(Id),
    /// The third if the first compares so to the second, else the fourth.
    Choose(Compare, [Id; 4]),
    Clamp(Id, Range),
    /// The low 32 bits of `(a * b + round) >> shift`.
    MultiplyShift {
        a: Id,
        b: Id,
        round: i64,
        shift: i64,
    },
    /// See [`Shortcuts::rounding_shift`](super::target::Shortcuts::rounding_shift), which it needs.
    RoundingShift(Id, Id),
    /// A table's entry at an index.
    Lookup(Tensor, Id),
    /// An `i8`'s entry among 256, counted from -128.
    ByteTable(Tensor, Id),
    /// The entry at an index of a table that is only known at run time.
    Gather(View, Id),
    /// The value itself. The run fails if it is zero.
    Divisor(Id),
    /// The product of the first two plus the third, rounded once. This and the rest need a target's
    /// [`Shortcuts`](super::target::Shortcuts).
    MultiplyAdd {
        operands: [Id; 3],
        toward_zero: bool,
    },
    MaskOr([Id; 3]),
    PairProducts(Id, Id),
    /// The high half of the product of the first two, plus the third.
    HighProduct {
        operands: [Id; 3],
        rounded: bool,
    },
}

impl Step {
    pub fn operands(&self) -> SmallVec<[Id; 4]> {
        self.clone().operands_mut().into_iter().map(|operand| *operand).collect()
    }

    fn operands_mut(&mut self) -> SmallVec<[&mut Id; 4]> {
        match self {
            Self::Accumulator | Self::Load(_) | Self::Constant(_) => smallvec![],
            Self::Unary(_, a)
            | Self::Convert(a)
            | Self::Reinterpret(a)
            | Self::Clamp(a, _)
            | Self::Divisor(a) => smallvec![a],
            Self::Lookup(_, a) | Self::ByteTable(_, a) | Self::Gather(_, a) => smallvec![a],
            Self::Binary(_, a, b) | Self::MultiplyShift { a, b, .. } | Self::PairProducts(a, b) => {
                smallvec![a, b]
            }
            Self::RoundingShift(a, b) => smallvec![a, b],
            Self::MultiplyAdd { operands, .. }
            | Self::HighProduct { operands, .. }
            | Self::MaskOr(operands) => operands.iter_mut().collect(),
            Self::Choose(_, operands) => operands.iter_mut().collect(),
        }
    }
}

/// Steps in an order in which they can run, each listed once.
#[derive(Clone, Debug)]
pub struct Formula {
    steps: Vec<(Step, Scalar, Range)>,
    /// How many elements it is computed for.
    count: usize,
    accumulator_ranges: Vec<Range>,
    /// The bits of each `f32` step that holds an `f16` value.
    half_bits: IndexMap<Id, Id>,
    /// What each step that ends a rescale's arithmetic stands for.
    scalings: IndexMap<Id, rescale::Scaling>,
    /// For a root, the one that vectors compute in its place.
    shorter: IndexMap<Id, Id>,
}

/// The lanes that a tensor's elements are computed in.
pub fn lane_type(element: Scalar) -> Scalar {
    match element {
        Scalar::F16 | Scalar::F32 => Scalar::F32,
        Scalar::F64 => Scalar::F64,
        Scalar::I48 | Scalar::I64 => Scalar::I64,
        _ => Scalar::I32,
    }
}

impl Formula {
    pub fn new(count: usize) -> Self {
        Self {
            steps: Vec::new(),
            count,
            accumulator_ranges: Vec::new(),
            half_bits: IndexMap::new(),
            scalings: IndexMap::new(),
            shorter: IndexMap::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }

    pub fn step(&self, id: Id) -> &Step {
        &self.steps[id.0].0
    }

    pub fn lane(&self, id: Id) -> Scalar {
        self.steps[id.0].1
    }

    /// Meaningless for floats.
    pub fn range(&self, id: Id) -> Range {
        self.steps[id.0].2
    }

    /// The steps that `root` needs, itself last.
    pub fn needed(&self, root: Id) -> Vec<Id> {
        self.needed_after(root, &[])
    }

    /// The steps that `root` needs once those in `given` are known.
    fn needed_after(&self, root: Id, given: &[Id]) -> Vec<Id> {
        let mut needed = vec![false; root.0 + 1];
        needed[root.0] = true;
        for index in (0..=root.0).rev() {
            needed[index] &= !given.contains(&Id(index));
            if needed[index] {
                self.step(Id(index)).operands().iter().for_each(|operand| needed[operand.0] = true);
            }
        }
        (0..=root.0).filter(|&index| needed[index]).map(Id).collect()
    }

    /// Whether vectors can compute `root`: all lanes have 32 bits, and unused ones can do no harm.
    pub fn suits_vectors(&self, root: Id) -> bool {
        let suits =
            |id| self.lane(id).bytes() == 4 && !matches!(self.step(id), Step::Gather(..) | Step::Divisor(_));
        // An anchor computes its sums even if nothing needs them.
        let sums = (0..self.len()).map(Id).filter(|&id| *self.step(id) == Step::Accumulator);
        self.needed(root).into_iter().chain(sums).all(suits)
    }

    /// Whether `root` is the accumulator between constant limits, none of them subnormal.
    pub fn only_limits_sums(&self, root: Id) -> bool {
        self.needed(root).into_iter().all(|id| match self.step(id) {
            Step::Constant(limit) => !(limit.to_f64() as f32).is_subnormal(),
            step => matches!(step, Step::Accumulator | Step::Binary(Binary::Min | Binary::Max, ..)),
        })
    }

    pub fn has_floats(&self) -> bool {
        self.steps.iter().any(|(_, lane, _)| lane.is_float())
    }

    /// `ranges` has one entry for each index of the last axis, or a single one for all.
    pub fn accumulator(&mut self, lane: Scalar, ranges: Vec<Range>) -> Id {
        let range = Range::around(&ranges);
        self.accumulator_ranges = ranges;
        self.push(Step::Accumulator, lane, range)
    }

    /// The lanes in which an anchor hands over its results. There must be one.
    pub fn accumulator_lane(&self) -> Scalar {
        let found = self.steps.iter().find(|(step, ..)| *step == Step::Accumulator);
        found.expect("an anchor gives its formula an accumulator").1
    }

    /// If all that `root` does with the accumulator starts by adding a step to it, that sum and the step.
    pub fn first_sum(&self, root: Id) -> Option<(Id, Id)> {
        let is_accumulator = |id: &Id| *self.step(*id) == Step::Accumulator;
        let mut users =
            self.needed(root).into_iter().filter(|&id| self.step(id).operands().iter().any(is_accumulator));
        let sum = users.next().filter(|&sum| self.lane(sum) == Scalar::I32 && users.next().is_none())?;
        match *self.step(sum) {
            Step::Binary(Binary::Add, a, addend) if is_accumulator(&a) => Some((sum, addend)),
            _ => None,
        }
    }

    /// Leaves the step to the anchor.
    pub fn take_as_accumulator(&mut self, id: Id) {
        self.steps[id.0].0 = Step::Accumulator;
    }

    /// The range of `id` in each of so many channels.
    fn channel_ranges(&self, id: Id, channels: usize) -> Vec<Range> {
        let has_own = *self.step(id) == Step::Accumulator && self.accumulator_ranges.len() == channels;
        if has_own { self.accumulator_ranges.clone() } else { vec![self.range(id); channels] }
    }

    pub fn load(&mut self, view: View) -> Id {
        self.load_within(view, None)
    }

    /// `bounds` hold for every element, if there are any.
    pub fn load_within(&mut self, view: View, bounds: Option<Range>) -> Id {
        let element = view.element;
        if let Some(value) = view.as_splat() {
            return self.constant(lane_type(element), value);
        }
        let range = match &view.source {
            _ if element.is_float() => Range::of(Scalar::U16),
            Storage::Constant(tensor) => Range::spanning(tensor.ints()),
            _ => bounds.unwrap_or(Range::of(element)),
        };
        if element == Scalar::F16 {
            let bits = self.push(Step::Load(view), Scalar::I32, range);
            return self.decode_half(bits);
        }
        self.push(Step::Load(view), lane_type(element), range)
    }

    /// `value` converted to the representation of an `element` in memory.
    pub fn stored(&mut self, value: Id, element: Scalar) -> Id {
        match machine_type(element) {
            _ if element == Scalar::F16 => self.encode_half(value),
            stored if stored.bytes() >= 4 => self.convert(value, stored),
            _ => value,
        }
    }

    pub fn constant(&mut self, lane: Scalar, value: Number) -> Id {
        self.push(Step::Constant(value), lane, Range::only(value.to_i64()))
    }

    /// The views that its steps read element by element.
    pub fn views(&self) -> impl Iterator<Item = &View> {
        self.steps.iter().filter_map(|(step, ..)| if let Step::Load(view) = step { Some(view) } else { None })
    }

    /// The tables that its steps read at run time.
    pub fn tables(&self) -> impl Iterator<Item = &View> {
        self.steps
            .iter()
            .filter_map(|(step, ..)| if let Step::Gather(view, _) = step { Some(view) } else { None })
    }

    /// Replaces each loaded view for which `moved` gives another with the same elements.
    pub fn relocate(&mut self, mut moved: impl FnMut(&View) -> Option<View>) {
        for (step, _, _) in &mut self.steps {
            if let Step::Load(view) = step
                && let Some(other) = moved(view)
            {
                *view = other;
            }
        }
    }

    /// One integer for each index of the last axis, or a single one for all.
    fn per_channel(&mut self, lane: Scalar, values: impl IntoIterator<Item = i64>) -> Id {
        self.per_channel_numbers(lane, values.into_iter().map(Number::Int))
    }

    fn per_channel_numbers(&mut self, lane: Scalar, values: impl Iterator<Item = Number>) -> Id {
        let values: Vec<Number> = values.collect();
        let row = View::constant(&Tensor::from_numbers(
            TensorType::new(&[values.len()], lane),
            values.iter().copied(),
        ));
        self.load(row.tiled(&[values.len()], &[self.count]).expect("a row is contiguous"))
    }

    fn push(&mut self, step: Step, lane: Scalar, range: Range) -> Id {
        let known =
            self.steps.iter().position(|(other, other_lane, _)| *other_lane == lane && *other == step);
        Id(known.unwrap_or_else(|| {
            self.steps.push((step, lane, range));
            self.steps.len() - 1
        }))
    }
}
