#![no_main]

use support::properties;

libfuzzer_sys::fuzz_target!(|file: &[u8]| properties::of_flatbuffer(b"TOSA", file));
