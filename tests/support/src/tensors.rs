//! Inputs for any model, and the comparison of its outputs.

use std::ops::RangeInclusive;

use fastrand::Rng;
use half::f16;
use tosaka::{ElementType, Program, Tensor, TensorType};

/// Makes a value between the least and the greatest of a type.
type Pattern = fn(&mut Rng, i64, i64) -> i64;

const PATTERNS: [(&str, Pattern); 7] = [
    ("random", |random, least, greatest| random.i64(least..=greatest)),
    ("other random", |random, least, greatest| random.i64(least..=greatest)),
    ("small", |random, least, greatest| random.i64(least.max(-8)..=greatest.min(8))),
    ("zero or one", |random, _, _| random.i64(0..=1)),
    ("least", |_, least, _| least),
    ("greatest", |_, _, greatest| greatest),
    ("least or greatest", |random, least, greatest| if random.bool() { least } else { greatest }),
];

/// Floats are multiples of this, up to 8: enough to saturate an activation, and too little to overflow.
const FLOAT_STEP: f64 = 1.0 / 4096.0;
const FLOAT_STEPS: i64 = 8 * 4096;

/// Seeded inputs for `program`, each set with a label.
pub fn input_sets(program: &Program) -> Vec<(&'static str, Vec<Tensor>)> {
    let mut random = Rng::with_seed(1);
    let set = |(label, pattern)| {
        let inputs = program.inputs().into_iter().zip(program.input_ranges());
        (label, inputs.map(|(ty, range)| tensor(&mut random, &ty, range, pattern)).collect())
    };
    let mut sets = Vec::from(PATTERNS.map(set));
    let stackable = |ty: &TensorType| ty.shape.first() == Some(&1);
    if program.inputs().iter().all(stackable) && !program.inputs().is_empty() {
        // Several calls in one process show whether state, and only state, carries over.
        let stack = |(mut ty, range): (TensorType, _)| {
            ty.shape[0] = 3;
            tensor(&mut random, &ty, range, PATTERNS[0].1)
        };
        sets.push(("stacked", program.inputs().into_iter().zip(program.input_ranges()).map(stack).collect()));
    }
    sets
}

fn tensor(random: &mut Rng, ty: &TensorType, range: Option<RangeInclusive<i64>>, pattern: Pattern) -> Tensor {
    use ElementType::*;
    let (least, greatest) = range.unwrap_or(-FLOAT_STEPS..=FLOAT_STEPS).into_inner();
    let element = |_| {
        let value = pattern(random, least, greatest);
        let real = value as f64 * FLOAT_STEP;
        let bits = match ty.element {
            F16 => f16::from_f64(real).to_bits().into(),
            F32 => (real as f32).to_bits().into(),
            F64 => real.to_bits(),
            _ => value as u64,
        };
        bits.to_le_bytes().into_iter().take(ty.element.bytes())
    };
    Tensor::from_bytes(ty.clone(), (0..ty.shape.iter().product::<usize>()).flat_map(element).collect())
        .unwrap()
}

/// Integers must be equal. Floats may differ by the rounding of sums in another order.
pub fn check_same(got: &[Tensor], want: &[Tensor]) -> Result<(), String> {
    let types = |tensors: &[Tensor]| tensors.iter().map(|tensor| tensor.ty().to_string()).collect::<Vec<_>>();
    if types(got) != types(want) {
        return Err(format!("the outputs are {:?}, expected {:?}", types(got), types(want)));
    }
    for (output, (got, want)) in got.iter().zip(want).enumerate() {
        // Doubles cannot tell all of these apart.
        if want.ty().element == ElementType::I64 && got.as_bytes() != want.as_bytes() {
            return Err(format!("output {output} is {got:?}, expected {want:?}"));
        }
        let tolerance = match want.ty().element {
            ElementType::F16 => 1e-2,
            ElementType::F32 | ElementType::F64 => 1e-4,
            _ => 0.0,
        };
        let (got, want) = (got.to_f64_vec(), want.to_f64_vec());
        let largest =
            want.iter().filter(|value| value.is_finite()).fold(0.0, |most, value| value.abs().max(most));
        let close =
            |a: f64, b: f64| a == b || a.is_nan() && b.is_nan() || (a - b).abs() <= tolerance * largest;
        if let Some(index) = (0..want.len()).find(|&index| !close(got[index], want[index])) {
            return Err(format!(
                "element {index} of output {output} is {}, expected {}",
                got[index], want[index]
            ));
        }
    }
    Ok(())
}

/// The arrays of an archive whose names start with `prefix`, in its order.
pub fn arrays_named(arrays: &[(String, Tensor)], prefix: &str) -> Vec<Tensor> {
    arrays.iter().filter(|(name, _)| name.starts_with(prefix)).map(|(_, array)| array.clone()).collect()
}
