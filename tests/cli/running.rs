//! `run` and `bench`.

use super::*;

#[test]
fn the_readme_example_reads_its_digits() {
    let desk = Desk::new();
    let readme = include_str!("../../README.md");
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
    let layer = &answer(&mut desk.tosaka(command), 0)["layers"][0];
    let expected = json!({
        "kind": "matmul", "ops": [{"name": "matmul", "line": 3}], "inputs": ["1x4x8:int8", "1x8x2:int8"],
        "output": "1x4x2:int32", "calls": 1, "tasks": 1, "macs": 64, "arithmetic": "i8",
    });
    expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&layer[key], value, "{key}"));
    assert!(
        layer["time_ns"].is_u64()
            && layer["estimated_cycles"].is_u64()
            && layer.get("share_of_peak").is_some()
    );
}

#[test]
fn threads_add_an_entry_point_and_a_pool() {
    let desk = Desk::new();
    succeeds(&mut desk.tosaka("compile model.mlir -o plain"));
    assert!(!desk.read("plain/model.h").contains("parallel") && !desk.path("plain/model_pool.c").exists());
    succeeds(&mut desk.tosaka("compile model.mlir -o . --name net --threads 4"));
    assert!(desk.read("net.h").contains("#define NET_THREADS 4\n"));
    assert!(desk.read("net_pool.h").contains("net_pool *net_pool_create(int threads);"));
    succeeds(desk.tosaka(RUN).args(["--threads", "4", "--name", "net"]));
    desk.assert_array("y.npy", &[1, 2], &[9, 18]);
    for count in ["0", "257"] {
        says(desk.tosaka(RUN).args(["--threads", count]), 2, &["threads: expected 1 to 256"]);
    }
}
