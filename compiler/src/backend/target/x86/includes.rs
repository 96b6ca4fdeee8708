//! All of `<immintrin.h>` takes GCC longer to read than a small model takes to compile. So the releases whose parts of it
//! are known get only those that the target needs. A later `#include` of the whole still works.

#[rustfmt::skip]
macro_rules! parts {
    ($($part:literal)*) => {
        concat!(
            "#if !defined(__clang__) && __GNUC__ >= 9 && __GNUC__ <= 14 && !defined(_IMMINTRIN_H_INCLUDED)\n",
            "#define _IMMINTRIN_H_INCLUDED\n",
            $("#include <", $part, "intrin.h>\n",)*
            "#undef _IMMINTRIN_H_INCLUDED\n#else\n#include <immintrin.h>\n#endif\n",
        )
    };
}

pub const AVX2: &str = parts!("smm" "avx" "avx2" "fma");
pub const AVX512: &str =
    parts!("smm" "avx" "avx2" "fma" "avx512f" "avx512vl" "avx512bw" "avx512dq" "avx512vlbw");
