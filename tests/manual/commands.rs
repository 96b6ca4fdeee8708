//! Runs the `sh` blocks of each page in order, as a reader would from the root of a checkout.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, thread};

use super::page::{Block, Page};
use super::skipping::{NEVER_RUN, check_names, reason_to_skip};
use super::{ROOT, TOSAKA, assert_no_faults, files_under, output, pages};

#[test]
fn every_command_runs() {
    let pages = pages();
    let outcomes: Vec<_> = thread::scope(|scope| {
        let threads = Vec::from_iter(pages.iter().map(|page| scope.spawn(|| run_page(page))));
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    });
    assert_no_faults(outcomes.into_iter().filter_map(Result::err));
}

/// Prose and tables give the form of a command, so only its name and flags can be checked.
#[test]
fn commands_in_prose_have_only_real_flags() {
    let mut faults = Vec::new();
    for page in pages() {
        for (line, span) in page.code_spans() {
            let mut words = span.split([' ', '[', ']', '=']).take_while(|word| !word.contains('|'));
            let (Some("tosaka"), Some(command)) = (words.next(), words.next()) else { continue };
            if command.starts_with(|c: char| c.is_uppercase() || c == '-') || command.is_empty() {
                continue;
            }
            let help = Command::new(TOSAKA).args([command, "--help"]).output().unwrap();
            let text = String::from_utf8_lossy(&help.stdout);
            let is_listed = |flag| text.split([' ', ',', '[', '\n', '.']).any(|word| word == flag);
            if !help.status.success() || !words.filter(|word| word.starts_with("--")).all(is_listed) {
                faults.push(format!("{}: tosaka does not take `{span}`", page.place(line)));
            }
        }
    }
    assert_no_faults(faults);
}

/// Commands are written as `sh`, since under these names they would not be run.
#[test]
fn no_command_is_out_of_sight() {
    let mut faults = Vec::new();
    for page in pages() {
        let hidden = |block: &&Block| ["", "bash", "console", "shell"].contains(&block.language.as_str());
        faults.extend(page.blocks.iter().filter(hidden).map(|block| page.place(block.line) + ": not `sh`"));
    }
    assert_no_faults(faults);
}

fn run_page(page: &Page) -> Result<(), String> {
    let mut checkout = None;
    for block in page.blocks.iter().filter(|block| block.language == "sh") {
        let (script, is_whole) = runnable_part(page, block)?;
        if script.trim().is_empty() {
            continue;
        }
        let (status, printed) = run(checkout.get_or_insert_with(scratch_checkout).path(), &script);
        let shown = page.output_of(block).filter(|_| is_whole).map(|shown| shown.lines.join("\n"));
        let shows_error = shown.as_ref().is_some_and(|shown| shown.starts_with("error"));
        if status != Some(shows_error.into()) {
            return Err(format!("{}: status {status:?} from\n{script}{printed}", page.place(block.line)));
        }
        if let Some(shown) = shown.filter(|shown| !output::agrees(shown, &printed)) {
            return Err(format!("{}: shows\n{shown}\nbut prints\n{printed}", page.place(block.line)));
        }
    }
    Ok(())
}

/// The block without the lines that are skipped, and whether that is all of it.
fn runnable_part(page: &Page, block: &Block) -> Result<(String, bool), String> {
    let (mut script, mut is_whole, mut folder) = (String::new(), true, PathBuf::new());
    let mut lines = (block.line..).zip(&block.lines);
    while let Some((number, first)) = lines.next() {
        let mut line = first.replace("cargo run --release -- ", "tosaka ");
        while let Some(start) = line.strip_suffix('\\') {
            line = start.to_owned() + lines.next().map_or("", |(_, next)| next);
        }
        let words = shlex::split(&line).unwrap_or_default();
        let mut reason = None;
        for command in words.split(|word| ["&&", "||", "|"].contains(&word.as_str())) {
            let variables = command.iter().take_while(|word| word.contains('=')).count();
            let [program, arguments @ ..] = &command[variables..] else { continue };
            if program == "cd" {
                folder.extend(arguments);
            } else if let Some(found) = reason_to_skip(program, arguments) {
                check_names(&folder, program, arguments)
                    .map_err(|fault| format!("{}: {fault}", page.place(number)))?;
                reason = Some(found);
            }
        }
        is_whole &= reason.is_none();
        match reason {
            // Unlike `eprintln`, this is seen when the test passes.
            Some(reason) => _ = writeln!(io::stderr(), "skipped {}: {reason}", page.place(number)),
            None => script += &(line + "\n"),
        }
    }
    Ok((script, is_whole))
}

fn scratch_checkout() -> tempfile::TempDir {
    let scratch = tempfile::tempdir().unwrap();
    for file in ["docs", "tests"].into_iter().flat_map(files_under) {
        let copy = scratch.path().join(&file);
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(Path::new(ROOT).join(file), copy).unwrap();
    }
    scratch
}

/// The script's status, and its output and errors in the order of their printing.
fn run(folder: &Path, script: &str) -> (Option<i32>, String) {
    // Should one of these be reached after all, as inside `$(...)`, it fails and does nothing.
    let guards = NEVER_RUN.iter().filter(|name| !name.contains('/'));
    let guards = String::from_iter(guards.map(|name| format!("{name}() {{ exit 127; }}\n")));
    let path = env::var_os("PATH").unwrap_or_default();
    let path = [Path::new(TOSAKA).parent().unwrap().into()].into_iter().chain(env::split_paths(&path));

    let mut shell = Command::new("bash");
    shell.args(["-eo", "pipefail", "-c", &format!("exec 2>&1\n{guards}{script}")]);
    shell.current_dir(folder).stdin(Stdio::null());
    shell.env("PATH", env::join_paths(path).unwrap()).env("HOME", folder);
    for variable in ["XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "BUILD", "TOSAKA"] {
        shell.env_remove(variable);
    }
    let done = shell.output().unwrap();
    (done.status.code(), String::from_utf8_lossy(&done.stdout).into())
}

#[test]
fn a_wrong_page_fails() {
    let check = |commands: &str, shown: &str| {
        run_page(&Page::parse(
            &format!("```sh\n{commands}\n```\n\n```text\n{shown}\n```\n"),
            "page.md".into(),
        ))
    };
    assert_eq!(
        check("cargo run --release -- \\\n  check docs/examples/digits/model.mlir\necho a", "a"),
        Ok(())
    );
    assert!(check("echo a", "b").is_err());
    assert!(check("tosaka check absent.mlir\necho a", "...").is_err());
    assert!(check("tosaka opt absent.mlir | cat", "...").is_err());
    assert!(check("echo error", "error").is_err());
    assert!(check("version=$(cargo --version)", "...").is_err());
}
