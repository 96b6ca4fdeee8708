/// SHA-256, as FIPS 180-4 defines it.
pub fn digest(bytes: &[u8]) -> [u8; 32] {
    let mut state = const { fractions_of_roots::<8>(2) };
    let (blocks, rest) = bytes.as_chunks();
    let mut tail = [0; 128];
    let end = (rest.len() + 9).next_multiple_of(64);
    tail[..rest.len()].copy_from_slice(rest);
    tail[rest.len()] = 0x80;
    tail[end - 8..end].copy_from_slice(&(bytes.len() as u64 * 8).to_be_bytes());
    blocks.iter().chain(tail[..end].as_chunks().0).for_each(|block| compress(&mut state, block));
    core::array::from_fn(|index| state[index / 4].to_be_bytes()[index % 4])
}

fn compress(state: &mut [u32; 8], block: &[u8; 64]) {
    static ROUNDS: [u32; 64] = fractions_of_roots(3);
    let mut words = [0; 64];
    let mut working = *state;
    for round in 0..64 {
        let spread =
            |word: u32, [a, b, c]: [u32; 3]| word.rotate_right(a) ^ word.rotate_right(b) ^ (word >> c);
        words[round] = match round {
            ..16 => u32::from_be_bytes(block.as_chunks().0[round]),
            _ => sum([
                spread(words[round - 2], [17, 19, 10]),
                words[round - 7],
                spread(words[round - 15], [7, 18, 3]),
                words[round - 16],
            ]),
        };
        let turn = |word: u32, [a, b, c]: [u32; 3]| {
            word.rotate_right(a) ^ word.rotate_right(b) ^ word.rotate_right(c)
        };
        let [a, b, c, d, e, f, g, h] = working;
        let first = sum([h, turn(e, [6, 11, 25]), (e & f) ^ (!e & g), ROUNDS[round], words[round]]);
        let second = sum([turn(a, [2, 13, 22]), (a & b) ^ (a & c) ^ (b & c)]);
        working = [sum([first, second]), a, b, c, sum([d, first]), e, f, g];
    }
    *state = core::array::from_fn(|index| sum([state[index], working[index]]));
}

fn sum<const N: usize>(terms: [u32; N]) -> u32 {
    terms.into_iter().fold(0, u32::wrapping_add)
}

/// The first 32 bits of the fraction in the root of each of the first primes.
const fn fractions_of_roots<const N: usize>(degree: u32) -> [u32; N] {
    let (mut fractions, mut count, mut number) = ([0; N], 0, 2_u128);
    while count < N {
        let mut divisor = 2;
        while !number.is_multiple_of(divisor) {
            divisor += 1;
        }
        if divisor == number {
            let (mut root, mut bit) = (0_u128, 1 << 36);
            while bit > 0 {
                root |= if (root | bit).pow(degree) <= number << (32 * degree) { bit } else { 0 };
                bit >>= 1;
            }
            (fractions[count], count) = (root as u32, count + 1);
        }
        number += 1;
    }
    fractions
}
