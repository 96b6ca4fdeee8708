fn main() -> tosaka::Result<()> {
    print!("{}", tosaka::compile_for_cargo("../digits/int8.tflite", &Default::default())?);
    Ok(())
}
