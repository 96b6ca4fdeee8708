//! Colour and progress, on a terminal that util-linux's `script` provides.

#![cfg(unix)]

use std::io::{Read, Write};
use std::process::Child;

use super::*;

const CLEAR_LINE: &str = "\r\x1b[2K";
const BUILDING: &str = "building the generated code";
/// A C compiler that waits for the file `go`, or for a minute.
const SLOW_CC: &str = r#"case "$*" in *--version) ;; *)
  for _ in $(seq 600); do [ -e go ] || sleep 0.1; done
esac
exec cc "$@""#;

fn has_terminal() -> bool {
    has_tool("script", "--version", "a test on a terminal")
}

/// Runs a line of shell in which `tosaka` is the command under test.
fn on_terminal(desk: &Desk, line: &str) -> Command {
    let mut command = desk.command("script");
    let line = format!(r#"tosaka() {{ "$TOSAKA" "$@"; }}; {line}"#);
    command.args(["-qec", &line, "/dev/null"]).env("TOSAKA", TOSAKA).env("SHELL", "/bin/sh");
    command.env("TERM", "xterm").env_remove("NO_COLOR").stdin(Stdio::piped()).stdout(Stdio::piped());
    command
}

/// All that is still to be shown. The keyboard stays open, since `script` would type the end of it.
fn rest(mut child: Child) -> String {
    let _keyboard = child.stdin.take();
    String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap()
}

#[track_caller]
fn wait_for(child: &mut Child, phrase: &str) -> String {
    let (mut shown, mut byte) = (Vec::new(), [0]);
    while !shown.ends_with(phrase.as_bytes()) {
        let count = child.stdout.as_mut().unwrap().read(&mut byte).unwrap();
        assert_eq!(count, 1, "no {phrase:?} in {}", shown.escape_ascii());
        shown.push(byte[0]);
    }
    String::from_utf8(shown).unwrap()
}

#[test]
fn colour_needs_a_terminal_that_wants_it() {
    if !has_terminal() {
        return;
    }
    let desk = Desk::new();
    for (command, stream) in [("--help", 1), ("check absent.mlir", 2), ("check --nonesuch", 2)] {
        let is_coloured = |line: String, variables: &[(&str, &str)]| {
            let shown = rest(on_terminal(&desk, &line).envs(variables.iter().copied()).spawn().unwrap());
            assert!(!shown.is_empty());
            shown.contains("\x1b[0m")
        };
        let direct = || format!("tosaka {command}");
        assert!(is_coloured(direct(), &[]) && is_coloured(direct(), &[("NO_COLOR", "")]), "{command}");
        assert!(!is_coloured(direct(), &[("NO_COLOR", "1")]), "{command}");
        assert!(!is_coloured(direct(), &[("TERM", "dumb"), ("CI", "1")]), "{command}");
        assert!(!is_coloured(format!("tosaka {command} {stream}> log; cat log"), &[]), "{command}");
    }
}

#[test]
fn a_slow_command_says_what_it_does_and_leaves_no_trace() {
    if !has_terminal() {
        return;
    }
    let desk = Desk::new();
    desk.write("slow-cc", SLOW_CC);
    let line = "CC='sh slow-cc' tosaka run model.mlir -i a.npy -i b.npy --target portable";
    let mut child = on_terminal(&desk, line).spawn().unwrap();
    let before = wait_for(&mut child, BUILDING);
    desk.write("go", "");
    let shown = before + &rest(child);
    let lines = shown.split("\r\n").map(|line| line.rsplit(CLEAR_LINE).next().unwrap());
    let [heading, values, time, ""] = lines.collect::<Vec<_>>()[..] else { panic!("{shown:?}") };
    assert_eq!([heading, values], ["output 0: int32[1, 2]", "  [ 9 18]  largest at 1"]);
    assert!(time.starts_with("1 run on portable"), "{shown:?}");
    // With no mode changed, Ctrl-C cannot leave the cursor hidden or the text coloured.
    assert!(!shown.replace(CLEAR_LINE, "").contains('\x1b'), "{shown:?}");
}

#[test]
fn there_is_no_progress_in_a_log_on_a_dumb_terminal_or_over_typing() {
    if !has_terminal() {
        return;
    }
    let desks = [(); 4].map(|()| Desk::new());
    let run = format!("CC='sh slow-cc' tosaka {RUN} --target portable");
    let lines = [format!("{run} 2> log; cat log"), format!("TERM=dumb {run}"), "tosaka check -".into(), run];
    let [logged, dumb, mut typed, mut clock] = [0, 1, 2, 3].map(|index| {
        desks[index].write("slow-cc", SLOW_CC);
        on_terminal(&desks[index], &lines[index]).spawn().unwrap()
    });
    // The others started earlier, so they have had a second in which to show theirs.
    wait_for(&mut clock, BUILDING);
    std::thread::sleep(std::time::Duration::from_secs(1));
    desks.iter().for_each(|desk| desk.write("go", ""));
    typed.stdin.as_mut().unwrap().write_all(b"module {}\n\x04").unwrap();
    let [logged, dumb, typed, _] = [logged, dumb, typed, clock].map(rest);
    assert_eq!([logged, dumb], ["", ""]);
    assert!(typed.starts_with("module {}\r\n"), "{typed:?}");
}
