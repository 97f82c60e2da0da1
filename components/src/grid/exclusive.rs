//! The index of a grid with at most one actor on a cell.

use super::{Actor, Area, route::Directions};
use crate::{Cell, Neighbourhood, Offset, Species};

/// What is on a cell: [`EMPTY`], the [`content_of`] a species, or the wall. A bare byte, so that a huge grid starts as
/// untouched zero pages, and below 128, so that eight can be compared in one word.
pub(super) type Content = u8;

pub(super) const EMPTY: Content = 0;
const WALL: Content = 127;

/// How thick the wall is, and so how far a look can go with no edge test.
pub(super) const WALL_DEPTH: i32 = 3;
const DEPTH: usize = WALL_DEPTH as usize;

const EACH_BYTE: u64 = 0x0101_0101_0101_0101;

#[inline(always)]
pub(super) fn content_of(species: Species) -> Content {
    species.number() as u8 + 1
}

#[inline(always)]
pub(super) fn species_of(content: Content) -> Option<Species> {
    let number = usize::from(content.wrapping_sub(1));
    (number < Species::LIMIT).then(|| Species::new(number))
}

/// Sets the top bit of each byte that is not `content`. The other bits mean nothing.
#[inline(always)]
fn other_than(content: Content, bytes: u64) -> u64 {
    (bytes ^ (u64::from(content) * EACH_BYTE)) + 0x7f * EACH_BYTE
}

/// The top bit of each byte, side by side.
#[inline(always)]
fn top_bits(bytes: u64) -> u8 {
    ((bytes & (0x80 * EACH_BYTE)).wrapping_mul(0x0002_0408_1020_4081) >> 56) as u8
}

#[derive(Default)]
pub(super) struct Exclusive {
    pub(super) stride: usize,
    /// What turns a cell's [bits](Cell::bits) into its place: so much for each row, and the place of (0, 0).
    per_row: u32,
    origin: u32,
    /// From a place to each of [`Offset::EIGHT`].
    pub(super) steps: [isize; 8],

    pub(super) contents: Vec<Content>,
    /// Who is on each cell that is not empty.
    pub(super) occupants: Vec<u32>,
}

/// The occupant of a cell in a tile whose species was not asked for.
pub(super) const STRANGER: u32 = u32::MAX;

impl Exclusive {
    /// Empties the cells, and makes them those of an area.
    pub(super) fn clear(&mut self, area: Area) {
        // One row's eastern wall is the next one's western.
        self.stride = area.cols as usize + DEPTH;
        let stride = self.stride as i32;
        self.per_row = (stride - Offset::new(1, 0).bits()) as u32;
        self.origin = ((WALL_DEPTH - area.top) * stride + WALL_DEPTH - area.left) as u32;
        self.steps = Offset::EIGHT.map(|step| (step.rows * stride + step.cols) as isize);

        let size = self.stride * (area.rows as usize + 2 * DEPTH) + 8;
        if size == self.contents.len() {
            self.contents.fill(EMPTY);
        } else {
            (self.contents, self.occupants) = (vec![EMPTY; size], vec![0; size]);
        }
        for (line, contents) in self.contents.chunks_mut(self.stride).enumerate() {
            let is_a_row = (DEPTH..DEPTH + area.rows as usize).contains(&line);
            if is_a_row { &mut contents[..DEPTH] } else { contents }.fill(WALL);
        }
    }

    /// For a cell of the area.
    #[inline(always)]
    pub(super) fn place(&self, cell: Cell) -> usize {
        let bits = cell.bits() as u32;
        (bits >> 16).wrapping_mul(self.per_row).wrapping_add(bits).wrapping_add(self.origin) as usize
    }

    /// A bit for each of the eight cells from a place on that holds a species.
    #[inline(always)]
    pub(super) fn eight(&self, place: usize, species: Species) -> u8 {
        let bytes = u64::from_le_bytes(*self.contents[place..].first_chunk().expect("the wall is thick enough"));
        top_bits(!other_than(content_of(species), bytes))
    }

    #[inline(always)]
    pub(super) fn content(&self, cell: Cell) -> Content {
        self.contents[self.place(cell)]
    }

    #[inline(always)]
    pub(super) fn occupant_at(&self, place: usize) -> Actor {
        let seat = self.occupants[place];
        assert!(seat != STRANGER, "a turn in a tile met a species that its `Reach` leaves out: add it to `meeting`");
        Actor(seat)
    }

    #[inline(always)]
    pub(super) fn put(&mut self, actor: Actor, place: usize) {
        self.contents[place] = content_of(actor.species());
        self.occupants[place] = actor.0;
    }

    #[inline(always)]
    pub(super) fn take(&mut self, cell: Cell) {
        let place = self.place(cell);
        self.contents[place] = EMPTY;
    }

    /// What is at each of [`Offset::EIGHT`] from a place, a byte each.
    #[inline(always)]
    fn ring(&self, place: usize) -> u64 {
        let (corner, stride) =
            ((place as u32).wrapping_sub(self.stride as u32 + 1) as usize, self.stride as u32 as usize);
        let block = &self.contents[..corner + 2 * stride + 4];
        let four = |from: usize| {
            u64::from(u32::from_le_bytes(block[corner + from..corner + from + 4].try_into().expect("four bytes")))
        };
        let (above, beside, below) = (four(0) & 0xff_ffff, four(stride) & 0xff_00ff, four(2 * stride) << 40);
        above | (beside << 24 | beside << 16) & 0xff_ff00_0000 | below
    }

    /// The neighbours of a place that are empty or hold `prey`.
    #[inline(always)]
    pub(super) fn open_directions(&self, place: usize, prey: Content) -> Directions {
        let bytes = self.ring(place);
        top_bits(!(other_than(EMPTY, bytes) & other_than(prey, bytes)))
    }

    /// How many of a species are in a neighbourhood that reaches no farther than the wall is deep.
    #[inline(always)]
    pub(super) fn count_close(&self, centre: Cell, reach: Neighbourhood, species: Species) -> u32 {
        let (place, stride, content) = (self.place(centre), self.stride, content_of(species));
        let count = |masks: &[u64]| {
            let (radius, lines) = (masks.len() / 2, masks.iter().enumerate());
            let block = &self.contents[place - radius * stride - radius..][..2 * radius * stride + 8];
            let found = lines.map(|(line, mask)| {
                let bytes = u64::from_le_bytes(*block[line * stride..].first_chunk().expect("it is in the block"));
                (!other_than(content, bytes) & mask) >> 7
            });
            (found.sum::<u64>().wrapping_mul(EACH_BYTE) >> 56) as u32
        };
        use Neighbourhood::{Eight, Four, Round};
        match reach {
            Eight(1) => {
                (((!other_than(content, self.ring(place)) >> 7) & EACH_BYTE).wrapping_mul(EACH_BYTE) >> 56) as u32
            }
            Eight(2) => count(&const { line_masks::<5>(Eight(2)) }),
            Eight(3) => count(&const { line_masks::<7>(Eight(3)) }),
            Four(1) | Round(1) => count(&const { line_masks::<3>(Four(1)) }),
            Four(2) | Round(2) => count(&const { line_masks::<5>(Four(2)) }),
            Four(3) => count(&const { line_masks::<7>(Four(3)) }),
            Round(3) => count(&const { line_masks::<7>(Round(3)) }),
            _ => 0,
        }
    }
}

/// For each line of a neighbourhood's square, the top bit of each byte that is in the neighbourhood.
const fn line_masks<const LINES: usize>(reach: Neighbourhood) -> [u64; LINES] {
    let (mut masks, mut entry, radius) = ([0; LINES], 0, reach.radius());
    while entry < LINES * LINES {
        let (rows, cols) = ((entry / LINES) as i32 - radius, (entry % LINES) as i32 - radius);
        if cols.abs() <= reach.half_width(rows) && (rows != 0 || cols != 0) {
            masks[entry / LINES] |= 0x80 << (8 * (entry % LINES));
        }
        entry += 1;
    }
    masks
}
