//! Holds what a command printed against what the manual shows.

use regex_lite::Regex;
use tosaka::Target;

/// A shown line that stands for any number of lines.
const GAP: &str = "...";

/// Whether the two agree in all that is the same on every machine.
pub fn agrees(shown: &str, printed: &str) -> bool {
    lines_agree(&stable_lines(shown), &stable_lines(printed))
}

fn lines_agree(shown: &[String], printed: &[String]) -> bool {
    match shown {
        [] => printed.is_empty(),
        [gap, rest @ ..] if gap == GAP => (0..=printed.len()).any(|left| lines_agree(rest, &printed[left..])),
        [line, rest @ ..] => printed.first() == Some(line) && lines_agree(rest, &printed[1..]),
    }
}

/// The lines without their measurements, the names that `native` can stand for, and the widths of columns.
fn stable_lines(text: &str) -> Vec<String> {
    let measured = Regex::new(r"\d[\d.,]* (ns|µs|ms|s|dB)\b").unwrap();
    let mut text = measured.replace_all(text, "MEASURED").into_owned();
    for name in Target::ALL.iter().map(Target::to_string).filter(|name| !name.starts_with("cortex")) {
        text = text.replace(&name, "NATIVE");
    }
    text.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ")).collect()
}

#[test]
fn only_what_varies_may_differ() {
    let shown = "[1 2]\n2 runs on x86-avx2: 1.10 µs each";
    assert!(agrees(shown, "[1  2]\n2 runs on aarch64-neon: 950 ns each\n"));
    assert!(!agrees(shown, "[1 3]\n2 runs on x86-avx2: 1.10 µs each"));
    assert!(!agrees(shown, "[1 2]\n3 runs on x86-avx2: 1.10 µs each"));
    assert!(!agrees(shown, "[1 2]") && !agrees("[1 2]", shown));
    assert!(agrees("a\n...\nd", "a\nb\nc\nd") && !agrees("a\n...\nc", "a\nb\nc\nd"));
}
