//! Standard streams that are closed, full or asked for twice.

use super::*;

/// Each prints to standard output.
const COMMANDS: [&str; 12] = [
    "--help",
    "--version",
    "help run",
    "completions zsh",
    "check model.mlir --json",
    "opt model.mlir",
    "compile model.mlir -o .",
    "run model.mlir -i a.npy -i b.npy --interpret",
    "run model.mlir -i a.npy -i b.npy --interpret -o -",
    "bench model.mlir --target portable",
    "quantize float.mlir -c x.npy -o int8.mlir --stop-after prepare --json",
    "report model.mlir -o -",
];

fn closed_pipe() -> Stdio {
    std::io::pipe().unwrap().1.into()
}

#[test]
fn a_closed_pipe_is_no_error() {
    let desk = quantize::desk();
    for command in COMMANDS {
        succeeds(desk.tosaka(command).stdout(closed_pipe()));
    }
    assert!(desk.path("model.c").exists() && desk.path("int8.mlir").exists());
}

#[test]
fn a_closed_standard_error_changes_no_status() {
    let desk = Desk::new();
    for (command, status) in
        [("opt model.mlir --explain", 0), ("check absent --json", 1), ("check", 2), ("", 2)]
    {
        let found = desk.tosaka(command).stdout(closed_pipe()).stderr(closed_pipe()).status().unwrap();
        assert_eq!(found.code(), Some(status), "{command}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error_that_leaves_the_old_files() {
    let desk = quantize::desk();
    let outputs = ["model.c", "int8.mlir"];
    outputs.iter().for_each(|name| desk.write(name, EARLIER));
    for command in COMMANDS {
        let full = fs::File::options().write(true).open("/dev/full").unwrap();
        says(desk.tosaka(command).stdout(full), 1, &["cannot write standard output"]);
    }
    assert_eq!(outputs.map(|name| desk.read(name)), [EARLIER; 2]);
}

#[test]
fn standard_input_is_one_file() {
    let desk = Desk::new();
    let array = fs::File::open(desk.path("a.npy")).unwrap();
    says(desk.tosaka("run model.mlir -i - -i -").stdin(array), 1, &["only one file can be given as -"]);
}
