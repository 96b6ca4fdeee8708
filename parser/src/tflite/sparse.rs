//! Sparse tensors: a tree with a level for each axis, and for each axis inside a block.

use tosaka_ir::module::Dim;
use tosaka_ir::row_major_strides;

use super::checked;
use super::schema::{index_vector, level, sparsity};
use crate::flatbuffer::{Field, Result, Table};

const DENSE: u8 = 0;

/// The row-major index of each stored element.
pub(super) fn places(table: Table, shape: &[Dim]) -> Result<Vec<usize>> {
    let (order, levels) = (table.numbers::<i32>(sparsity::ORDER)?, table.tables(sparsity::LEVELS)?);
    let blocked: Vec<i32> = table.numbers(sparsity::BLOCK_MAP)?;
    // The extent and the stride of every axis, with those inside a block last.
    let mut extents: Vec<usize> = shape.iter().flatten().copied().collect();
    let mut strides = row_major_strides(&extents).to_vec();
    let count = extents.len() + blocked.len();
    if levels.len() != count || order.len() != count || blocked.len() > shape.len() {
        return Err(format!("it must have {count} levels, with at most one block size for each axis"));
    }
    let position = |axis: usize| order.iter().position(|&listed| listed == axis as i32);
    let positions: Vec<usize> =
        (0..count).map(position).collect::<Option<_>>().ok_or("its order must list every axis")?;
    for (&axis, &position) in blocked.iter().zip(&positions[shape.len()..]) {
        let axis = checked(axis, shape.len(), "axis")?;
        let size = usize::try_from(levels[position].number(level::SIZE, 0_i32)?).ok();
        let size = size.filter(|&size| size > 0 && extents[axis].is_multiple_of(size));
        let size = size.ok_or_else(|| format!("its blocks do not divide axis {axis}"))?;
        extents.push(size);
        strides.push(strides[axis]);
        (extents[axis], strides[axis]) = (extents[axis] / size, strides[axis] * size);
    }
    let mut places = vec![0];
    for (&axis, level) in order.iter().zip(levels) {
        places = children(level, &places, extents[axis as usize], strides[axis as usize])?;
    }
    Ok(places)
}

fn children(level: Table, parents: &[usize], extent: usize, stride: usize) -> Result<Vec<usize>> {
    if level.number(level::FORMAT, DENSE)? == DENSE {
        level.file().spend(parents.len().saturating_mul(extent))?;
        return Ok(parents
            .iter()
            .flat_map(|parent| (0..extent).map(move |at| parent + at * stride))
            .collect());
    }
    let segments = numbers(level, level::SEGMENTS_TAG, level::SEGMENTS)?;
    let indices = numbers(level, level::INDICES_TAG, level::INDICES)?;
    let rises = segments.is_sorted() && segments.last().is_some_and(|&end| end <= indices.len());
    if !rises || segments.len() != parents.len() + 1 {
        return Err(format!("a level must have {} segments that rise within its indices", parents.len()));
    }
    let mut places = Vec::new();
    for (parent, segment) in parents.iter().zip(segments.windows(2)) {
        for &index in &indices[segment[0]..segment[1]] {
            places.push(parent + checked(index as i64, extent, "an element's")? * stride);
        }
    }
    Ok(places)
}

fn numbers(level: Table, tag: Field, field: Field) -> Result<Vec<usize>> {
    let vector = level.table(field)?.ok_or_else(|| format!("'{}' is missing", field.1))?;
    let values = index_vector::VALUES;
    Ok(match level.number(tag, 0_u8)? {
        1 => vector.numbers::<u32>(values)?.into_iter().map(|number| number as usize).collect(),
        2 => vector.numbers::<u16>(values)?.into_iter().map(usize::from).collect(),
        3 => vector.numbers::<u8>(values)?.into_iter().map(usize::from).collect(),
        other => return Err(format!("'{}' has the unknown type {other}", field.1)),
    })
}
