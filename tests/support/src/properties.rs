//! What holds for any bytes at all. The fuzzers and `tests/robustness` check the same things.

use tosaka::{Model, ProgramOptions, Syntax, Tensor};

/// A file gets an error, or else prints to a fixed point. So does the program that is made of it.
pub fn of_model(file: &[u8]) {
    let model = match Model::load("fuzzed.mlir", file) {
        Ok(model) => model,
        Err(error) => return assert!(!error.to_string().is_empty()),
    };
    for syntax in [Syntax::Custom, Syntax::Generic] {
        let printed = model.to_text(syntax);
        assert_eq!(reload(&printed).to_text(syntax), printed);
    }
    let mut options = ProgramOptions::default();
    options.allow_unregistered_dialect = true;
    let checked = model.check(&options);
    match model.program(&options) {
        Ok(program) => {
            // The check also legalizes the `tfl` ops of other functions.
            let text = model.to_text(Syntax::Generic);
            assert!(
                checked.is_ok() || (text.contains("\"tfl.") && text.matches("\"func.func\"").count() > 1)
            );
            let printed = program.to_text(Syntax::Custom);
            if let Err(error) = reload(&printed).program(&options) {
                panic!("{error}\nin\n{printed}");
            }
        }
        Err(error) => assert!(!error.to_string().is_empty()),
    }
}

/// The same for a binary model. It is given its format's mark, so that no try is lost to the text parser.
pub fn of_flatbuffer(identifier: &[u8; 4], file: &[u8]) {
    if let (Some(root), Some(rest)) = (file.get(..4), file.get(8..)) {
        of_model(&[root, identifier, rest].concat());
    }
}

/// A file gets an error, or else arrays that can be written and read back.
pub fn of_arrays(file: &[u8]) {
    let archived = Tensor::from_npz(file).unwrap_or_default().into_iter().map(|(_, tensor)| tensor);
    for tensor in archived.chain(Tensor::from_npy(file)) {
        assert_eq!(Tensor::from_npy(&tensor.to_npy()).unwrap(), tensor);
    }
}

fn reload(printed: &str) -> Model {
    Model::load("printed.mlir", printed).unwrap_or_else(|error| panic!("{error}\nin\n{printed}"))
}
