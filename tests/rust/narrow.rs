//! A crate of its own, to which `main.rs` adds a `check!` of each module of `narrow.mlir`.

macro_rules! check {
    ($model:ident) => {
        mod $model {
            include!(concat!(stringify!($model), ".rs"));

            #[test]
            fn stray_bits_do_no_harm() {
                let (mut picked, mut sums, mut low) = ([0; 4], [0; 2], [0; 2]);
                let (flags, nibbles, wide) = ([0, 1, 2, 255], [0x7F, -0x77], [1 << 48 | 5, i64::MAX]);
                let status = run(&mut Arena::new(), &flags, &nibbles, &wide, &mut picked, &mut sums, &mut low);
                assert_eq!((status, picked, sums, low), (Ok(()), [10, 20, 20, 20], [-2, -14], [5, -1]));
            }
        }
    };
}
