use std::fs;
use std::path::Path;

use fastrand::Rng;
use support::properties;
use tosaka::Tensor;

use super::{ARRAYS, refused};

/// The files under `folder` with this extension, in a fixed order.
fn files(folder: &Path, extension: &str) -> Vec<Vec<u8>> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let read = |path: &Path| match path.extension() {
        _ if path.is_dir() => files(path, extension),
        Some(found) if found == extension => vec![fs::read(path).unwrap()],
        _ => Vec::new(),
    };
    paths.iter().flat_map(|path| read(path)).collect()
}

fn saved_models(folder: &Path) -> impl Iterator<Item = Vec<u8>> + use<> {
    let arrays = files(folder, "npz").into_iter().flat_map(|file| Tensor::from_npz(&file).unwrap());
    arrays.filter(|(name, _)| name == "model").map(|(_, model)| model.as_bytes().to_vec())
}

/// The test cases, and what the fuzzer has found.
fn models() -> Vec<Vec<u8>> {
    files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests"), "mlir")
}

#[test]
fn whole_models_print_and_parse() {
    models().iter().for_each(|model| properties::of_model(model));
}

#[test]
fn truncated_and_spliced_models() {
    let mut random = Rng::with_seed(1);
    for model in models() {
        for _ in 0..30 {
            let [at, from] = [(); 2].map(|()| random.usize(..model.len()));
            let inserted = &model[from..model.len().min(from + random.usize(..12))];
            let rest = &model[model.len().min(at + random.usize(..12))..];
            properties::of_model(&model[..at]);
            properties::of_model(&[&model[..at], inserted, rest].concat());
        }
    }
}

/// Such files mostly parse, so they reach the verifier and shape inference.
#[test]
fn models_with_extreme_numbers() {
    const NUMBERS: [&str; 8] =
        ["0", "1", "-1", "65536", "2147483647", "4294967296", "9223372036854775807", "-9223372036854775808"];
    let mut random = Rng::with_seed(2);
    for model in models() {
        let runs: Vec<_> = model.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).collect();
        let numbers: Vec<_> = (0..runs.len()).filter(|&index| runs[index][0].is_ascii_digit()).collect();
        for _ in 0..60 {
            let Some(&index) = random.choice(&numbers) else { break };
            let mut runs = runs.clone();
            runs[index] = NUMBERS[random.usize(..NUMBERS.len())].as_bytes();
            properties::of_model(&runs.concat());
        }
    }
}

/// Most of a FlatBuffer is aligned words, so changing whole ones reaches indices, extents and offsets.
#[test]
fn truncated_and_mutated_flatbuffers() {
    const WORDS: [i32; 8] = [0, 1, 2, 3, -1, 1 << 16, i32::MAX, i32::MIN];
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    let saved = saved_models(&tests.join("tflite"));
    for model in saved.chain(files(&tests, "tflite")).chain(files(&tests, "tosa")) {
        // Each file has its own stream, so that a new file changes nothing for the others.
        let mut random = Rng::with_seed(model.len() as u64);
        let check = |file: &[u8]| properties::of_flatbuffer(model[4..8].try_into().unwrap(), file);
        check(&model);
        for _ in 0..10 {
            let at = random.usize(..model.len() - 4);
            let word = WORDS[random.usize(..WORDS.len())].to_le_bytes();
            check(&model[..at]);
            check(&[&model[..at], &[random.u8(..)], &model[at + 1..]].concat());
            check(&[&model[..at & !3], &word, &model[(at & !3) + 4..]].concat());
        }
    }
}

/// Most of a protocol buffer is numbers of one byte, so a small byte is another extent, axis or name.
#[test]
fn mutated_onnx() {
    let tests = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests");
    for model in saved_models(&tests.join("onnx")).chain(files(&tests, "onnx")) {
        let mut random = Rng::with_seed(model.len() as u64);
        properties::of_model(&model);
        for _ in 0..30 {
            let at = random.usize(3..model.len());
            for byte in [random.u8(..), random.u8(..8), random.u8(b'1'..=b'9')] {
                properties::of_model(&[&model[..at], &[byte], &model[at + 1..]].concat());
            }
        }
    }
}

/// Most of bytecode is numbers of one byte, which are odd, so a small odd byte is another index or count.
#[test]
fn mutated_bytecode() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for model in ["tests", "parser/tests"].iter().flat_map(|folder| files(&root.join(folder), "mlirbc")) {
        let mut random = Rng::with_seed(model.len() as u64);
        properties::of_model(&model);
        for _ in 0..400 {
            let at = random.usize(4..model.len());
            for byte in [random.u8(..), random.u8(..48) | 1] {
                properties::of_model(&[&model[..at], &[byte], &model[at + 1..]].concat());
            }
        }
    }
}

#[test]
fn truncated_and_mutated_arrays() {
    let mut random = Rng::with_seed(3);
    let array = Tensor::from_slice(&[2, 1], &[1_i16, 2]).unwrap().to_npy();
    for file in files(Path::new(ARRAYS), "npz").into_iter().chain([array]) {
        for at in 0..file.len() {
            properties::of_arrays(&file[..at]);
            properties::of_arrays(&[&file[..at], &[random.u8(..)], &file[at + 1..]].concat());
        }
    }
}

#[test]
fn an_archive_is_held_to_its_checksums_and_sizes() {
    let read = |name| fs::read(Path::new(ARRAYS).join(name)).unwrap();
    let mut stored = read("by_order.npz");
    let elements = stored.windows(6).position(|bytes| bytes == [1, 2, 3, 4, 5, 6]).unwrap();
    stored[elements] = 7;
    refused(Tensor::from_npz(&stored), "cannot unpack");

    for (size, phrase) in [(10_u32, "cannot unpack"), (2 << 30, "more than the limit of 4 GiB")] {
        const SIZE_IN_DIRECTORY_ENTRY: usize = 24;
        let mut deflated = read("by_name.npz");
        for at in 0..deflated.len() {
            if deflated[at..].starts_with(b"PK\x01\x02") {
                deflated[at + SIZE_IN_DIRECTORY_ENTRY..][..4].copy_from_slice(&size.to_le_bytes());
            }
        }
        refused(Tensor::from_npz(&deflated), phrase);
    }
}
