//! The indices of each row's greatest elements. The best so far form a heap in the output, with the worst on top.

use tosaka_ir::Number;

use crate::backend::code::{Builder, Compare, Expr, Type};
use crate::backend::kernels::Anchor;

pub fn build(f: &mut Builder, anchor: &Anchor, input: &Expr, output: &Expr) {
    let ([rows, width], count) = (anchor.operands[0].ty.dims(), anchor.channels());
    f.share("row", rows, |f, row| {
        let heap = Heap {
            values: f.bind("values", input + &row * width),
            indices: f.bind("heap", output + &row * count),
            count,
        };
        f.repeat("i", count, |f, index| f.store(&heap.indices + &index, index));
        f.repeat("i", count / 2, |f, index| heap.sift(f, Expr::from(count / 2 - 1) - index, count.into()));
        f.range("i", count, width, 1, |f, index| {
            let (value, worst) = (heap.key(f, &index), heap.index(f, &0.into()));
            let worst = heap.key(f, &worst);
            f.when(value.compare(Compare::Greater, worst), |f| {
                f.store(heap.indices.clone(), index);
                heap.sift(f, 0.into(), count.into());
            });
        });
        f.repeat("i", count - 1, |f, index| {
            let last = f.bind("last", Expr::from(count - 1) - index);
            heap.swap(f, &0.into(), &last);
            heap.sift(f, 0.into(), last);
        });
    });
}

struct Heap {
    values: Expr,
    indices: Expr,
    count: usize,
}

impl Heap {
    fn index(&self, f: &mut Builder, place: &Expr) -> Expr {
        f.bind("index", (&self.indices + place).load().convert(Type::Index))
    }

    fn key(&self, f: &mut Builder, index: &Expr) -> Expr {
        let (value, element) = ((&self.values + index).load(), self.values.element());
        let value = f.bind("key", value);
        if !element.is_float() {
            return value;
        }
        f.bind("key", value.max(Expr::constant(element, Number::float(f64::NEG_INFINITY))))
    }

    fn swap(&self, f: &mut Builder, a: &Expr, b: &Expr) {
        let (first, second) = (self.index(f, a), self.index(f, b));
        f.store(&self.indices + a, second);
        f.store(&self.indices + b, first);
    }

    /// Moves the entry at `start` down among the first `size`. Once it has its place, further rounds change nothing.
    fn sift(&self, f: &mut Builder, start: Expr, size: Expr) {
        if self.count == 1 {
            return;
        }
        let worst = f.mutable("worst", start);
        f.repeat("level", self.count.ilog2() as usize, |f, _| {
            let parent = f.bind_whole("parent", worst.clone());
            let end = (&parent * 2 + 3).min(&size);
            f.range("child", &parent * 2 + 1, end, 1, |f, child| {
                let [own, other] = [&child, &worst].map(|place| self.index(f, place));
                let [value, rival] = [&own, &other].map(|index| self.key(f, index));
                let is_later = own.compare(Compare::Greater, other);
                let is_worse = rival
                    .compare(Compare::Equal, &value)
                    .select(is_later, rival.compare(Compare::Greater, value));
                f.when(is_worse, |f| f.set(&worst, child));
            });
            self.swap(f, &parent, &worst);
        });
    }
}
