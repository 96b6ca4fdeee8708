//! Tests of the code that emitted modules carry with them, in place of what only `std` has.

mod math;
mod sha256;

mod tasks {
    use crate::backend::Status as Error;
    use crate::backend::emit::rust::ERRORS;

    include!("tasks.rs");

    #[test]
    fn each_task_runs_once_whatever_the_parallel_for_does() {
        let runs = [const { AtomicU8::new(0) }; 4];
        let task = |index: usize, _| {
            runs[index].fetch_add(1, Relaxed);
            [Ok(()), Err(Error::DivisionByZero), Ok(()), Err(Error::IndexOutOfRange)][index]
        };
        let outcome = split::<4>(&mut |_, task| [3, 3, 99, 0].into_iter().for_each(task), 1, &task);
        assert_eq!((outcome, runs.map(AtomicU8::into_inner)), (Err(Error::DivisionByZero), [1; 4]));
    }

    #[test]
    fn a_task_that_is_early_takes_the_parts_of_the_others() {
        let takers = [const { AtomicU8::new(0) }; 6];
        let part = |task: usize, part: usize| {
            takers[part].fetch_add(10 + task as u8, Relaxed);
            Ok(())
        };
        assert_eq!(split::<3>(&mut |_, task| task(1), 2, &part), Ok(()));
        assert_eq!(takers.map(AtomicU8::into_inner), [11; 6]);
    }
}

const SPECIAL: [f64; 12] =
    [0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 7.0, 709.7, 5e-324, f64::MAX, f64::INFINITY, f64::NAN];

/// Both signs of the special values, of small numbers, and of any bits.
fn samples(count: usize) -> Vec<f64> {
    let mut random = fastrand::Rng::with_seed(1);
    let drawn = (0..count).flat_map(|_| {
        [random.f64() * 8.0, f32::from_bits(random.u32(..)).into(), f64::from_bits(random.u64(..))]
    });
    SPECIAL.into_iter().chain(drawn).flat_map(|x| [x, -x]).collect()
}

fn is_close(got: f64, want: f64, tolerance: f64) -> bool {
    let is_near = want.is_finite() && (got - want).abs() <= tolerance * want.abs().max(f64::MIN_POSITIVE);
    got.is_nan() && want.is_nan()
        || got.is_sign_negative() == want.is_sign_negative() && (got == want || is_near)
}

#[test]
fn functions_of_one_float_agree_with_std() {
    type Function = fn(f64) -> f64;
    let functions: [(&str, Function, Function, f64); 10] = [
        ("floor", math::floor, f64::floor, 0.0),
        ("ceil", math::ceil, f64::ceil, 0.0),
        ("round", math::round_even, f64::round_ties_even, 0.0),
        ("sqrt", math::sqrt, f64::sqrt, 0.0),
        ("exp", math::exp, f64::exp, 2e-15),
        ("log", math::log, f64::ln, 2e-15),
        ("sin", math::sin, f64::sin, 2e-15),
        ("cos", math::cos, f64::cos, 2e-15),
        ("tanh", math::tanh, f64::tanh, 2e-15),
        (
            "f32",
            |x| math::round_even_f32(math::narrow(x)).into(),
            |x| (x as f32).round_ties_even().into(),
            0.0,
        ),
    ];
    for (name, ours, theirs, tolerance) in functions {
        for x in samples(20_000) {
            assert!(is_close(ours(x), theirs(x), tolerance), "{name}({x:e}) is {:e}", ours(x));
        }
    }
}

#[test]
fn powers_agree_with_std() {
    let samples = samples(100);
    for (&x, &y) in samples.iter().flat_map(|x| samples.iter().map(move |y| (x, y))) {
        assert!(is_close(math::pow(x, y), x.powf(y), 1e-12), "pow({x:e}, {y:e}) is {:e}", math::pow(x, y));
    }
}

#[test]
fn erf_has_its_known_values() {
    let known = [
        (0.0, 0.0),
        (1e-09, 1.1283791670955127e-09),
        (0.3, 0.3286267594591274),
        (1.0, 0.8427007929497149),
        (2.5, 0.999593047982555),
        (4.0, 0.9999999845827421),
        (5.9, 0.9999999999999999),
        (f64::INFINITY, 1.0),
        (f64::NAN, f64::NAN),
    ];
    for (x, want) in known.into_iter().flat_map(|(x, y)| [(x, y), (-x, -y)]) {
        assert!(is_close(math::erf(x), want, 1e-14), "erf({x}) is {}", math::erf(x));
    }
}

#[test]
fn nan_gives_the_second_operand() {
    assert_eq!([math::lesser(f32::NAN, 1.0), math::greater(f32::NAN, 1.0)], [1.0; 2]);
    assert!(math::lesser(1.0, f32::NAN).is_nan() && math::greater(1.0, f32::NAN).is_nan());
}

#[test]
fn the_hash_is_sha256_at_every_length_of_padding() {
    use sha2::Digest;
    let bytes = Vec::from_iter((0..=255_u8).map(|byte| byte.wrapping_mul(37)));
    for length in 0..bytes.len() {
        assert_eq!(sha256::digest(&bytes[..length]), sha2::Sha256::digest(&bytes[..length])[..]);
    }
}
