//! The README and the manual: their commands run, their links lead somewhere, and what they quote is so.

mod commands;
mod links;
mod operators;
mod output;
mod page;
mod skipping;

use std::fs;
use std::path::{Path, PathBuf};

use page::Page;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const TOSAKA: &str = env!("CARGO_BIN_EXE_tosaka");

/// Folders that builds and fuzzers leave in a checkout.
const LEFTOVERS: [&str; 4] = ["target", "build", "corpus", "artifacts"];

/// The files at any depth under a folder of the checkout, as paths from its root.
fn files_under(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(Path::new(ROOT).join(&folder)).unwrap().map(Result::unwrap) {
        let path = folder.as_ref().join(entry.file_name());
        if !entry.path().is_dir() {
            files.push(path);
        } else if !LEFTOVERS.iter().any(|name| path.ends_with(name)) {
            files.extend(files_under(path));
        }
    }
    files.sort();
    files
}

fn files_of_type(folder: &str, extension: &str) -> Vec<PathBuf> {
    files_under(folder).into_iter().filter(|path| path.extension() == Some(extension.as_ref())).collect()
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(Path::new(ROOT).join(path)).unwrap()
}

fn pages() -> Vec<Page> {
    let paths = ["README.md".into(), "CHANGELOG.md".into()].into_iter().chain(files_of_type("docs", "md"));
    paths.map(|path: PathBuf| Page::parse(&read(&path), path)).collect()
}

/// Fails with all the faults at once, so that one run shows what there is to mend.
fn assert_no_faults(faults: impl IntoIterator<Item = String>) {
    let faults = Vec::from_iter(faults);
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}

/// Python needs packages that the tests lack, so the manual quotes the scripts that made the examples' files.
#[test]
fn python_is_quoted_from_the_examples() {
    let scripts: Vec<String> = files_of_type("docs/examples", "py").into_iter().map(read).collect();
    let mut faults = Vec::new();
    for page in pages() {
        for block in page.blocks.iter().filter(|block| block.language == "python") {
            let text = block.lines.join("\n");
            if !scripts.iter().any(|script| script.contains(&text)) {
                faults.push(format!("{}: no script under docs/examples has this", page.place(block.line)));
            }
        }
    }
    assert_no_faults(faults);
}
