//! Splits a function's loops into parts, which may run at once and in any order.
//!
//! Every part runs the whole function with scratch memory of its own. So a function that shares a loop
//! may write its output only inside shared loops, and no iteration may read what another has written there.

use super::{Builder, Compare, Expr, Kind, Type};

/// How a function is split.
pub(super) struct Split {
    /// The number of parts into which a shared loop is divided.
    parts: usize,
    /// How many of those parts some loop has given work to.
    pub used: usize,
    /// Whether a shared loop is being built.
    inside: bool,
}

impl Split {
    pub fn new(parts: usize) -> Self {
        Self { parts, used: 1, inside: false }
    }

    /// The variable that holds the running part's number.
    pub fn part() -> Expr {
        Expr::new(Type::Index, Kind::Variable("part", 0))
    }
}

impl Builder {
    /// Into how many parts [`Builder::share`] divides a loop.
    pub fn parts(&self) -> usize {
        self.split.parts
    }

    /// As [`Builder::repeat`], for iterations that are independent and write disjoint bytes. Each part takes an
    /// even, contiguous share of them. Inside another shared loop, this is a plain one.
    pub fn share(&mut self, name: &'static str, count: impl Into<Expr>, body: impl FnOnce(&mut Self, Expr)) {
        let count = count.into();
        self.share_range(&count, |f, start, end| f.range(name, start, end, 1, body));
    }

    /// As [`Builder::cover`], but shared. The last two spans overlap, so one part takes both.
    pub fn share_cover(
        &mut self,
        name: &'static str,
        total: impl Into<Expr>,
        size: usize,
        body: impl FnOnce(&mut Self, Expr),
    ) {
        let total = total.into();
        let whole_spans = &total / size;
        self.share_range(&whole_spans, |f, start, end| {
            let edge =
                |span: Expr| span.compare(Compare::Equal, &whole_spans).select(total.clone(), span * size);
            f.cover_range(name, [edge(start), edge(end)], &total, size, body);
        });
    }

    /// Gives `body` the start and end of this part's share of `0..count`, which may be empty.
    fn share_range(&mut self, count: &Expr, body: impl FnOnce(&mut Self, Expr, Expr)) {
        let Split { parts, inside, .. } = self.split;
        if parts == 1 || inside {
            return body(self, Expr::index(0), count.clone());
        }
        let sharers = count.as_int().map_or(parts, |count| parts.min(count as usize));
        let edge = |part: Expr| match count.as_int() {
            _ if sharers < parts => part.min(count),
            Some(count) if (count as usize).is_multiple_of(parts) => part * (count as usize / parts),
            // Rounding up gives the last part the smallest share, so it has time for a remainder.
            _ => (part * count + (parts - 1)) / parts,
        };
        let (start, end) = (self.bind("from", edge(Split::part())), self.bind("to", edge(Split::part() + 1)));
        self.split.used = self.split.used.max(sharers);
        self.split.inside = true;
        body(self, start, end);
        self.split.inside = false;
    }
}
