//! Pieces of seeded random programs that several tests share.

pub(super) use fixtures::sketch::{INT8, INT16, Sketch, Types};
use tosaka_ir::{Op, Program, Scalar, Tensor, Value};

pub(super) fn sample(seed: u64, generate: fn(&mut Sketch) -> Value) -> (Program, Vec<Tensor>) {
    let mut sketch = Sketch::new(seed);
    let output = generate(&mut sketch);
    sketch.finish(&[output])
}

/// Some of a rescale, a clamp and a table.
pub(super) fn epilogue(s: &mut Sketch, mut x: Value) -> Value {
    if !s.graph.ty(x).element.is_float() {
        if s.rng.u8(..4) == 0 {
            return x;
        }
        x = s.rescale(x);
    }
    if s.rng.bool() {
        x = any_clamp(s, x);
    }
    if s.graph.ty(x).element == Scalar::I8 && s.rng.bool() {
        let table = s.constant(&[256], Scalar::I8);
        x = s.op(Op::Table, &[x, table], Scalar::I8);
    }
    x
}

pub(super) fn any_clamp(s: &mut Sketch, x: Value) -> Value {
    let [a, b] = [(); 2].map(|()| s.number(s.graph.ty(x).element));
    s.clamp(x, a.min(b), a.max(b))
}
