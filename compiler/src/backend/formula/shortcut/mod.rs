//! Shorter instruction sequences for a formula on vectors. One for integers is found by search, and is
//! used only once it is proved equal on every value that can reach it.

mod cases;
mod elementary;
mod fit;
mod high;
mod pair;
mod rounding;
mod single;
mod split_lines;
mod staircase;
mod thresholds;

use std::collections::HashMap;

use tosaka_ir::Scalar;

use super::rescale::Scaling;
use super::{Formula, Id, Step};
use crate::backend::code::Binary::Add;
use crate::backend::code::range::Range;
use crate::backend::target::{Isa, Shortcuts};

impl Formula {
    /// Adds the steps that [`Formula::for_vectors`] then gives in place of `root`'s.
    pub fn shorten(&mut self, root: Id, isa: &dyn Isa) {
        if let Some(target) = isa.shortcuts().filter(|_| self.suits_vectors(root)) {
            let sources = single::sources(self, root);
            let shorter = Search { formula: self, target, sources, found: HashMap::new() }.shortest(root);
            self.shorter.insert(root, shorter);
        }
    }

    /// The same value as `root`, by steps that may need the target's [`Shortcuts`].
    pub fn for_vectors(&self, root: Id) -> Id {
        self.shorter.get(&root).copied().unwrap_or(root)
    }

    /// `id` as a value and a constant that is added to it.
    pub fn split_offset(&self, id: Id) -> (Id, i64) {
        match *self.step(id) {
            Step::Binary(Add, value, offset) => self.as_int(offset).map_or((id, 0), |offset| (value, offset)),
            _ => (id, 0),
        }
    }

    /// The rescale that `id` ends, if it needs a product of 64 bits. A plain multiplication is short already.
    fn long_scaling(&self, id: Id) -> Option<Scaling> {
        let scaling = self.scalings.get(&id)?;
        let mut steps = self.needed_after(id, &[scaling.value]).into_iter();
        steps.any(|step| matches!(self.step(step), Step::MultiplyShift { .. })).then(|| scaling.clone())
    }

    /// `value + offset`, limited. The offset comes last, where it can cancel or be added to packed lanes.
    fn clamp_sum(&mut self, value: Id, offset: i64, limits: Range) -> Id {
        let moved = Range::new(limits.low - i128::from(offset), limits.high - i128::from(offset));
        let clamped = self.clamp(value, moved);
        self.with(Add, clamped, offset)
    }

    fn multiply_add(&mut self, operands: [Id; 3], toward_zero: bool) -> Id {
        self.push(Step::MultiplyAdd { operands, toward_zero }, Scalar::F32, Range::only(0))
    }

    /// The float `magnitude`, made negative where the integer `sign` is.
    fn with_sign(&mut self, magnitude: Id, sign: Id) -> Id {
        let (sign_bit, bits) = (self.like(sign, i32::MIN.into()), self.reinterpret(magnitude));
        let signed = self.push(Step::MaskOr([sign, sign_bit, bits]), Scalar::I32, Range::of(Scalar::I32));
        self.reinterpret(signed)
    }
}

struct Search<'a> {
    formula: &'a mut Formula,
    target: &'a dyn Shortcuts,
    /// For each step that is a function of one earlier value with few cases, that value.
    sources: HashMap<Id, Id>,
    found: HashMap<Id, Id>,
}

impl Search<'_> {
    /// Works back from the result, so that the longest sequences of steps are replaced first.
    fn shortest(&mut self, id: Id) -> Id {
        if let Some(&known) = self.found.get(&id) {
            return known;
        }
        let in_integers =
            [Self::by_lines, Self::by_table, Self::by_plane, Self::by_high_product, Self::by_rounding_shift];
        let in_floats = self.target.uses_floats().then_some([Self::by_thresholds, Self::by_polynomial]);
        let shorter = in_integers
            .into_iter()
            .chain(in_floats.into_iter().flatten())
            .find_map(|shorten| shorten(self, id));
        let shortest = shorter.unwrap_or_else(|| self.by_operands(id));
        self.found.insert(id, shortest);
        shortest
    }

    /// `found`, if it takes fewer instructions than `id` once the `inputs` of both are known.
    fn if_cheaper(&mut self, found: Id, id: Id, inputs: &[Id]) -> Option<Id> {
        let mut given = inputs.to_vec();
        for &input in inputs {
            let shortest = self.shortest(input);
            given.push(self.formula.split_offset(shortest).0);
        }
        (self.formula.cost_after(found, &given) < self.formula.cost_after(id, &given)).then_some(found)
    }

    fn by_operands(&mut self, id: Id) -> Id {
        let (mut step, lane, range) = self.formula.steps[id.0].clone();
        step.operands_mut().into_iter().for_each(|operand| *operand = self.shortest(*operand));
        match step {
            _ if step == *self.formula.step(id) => id,
            Step::Binary(Add, a, b) => self.formula.binary(Add, a, b),
            _ => self.formula.push(step, lane, range),
        }
    }
}
