//! `tosaka cmake`

use std::path::{self, PathBuf};

use clap::ValueHint;
use sha2::{Digest, Sha256};

use crate::BuildOptions;
use crate::cli::{Failure, console, files};

const MODULE: &str = include_str!("../../cmake/tosaka.cmake");

#[derive(clap::Args)]
pub struct Arguments {
    /// Write the file here, or with - to standard output [default: in tosaka's cache]
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,
}

/// `cargo install` installs nothing but the program, so that carries the file.
pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let path = arguments.output.clone().map_or_else(in_cache, Ok)?;
    if files::is_standard_output(&path) {
        return files::write(&[(path, MODULE)]);
    }
    // CMake configures anew whenever the file is written.
    if std::fs::read(&path).ok().as_deref() != Some(MODULE.as_bytes()) {
        files::check_generated(&path)?;
        files::write(&[(&path, MODULE)])?;
    }
    console::print_line(&path::absolute(&path).map_err(files::cannot_read(&path))?.to_string_lossy())
}

/// Each release has a folder of its own, so that several can be in use at once.
fn in_cache() -> Result<PathBuf, Failure> {
    let cache = BuildOptions::from_env().cache.ok_or_else(|| {
        Failure::usage("there is no cache to put the file in".into()).with_help("name a place with --output")
    })?;
    let folder = cache.join("cmake").join(&format!("{:x}", Sha256::digest(MODULE))[..16]);
    files::make_folder(&folder)?;
    Ok(folder.join("tosaka.cmake"))
}
