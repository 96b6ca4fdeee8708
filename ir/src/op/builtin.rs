//! What TOSA has no op for, but tosaka computes. In a program each is a `tosa.custom` of the domain `tosaka`.

use super::{Custom, Op};

/// Sizes that the operands do not give come from the types of the results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Builtin {
    /// From `[N,W]`, the `i32` indices `[N,K]` of each row's greatest elements, in falling order. Of equal elements
    /// the earlier comes first, and a NaN counts as minus infinity.
    TopK,
    /// Chooses among boxes `[B,4]`, each two opposite corners, for each class of the scores `[C,B]`. The third
    /// operand has the overlap from which a box is dropped, the score that it must exceed, and the sigma with which
    /// lesser overlaps lower its score, or 0. Gives indices and scores `[C,M]`, padded with zeros, and counts `[C]`.
    NonMaxSuppression,
    /// Combines the rows of `[K,C]` at the indices `[W]`, which may repeat, with those of `[W,C]`.
    Scatter(Combiner),
    /// Multiplies `i8` rows `[M,K]` by constant integer rows `[N,K]`. Each of `B` equal blocks along `K` has its own
    /// constant scale in `[N,B]`, so the result `[M,N]` is `f32`.
    BlockwiseMatmul,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Combiner {
    Add,
    Mul,
    Max,
    Min,
}

impl Builtin {
    pub const DOMAIN: &str = "tosaka";
    pub const ALL: [Self; 7] = [
        Self::TopK,
        Self::NonMaxSuppression,
        Self::Scatter(Combiner::Add),
        Self::Scatter(Combiner::Mul),
        Self::Scatter(Combiner::Max),
        Self::Scatter(Combiner::Min),
        Self::BlockwiseMatmul,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::TopK => "top_k",
            Self::NonMaxSuppression => "non_max_suppression",
            Self::Scatter(Combiner::Add) => "scatter_add",
            Self::Scatter(Combiner::Mul) => "scatter_mul",
            Self::Scatter(Combiner::Max) => "scatter_max",
            Self::Scatter(Combiner::Min) => "scatter_min",
            Self::BlockwiseMatmul => "blockwise_matmul",
        }
    }

    pub fn op(self) -> Op {
        let (operator_name, domain_name) = (self.name().into(), Self::DOMAIN.into());
        Op::Custom(Custom { operator_name, domain_name, implementation_attrs: Vec::new() })
    }
}

impl Custom {
    /// `None` for an op that the user supplies.
    pub fn builtin(&self) -> Option<Builtin> {
        let named = Builtin::ALL.into_iter().find(|builtin| builtin.name() == self.operator_name);
        named.filter(|_| self.domain_name == Builtin::DOMAIN)
    }
}
