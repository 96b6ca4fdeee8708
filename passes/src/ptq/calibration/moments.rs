//! How the inputs that meet some columns of a layer's weights vary together.

/// So many windows are added at once, which saves most loads and stores of the sums.
const BATCH: usize = 8;

pub(super) struct Moments {
    /// Where each column's input is in a window.
    pub columns: Vec<usize>,
    /// The sums of the products of each pair, in the lower triangle of a square.
    products: Vec<f32>,
    pending: Vec<f32>,
}

/// A covariance matrix as `AᵀDA`, where `A` is lower triangular with a diagonal of ones. Errors `e` of the weights
/// then give the results a variance of the sum of `D[k] * (e[k] + A[k] · e[..k])²`.
pub(super) struct Factors {
    /// The columns, by falling variance. The rest is indexed by places in this order.
    pub order: Vec<usize>,
    /// `A` below the diagonal, and `D` on it.
    matrix: Vec<f32>,
}

impl Moments {
    pub fn new(columns: Vec<usize>) -> Self {
        Self { products: vec![0.0; columns.len() * columns.len()], pending: Vec::new(), columns }
    }

    pub fn add(&mut self, window: &[f32]) {
        self.pending.extend(self.columns.iter().map(|&column| window[column]));
        if self.pending.len() == BATCH * self.columns.len() {
            self.flush();
        }
    }

    fn flush(&mut self) {
        let size = self.columns.len();
        self.pending.resize(BATCH * size, 0.0);
        for (row, sums) in self.products.chunks_mut(size).enumerate() {
            let inputs: [&[f32]; BATCH] =
                std::array::from_fn(|window| &self.pending[window * size..][..=row]);
            let factors = inputs.map(|inputs| inputs[row]);
            for (column, sum) in sums[..=row].iter_mut().enumerate() {
                *sum += (0..BATCH).map(|window| factors[window] * inputs[window][column]).sum::<f32>();
            }
        }
        self.pending.clear();
    }

    /// Of `count` windows, around `means`, which has an entry for each place in a window.
    pub fn factors(mut self, count: f64, means: &[f64]) -> Factors {
        self.flush();
        let size = self.columns.len();
        let moment = |a: usize, b: usize| f64::from(self.products[a.max(b) * size + a.min(b)]) / count;
        let covariance = |a: usize, b: usize| moment(a, b) - means[self.columns[a]] * means[self.columns[b]];
        let mut order: Vec<usize> = (0..size).collect();
        order.sort_by(|&a, &b| covariance(b, b).total_cmp(&covariance(a, a)));
        // The floor covers the rounding of the sums, and dead inputs.
        let floor =
            (1e-4 * (0..size).map(|a| moment(a, a)).sum::<f64>() / size as f64).max(f64::MIN_POSITIVE);
        let deviations: Vec<f64> = (0..size).map(|a| (covariance(a, a).max(0.0) + floor).sqrt()).collect();
        let pairs = (0..size).flat_map(|a| (0..a).map(move |b| (a, b)));
        let trust = trust(pairs.map(|(a, b)| covariance(a, b) / deviations[a] / deviations[b]), count, size);
        let entry = |a: usize, b: usize| {
            if a == b { covariance(a, a).max(0.0) / floor + 1.0 } else { trust * covariance(a, b) / floor }
        };
        let mut matrix: Vec<f64> =
            (0..size * size).map(|index| entry(order[index / size], order[index % size])).collect();
        for last in (0..size).rev() {
            let (earlier, row) = matrix.split_at_mut(last * size);
            row[last] = row[last].max(1.0);
            let pivot = row[last];
            for (index, other) in earlier.chunks_mut(size).enumerate() {
                let factor = row[index] / pivot;
                other[..=index].iter_mut().zip(&*row).for_each(|(entry, own)| *entry -= factor * own);
            }
            row[..last].iter_mut().for_each(|entry| *entry /= pivot);
        }
        Factors { order, matrix: matrix.into_iter().map(|entry| entry as f32).collect() }
    }
}

/// How far correlations measured on `count` windows can be trusted. Chance alone gives them a mean square of `1 /
/// count`.
fn trust(correlations: impl Iterator<Item = f64>, count: f64, size: usize) -> f64 {
    let (squares, pairs) = correlations
        .fold((f64::MIN_POSITIVE, 0.0), |(squares, pairs), each| (squares + each * each, pairs + 1.0));
    (1.0 - pairs / (count * squares)).clamp(0.0, 0.99 * count / (count + size as f64 / 2.0))
}

impl Factors {
    /// What the errors so far add to that of the next weight.
    pub fn carried(&self, errors: &[f32]) -> f32 {
        let (row, mut lanes) = (&self.matrix[errors.len() * self.order.len()..][..errors.len()], [0.0; 8]);
        let ((factors, last_factors), (errors, last_errors)) =
            (row.as_chunks::<8>(), errors.as_chunks::<8>());
        for (factors, errors) in factors.iter().zip(errors) {
            (0..8).for_each(|lane| lanes[lane] += factors[lane] * errors[lane]);
        }
        lanes
            .into_iter()
            .chain(last_factors.iter().zip(last_errors).map(|(factor, error)| factor * error))
            .sum()
    }

    pub fn weight(&self, place: usize) -> f32 {
        self.matrix[place * self.order.len() + place]
    }
}
