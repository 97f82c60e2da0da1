//! The cells that differ between two pictures: pairs of a gap and a new value. A gap of 255 stands alone.

const SKIP: u8 = 255;

pub(super) fn between(before: impl IntoIterator<Item = u8>, after: &[u8]) -> Vec<u8> {
    let (mut changes, mut gap) = (Vec::new(), 0);
    for (old, &new) in before.into_iter().zip(after) {
        if old != new {
            changes.extend([std::mem::take(&mut gap), new]);
        } else if gap == SKIP - 1 {
            changes.push(SKIP);
            gap = 0;
        } else {
            gap += 1;
        }
    }
    changes
}

/// Gives `None` for changes that leave the picture or hold a value past `most`.
pub(super) fn apply(changes: &[u8], cells: &mut [u8], most: usize) -> Option<()> {
    let (mut changes, mut place) = (changes.iter().copied(), 0);
    while let Some(gap) = changes.next() {
        place += usize::from(gap);
        if gap != SKIP {
            *cells.get_mut(place)? = changes.next().filter(|&value| usize::from(value) <= most)?;
            place += 1;
        }
    }
    Some(())
}
