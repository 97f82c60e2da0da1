//! Words as sets.

/// For each byte, the places of its set bits and then, at 8, how many they are.
static MEMBERS: [[u8; 9]; 256] = {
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
pub fn ones(mut bits: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = bits.lowest_one();
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// A number below `end` from random bits, and the bits that are left over for another.
#[inline]
pub(crate) fn split(luck: u64, end: u32) -> (u32, u64) {
    let wide = u128::from(luck) * u128::from(end);
    ((wide >> 64) as u32, wide as u64)
}

/// The place of one of a byte's set bits, as `Dice::pick` would choose from [`ones`].
#[inline]
pub(crate) fn one_of_eight(bits: u8, luck: u64) -> usize {
    let members = &MEMBERS[usize::from(bits)];
    usize::from(members[split(luck, members[8].into()).0 as usize % 8]) % 8
}

/// The lowest set bit's place and the highest's, if those are all. They are one if it is alone.
#[inline]
pub(crate) fn one_or_two(bits: u64) -> Option<[u32; 2]> {
    let rest = bits & bits.wrapping_sub(1);
    (rest & rest.wrapping_sub(1) == 0).then(|| [bits.trailing_zeros(), (bits | 1).ilog2()])
}

/// A bit for each of the values that is `among` them and passes a test. No other is tested.
#[inline]
pub(crate) fn passing<T>(values: &[T; 64], among: u64, test: impl Fn(&T) -> bool) -> u64 {
    if among != u64::MAX {
        return ones(among).fold(0, |bits, bit| bits | u64::from(test(&values[bit as usize])) << bit);
    }
    // A byte for each first, so that a simple test becomes vector code.
    let mut passes = [0; 64];
    passes.iter_mut().zip(values).for_each(|(passes, value)| *passes = u8::from(test(value)));
    let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    passes.as_chunks().0.iter().rfold(0, |bits, eight| bits << 8 | gather(eight))
}
