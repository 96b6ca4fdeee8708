//! `--split-input-file` and `--verify-diagnostics`, and the files under `tests/lit` that rely on them.

use std::fs;
use std::path::Path;
use std::process::Command;

const SOUND: &str = "func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {\n  return %x : tensor<2xf32>\n}\n";
/// One line, whose error is "unknown op 'tosa.nothing'".
const FAULTY: &str = "\"tosa.nothing\"() : () -> ()";
const VERIFY: &str = "check --split-input-file --verify-diagnostics";

struct Outcome {
    status: i32,
    stdout: String,
    stderr: String,
}

fn run_in(folder: &Path, command: &str, file: &str) -> Outcome {
    let mut tosaka = Command::new(env!("CARGO_BIN_EXE_tosaka"));
    let output = tosaka.current_dir(folder).args(command.split(' ')).arg(file).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome {
        status: output.status.code().unwrap(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

fn run(command: &str, text: &str) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("t.mlir"), text).unwrap();
    run_in(folder.path(), command, "t.mlir")
}

#[track_caller]
fn assert_passes(command: &str, text: &str) {
    let outcome = run(command, text);
    assert_eq!((outcome.status, outcome.stderr.as_str()), (0, ""), "{text}");
}

#[track_caller]
fn assert_fails(command: &str, text: &str, parts: &[&str]) {
    let Outcome { status, stderr, .. } = run(command, text);
    assert_eq!(status, 1, "{text}");
    parts.iter().for_each(|part| assert!(stderr.contains(part), "no {part:?} in\n{stderr}"));
}

#[test]
fn every_lit_file_gives_the_diagnostics_that_it_expects() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/lit");
    for entry in fs::read_dir(&folder).unwrap() {
        let outcome = run_in(&folder, VERIFY, entry.unwrap().file_name().to_str().unwrap());
        assert!(outcome.status == 0, "{}", outcome.stderr);
    }
}

#[test]
fn chunks_are_independent_and_keep_the_files_line_numbers() {
    assert_passes("check -split-input-file", &format!("{SOUND}// -----\n{SOUND}// -----"));
    assert_passes("check --split-input-file=//cut", &format!("{SOUND}//cut\n{SOUND}"));
    assert_fails("check", &format!("{SOUND}// -----\n{SOUND}"), &["redefinition"]);
    let text = format!("{FAULTY}\n// -----\n{SOUND}// -----\n\n  %%\n");
    for text in [text.replace('\n', "\r\n"), text] {
        assert_fails("check --split-input-file", &text, &["t.mlir:1:1", "t.mlir:8:3"]);
    }
}

#[test]
fn opt_prints_the_marker_between_its_results() {
    let one = run("opt", SOUND).stdout;
    let outcome = run("opt --split-input-file", &format!("// RUN: x\n// -----\n{SOUND}// -----\n{SOUND}"));
    assert_eq!((outcome.status, outcome.stdout), (0, format!("// -----\n{one}// -----\n{one}")));
    let text = format!("{FAULTY} // expected-error {{{{unknown}}}}\n// -----\n{SOUND}");
    for (flag, status) in [("", 1), (" --verify-diagnostics", 0)] {
        let outcome = run(&format!("opt --split-input-file{flag}"), &text);
        assert_eq!((outcome.status, outcome.stdout), (status, format!("// -----\n{one}")));
    }
}

#[test]
fn a_failing_chunk_leaves_the_output_file_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("t.mlir"), format!("{SOUND}// -----\n{FAULTY}")).unwrap();
    fs::write(folder.path().join("out"), "old").unwrap();
    assert_eq!(run_in(folder.path(), "opt --split-input-file -o out", "t.mlir").status, 1);
    assert_eq!(fs::read_to_string(folder.path().join("out")).unwrap(), "old");
}

#[test]
fn an_expectation_names_its_line_in_any_way() {
    for text in [
        "OP // expected-error {{unknown op}}",
        "// expected-error@+2{{}}\n\nOP",
        "OP\r\n// expected-error @-1 {{tosa.nothing}} \r\n",
        "// -----\n// expected-error @below {{unknown}}\n// expected-error @below {{op}}\nOP OP",
        "OP OP\n// expected-error @above {{unknown}}\n// expected-error @above {{op}}",
        "OP // expected-error-re {{{{un|non}}known op '{{[a-z]{4}}}.{{.*}}'}}",
    ] {
        assert_passes(VERIFY, &text.replace("OP", FAULTY));
    }
    assert_passes("opt --verify-diagnostics", "// expected-error @unknown {{function}}");
}

#[test]
fn differences_are_reported_where_they_are() {
    let fails = |text: &str, parts: &[&str]| assert_fails(VERIFY, &text.replace("OP", FAULTY), parts);
    fails("\nOP", &["unexpected error: unknown op", "t.mlir:2:1"]);
    fails("// -----\n// expected-remark {{hm}}", &["expected remark \"hm\" was not produced", "t.mlir:2:4"]);
    fails("// expected-error {{unknown}}\nOP", &["unexpected error", "was not produced"]);
    fails("OP // expected-warning {{unknown}}", &["unexpected error", "`expected-warning`"]);
    fails("OP // expected-error {{unk.*}}", &["unexpected error"]);
    fails("OP // expected-error-re {{unk.*}}", &["unexpected error"]);
    fails("// expected-error @+2 {{}}\n// -----\nOP", &["unexpected error", "was not produced"]);
    assert_passes("check --verify-diagnostics=only-expected", FAULTY);
}

#[test]
fn notes_must_be_expected_too() {
    let text = "func.func private @f() NOTE\nfunc.func private @f() // expected-error {{redefinition}}";
    assert_fails(VERIFY, &text.replace("NOTE", ""), &["unexpected note", "t.mlir:1:1"]);
    assert_passes(VERIFY, &text.replace("NOTE", "// expected-note {{first}}"));
}

#[test]
fn a_malformed_expectation_is_an_error() {
    assert_fails(VERIFY, "// expected-error @bellow {{x}}", &["found `@bellow`"]);
    assert_fails(VERIFY, "// expected-error @-9 {{x}}", &["found `@-9`"]);
    assert_fails(VERIFY, "// expected-error {{x}", &["must end with"]);
    assert_fails(VERIFY, "// expected-error-re {{{{(}}}}", &["invalid regular expression"]);
    assert_fails(VERIFY, "// expected-error-re {{a {{b}}", &["never closed"]);
}

#[test]
fn passes_are_flags_that_run_in_their_order() {
    let text = "func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
      %0 = tosa.exp %x : (tensor<2xf32>) -> tensor<2xf32>
      return %x : tensor<2xf32>
    }";
    let (target, validate) =
        ("tosa-attach-target=profiles=pro_int", "tosa-validate=strict-op-spec-alignment");
    assert_fails(&format!("opt --{target} -{validate} --cse"), text, &["t.mlir:2:", "pro_fp"]);
    assert_passes(&format!("opt -{target} --passes cse --{validate}"), text);
    assert_passes(&format!("opt --{target},pro_fp --{validate}"), text);

    let pipeline = "builtin.module(func.func(canonicalize,cse),tosa-attach-target{extensions=int4,fft})";
    let printed = run(&format!("opt --pass-pipeline={pipeline}"), text).stdout;
    assert!(printed.contains("extensions = [int4, fft]") && !printed.contains("tosa.exp"), "{printed}");
}

#[test]
fn a_misspelled_pass_or_option_gets_the_nearest() {
    for (flag, near) in [
        ("--tosa-infer-shape", "'tosa-infer-shapes'"),
        ("--tosa-narrow-i64-to-i32=agressive-rewrite", "'aggressive-rewrite'"),
        ("--tosa-attach-target=profiles=pro_in", "'pro_int'"),
        ("--tosa-validate=strict-op-spec-alignment=2", "true or false"),
        ("--cse=fast", "no options"),
    ] {
        let Outcome { status, stderr, .. } = run(&format!("opt {flag}"), SOUND);
        assert!(status == 2 && stderr.contains(near), "{flag}: {stderr}");
    }
}
