//! Each `.mlir` file here was written by `opt` or `quantize` of 0.1.0 (commit 3eff2e8). The archive of the same name
//! has inputs, and that release's answers to them. Never write these anew.

use std::fs;

use support::{arrays_named, check_same};
use tosaka::{Model, ProgramOptions, Tensor};

#[test]
fn what_the_first_release_wrote_gives_the_same_answers() {
    let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/released")).unwrap();
    let paths = folder.map(|entry| entry.unwrap().path());
    let models = Vec::from_iter(paths.filter(|path| path.extension() == Some("mlir".as_ref())));
    assert!(!models.is_empty());
    for path in models {
        let name = path.to_string_lossy();
        let model = Model::load(&*name, fs::read(&path).unwrap()).unwrap();
        let arrays = Tensor::from_npz(&fs::read(path.with_extension("npz")).unwrap()).unwrap();
        let program = model.program(&ProgramOptions::default()).unwrap();
        let outputs = program.interpret(&arrays_named(&arrays, "input")).unwrap().outputs;
        check_same(&outputs, &arrays_named(&arrays, "output"))
            .unwrap_or_else(|fault| panic!("{name}: {fault}"));
    }
}
