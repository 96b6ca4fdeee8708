//! How transposes and reshapes move axes. An *order* is the `perms` of a transpose.

use tosaka_ir::Shape;

pub(crate) fn inverse(order: &[usize]) -> Shape {
    let mut inverse = Shape::from(order);
    order.iter().enumerate().for_each(|(position, &axis)| inverse[axis] = position);
    inverse
}

/// One item for each axis, as a transpose by `order` leaves them.
pub(crate) fn permuted<T: Copy, C: FromIterator<T>>(items: &[T], order: &[usize]) -> C {
    order.iter().map(|&axis| items[axis]).collect()
}

/// Whether a transpose does more than a reshape could.
pub(crate) fn moves_elements(shape: &[usize], order: &[usize]) -> bool {
    !order.iter().filter(|&&axis| shape[axis] != 1).is_sorted()
}

/// The equal order that leaves the axes of extent 1 as they come. Any order of those gives the same tensor.
pub(crate) fn canonical(shape: &[usize], mut order: Shape) -> Shape {
    let units = (0..shape.len()).filter(|&axis| shape[axis] == 1);
    order.iter_mut().filter(|axis| shape[**axis] == 1).zip(units).for_each(|(axis, unit)| *axis = unit);
    order
}

/// The order that lays out the shape `to` as `order` lays out `from`. There is none if the reshape
/// between them merges axes that `order` parts.
pub(crate) fn order_after_reshape(from: &[usize], order: &[usize], to: &[usize]) -> Option<Shape> {
    let groups = groups(from, to)?;
    let order: Shape = order.iter().copied().filter(|&axis| from[axis] != 1).collect();
    let mut result: Shape = (0..to.len()).filter(|&axis| to[axis] == 1).collect();
    let mut rest = &order[..];
    while !rest.is_empty() {
        let [old, new] = groups.iter().find(|[old, _]| rest.starts_with(old))?;
        result.extend_from_slice(new);
        rest = &rest[old.len()..];
    }
    Some(result)
}

/// The axis of `to` that has the same index as `axis` of `from`, for every element of a reshape between them.
pub(crate) fn axis_after_reshape(from: &[usize], axis: usize, to: &[usize]) -> Option<usize> {
    let before = |shape: &[usize], axis| shape[..axis].iter().product::<usize>();
    (0..to.len()).rfind(|&other| to[other] == from[axis] && before(to, other) == before(from, axis))
}

/// The shape that broadcasts to `to` as `operand` does to `from`. There is none if the reshape
/// between them merges an axis that is broadcast with one that is not.
pub(crate) fn broadcast_after_reshape(from: &[usize], operand: &[usize], to: &[usize]) -> Option<Shape> {
    let mut result = Shape::from(to);
    for [old, new] in groups(from, to)? {
        if old.iter().all(|&axis| operand[axis] == 1) {
            new.iter().for_each(|&axis| result[axis] = 1);
        } else if old.iter().any(|&axis| operand[axis] == 1) {
            return None;
        }
    }
    Some(result)
}

/// The shortest runs of axes that hold the same elements in both shapes. Axes of extent 1 are in none.
pub(crate) fn groups(from: &[usize], to: &[usize]) -> Option<Vec<[Shape; 2]>> {
    let shapes = [from, to];
    let mut axes = shapes.map(|shape| (0..shape.len()).filter(|&axis| shape[axis] != 1).peekable());
    let mut groups = Vec::new();
    while axes[0].peek().is_some() {
        let (mut group, mut counts) = ([Shape::new(), Shape::new()], [1, 1]);
        while group[0].is_empty() || counts[0] != counts[1] {
            let side = usize::from(counts[1] < counts[0]);
            let axis = axes[side].next()?;
            group[side].push(axis);
            counts[side] *= shapes[side][axis];
        }
        groups.push(group);
    }
    Some(groups)
}
