//! `model_reset` makes emitted code give a runtime's answers again, from the first call on.

use std::fs;

use libtest_mimic::{Failed, Trial};
use tosaka::{CompileOptions, Model, ProgramOptions, Tensor};

use super::SAVED;
use support::c::{build, output_of};

/// Saved models with one input and one output of integers.
const STATEFUL: [&str; 2] = ["plain_lstm_24", "streaming_1"];

pub fn trials() -> impl Iterator<Item = Trial> {
    STATEFUL.into_iter().map(|name| Trial::test(format!("reset/{name}"), move || check(name)))
}

fn check(name: &str) -> Result<(), Failed> {
    let arrays = Tensor::from_npz(&fs::read(format!("{SAVED}/{name}.npz"))?)?;
    let named = |wanted: &str| &arrays.iter().find(|(name, _)| name == wanted).unwrap().1;
    let program = Model::load(name, named("model").as_bytes())?.program(&ProgramOptions::default())?;
    let folder = tempfile::tempdir()?;
    for file in program.compile(&CompileOptions::default())?.files {
        fs::write(folder.path().join(file.name), file.contents)?;
    }
    fs::write(folder.path().join("reset.c"), include_str!("reset.c"))?;
    let calls = format!("-DCALLS={}", named("input_0").ty().shape[0]);
    let [inputs, answers] =
        ["input_0", "output_0"].map(|name| format!("{:?}", named(name).as_bytes()).replace(['[', ']'], ""));
    fs::write(
        folder.path().join("calls.h"),
        format!("#define INPUTS {inputs}\n#define ANSWERS {answers}\n"),
    )?;
    let printed = output_of(&mut build(folder.path(), ["reset.c", "model.c", &calls])?)?;
    if printed == "right wrong right" { Ok(()) } else { Err(printed.into()) }
}
