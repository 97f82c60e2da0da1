//! Exact arithmetic for rates and densities that users type as decimals.

use serde::{Deserialize, Serialize};
use std::ops::{AddAssign, Mul};

const ONE: u64 = 1_000_000_000;

/// A number that is not negative, exact to nine decimal places: 0.29 of 100 is 29, where `f64` makes it 28.99….
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Decimal {
    whole: u64,
    billionths: u32,
}

impl Decimal {
    /// The whole part.
    #[inline]
    pub fn floor(self) -> u64 {
        self.whole
    }

    /// Removes the whole part and returns it.
    #[inline]
    pub fn take_whole(&mut self) -> u64 {
        std::mem::take(&mut self.whole)
    }

    #[inline]
    fn carried(whole: u64, billionths: u64) -> Self {
        Self { whole: whole.saturating_add(billionths / ONE), billionths: (billionths % ONE) as u32 }
    }
}

impl From<f64> for Decimal {
    /// Rounds to nine decimal places. What is negative or NaN becomes 0.
    #[inline]
    fn from(number: f64) -> Self {
        let whole = number as u64;
        Self::carried(whole, (((number - whole as f64) * ONE as f64 + 0.5) as u32).into())
    }
}

impl AddAssign for Decimal {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = Self::carried(
            self.whole.saturating_add(other.whole),
            u64::from(self.billionths) + u64::from(other.billionths),
        );
    }
}

impl Mul<u32> for Decimal {
    type Output = Self;

    #[inline]
    fn mul(self, times: u32) -> Self {
        Self::carried(self.whole.saturating_mul(times.into()), u64::from(self.billionths) * u64::from(times))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_percentage_of_a_hundred_is_exact() {
        for percent in 0..=100 {
            assert_eq!((Decimal::from(percent as f64 / 100.0) * 100).floor(), percent);
        }
    }

    #[test]
    fn ten_tenths_make_one() {
        let mut balance = Decimal::default();
        let wholes = [(); 10].map(|()| {
            balance += Decimal::from(0.1);
            balance.take_whole()
        });
        assert_eq!(wholes, [0, 0, 0, 0, 0, 0, 0, 0, 0, 1]);
        assert_eq!(balance, Decimal::default());
    }
}
