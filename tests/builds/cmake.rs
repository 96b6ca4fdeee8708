//! `tosaka_add_model`, in the example and in projects that pass flags about as firmware frameworks do.

use std::fs;
use std::path::Path;
use std::process::Command;

use support::c::output_of;
use tempfile::TempDir;

use super::{has_tools, run_in};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/examples");
const TOSAKA: &str = env!("CARGO_BIN_EXE_tosaka");
const ARM: [&str; 3] = ["cmake", "make", "arm-none-eabi-gcc"];

fn cmake(folder: &TempDir, arguments: &[&str]) -> Result<String, String> {
    let mut command = Command::new("cmake");
    output_of(
        command.args(arguments).current_dir(folder).env("XDG_CACHE_HOME", folder.path().join("my cache")),
    )
}

fn configure(folder: &TempDir, source: &str, definitions: &[&str]) -> Result<String, String> {
    let program = format!("-DTOSAKA_EXECUTABLE={TOSAKA}");
    cmake(
        folder,
        &[&["-S", source, "-B", "build", "-DCMAKE_BUILD_TYPE=Debug", &program], definitions].concat(),
    )
}

#[track_caller]
fn build(folder: &TempDir) -> String {
    cmake(folder, &["--build", "build", "--verbose"]).unwrap_or_else(|said| panic!("{said}"))
}

/// A project whose library `app` is made in a subfolder, and gets `$CORE` only from a target that it links.
fn project(call: &str) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("the project");
    fs::create_dir_all(source.join("framework")).unwrap();
    output_of(Command::new(TOSAKA).args(["cmake", "-o", "tosaka.cmake"]).current_dir(&source)).unwrap();
    let framework = r#"add_library(core INTERFACE)
        target_compile_options(core INTERFACE "$<$<COMPILE_LANGUAGE:C>:SHELL:${CORE} -flto>")
        add_library(app STATIC user.c)
        target_link_libraries(app core)"#;
    let top = format!(
        "cmake_minimum_required(VERSION 3.20)\nproject(p C)\nadd_subdirectory(framework)\ninclude(tosaka.cmake)\n{call}"
    );
    for (name, text) in [
        ("CMakeLists.txt", &top[..]),
        ("framework/CMakeLists.txt", framework),
        ("framework/user.c", "#include \"net.h\"\nint size = NET_INPUT_0_BYTES;\n"),
    ] {
        fs::write(source.join(name), text).unwrap();
    }
    fs::write(source.join("a model.mlir"), copying(3)).unwrap();
    folder
}

fn copying(count: usize) -> String {
    format!(
        "func.func @main(%x: tensor<{count}xi8>) -> tensor<{count}xi8> {{ return %x : tensor<{count}xi8> }}"
    )
}

fn header(folder: &TempDir) -> String {
    fs::read_to_string(folder.path().join("build/app_tosaka_net/net.h")).unwrap()
}

#[test]
fn the_example_runs_on_the_host() {
    if has_tools(&["cmake", "make"]) {
        let folder = tempfile::tempdir().unwrap();
        configure(&folder, &format!("{EXAMPLES}/cmake"), &[]).unwrap();
        build(&folder);
        assert_eq!(
            output_of(&mut Command::new(folder.path().join("build/app"))).as_deref(),
            Ok("the digit is 7\n")
        );
    }
}

#[test]
fn the_example_runs_on_a_cortex_m_with_optimised_kernels() {
    if !has_tools(&ARM) || !has_tools(&["qemu-system-arm"]) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    configure(&folder, &format!("{EXAMPLES}/cmake"), &["-DCMAKE_TOOLCHAIN_FILE=cortex-m4.cmake"]).unwrap();
    let said = build(&folder);
    let is_optimised = |file: &str| {
        said.lines()
            .find(|line| line.contains(" -c ") && line.ends_with(file))
            .map(|line| line.contains(" -O2"))
    };
    assert!(said.contains("for cortex-m4\n"), "{said}");
    assert_eq!(["digits.c", "main.c"].map(is_optimised), [Some(true), Some(false)], "{said}");
    let qemu = "qemu-system-arm -machine mps2-an386 -display none -monitor none -serial stdio -semihosting";
    assert_eq!(run_in(&folder, &format!("{qemu} -kernel build/app")), "the digit is 7\n");
}

#[test]
fn the_target_follows_the_flags_and_the_code_follows_the_model() {
    if !has_tools(&ARM) {
        return;
    }
    let generators = ["Unix Makefiles"].into_iter().chain(has_tools(&["ninja"]).then_some("Ninja"));
    for generator in generators {
        let folder = project(r#"tosaka_add_model(app MODEL "a model.mlir" NAME net)"#);
        let cross = [
            "-DCMAKE_SYSTEM_NAME=Generic",
            "-DCMAKE_C_COMPILER=arm-none-eabi-gcc",
            "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY",
        ];
        for (core, target) in [
            ("-mcpu=cortex-m0plus", "cortex-m0"),
            ("-mcpu=cortex-m33", "cortex-m4"),
            ("-mcpu=cortex-m55 -mfloat-abi=hard", "cortex-m55"),
        ] {
            configure(
                &folder,
                "the project",
                &[&cross[..], &["-G", generator, &format!("-DCORE={core}")]].concat(),
            )
            .unwrap();
            build(&folder);
            assert!(header(&folder).contains(&format!("for the {target} target")), "{generator}, {core}");
        }
        assert!(!build(&folder).contains("wrote "), "{generator} compiles an unchanged model");
        fs::write(folder.path().join("the project/a model.mlir"), copying(5)).unwrap();
        assert!(
            build(&folder).contains("user.c") && header(&folder).contains("NET_INPUT_0_BYTES 5"),
            "{generator}"
        );
    }
}

#[test]
fn options_reach_the_command_and_mistakes_are_named() {
    if !has_tools(&["cmake", "make"]) {
        return;
    }
    let folder =
        project(r#"tosaka_add_model(app MODEL "a model.mlir" NAME net TARGET portable OPTIONS --threads 3)"#);
    configure(&folder, "the project", &[]).unwrap();
    assert!(build(&folder).contains("net_pool.c"));
    assert!(header(&folder).contains("for the portable target") && header(&folder).contains("NET_THREADS 3"));
    fs::write(folder.path().join("the project/a model.mlir"), "func.func").unwrap();
    assert!(cmake(&folder, &["--build", "build"]).unwrap_err().contains("a model.mlir:1:"));

    for (call, complaint) in [
        ("tosaka_add_model(other MODEL m)", "there is no target other"),
        ("tosaka_add_model(app NAME net)", "usage:"),
        ("tosaka_add_model(app MODEL m NAME a-b)", "is not a C identifier"),
        ("tosaka_add_model(app MODEL m OPTIONS --target portable)", "sets --target itself"),
    ] {
        let said = configure(&project(call), "the project", &[]).unwrap_err();
        assert!(said.contains(complaint), "{said}");
    }
}

#[test]
fn a_copy_replaces_no_file_of_the_users() {
    let folder = tempfile::tempdir().unwrap();
    let path: &Path = &folder.path().join("CMakeLists.txt");
    fs::write(path, "project(mine)").unwrap();
    assert!(
        output_of(Command::new(TOSAKA).args(["cmake", "-o"]).arg(path))
            .unwrap_err()
            .contains("not written by tosaka")
    );
    assert_eq!(fs::read_to_string(path).unwrap(), "project(mine)");
}
