//! Narrowing, shuffling and interleaving, for any target whose registers can pack, zip and select bytes.

use tosaka_ir::{Scalar, Tensor};

use super::{Isa, Narrowing, Piece};
use crate::backend::code::{Binary, Builder, Expr, Type};

/// Of a short register, within which bytes can be selected freely.
pub const SHORT_BYTES: usize = 16;

/// Where windows overlap, GCC carries inputs between iterations in extra registers. This hides the overlap.
pub const PIN: (&str, &str) = (
    "$_pin",
    r#"const void *$_pin(const void *pointer) {
  __asm__("" : "+r"(pointer));
  return pointer;
}"#,
);

pub const RUST_PIN: (&str, &str) = (
    PIN.0,
    r#"fn pin<T>(mut pointer: *const T) -> *const T {
    core::arch::asm!("/* {} */", inout(reg) pointer, options(pure, nomem, nostack, preserves_flags));
    pointer
}"#,
);

/// [`Isa::pin`], for a target that has [`PIN`] among its helpers.
pub fn pin(pointer: Expr) -> Expr {
    Expr::intrinsic(Type::Pointer { element: pointer.element(), mutable: false }, PIN.0, [pointer])
}

pub trait Registers: Isa {
    /// `count` elements at the start of a short register.
    fn load_short(&self, pointer: Expr, count: usize) -> Expr;

    /// Writes the `count` elements that follow the first `skipped` in a register of any size.
    fn store_part(&self, f: &mut Builder, pointer: Expr, value: Expr, skipped: usize, count: usize);

    /// The pieces' lanes side by side in one register, plus `offset` and saturated to `element`.
    fn pack(&self, f: &mut Builder, group: &[Piece], element: Scalar, offset: i64) -> Expr;

    /// Replaces each byte by its entry among 256, counted from -128.
    fn look_up_bytes(&self, f: &mut Builder, table: &Tensor, bytes: Expr) -> Expr;

    /// The bytes of a short register at `positions`. Where one is -1, the byte is `earlier`'s, which is zero
    /// in all other places.
    fn select_bytes(&self, f: &mut Builder, earlier: Option<Expr>, source: Expr, positions: &[i64]) -> Expr;

    /// Lanes of `bits` from `a` and `b` in turn: those of the low halves of short registers, and the rest.
    fn zip(&self, bits: u32, a: &Expr, b: &Expr) -> [Expr; 2];

    /// Orders a row so that zipping `rows` such gives their elements in order.
    fn deal(&self, row: Expr, _rows: usize) -> Expr {
        row
    }
}

/// Several vectors are packed into one, and clamped and looked up there, at a fraction of the cost per lane.
pub fn store_narrowed(isa: &impl Registers, f: &mut Builder, pieces: &[Piece], narrowing: &Narrowing) {
    let element = pieces[0].pointer.element();
    for group in pieces.chunks(4 / element.bytes()) {
        let mut packed = isa.pack(f, group, element, narrowing.offset);
        if let Some(range) = &narrowing.clamp {
            let limits = [
                (Binary::Max, *range.start(), element.min_int()),
                (Binary::Min, *range.end(), element.max_int()),
            ];
            for (op, limit, _) in limits.into_iter().filter(|(_, limit, saturation)| limit != saturation) {
                packed = with(isa, op, packed, limit);
            }
        }
        if let Some(table) = &narrowing.table {
            packed = isa.look_up_bytes(f, table, packed);
        }
        let packed = f.bind("packed", packed);
        store_group(isa, f, group, packed, 0);
    }
}

/// Stores pieces that follow each other in memory as one, and the others half by half.
fn store_group(isa: &impl Registers, f: &mut Builder, group: &[Piece], packed: Expr, skipped: usize) {
    let width = isa.width();
    if group.windows(2).all(|pair| pair[0].count == width && &pair[0].pointer + width == pair[1].pointer) {
        let count = group.iter().map(|piece| piece.count).sum();
        return isa.store_part(f, group[0].pointer.clone(), packed, skipped, count);
    }
    let (first, second) = group.split_at(group.len().next_power_of_two() / 2);
    store_group(isa, f, first, packed.clone(), skipped);
    store_group(isa, f, second, packed, skipped + first.len() * width);
}

/// Each register that is written collects its bytes from as few loads as can hold them.
pub fn shuffle(isa: &impl Registers, f: &mut Builder, to: Expr, from: Expr, offsets: &[i64]) {
    let (size, lanes) = (to.element().bytes(), SHORT_BYTES / to.element().bytes());
    let least = offsets.iter().copied().fold(i64::MAX, i64::min);
    let end = offsets.iter().copied().fold(i64::MIN, i64::max) + 1;
    let loaded = (end - least).min(lanes as i64);
    for (index, wanted) in offsets.chunks(lanes).enumerate() {
        let (mut missing, mut merged) = (wanted.to_vec(), None);
        while let Some(&first) = missing.iter().min() {
            let window = first.min(end - loaded)..(first + loaded).min(end);
            let position = |byte: usize| match wanted.get(byte / size) {
                Some(offset) if window.contains(offset) => {
                    (offset - window.start) * size as i64 + (byte % size) as i64
                }
                _ => -1,
            };
            let positions: Vec<i64> = (0..SHORT_BYTES).map(position).collect();
            let source = isa.load_short(&from + Expr::index(window.start), loaded as usize);
            merged = Some(isa.select_bytes(f, merged, source, &positions));
            missing.retain(|offset| !window.contains(offset));
        }
        let merged = f.bind("merged", merged.expect("a register has a source"));
        isa.store_part(f, &to + index * lanes, merged, 0, wanted.len());
    }
}

/// Zipping the first half of the rows with the second, once for each bit of an index, transposes them.
pub fn transpose(isa: &impl Registers, f: &mut Builder, to: &[Expr], from: &[Expr]) {
    let size = to[0].element().bytes();
    let lanes = SHORT_BYTES / size;
    let mut rows: Vec<Expr> =
        from.iter().map(|row| f.bind("row", isa.load_short(row.clone(), to.len()))).collect();
    rows.resize(lanes, rows[0].clone());
    for _ in 0..lanes.ilog2() {
        let zipped =
            (0..lanes / 2).flat_map(|row| isa.zip(size as u32 * 8, &rows[row], &rows[row + lanes / 2]));
        rows = zipped.map(|row| f.bind("row", row)).collect();
    }
    for (pointer, row) in to.iter().zip(rows) {
        isa.store_part(f, pointer.clone(), row, 0, from.len());
    }
}

/// Puts the elements that one dot product takes into one lane.
pub fn interleave(isa: &impl Registers, f: &mut Builder, to: Expr, rows: &[Expr], count: usize, offset: i64) {
    let (element, depth) = (to.element(), rows.len());
    let mut vectors: Vec<Expr> = Vec::new();
    for (position, row) in rows.iter().enumerate() {
        if let Some(earlier) = rows[..position].iter().position(|earlier| earlier == row) {
            vectors.push(vectors[earlier].clone());
            continue;
        }
        let loaded = isa.load(f, row.clone(), count, element);
        let moved = if offset == 0 { loaded } else { with(isa, Binary::Add, loaded, offset) };
        vectors.push(f.bind("row", if depth > 1 { isa.deal(moved, depth) } else { moved }));
    }
    let mut zip = |bits: u32, a: &Expr, b: &Expr| isa.zip(bits, a, b).map(|half| f.bind("mixed", half));
    let mixed = match &vectors[..] {
        [a, b] => zip(16, a, b).to_vec(),
        [a, b, c, d] => {
            let ([ab_low, ab_high], [cd_low, cd_high]) = (zip(8, a, b), zip(8, c, d));
            [zip(16, &ab_low, &cd_low), zip(16, &ab_high, &cd_high)].concat()
        }
        _ => vectors,
    };
    let lanes = isa.lanes(element);
    for (index, vector) in mixed.into_iter().take((count * depth).div_ceil(lanes)).enumerate() {
        isa.store_part(f, &to + index * lanes, vector, 0, lanes);
    }
}

/// The start and size of the fewest lanes, of any sizes, that make up these bytes of a register.
pub fn parts(mut start: usize, bytes: usize) -> impl Iterator<Item = (usize, usize)> {
    let end = start + bytes;
    std::iter::from_fn(move || {
        let size = 1 << (end - start).checked_ilog2()?.min(start.trailing_zeros());
        start += size;
        Some((start - size, size))
    })
}

fn with(isa: &impl Registers, op: Binary, a: Expr, constant: i64) -> Expr {
    let constant = isa.splat(Expr::of(a.element(), constant));
    isa.binary(op, a, constant).expect("every target has the basic operations")
}
