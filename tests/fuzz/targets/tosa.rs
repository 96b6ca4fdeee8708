#![no_main]

#[expect(dead_code, reason = "each target checks one property")]
#[path = "../properties.rs"]
mod properties;

libfuzzer_sys::fuzz_target!(|file: &[u8]| properties::of_flatbuffer(b"TOSA", file));
