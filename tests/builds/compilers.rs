//! Other languages, other systems, and files that include `model.c`.

use std::fs;

use tosaka::Target;

use super::{DIGITS, EVERY_EXTENSION, emit, has_tools, run_in, x86_targets};

#[test]
fn the_source_is_valid_cpp() {
    let host = x86_targets()
        .chain([Target::X86_64])
        .filter(|_| cfg!(target_arch = "x86_64"))
        .chain([Target::Portable]);
    let mut builds = Vec::from_iter(host.map(|target| (target, "g++")));
    builds.extend([
        (Target::native(), "clang++"),
        (Target::Aarch64I8mm, "aarch64-linux-gnu-g++"),
        (Target::CortexM0, "arm-none-eabi-g++ -mcpu=cortex-m0"),
        (Target::Rv32imc, "riscv64-unknown-elf-g++ --specs=picolibc.specs -march=rv32imc -mabi=ilp32"),
        (Target::WasmSimd128, "clang++-19 --target=wasm32"),
        (Target::CortexM4, "arm-none-eabi-g++ -mcpu=cortex-m4"),
        (Target::CortexM55, "arm-none-eabi-g++ -mcpu=cortex-m55 -mfloat-abi=hard"),
    ]);
    let cases = ["conv_winograd", "depthwise", "float_network", "layout", "multiply_high", "variables"];
    let models = Vec::from_iter(cases.map(|case| format!("tests/cases/ops/{case}.mlir")));
    for (target, cxx) in builds.into_iter().filter(|(_, cxx)| has_tools(&[cxx.split(' ').next().unwrap()])) {
        for model in models.iter().map(String::as_str).chain([DIGITS, EVERY_EXTENSION]) {
            let command = format!("{cxx} -x c++ -std=c++11 -O1 -Wall -Wextra -Werror -fsyntax-only model.c");
            run_in(&emit(model, target), &command);
        }
    }
}

#[test]
fn the_x86_targets_build_for_windows_without_a_runtime() {
    for target in x86_targets().chain([Target::X86_64]).filter(|_| has_tools(&["clang-19"])) {
        let folder = emit(EVERY_EXTENSION, target);
        // No C library for Windows is here, and the intrinsics' header asks for one unless told so.
        let cl = "clang-19 --driver-mode=cl --target=x86_64-pc-windows-msvc /clang:-ffreestanding";
        run_in(&folder, &format!("{cl} /O2 /W4 /WX /c /FA model.c"));
        let assembly = fs::read_to_string(folder.path().join("model.asm")).unwrap();
        assert!(assembly.contains("cpuid") && !assembly.contains("__cpu_"), "{target}");
    }
}

#[test]
fn a_file_that_includes_the_source_keeps_its_extensions() {
    let unit =
        "#include \"model.c\"\nuint8x16_t round_of(uint8x16_t a, uint8x16_t b) { return vaeseq_u8(a, b); }\n";
    for target in [Target::Aarch64Dotprod, Target::Aarch64I8mm] {
        let folder = emit(EVERY_EXTENSION, target);
        fs::write(folder.path().join("unit.c"), unit).unwrap();
        if has_tools(&["aarch64-linux-gnu-gcc"]) {
            run_in(&folder, "aarch64-linux-gnu-gcc -O2 -march=armv8-a+crypto -c unit.c");
        }
    }
}
