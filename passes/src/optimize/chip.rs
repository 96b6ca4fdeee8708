//! A cost model that is plain data: a chip's ops, their limits and prices, and the chains that are one kernel.

use std::collections::BTreeMap;

use tosaka_ir::op::Category;
use tosaka_ir::{Op, OpKind, Scalar, TensorType};

use super::cost::terms_per_element;
use crate::{Applied, CostModel, CostTable, Operand};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Chip {
    /// Any other op is illegal.
    pub ops: BTreeMap<OpKind, Unit>,
    pub chains: Vec<Chain>,
}

/// What a chip can do of one op, and how fast.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Unit {
    pub types: Option<Vec<Scalar>>,
    pub limits: BTreeMap<Limit, usize>,
    /// Without any, the op costs what it does in the default [`CostTable`].
    pub prices: BTreeMap<Price, f64>,
}

/// Ops that run as one kernel, each on the result of the one before. It may end after any but the first.
#[derive(Clone, Debug, PartialEq)]
pub struct Chain {
    pub ops: Vec<OpKind>,
    /// Whether the first op runs only in a chain.
    pub is_required: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Limit {
    Rank,
    Kernel,
    Stride,
    Dilation,
    Multiplier,
}

/// What cycles are paid for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Price {
    Kernel,
    Mac,
    Element,
    Byte,
}

impl Limit {
    pub const ALL: [Self; 5] = [Self::Rank, Self::Kernel, Self::Stride, Self::Dilation, Self::Multiplier];

    pub fn key(self) -> &'static str {
        ["max_rank", "max_kernel", "max_stride", "max_dilation", "max_multiplier"][self as usize]
    }

    /// The op's greatest value of this, if it has any.
    fn of(self, Applied { op, operands, result }: &Applied) -> Option<usize> {
        let weights = || &operands[1].ty.shape[..];
        let values: &[usize] = match (self, op) {
            (Self::Rank, _) => return operands.iter().map(|x| x.ty.rank()).chain([result.rank()]).max(),
            (Self::Kernel, Op::Conv2d(_) | Op::TransposeConv2d(_)) => &weights()[1..3],
            (Self::Kernel, Op::Conv3d(_)) => &weights()[1..4],
            (Self::Kernel, Op::DepthwiseConv2d(_)) => &weights()[..2],
            (Self::Kernel, Op::AvgPool2d(pool)) => &pool.kernel,
            (Self::Kernel, Op::MaxPool2d(pool)) => &pool.kernel,
            (Self::Stride, Op::Conv2d(conv) | Op::Conv3d(conv) | Op::DepthwiseConv2d(conv)) => &conv.stride,
            (Self::Stride, Op::TransposeConv2d(conv)) => &conv.stride,
            (Self::Stride, Op::AvgPool2d(pool)) => &pool.stride,
            (Self::Stride, Op::MaxPool2d(pool)) => &pool.stride,
            (Self::Dilation, Op::Conv2d(conv) | Op::Conv3d(conv) | Op::DepthwiseConv2d(conv)) => {
                &conv.dilation
            }
            (Self::Multiplier, Op::DepthwiseConv2d(_)) => &weights()[3..],
            _ => &[],
        };
        values.iter().copied().max()
    }
}

impl Price {
    pub const ALL: [Self; 4] = [Self::Kernel, Self::Mac, Self::Element, Self::Byte];

    pub fn key(self) -> &'static str {
        ["cycles_per_kernel", "cycles_per_mac", "cycles_per_element", "cycles_per_byte"][self as usize]
    }
}

/// Which of an op's ends are inside a chain, where nothing is stored and so any type will do.
#[derive(Clone, Copy, Default)]
struct Inside {
    input: bool,
    result: bool,
}

impl Inside {
    fn stored<'a>(self, op: &'a Applied) -> impl Iterator<Item = &'a TensorType> {
        let is_contraction = op.op.kind().category() == Category::Contraction;
        // A bias has the type of the sums.
        let operands = op.operands.iter().take(if self.result && is_contraction { 2 } else { usize::MAX });
        operands.skip(usize::from(self.input)).map(|x| x.ty).chain((!self.result).then_some(op.result))
    }
}

impl Chip {
    /// The same chip, but that it also lacks `kinds`.
    pub fn without(mut self, kinds: &[OpKind]) -> Self {
        self.ops.retain(|kind, _| !kinds.contains(kind));
        self
    }

    fn price(&self, op: &Applied, inside: Inside) -> Result<u64, String> {
        let unit = self.ops.get(&op.op.kind()).ok_or("the chip has no such op")?;
        if let Some(types) = &unit.types
            && let Some(foreign) = inside.stored(op).find(|ty| !types.contains(&ty.element))
        {
            return Err(format!("{} is not among its `types`", foreign.element));
        }
        for (&limit, &most) in &unit.limits {
            if let Some(found) = limit.of(op).filter(|&found| found > most) {
                let key = limit.key();
                return Err(format!(
                    "its {} of {found} is over `{key} = {most}`",
                    key.trim_start_matches("max_")
                ));
            }
        }
        Ok(unit.cycles(op, inside))
    }

    fn chains_from(&self, kind: OpKind) -> impl Iterator<Item = &Chain> {
        self.chains.iter().filter(move |chain| chain.ops.first() == Some(&kind))
    }

    fn alone(&self, op: &Applied) -> Result<u64, String> {
        let Some(chain) = self.chains_from(op.op.kind()).find(|chain| chain.is_required) else {
            return self.price(op, Inside::default());
        };
        self.price(op, Inside { input: false, result: true })?;
        Err(format!("it runs only in a chain with {}", chain.ops.get(1).map_or("others", |next| next.name())))
    }
}

impl Unit {
    fn cycles(&self, op: &Applied, inside: Inside) -> u64 {
        let (elements, bytes) =
            (op.result.count() as f64, inside.stored(op).map(|ty| ty.bytes() as f64).sum());
        if self.prices.is_empty() {
            return CostTable::default().in_kernel(op, !inside.input, bytes);
        }
        let (terms, is_contraction) = (
            elements * terms_per_element(op.op, &op.operands),
            op.op.kind().category() == Category::Contraction,
        );
        let amount = |price: Price| match price {
            Price::Kernel => f64::from(u8::from(!inside.input)),
            Price::Mac if is_contraction => terms,
            Price::Mac => 0.0,
            Price::Element if is_contraction => elements,
            Price::Element => terms,
            Price::Byte => bytes,
        };
        self.prices.iter().map(|(&price, cycles)| cycles * amount(price)).sum::<f64>().ceil() as u64
    }
}

impl CostModel for Chip {
    fn cost(&self, op: &Op, operands: &[Operand], result: &TensorType) -> Option<u64> {
        self.alone(&Applied { op, operands: operands.into(), result }).ok()
    }

    fn estimate(&self, op: &Op, operands: &[Operand], result: &TensorType) -> Option<u64> {
        let op = Applied { op, operands: operands.into(), result };
        self.price(&op, Inside { input: false, result: self.starts_kernel(&op) }).ok()
    }

    fn objection(&self, op: &Applied) -> Option<String> {
        self.alone(op).err()
    }

    fn starts_kernel(&self, op: &Applied) -> bool {
        self.chains_from(op.op.kind()).next().is_some()
    }

    fn joins_kernel(&self, op: &Applied, position: usize) -> bool {
        let commutes = matches!(op.op, Op::Add | Op::Mul(_) | Op::Maximum(_) | Op::Minimum(_));
        (position == 0 || commutes) && self.chains.iter().any(|chain| chain.ops[1..].contains(&op.op.kind()))
    }

    fn fused_cost(&self, ops: &[&Applied]) -> Option<u64> {
        let kinds = || ops.iter().map(|op| op.op.kind());
        self.chains.iter().find(|chain| chain.ops.iter().copied().take(ops.len()).eq(kinds()))?;
        let inside = |index: usize| Inside { input: index > 0, result: index + 1 < ops.len() };
        let mut prices = ops.iter().enumerate().map(|(index, op)| self.price(op, inside(index)).ok());
        prices.try_fold(0, |sum: u64, price| Some(sum.saturating_add(price?)))
    }

    fn allows_control(&self, kind: OpKind) -> bool {
        self.ops.contains_key(&kind)
    }
}
