//! The metrics of a run of any length in bounded memory, for charts.

/// Evenly spaced samples. When it is full, every other one goes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Trace {
    /// The spacing is two to this power.
    halvings: u32,
    pub samples: Vec<Sample>,
}

#[derive(Clone, Debug)]
pub(crate) struct Sample {
    /// How many ticks or frames came before it.
    pub position: u64,
    pub tick: u64,
    pub metrics: std::sync::Arc<[f64]>,
}

impl Trace {
    const MOST: usize = 2048;

    pub fn spacing(&self) -> u64 {
        1 << self.halvings
    }

    /// Keeps a sample, if one is due and it is past the last.
    #[inline]
    pub fn note(&mut self, position: u64, tick: u64, metrics: impl Iterator<Item = f64>) {
        if position.trailing_zeros() < self.halvings
            || self.samples.last().is_some_and(|last| last.position >= position)
        {
            return;
        }
        self.samples.push(Sample { position, tick, metrics: metrics.collect() });
        if self.samples.len() > Self::MOST {
            self.halvings += 1;
            self.samples.retain(|sample| sample.position.trailing_zeros() >= self.halvings);
        }
    }

    /// The samples up to a position.
    pub fn until(&self, position: u64) -> &[Sample] {
        &self.samples[..self.samples.partition_point(|sample| sample.position <= position)]
    }

    /// Forgets what came after a position. What follows is sampled as closely as the room allows.
    pub fn cut_after(&mut self, position: u64) {
        self.samples.truncate(self.until(position).len());
        self.halvings = self.halvings.min((position / Self::MOST as u64 + 1).next_power_of_two().ilog2());
    }
}
