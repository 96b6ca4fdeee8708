//! The command line, used as a person would use it.

#[path = "cli/edges.rs"]
mod edges;
#[path = "cli/quantize.rs"]
mod quantize;
#[path = "cli/tools.rs"]
mod tools;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;
use tosaka::Tensor;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Subtracts its second input from its first.
const SUBTRACT: &str = "\
func.func @main(%a: tensor<1x2xi32>, %b: tensor<1x2xi32>) -> tensor<1x2xi32> {
  %0 = tosa.sub %a, %b : (tensor<1x2xi32>, tensor<1x2xi32>) -> tensor<1x2xi32>
  return %0 : tensor<1x2xi32>
}
";
const RUN: &str = "run model.mlir --input a.npy --input b.npy --output y.npy";

/// A folder that holds `model.mlir`, its inputs `a.npy` and `b.npy`, and the build cache.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.write("model.mlir", SUBTRACT);
        desk.write_array("a.npy", &[1, 2], &[10, 20]);
        desk.write_array("b.npy", &[1, 2], &[1, 2]);
        desk
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    fn write_array<T: tosaka::Element>(&self, name: &str, shape: &[usize], elements: &[T]) {
        self.write(name, Tensor::from_slice(shape, elements).unwrap().to_npy());
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    #[track_caller]
    fn assert_array(&self, name: &str, shape: &[usize], elements: &[i32]) {
        let found = Tensor::from_npy(&fs::read(self.path(name)).unwrap()).unwrap();
        assert_eq!(found, Tensor::from_slice(shape, elements).unwrap());
    }

    fn tosaka(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tosaka"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command.env("XDG_CACHE_HOME", self.path("cache"));
        command
    }
}

/// Standard output, from a command that must succeed in silence otherwise.
#[track_caller]
fn succeeds(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(0), ""));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn says(command: &mut Command, status: i32, phrases: &[&str]) {
    let Output { status: found, stderr, .. } = command.output().unwrap();
    let said = String::from_utf8_lossy(&stderr);
    assert_eq!(found.code(), Some(status), "{said}");
    assert!(said.len() < 4000 && !said.contains('\x1b'), "not fit for a log: {said:?}");
    for phrase in phrases {
        assert!(said.contains(phrase), "no {phrase:?} in:\n{said}");
    }
}

mod models {
    use super::*;

    #[test]
    fn check_is_silent_on_a_sound_model_from_standard_input() {
        let desk = Desk::new();
        assert_eq!(
            succeeds(desk.tosaka("check -").stdin(fs::File::open(desk.path("model.mlir")).unwrap())),
            ""
        );
    }

    #[test]
    fn an_explanation_leaves_the_output_alone() {
        let desk = Desk::new();
        let explained = "opt model.mlir --explain --target portable -o out.mlir";
        says(&mut desk.tosaka(explained), 0, &["model.mlir:2:3: sub", "kept, cost", "saturation stopped"]);
        assert_eq!(desk.read("out.mlir"), succeeds(&mut desk.tosaka("opt model.mlir --no-saturate")));
        assert!(succeeds(&mut desk.tosaka("opt model.mlir --passes none --emit dot")).starts_with("digraph"));
        says(&mut desk.tosaka("opt model.mlir --explain --passes none"), 2, &["cannot be used with"]);
    }

    #[test]
    fn a_syntax_error_names_its_place() {
        let desk = Desk::new();
        desk.write("model.mlir", SUBTRACT.replace("%a, %b", "%a, ]"));
        says(&mut desk.tosaka("check model.mlir"), 1, &["model.mlir:2:21", "expected", "^"]);
    }

    #[test]
    fn a_wrong_shape_names_its_place() {
        let desk = Desk::new();
        desk.write(
            "model.mlir",
            SUBTRACT.replace("%b: tensor<1x2", "%b: tensor<1x3").replace(", tensor<1x2", ", tensor<1x3"),
        );
        says(&mut desk.tosaka("check model.mlir"), 1, &["model.mlir:2:", "tosa.sub", "1x3"]);
    }

    #[test]
    fn every_unknown_op_is_listed() {
        let desk = Desk::new();
        let model = include_str!("cases/errors/unknown_ops.mlir");
        desk.write("model.mlir", model);
        says(&mut desk.tosaka("compile model.mlir -o out"), 1, &["tosa.sofmax", "mhlo.tan"]);

        desk.write("model.mlir", model.replace("tosa.sofmax", "mhlo.sine"));
        succeeds(&mut desk.tosaka("check model.mlir --allow-unregistered-dialect"));
        says(
            &mut desk.tosaka("compile model.mlir -o out --allow-unregistered-dialect"),
            1,
            &["mhlo.sine", "mhlo.tan"],
        );
    }

    #[test]
    fn a_long_line_is_shortened_and_keeps_its_column() {
        let desk = Desk::new();
        let before = format!("  %0 = \"tosa.const\"() <{{values = dense<\"0x{}\"> : ", "7F".repeat(1 << 20));
        desk.write("model.mlir", format!("func.func @main() {{\n{before}]}}>\n}}"));
        says(
            &mut desk.tosaka("check model.mlir"),
            1,
            &[&format!("model.mlir:2:{}", before.len() + 1), "...7F"],
        );
    }

    #[test]
    fn other_files_are_named_for_what_they_are() {
        let desk = Desk::new();
        desk.write("model.mlir", b"ML\xefR\x0d");
        says(&mut desk.tosaka("check model.mlir"), 1, &["model.mlir is MLIR bytecode"]);
        says(&mut desk.tosaka("check absent.mlir"), 1, &["cannot read absent.mlir"]);
    }

    #[test]
    fn bad_usage_is_status_2() {
        let desk = Desk::new();
        says(&mut desk.tosaka("compile model.mlir -o out --name ../x"), 2, &["not a C identifier"]);
        says(&mut desk.tosaka("compile model.mlir -o out --target z80"), 2, &["portable"]);
        says(
            &mut desk.tosaka("opt model.mlir --passes tosa-upgrade,infer-shapes"),
            2,
            &["tosa-infer-shapes"],
        );
        says(&mut desk.tosaka("opt model.mlir --without nonesuch"), 2, &["nonesuch"]);
        says(&mut desk.tosaka("opt model.mlir --input-shape 1x0"), 2, &["positive"]);
    }

    #[test]
    fn an_open_batch_comes_from_the_flag_or_is_1_with_a_note() {
        let desk = Desk::new();
        desk.write("model.mlir", SUBTRACT.replace("1x2", "?x2"));
        assert!(succeeds(&mut desk.tosaka("opt model.mlir --batch 5")).contains("tensor<5x2xi32>"));
        assert!(
            succeeds(&mut desk.tosaka("opt model.mlir --input-shape 3x2 --input-shape 1,2"))
                .contains("<3x2xi32>")
        );
        assert!(succeeds(&mut desk.tosaka("opt model.mlir --passes none")).contains("tensor<?x2xi32>"));
        says(&mut desk.tosaka("opt model.mlir"), 0, &["note", "--batch"]);
    }
}

mod running {
    use super::*;

    #[test]
    fn the_readme_example_reads_its_digits() {
        let desk = Desk::new();
        let readme = include_str!("../README.md");
        let arguments = readme.lines().find_map(|line| line.strip_prefix("cargo run --release -- ")).unwrap();
        let summary = succeeds(desk.tosaka(arguments).current_dir(ROOT));
        let (answers, time) = summary.trim_end().rsplit_once('\n').unwrap();
        assert!(time.starts_with("10 runs on "), "{time}");

        let labels =
            Tensor::from_npy(&fs::read(Path::new(ROOT).join("docs/examples/digits/labels.npy")).unwrap());
        assert_eq!(
            answers,
            format!("output 0 (\"Identity\"): int32[10]\n  [{}]", join(&labels.unwrap().to_vec().unwrap()))
        );
        assert!(readme.contains(answers));
    }

    fn join(numbers: &[i32]) -> String {
        numbers.iter().map(i32::to_string).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn stacked_inputs_and_open_batches_give_the_same_outputs() {
        let desk = Desk::new();
        desk.write_array("a.npy", &[3, 2], &[10, 20, 30, 40, 50, 60]);
        desk.write_array("b.npy", &[3, 2], &[1, 2, 3, 4, 5, 6]);
        for shape in ["1x2", "?x2", "?x?"] {
            desk.write("model.mlir", SUBTRACT.replace("1x2", shape));
            for engine in ["--interpret", "--target=portable"] {
                succeeds(desk.tosaka(RUN).arg(engine));
                desk.assert_array("y.npy", &[3, 2], &[9, 18, 27, 36, 45, 54]);
                fs::remove_file(desk.path("y.npy")).unwrap();
            }
        }
    }

    #[test]
    fn an_array_that_does_not_fit_is_named() {
        let desk = Desk::new();
        desk.write_array("b.npy", &[1, 3], &[1, 2, 3]);
        says(
            &mut desk.tosaka(RUN),
            1,
            &["b.npy: input 1 has the wrong shape: expected int32[1, 2], found int32[1, 3]"],
        );
        desk.write_array("b.npy", &[1, 2], &[1.5f32, 2.0]);
        says(&mut desk.tosaka(RUN), 1, &["b.npy: input 1 has the wrong dtype", "found float32[1, 2]"]);
        desk.write_array("b.npy", &[2, 2], &[1, 2, 3, 4]);
        says(&mut desk.tosaka(RUN), 1, &["b.npy: input 1 is a stack of 2, but input 0 is a stack of 1"]);
        desk.write("b.npy", "1,2");
        says(&mut desk.tosaka(RUN), 1, &["b.npy: not a .npy file"]);
        says(&mut desk.tosaka("run model.mlir --input a.npy"), 1, &["takes 2 inputs", "but got 1"]);
    }

    #[test]
    fn a_division_by_zero_is_an_error() {
        let desk = Desk::new();
        desk.write("model.mlir", SUBTRACT.replace("sub", "intdiv"));
        desk.write_array("b.npy", &[1, 2], &[1, 0]);
        says(desk.tosaka(RUN).arg("--interpret"), 1, &["model.mlir:2:", "zero"]);
        says(desk.tosaka(RUN).arg("--target=portable"), 1, &["zero"]);
    }

    #[test]
    fn without_a_c_compiler_only_an_explicit_target_fails() {
        let desk = Desk::new();
        let absent = desk.path("no-such-cc");
        says(desk.tosaka(RUN).env("CC", &absent), 0, &["no C compiler", "interpreter"]);
        desk.assert_array("y.npy", &[1, 2], &[9, 18]);
        says(desk.tosaka(RUN).env("CC", &absent).arg("--target=portable"), 1, &["no C compiler"]);
    }

    #[test]
    fn runs_without_a_home() {
        let desk = Desk::new();
        succeeds(desk.tosaka(RUN).arg("--target=portable").env_remove("HOME").env_remove("XDG_CACHE_HOME"));
        desk.assert_array("y.npy", &[1, 2], &[9, 18]);
    }

    #[cfg(unix)]
    #[test]
    fn concurrent_runs_share_a_cache_that_follows_the_flags() {
        let desk = Desk::new();
        desk.write(
            "logging-cc",
            "[ \"$1\" = --version ] || [ \"$2\" = --version ] || echo >> builds\nexec cc \"$@\"",
        );
        let run = |cc| succeeds(desk.tosaka(RUN).arg("--target=portable").env("CC", cc));
        std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| run("sh logging-cc")))));
        desk.assert_array("y.npy", &[1, 2], &[9, 18]);
        desk.write("builds", "");
        run("sh logging-cc");
        assert_eq!(desk.read("builds"), "");
        run("sh logging-cc -O1");
        assert_eq!(desk.read("builds"), "\n");
    }

    #[test]
    fn bench_prints_json() {
        let json = succeeds(&mut Desk::new().tosaka("bench model.mlir --target portable --json"));
        assert!(
            json.starts_with(r#"{"target": "portable", "median_ns": "#) && json.ends_with("}\n"),
            "{json}"
        );
        assert!(
            json.contains(r#""threads": 1, "peak_macs_per_second": {"i8": "#) && !json.contains("layers")
        );
    }

    #[test]
    fn bench_describes_each_kernel() {
        let desk = Desk::new();
        desk.write(
            "model.mlir",
            "func.func @main(%a: tensor<1x4x8xi8>, %b: tensor<1x8x2xi8>) -> tensor<1x4x2xi32> {
               %zp = \"tosa.const\"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
               %0 = tosa.matmul %a, %b, %zp, %zp
                 : (tensor<1x4x8xi8>, tensor<1x8x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x4x2xi32>
               return %0 : tensor<1x4x2xi32>
             }",
        );
        let command = "bench model.mlir --target portable --threads 2 --per-layer";
        let table = succeeds(&mut desk.tosaka(command));
        assert!(table.starts_with("target  portable on 2 threads\n"), "{table}");
        assert!(table.ends_with("  1x4x8:int8, 1x8x2:int8 -> 1x4x2:int32  matmul:3\n"), "{table}");
        let json = succeeds(desk.tosaka(command).arg("--json"));
        for part in [
            r#""layers": [{"kind": "matmul", "ops": [{"name": "matmul", "line": 3}], "#,
            r#""inputs": ["1x4x8:int8", "1x8x2:int8"], "output": "1x4x2:int32", "calls": 1, "tasks": 1, "#,
            r#""macs": 64, "arithmetic": "i8", "share_of_peak": "#,
        ] {
            assert!(json.contains(part), "{json}");
        }
    }

    #[test]
    fn threads_add_an_entry_point_and_a_pool() {
        let desk = Desk::new();
        succeeds(&mut desk.tosaka("compile model.mlir -o plain"));
        assert!(
            !desk.read("plain/model.h").contains("parallel") && !desk.path("plain/model_pool.c").exists()
        );
        succeeds(&mut desk.tosaka("compile model.mlir -o . --name net --threads 4"));
        assert!(desk.read("net.h").contains("#define NET_THREADS 4\n"));
        assert!(desk.read("net_pool.h").contains("net_pool *net_pool_create(int threads);"));
        succeeds(desk.tosaka(RUN).args(["--threads", "4", "--name", "net"]));
        desk.assert_array("y.npy", &[1, 2], &[9, 18]);
        for count in ["0", "257"] {
            says(desk.tosaka(RUN).args(["--threads", count]), 2, &["threads: expected 1 to 256"]);
        }
    }
}

mod writing {
    use super::*;

    #[test]
    fn a_failed_command_leaves_its_outputs_as_they_were() {
        let desk = Desk::new();
        let outputs = ["model.c", "model.h", "out.mlir", "y.npy"];
        outputs.iter().for_each(|name| desk.write(name, "old"));
        desk.write("model.mlir", SUBTRACT.replace("sub", "subtract"));
        for command in ["compile model.mlir -o .", "opt model.mlir -o out.mlir", RUN] {
            says(&mut desk.tosaka(command), 1, &["tosa.subtract"]);
        }
        assert_eq!(outputs.map(|name| desk.read(name)), ["old"; 4]);
    }

    #[test]
    fn the_source_is_kept_if_the_header_cannot_be_written() {
        let desk = Desk::new();
        fs::create_dir_all(desk.path("out/net.h")).unwrap();
        desk.write("out/net.c", "old");
        says(&mut desk.tosaka("compile model.mlir -o out --name net"), 1, &["cannot write", "net.h"]);
        assert_eq!(desk.read("out/net.c"), "old");
        assert_eq!(fs::read_dir(desk.path("out")).unwrap().count(), 2);
    }

    #[test]
    fn compile_makes_ordinary_files_in_a_new_folder() {
        let desk = Desk::new();
        succeeds(&mut desk.tosaka("compile model.mlir -o new/out --name net"));
        assert!(desk.read("new/out/net.h").contains("int net_run("));
        let permissions = |name| fs::metadata(desk.path(name)).unwrap().permissions();
        assert_eq!(permissions("new/out/net.c"), permissions("model.mlir"));
    }

    #[cfg(unix)]
    #[test]
    fn links_and_devices_are_written_through() {
        let desk = Desk::new();
        let text = succeeds(&mut desk.tosaka("opt model.mlir"));
        std::os::unix::fs::symlink("real.mlir", desk.path("link.mlir")).unwrap();
        succeeds(&mut desk.tosaka("opt model.mlir -o link.mlir"));
        assert!(desk.path("link.mlir").is_symlink());
        assert_eq!(desk.read("real.mlir"), text);

        let appending = fs::File::options().append(true).open(desk.path("real.mlir")).unwrap();
        succeeds(desk.tosaka("opt model.mlir -o /dev/stdout").stdout(appending));
        assert_eq!(desk.read("real.mlir"), text.repeat(2));
    }

    #[test]
    fn a_closed_pipe_is_no_error() {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        succeeds(Desk::new().tosaka("opt model.mlir").stdout(Stdio::from(writer)));
    }
}
