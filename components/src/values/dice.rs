//! Seeded randomness that is the same on every platform.

use crate::support::bits::split;
use rand::TryRng;
use serde::{Deserialize, Serialize};
use std::{convert::Infallible, ops::RangeInclusive};

const STRIDE: u64 = 0x2d35_8dcc_aa6c_78a5;

/// A seeded stream of random draws.
///
/// The generator is wyrand, whose one word of state makes a draw cheap. It is also a `rand`
/// generator, for other distributions, but `rand`'s samplers change with its release and with features that any crate
/// in a build can turn on. The methods here never change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dice(u64);

impl TryRng for Dice {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok((self.bits() >> 32) as u32)
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(self.bits())
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        rand::rand_core::utils::fill_bytes_via_next_word(bytes, || self.try_next_u64())
    }
}

impl Dice {
    /// The stream of this seed.
    #[inline]
    pub fn new(seed: u64) -> Self {
        Self(scramble(seed))
    }

    /// A stream of its own for each seed and key, unrelated to that of [`Dice::new`].
    #[inline]
    pub fn keyed(seed: u64, key: u64) -> Self {
        Self::new(scramble(scramble(!seed).wrapping_add(key)))
    }

    /// 64 random bits.
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(STRIDE);
        let wide = u128::from(self.0) * u128::from(self.0 ^ 0x8bb8_4b93_962e_acc9);
        (wide >> 64) as u64 ^ wide as u64
    }

    /// A number from 0 up to but not including `end`, or 0 if `end` is 0.
    #[inline]
    pub fn below(&mut self, end: u32) -> u32 {
        split(self.bits(), end).0
    }

    /// A number in the range, both ends included.
    #[inline]
    pub fn between(&mut self, range: RangeInclusive<u32>) -> u32 {
        assert!(!range.is_empty(), "cannot draw from the empty range {range:?}");
        let size = u128::from(range.end() - range.start()) + 1;
        range.start() + ((u128::from(self.bits()) * size) >> 64) as u32
    }

    /// A real number from 0 up to but not including 1.
    #[inline]
    pub fn fraction(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    /// True with this probability.
    #[inline]
    pub fn chance(&mut self, probability: f64) -> bool {
        ((self.bits() >> 11) as i64 + 1) as f64 <= probability * (1u64 << 53) as f64
    }

    /// A stream of its own for the price of one draw, so that how much of it is used makes no difference to this one.
    #[inline]
    pub(crate) fn fork(&mut self) -> Self {
        Self(self.bits())
    }

    /// This stream as it will be after so many draws.
    #[inline]
    pub(crate) fn after(&self, draws: u64) -> Self {
        Self(self.0.wrapping_add(draws.wrapping_mul(STRIDE)))
    }

    /// One of the items, each as likely as another. Panics if there is none.
    #[inline]
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len() as u32) as usize]
    }

    /// Puts the items in a random order.
    #[inline]
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        // One draw holds two picks.
        let mut left = items.len();
        while left > 1 {
            let (first, rest) = split(self.bits(), left as u32);
            let (second, _) = split(rest, left as u32 - 1);
            items.swap(left - 1, first as usize);
            items.swap(left - 2, second as usize);
            left -= 2;
        }
    }
}

/// Mixes bits so that like inputs give unlike outputs.
#[inline]
fn scramble(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeMap;

    #[test]
    fn draws_never_change() {
        let mut dice = Dice::new(1);
        let mut order = [1, 2, 3, 4, 5];
        let drawn = (dice.bits(), dice.below(1000), dice.between(60..=80), dice.fraction());
        dice.shuffle(&mut order);
        assert_eq!(drawn, (12428044798953712245, 761, 80, 0.6927474272129914));
        assert_eq!((order, Dice::keyed(1, 2).bits()), ([2, 4, 5, 3, 1], 10410724201573312801));
    }

    #[test]
    fn every_order_is_equally_likely() {
        let mut dice = Dice::new(2);
        let mut seen = BTreeMap::new();
        for _ in 0..48_000 {
            let mut order = [1, 2, 3, 4];
            dice.shuffle(&mut order);
            *seen.entry(order).or_insert(0) += 1;
        }
        assert_eq!(seen.len(), 24);
        assert!(seen.values().all(|times| (1800..2200).contains(times)), "{seen:?}");
    }

    #[test]
    fn chances_of_zero_and_one_are_certain() {
        let mut dice = Dice::new(3);
        assert!((0..1000).all(|_| dice.chance(1.0) && !dice.chance(0.0)));
    }
}
