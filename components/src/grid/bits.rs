//! Words as sets.

use crate::dice::split;
use std::hint::select_unpredictable;

/// For each byte, the places of its set bits and then, at 8, how many they are.
pub(super) static MEMBERS: [[u8; 9]; 256] = {
    let (mut table, mut entry) = ([[0; 9]; 256], 0);
    while entry < 256 * 8 {
        let (set, bit) = (entry / 8, entry % 8);
        if set >> bit & 1 == 1 {
            table[set][table[set][8] as usize] = bit as u8;
            table[set][8] += 1;
        }
        entry += 1;
    }
    table
};

/// The places of the set bits, from the lowest.
#[inline]
pub(super) fn ones(mut bits: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros());
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// The place of one set bit, each as likely as another.
#[inline(always)]
pub(super) fn one_of(bits: u64, luck: u64) -> u32 {
    let without_lowest = |bits: u64| bits & bits.wrapping_sub(1);
    let rest = without_lowest(bits);
    if without_lowest(rest) != 0 {
        std::hint::cold_path();
        return (0..split(luck, bits.count_ones()).0).fold(bits, |bits, _| without_lowest(bits)).trailing_zeros();
    }
    let second = rest & (luck as i64 >> 63) as u64;
    select_unpredictable(second != 0, second, bits).trailing_zeros()
}
