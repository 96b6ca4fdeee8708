#![no_main]

use support::properties;

// It is given the start of an ONNX file, so that no try is lost to the text parser.
libfuzzer_sys::fuzz_target!(|file: &[u8]| properties::of_model(
    &[&[0x08, 10], file.get(2..).unwrap_or_default()].concat()
));
