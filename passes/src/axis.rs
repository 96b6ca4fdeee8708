//! Axes as frameworks number them.

use tosaka_ir::Objection;

/// An axis that may count from the end.
pub(crate) fn axis(index: i64, rank: usize) -> Result<usize, Objection> {
    let found = usize::try_from(if index < 0 { index + rank as i64 } else { index }).ok();
    Ok(found
        .filter(|&axis| axis < rank)
        .ok_or_else(|| format!("axis {index} is out of range for rank {rank}"))?)
}
