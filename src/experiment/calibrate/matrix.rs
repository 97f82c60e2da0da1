//! Weighted covariances, and solving by them.

/// Rows of numbers, with a weight for each. The weights add up to 1.
pub(super) struct Weighted<'a> {
    pub rows: Vec<&'a [f64]>,
    pub weights: &'a [f64],
}

impl Weighted<'_> {
    pub fn mean(&self, of: impl Fn(usize) -> f64) -> f64 {
        self.weights.iter().enumerate().map(|(row, weight)| weight * of(row)).sum()
    }

    pub fn means(&self) -> Vec<f64> {
        (0..self.rows[0].len()).map(|column| self.mean(|row| self.rows[row][column])).collect()
    }

    pub fn covariances(&self) -> Vec<Vec<f64>> {
        let means = self.means();
        let off = |row: usize, column: usize| self.rows[row][column] - means[column];
        let line = |one| (0..means.len()).map(|other| self.mean(|row| off(row, one) * off(row, other))).collect();
        (0..means.len()).map(line).collect()
    }

    /// The number in a column that this share of the weight is below.
    pub fn quantile(&self, column: usize, share: f64) -> f64 {
        let (mut sorted, mut below) = (Vec::from_iter(self.rows.iter().map(|row| row[column]).zip(self.weights)), 0.0);
        sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        sorted.iter().find(|(_, weight)| (below += *weight, below >= share).1).unwrap_or(&sorted[sorted.len() - 1]).0
    }
}

/// The lower triangle L for which L Lᵀ is a covariance matrix.
pub(super) struct Cholesky(Vec<Vec<f64>>);

impl Cholesky {
    /// The diagonal is raised a little, so that there always is one.
    pub fn of(mut matrix: Vec<Vec<f64>>) -> Self {
        for row in 0..matrix.len() {
            let least = 1e-9 * matrix[row][row] + 1e-18;
            matrix[row].truncate(row + 1);
            for column in 0..=row {
                let left = matrix[row][column] - dot(&matrix[row][..column], &matrix[column]);
                matrix[row][column] =
                    if column == row { (left.max(0.0) + least).sqrt() } else { left / matrix[column][column] };
            }
        }
        Self(matrix)
    }

    /// Gives independent standard normal numbers the covariance.
    pub fn correlate(&self, numbers: &[f64]) -> impl Iterator<Item = f64> {
        self.0.iter().map(move |row| dot(row, numbers))
    }

    /// The other way.
    pub fn whiten(&self, numbers: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let mut white = Vec::with_capacity(self.0.len());
        for (row, number) in self.0.iter().zip(numbers) {
            white.push((number - dot(row, &white)) / row[white.len()]);
        }
        white
    }

    pub fn ln_determinant(&self) -> f64 {
        self.0.iter().map(|row| crate::math::ln(row[row.len() - 1])).sum()
    }
}

/// As far as the shorter goes.
pub(super) fn dot(one: &[f64], other: &[f64]) -> f64 {
    one.iter().zip(other).map(|(a, b)| a * b).sum()
}
