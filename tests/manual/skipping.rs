//! The commands that a test cannot run, and what can still be checked of them.

use std::env;
use std::path::{Path, PathBuf};

use support::cross;
use tosaka::Target;

use super::{ROOT, read};

/// These install packages, build Rust code or run for minutes. No other command is ever left out for good.
pub const NEVER_RUN: [&str; 6] = ["apt-get", "cargo", "pip", "python", "python3", ".ci/"];

/// Tools that the manual uses and `cargo test` does not ask for.
const OPTIONAL: [&str; 9] =
    ["arm-none-eabi-gcc", "arm-none-eabi-size", "clang", "clang-19", "dot", "jq", "make", "vela", "zsh"];

/// Why a program with these arguments is not run here, if it is not.
pub fn reason_to_skip(program: &str, arguments: &[String]) -> Option<String> {
    if is_never_run(program) {
        return Some(format!("a test does not run {program}"));
    }
    if OPTIONAL.contains(&program) && !is_installed(program) {
        return Some(format!("{program} is not installed"));
    }
    let target = match (program, arguments.first().map(String::as_str)) {
        ("tosaka", Some("run" | "bench")) => value_of("--target", arguments)?,
        ("make", _) => "cortex-m4",
        _ => return None,
    };
    let known = Target::ALL.iter().find(|known| known.to_string() == target)?;
    (!cross::can_run(*known)).then(|| format!("this machine cannot run {target}"))
}

fn is_never_run(program: &str) -> bool {
    NEVER_RUN.iter().any(|name| program == *name || name.ends_with('/') && program.starts_with(name))
}

fn is_installed(program: &str) -> bool {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join(program).is_file())
}

fn value_of<'a>(flag: &str, arguments: &'a [String]) -> Option<&'a str> {
    arguments.iter().skip_while(|word| *word != flag).nth(1).map(String::as_str)
}

/// Checks that what a skipped command names is there, when it is given in `folder` of the checkout.
pub fn check_names(folder: &Path, program: &str, arguments: &[String]) -> Result<(), String> {
    let file = |path: &str| PathBuf::from_iter([Path::new(ROOT), folder, Path::new(path)]);
    let require = |holds: bool, fault: String| holds.then_some(()).ok_or(fault);
    let exists = |path: &str| require(file(path).exists(), format!("there is no {path}"));
    for flag in ["-r", "-C", "--path", "--manifest-path", "--fuzz-dir"] {
        value_of(flag, arguments).filter(|_| flag != "-r" || program == "pip").map_or(Ok(()), exists)?;
    }
    match (program, arguments) {
        ("python" | "python3", [script, rest @ ..]) if !script.starts_with('-') => {
            exists(script)?;
            let source = read(file(script));
            let mut flags =
                rest.iter().take_while(|word| *word != "--").filter(|word| word.starts_with("--"));
            flags.try_for_each(|flag| {
                require(source.contains(&format!("\"{flag}\"")), format!("{script} does not take {flag}"))
            })
        }
        ("apt-get", [_install, packages @ ..]) => packages.iter().try_for_each(|package| {
            let is_used = read(".ci/run").split([' ', '\n', '(', ')']).any(|word| word == package);
            require(is_used, format!(".ci/run does not install {package}"))
        }),
        ("cargo", _) => ["--test", "--example"].into_iter().try_for_each(|flag| {
            let Some(name) = value_of(flag, arguments) else { return Ok(()) };
            let manifest = file(value_of("--manifest-path", arguments).unwrap_or("Cargo.toml"));
            let is_found = manifest.with_file_name("examples").join(name).with_extension("rs").exists();
            let is_declared = read(manifest).contains(&format!("name = \"{name}\""));
            require(is_found || is_declared, format!("cargo has no {flag} {name}"))
        }),
        _ if program.contains('/') => exists(program),
        _ => Ok(()),
    }
}

#[test]
fn a_skipped_command_must_name_what_is_there() {
    let check = |line: &str| {
        let words = shlex::split(line).unwrap();
        assert!(reason_to_skip(&words[0], &words[1..]).is_some(), "{line}");
        check_names(Path::new(""), &words[0], &words[1..]).is_ok()
    };
    for (right, wrong) in [
        ("python3 tests/bench/race.py --rounds 3", "python3 tests/bench/race.py --laps 3"),
        ("python tests/bench/race.py", "python tests/race.py"),
        ("pip install -r tests/tflite/requirements.txt", "pip install -r requirements.txt"),
        ("cargo test --test standard", "cargo test --test handbook"),
        ("apt-get install make", "apt-get install gmake"),
        (".ci/run", ".ci/walk"),
    ] {
        assert!(check(right) && !check(wrong), "{right}");
    }
    assert_eq!(reason_to_skip("tosakka", &[]), None);
}
