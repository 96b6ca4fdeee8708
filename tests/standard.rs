//! The suites that are written as `#[test]` functions. The others are in `generated.rs`.

mod builds;
mod caches;
#[cfg(feature = "cli")]
mod cli;
mod generations;
mod library;
#[cfg(feature = "cli")]
mod lit;
#[cfg(all(feature = "cli", unix))]
mod manual;
mod matrices;
mod memory;
#[cfg(feature = "cli")]
mod names;
mod optimize;
mod passes;
mod quantize;
mod released;
mod report;
mod robustness;
mod rust;
mod shortcuts;
mod subnormals;
mod tosa;
mod webassembly;

use std::fs;
use std::path::Path;

/// Cargo does not look for tests here, so a suite that neither binary declares would silently never run.
#[test]
fn every_suite_is_in_a_binary() {
    let roots = [include_str!("standard.rs"), include_str!("generated.rs")].concat();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_string_lossy();
        let is_suite = path.extension() == Some("rs".as_ref())
            || ["mod.rs", "main.rs"].iter().any(|file| path.join(file).exists());
        if is_suite && !["standard", "generated"].contains(&&*name) {
            assert!(roots.contains(&format!("mod {name};")), "no test binary has `mod {name};`");
        }
    }
}
