//! A folder to run the command in, and checks of what it says.

// Each test target uses a part of this.
#![allow(dead_code)]

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;
use tosaka::Tensor;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
pub const TOSAKA: &str = env!("CARGO_BIN_EXE_tosaka");

/// Subtracts its second input from its first.
pub const SUBTRACT: &str = "\
func.func @main(%a: tensor<1x2xi32>, %b: tensor<1x2xi32>) -> tensor<1x2xi32> {
  %0 = tosa.sub %a, %b : (tensor<1x2xi32>, tensor<1x2xi32>) -> tensor<1x2xi32>
  return %0 : tensor<1x2xi32>
}
";
pub const RUN: &str = "run model.mlir --input a.npy --input b.npy --output y.npy";

/// A folder that holds `model.mlir`, its inputs `a.npy` and `b.npy`, and the build cache.
pub struct Desk(pub TempDir);

impl Desk {
    pub fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.write("model.mlir", SUBTRACT);
        desk.write_array("a.npy", &[1, 2], &[10, 20]);
        desk.write_array("b.npy", &[1, 2], &[1, 2]);
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn write_array<T: tosaka::Element>(&self, name: &str, shape: &[usize], elements: &[T]) {
        self.write(name, Tensor::from_slice(shape, elements).unwrap().to_npy());
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn assert_array(&self, name: &str, shape: &[usize], elements: &[i32]) {
        let found = Tensor::from_npy(&fs::read(self.path(name)).unwrap()).unwrap();
        assert_eq!(found, Tensor::from_slice(shape, elements).unwrap());
    }

    pub fn tosaka(&self, arguments: &str) -> Command {
        let mut command = self.command(TOSAKA);
        command.args(arguments.split_whitespace());
        command
    }

    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("XDG_CACHE_HOME", self.path("cache"));
        command
    }
}

/// Standard output, from a command that must succeed in silence otherwise.
#[track_caller]
pub fn succeeds(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(0), ""));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
pub fn says(command: &mut Command, status: i32, phrases: &[&str]) {
    let Output { status: found, stderr, .. } = command.output().unwrap();
    let said = String::from_utf8_lossy(&stderr);
    assert_eq!(found.code(), Some(status), "{said}");
    assert!(said.len() < 4000 && !said.contains('\x1b'), "not fit for a log: {said:?}");
    for phrase in phrases {
        assert!(said.contains(phrase), "no {phrase:?} in:\n{said}");
    }
}

/// The object that a command prints with `--json`, which must be one line of printable ASCII.
#[track_caller]
pub fn answer(command: &mut Command, status: i32) -> Value {
    let output = command.arg("--json").output().unwrap();
    assert_eq!(output.status.code(), Some(status), "{}", String::from_utf8_lossy(&output.stderr));
    let line = output.stdout.strip_suffix(b"\n").expect("a line");
    assert!(line.iter().all(|byte| matches!(byte, b' '..=b'~')), "{}", line.escape_ascii());
    serde_json::from_slice(line).unwrap()
}

/// Whether `program` is installed. If not, it says what is skipped, where the harness does not hide it.
pub fn has_tool(program: &str, flag: &str, purpose: &str) -> bool {
    let is_there = Command::new(program).arg(flag).output().is_ok_and(|output| output.status.success());
    if !is_there {
        _ = writeln!(io::stderr(), "skipped {purpose}: `{program} {flag}` does not run");
    }
    is_there
}
