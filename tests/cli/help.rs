//! `--help`, `--version` and `completions`.

use super::*;

fn subcommands(desk: &Desk) -> Vec<String> {
    let help = succeeds(&mut desk.tosaka("--help"));
    let lines = help.lines().skip_while(|&line| line != "Commands:").skip(1);
    let names = lines.map_while(|line| line.split_whitespace().next());
    names.filter(|&name| name != "help").map(String::from).collect()
}

#[test]
fn every_page_has_examples_that_parse() {
    let desk = Desk::new();
    let names = subcommands(&desk);
    assert!(names.len() >= 8, "{names:?}");
    fs::remove_file(desk.path("model.mlir")).unwrap();
    for name in names.iter().map(String::as_str).chain([""]) {
        let [short, long] = ["-h", "--help"].map(|flag| succeeds(desk.tosaka(name).arg(flag)));
        let (_, examples) = short.split_once("\nExamples:\n").expect(name);
        assert!(long.ends_with(examples) && !long.contains('\x1b'));
        let commands: Vec<_> = examples.lines().filter_map(|line| line.strip_prefix("  tosaka ")).collect();
        assert!(
            commands.len() >= 2 && commands.iter().all(|command| command.starts_with(name)),
            "{examples}"
        );
        for command in commands {
            // One that parses either needs no file, or gets as far as looking for its first.
            let output = desk.tosaka(command.split(['|', '>']).next().unwrap()).output().unwrap();
            let said = String::from_utf8_lossy(&output.stderr);
            assert!(output.status.success() || said.starts_with("error: cannot read"), "{command}: {said}");
        }
    }
}

#[test]
fn the_version_is_the_packages() {
    assert_eq!(
        succeeds(&mut Desk::new().tosaka("--version")),
        format!("tosaka {}\n", env!("CARGO_PKG_VERSION"))
    );
}

#[test]
fn no_command_or_a_misspelled_one_is_bad_usage() {
    let desk = Desk::new();
    says(&mut desk.tosaka(""), 2, &["Commands:", "Examples:"]);
    says(&mut desk.tosaka("compil model.mlir"), 2, &["'compile'"]);
    says(&mut desk.tosaka("completions csh"), 2, &["bash"]);
}

#[test]
fn every_shell_learns_every_command() {
    let desk = Desk::new();
    let names = subcommands(&desk);
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = succeeds(desk.tosaka("completions").arg(shell));
        assert!(names.iter().all(|name| script.contains(name)) && script.contains("max-ram"), "{shell}");
    }
}

#[test]
fn bash_completes_flags_values_and_files() {
    if !has_tool("bash", "--version", "completing in Bash") {
        return;
    }
    let desk = Desk::new();
    desk.write("script", succeeds(&mut desk.tosaka("completions bash")));
    let offers = |words: &str| {
        let ask = format!(
            r#"compopt() {{ :; }}; . ./script; COMP_WORDS=(tosaka {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _tosaka tosaka "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD - 1]}}"; echo "${{COMPREPLY[*]}}""#
        );
        succeeds(desk.command("bash").args(["-c", &ask]))
    };
    assert_eq!(offers("qua"), "quantize\n");
    assert_eq!(offers("compile --max"), "--max-ram\n");
    assert_eq!(offers("compile --target cortex-m5"), "cortex-m55\n");
    assert_eq!(offers("run --input a"), "a.npy\n");
    assert_eq!(offers("run --function a"), "a\n");
}
