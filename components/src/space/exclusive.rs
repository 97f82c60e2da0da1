//! The cells of a grid with at most one actor on each.

use super::{Directions, layer::tally};
use crate::{
    Cell, Neighbourhood, Offset, Species,
    population::Record,
    support::{bits::ones, prefetch},
    values::Rect,
};

/// What is on a cell: [`EMPTY`], the [`content_of`] a species, or the wall. A bare byte, so that a huge grid starts as
/// untouched zero pages, and below 128, so that eight can be compared in one word.
pub(super) type Content = u8;

pub(super) const EMPTY: Content = 0;
const WALL: Content = 127;

/// How thick the wall is, and so how far a look can go with no edge test.
pub(super) const WALL_DEPTH: i32 = 3;
const DEPTH: usize = WALL_DEPTH as usize;

const EACH_BYTE: u64 = 0x0101_0101_0101_0101;

#[inline]
pub(super) fn content_of(species: Species) -> Content {
    species.number() as u8 + 1
}

/// Sets the top bit of each byte that is not `content`. The other bits mean nothing.
#[inline]
fn other_than(content: Content, bytes: u64) -> u64 {
    (bytes ^ (u64::from(content) * EACH_BYTE)) + 0x7f * EACH_BYTE
}

/// The top bit of each byte, side by side.
#[inline]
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

impl Exclusive {
    pub(super) fn new(bounds: Rect) -> Self {
        let mut cells = Self::default();
        cells.clear(bounds);
        cells
    }

    /// Empties the cells, and makes them those within `bounds`.
    pub(super) fn clear(&mut self, bounds: Rect) {
        // One row's eastern wall is the next one's western.
        self.stride = bounds.cols as usize + DEPTH;
        let stride = self.stride as i32;
        self.per_row = (stride - Offset::new(1, 0).bits()) as u32;
        self.origin = ((WALL_DEPTH - bounds.top) * stride + WALL_DEPTH - bounds.left) as u32;
        self.steps = Offset::EIGHT.map(|step| (step.rows * stride + step.cols) as isize);

        let size = self.stride * (bounds.rows as usize + 2 * DEPTH) + 8;
        if size == self.contents.len() {
            self.contents.fill(EMPTY);
        } else {
            (self.contents, self.occupants) = (vec![EMPTY; size], vec![0; size]);
        }
        for (line, contents) in self.contents.chunks_mut(self.stride).enumerate() {
            let is_a_row = (DEPTH..DEPTH + bounds.rows as usize).contains(&line);
            if is_a_row { &mut contents[..DEPTH] } else { contents }.fill(WALL);
        }
    }

    /// For a cell within its bounds.
    #[inline]
    pub(super) fn place(&self, cell: Cell) -> usize {
        let bits = cell.bits() as u32;
        (bits >> 16).wrapping_mul(self.per_row).wrapping_add(bits).wrapping_add(self.origin) as usize
    }

    #[inline]
    pub(super) fn species_on(&self, cell: Cell) -> Option<Species> {
        self.contents[self.place(cell)].checked_sub(1).map(|number| Species::new(usize::from(number) % Species::LIMIT))
    }

    #[inline]
    pub(super) fn occupant(&self, cell: Cell) -> Record {
        Record(self.occupants[self.place(cell)])
    }

    #[inline]
    pub(super) fn put(&mut self, record: Record, cell: Cell) {
        let place = self.place(cell);
        (self.contents[place], self.occupants[place]) = (content_of(record.species()), record.0);
    }

    #[inline]
    pub(super) fn take(&mut self, cell: Cell) {
        let place = self.place(cell);
        self.contents[place] = EMPTY;
    }

    /// Along a row, both ends included.
    pub(super) fn count_between(&self, first: Cell, last: Cell, species: Species) -> u32 {
        tally(&self.contents[self.place(first)..=self.place(last)], |content| content == content_of(species))
    }

    pub(super) fn for_each_within(&self, rect: Rect, mut visit: impl FnMut(Record, Cell)) {
        for row in rect.row_numbers() {
            let (start, cols) = (self.place(Cell::near(row, rect.left)), rect.cols as usize);
            (0..cols).step_by(16).for_each(|col| prefetch(&self.occupants, start + 2 * self.stride + col));
            for first in (0..cols).step_by(64) {
                let eight = |col: usize| {
                    u64::from_le_bytes(*self.contents[start + col..].first_chunk().expect("the wall is thick enough"))
                };
                let eights = (first..cols.min(first + 64)).step_by(8);
                let taken = eights
                    .fold(0, |taken, col| taken | u64::from(top_bits(other_than(EMPTY, eight(col)))) << (col - first));
                for col in
                    ones(taken & u64::MAX >> 64usize.saturating_sub(cols - first)).map(|bit| first + bit as usize)
                {
                    visit(Record(self.occupants[start + col]), Cell::near(row, rect.left + col as i32));
                }
            }
        }
    }

    /// What is at each of [`Offset::EIGHT`] from a place, a byte each.
    #[inline]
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
    #[inline]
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
        use Neighbourhood::{Axes, Eight, Four, Round};
        match reach {
            Eight(1) => {
                (((!other_than(content, self.ring(place)) >> 7) & EACH_BYTE).wrapping_mul(EACH_BYTE) >> 56) as u32
            }
            Eight(2) => count(&const { line_masks::<5>(Eight(2)) }),
            Eight(3) => count(&const { line_masks::<7>(Eight(3)) }),
            Four(1) | Round(1) | Axes(1) => count(&const { line_masks::<3>(Four(1)) }),
            Four(2) | Round(2) => count(&const { line_masks::<5>(Four(2)) }),
            Four(3) => count(&const { line_masks::<7>(Four(3)) }),
            Round(3) => count(&const { line_masks::<7>(Round(3)) }),
            Axes(2) => count(&const { line_masks::<5>(Axes(2)) }),
            Axes(3) => count(&const { line_masks::<7>(Axes(3)) }),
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
