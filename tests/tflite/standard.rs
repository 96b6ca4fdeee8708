//! What `opt` writes for operators with a state or with 48-bit sums is standard TOSA.

use std::path::Path;

use libtest_mimic::{Failed, Trial};
use tosaka::{ConformanceOptions, Model, OptimizeOptions, Syntax};

use super::{SAVED, Saved};

const MODELS: [&str; 6] = [
    "fully_connected_1",
    "plain_lstm_1_micro",
    "plain_lstm_24",
    "streaming_1",
    "svdf_1",
    "wide_lstm_11_micro",
];

pub fn trials() -> impl Iterator<Item = Trial> {
    MODELS.into_iter().map(|name| Trial::test(format!("standard/{name}"), move || check(name)))
}

fn check(name: &str) -> Result<(), Failed> {
    let saved = Saved::read(name, &Path::new(SAVED).join(format!("{name}.npz")))?;
    let text = saved.program.optimize(&OptimizeOptions::default())?.to_text(Syntax::Custom);
    for model in [&saved.model, &Model::load("tosa", text)?] {
        model.check_conformance(&ConformanceOptions::default(), &saved.options)?;
    }
    Ok(())
}
