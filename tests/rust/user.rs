//! A crate of its own, which `mod.rs` builds beside the modules that it names.

#![deny(unsafe_code)]

mod apart;
mod delay;
mod digits;
mod divide;
mod scores;
mod small;
mod split;

use std::thread;

/// Each of the digits 0 to 9, with its image.
fn samples() -> impl Iterator<Item = (i32, digits::Input0)> {
    let file = include_bytes!("samples.npy");
    (0..).zip(file[file.len() - 640..].as_chunks::<64>().0.iter().map(|image| image.map(u8::cast_signed)))
}

#[test]
fn an_arena_can_live_anywhere() {
    static SHARED: std::sync::Mutex<digits::Arena> = std::sync::Mutex::new(digits::Arena::new());
    let (mut memory, mut shared) = (Box::new_uninit(), SHARED.lock().unwrap());
    for arena in [&mut digits::Arena::new(), digits::Arena::init(&mut memory), &mut shared] {
        for (digit, image) in samples() {
            let mut found = [-1];
            assert_eq!((digits::run(arena, &image, &mut found), found), (Ok(()), [digit]));
        }
    }
    assert_eq!(size_of::<digits::Arena>(), digits::ARENA_BYTES);
}

#[test]
fn inputs_and_outputs_can_live_in_the_arena() {
    let mut arena = small::Arena::new();
    for (digit, image) in samples() {
        *arena.input_0_mut() = image;
        assert_eq!((small::run_in_place(&mut arena), *arena.output_0()), (Ok(()), [digit]));
    }
}

#[test]
fn constants_describe_the_edges() {
    assert_eq!((scores::INPUT_0_SHAPE, scores::OUTPUT_0_SHAPE), ([1, 8, 8, 1], [1, 10]));
    assert_eq!((scores::INPUT_0_SCALE, scores::INPUT_0_ZERO_POINT), (1.0 / 255.0, -128));
    assert_eq!(scores::OUTPUT_0_SIGNATURE_NAME, "output_0");
}

#[test]
fn state_lasts_until_a_reset() {
    let step = |arena: &mut delay::Arena, sample| {
        let mut after = [0; 6];
        delay::run(arena, &sample, &mut after, &mut [0; 6]).map(|()| after)
    };
    let mut arena = delay::Arena::new();
    assert_eq!(step(&mut arena, [7, 8]), Ok([3, 4, 5, 6, 7, 8]));
    assert_eq!(step(&mut arena.clone(), [9, 10]), Ok([5, 6, 7, 8, 9, 10]));
    arena.reset();
    assert_eq!(step(&mut arena, [1, 1]), Ok([3, 4, 5, 6, 1, 1]));
}

#[test]
fn no_parallel_for_can_spoil_a_result() {
    type Task<'a> = &'a (dyn Fn(usize) + Sync);
    let proper = |count: usize, task: Task| {
        thread::scope(|scope| (0..count).for_each(|i| _ = scope.spawn(move || task(i))))
    };
    let repeating = |count: usize, task: Task| proper(3 * count, &|i| task(i / 2));
    let lazy = |_: usize, _: Task| {};
    for parallel_for in [&proper as &dyn Fn(usize, Task), &repeating, &lazy] {
        for (digit, image) in samples() {
            let (mut found, mut splits) = ([-1], 0);
            let counting = |count: usize, task: Task| {
                splits += 1;
                parallel_for(count, task);
            };
            split::run_parallel(&mut split::Arena::new(), &image, &mut found, counting).unwrap();
            assert!(found == [digit] && splits > 0, "{found:?} for {digit}, after {splits} splits");
        }
    }
}

#[test]
fn a_fault_in_the_data_is_an_error() {
    let (mut arena, mut divisors, mut quotients) = (divide::Arena::new(), [-3; 4096], [0; 4096]);
    assert_eq!(divide::run(&mut arena, &[7; 4096], &divisors, &mut quotients), Ok(()));
    assert_eq!(quotients, [-2; 4096]);
    divisors[4095] = 0;
    let error = divide::run(&mut arena, &[7; 4096], &divisors, &mut quotients).unwrap_err();
    assert_eq!(error, divide::Error::DivisionByZero);
    assert!(Box::<dyn std::error::Error>::from(error).to_string().contains("zero"));
}

#[test]
fn only_the_compiled_weights_are_taken() {
    static FILE: apart::WeightsFile = apart::WeightsFile(*include_bytes!("apart_weights.bin"));
    let mut bytes = FILE.0.to_vec();
    for weights in [&FILE.0[..], &bytes].map(|bytes| apart::Weights::new(bytes).unwrap()) {
        for (digit, image) in samples() {
            let mut found = [-1];
            assert_eq!((apart::run(&mut apart::Arena::new(), weights, &image, &mut found), found), (Ok(()), [digit]));
        }
    }
    let moved = [&[0], &bytes[..]].concat();
    bytes[apart::WEIGHT_BYTES / 2] ^= 1;
    for wrong in [&bytes, &moved[1..], &FILE.0[..apart::WEIGHT_BYTES - 64], &[]] {
        assert_eq!(apart::Weights::new(wrong).unwrap_err(), apart::Error::WrongWeights);
    }
}
