#[rustfmt::skip]
const PICTURE: [&[u8; 8]; 8] = [
    b"  ##### ",
    b"     ## ",
    b"     #  ",
    b"  ##### ",
    b"    #   ",
    b"   ##   ",
    b"   #    ",
    b"  ##    ",
];

fn main() -> Result<(), digits::Error> {
    let image = std::array::from_fn(|pixel| if PICTURE[pixel / 8][pixel % 8] == b'#' { 1.0 } else { 0.0 });
    println!("the digit is {}", digits::read(&mut digits::Arena::new(), &image)?);
    Ok(())
}
