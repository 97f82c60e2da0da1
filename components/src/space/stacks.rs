//! Who of one species is on each cell, where cells are shared.

use crate::{
    Dice, Shape, Species,
    population::{BLOCK, Population, Record},
    support::bits::ones,
};
use std::sync::{Mutex, OnceLock};

/// The most cells whose bits fit one vector.
const PACKED: usize = 128;

#[derive(Default)]
pub(super) struct LazyStacks {
    built: OnceLock<Box<Stacks>>,
    /// Emptied stacks, kept to save an allocation.
    spare: Mutex<Option<Box<Stacks>>>,
}

/// A stack is a list of records from the highest down, an order that does not depend on who came first.
#[derive(Default)]
pub(super) struct Stacks {
    /// For each cell in reading order, whether anyone is there. Most looks need no more, and nor does emptying.
    pub occupied: Vec<bool>,
    /// For each occupied cell, the link to its top and its height. A link is a record's index plus one, and 0 the end.
    tops: Vec<[u32; 2]>,
    /// For each link, the next one down.
    below: Vec<u32>,
    packed: OnceLock<[u8; PACKED / 8]>,
}

impl LazyStacks {
    #[inline]
    pub fn get(&self) -> Option<&Stacks> {
        self.built.get().map(Box::as_ref)
    }

    #[inline]
    pub fn built(&mut self) -> Option<&mut Stacks> {
        self.built.get_mut().map(Box::as_mut)
    }

    #[inline(never)]
    pub fn build(&self, shape: Shape, population: &Population, species: Species) -> &Stacks {
        self.built.get_or_init(|| {
            let (area, spare) = (shape.area() as usize, self.spare.lock().ok().and_then(|mut spare| spare.take()));
            let mut stacks = spare.unwrap_or_else(|| {
                Box::new(Stacks { occupied: vec![false; area], tops: vec![[0; 2]; area], ..Stacks::default() })
            });
            stacks.packed.take();
            stacks.below.resize(population.records() + 1, 0);
            let (occupied, tops, below) =
                (&mut stacks.occupied[..area], &mut stacks.tops[..area], &mut stacks.below[..]);
            for (block, living) in population.blocks_of(species.into()) {
                let (cells, first) = (population.cells_of(block), block as usize * BLOCK + 1);
                let below = &mut below[first..first + BLOCK];
                for bit in ones(living).map(|bit| bit as usize) {
                    let index = shape.index(crate::Cell::from_bits(cells[bit]));
                    let (known, [top, height]) = (u32::from(occupied[index]).wrapping_neg(), &mut tops[index]);
                    (below[bit], *top, *height, occupied[index]) =
                        (*top & known, (first + bit) as u32, (*height & known) + 1, true);
                }
            }
            stacks
        })
    }

    /// Empties them, given how many are in them and on which cells.
    pub fn put_away(&mut self, count: u32, cells: impl Iterator<Item = usize>) {
        let Some(mut stacks) = self.built.take() else { return };
        if stacks.occupied.len() / 256 <= count as usize {
            stacks.occupied.fill(false);
        } else {
            cells.for_each(|index| stacks.occupied[index] = false);
        }
        self.spare = Mutex::new(Some(stacks));
    }
}

impl Stacks {
    #[inline]
    pub fn height(&self, index: usize) -> u32 {
        if self.occupied[index] { self.tops[index][1] } else { 0 }
    }

    #[inline]
    pub fn top(&self, index: usize, species: Species) -> Option<Record> {
        self.occupied[index].then(|| Record::new(self.tops[index][0] as usize - 1, species))
    }

    #[inline]
    pub fn below(&self, record: Record) -> Option<Record> {
        (self.below[record.index() + 1] as usize).checked_sub(1).map(|index| Record::new(index, record.species()))
    }

    #[inline]
    pub fn pick(&self, index: usize, species: Species, dice: &mut Dice) -> Option<Record> {
        let (top, height) = (self.top(index, species)?, self.tops[index][1]);
        if height == 1 { Some(top) } else { (0..dice.below(height)).try_fold(top, |record, _| self.below(record)) }
    }

    /// `occupied` as bits, each byte's highest first, if they fit a vector.
    #[inline]
    pub fn packed(&self) -> Option<&[u8; PACKED / 8]> {
        let pack = || {
            let (mut cells, mut bits) = ([0; PACKED], [0; PACKED / 8]);
            cells.iter_mut().zip(&self.occupied).for_each(|(cell, &is_occupied)| *cell = is_occupied.into());
            let gather = |eight: &[u8; 8]| (u64::from_le_bytes(*eight).wrapping_mul(0x8040_2010_0804_0201) >> 56) as u8;
            bits.iter_mut().zip(cells.as_chunks().0).for_each(|(byte, eight)| *byte = gather(eight));
            bits
        };
        (self.occupied.len() <= PACKED).then(|| self.packed.get_or_init(pack))
    }

    /// The place in a cell's list that holds `link`, or where it belongs.
    #[inline]
    fn place_of(&mut self, index: usize, link: u32) -> &mut u32 {
        let mut above = self.tops[index][0];
        if above <= link {
            return &mut self.tops[index][0];
        }
        while self.below[above as usize] > link {
            above = self.below[above as usize];
        }
        &mut self.below[above as usize]
    }

    /// This and `remove` return whether the cell is occupied.
    pub fn insert(&mut self, index: usize, record: Record) -> bool {
        let (link, [top, height]) = (record.index() + 1, if self.occupied[index] { self.tops[index] } else { [0; 2] });
        self.below.resize(self.below.len().max(link + 1), 0);
        (self.occupied[index], self.tops[index], self.packed) = (true, [top, height + 1], OnceLock::new());
        self.below[link] = std::mem::replace(self.place_of(index, link as u32), link as u32);
        true
    }

    #[inline]
    pub fn remove(&mut self, index: usize, record: Record) -> bool {
        *self.place_of(index, record.index() as u32 + 1) = self.below[record.index() + 1];
        self.tops[index][1] -= 1;
        (self.occupied[index], self.packed) = (self.tops[index][1] > 0, OnceLock::new());
        self.occupied[index]
    }
}
