#![no_main]

use support::properties;

// Every try is given the mark, so that none is lost to the text parser.
libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    properties::of_model(&[b"ML\xEFR", file.get(4..).unwrap_or_default()].concat());
});
