//! Components as plain slices, indexed by seat, for the length of a system.

use crate::{Actor, Cell, Position, grid::BLOCK, prefetch, reflect::Outline, with_ahead};
use bevy_ecs::{
    bundle::{Bundle, NoBundleEffect},
    change_detection::{ContiguousMut, Tick},
    component::{Component, Mutable},
    query::{ContiguousQueryData, ROQueryItem},
    world::EntityRef,
};
use fearless_simd::{i32x8, mask32x8, prelude::*};
use serde::{Serialize, de::DeserializeOwned};
use std::{
    any::{Any, type_name},
    hint::cold_path,
};

/// One column of a table with its change ticks.
pub struct Slices<'a, T> {
    values: &'a mut [T],
    changed: &'a mut [Tick],
    now: Tick,
}

impl<'a, T: Component> Slices<'a, T> {
    pub(super) fn none() -> Self {
        Self { values: &mut [], changed: &mut [], now: Tick::new(0) }
    }

    #[inline(always)]
    pub(super) fn of(column: &'a mut Split<'_, T>) -> Self {
        let (values, ticks) = column;
        if T::HAS_SUMMARY_TICK {
            // Bevy has no other way to set a column's summary.
            ticks.mark_all_as_changed();
        }
        Self { values, now: ticks.this_run(), changed: ticks.changed_mut() }
    }

    #[inline(always)]
    fn get_mut(&mut self, row: usize) -> Option<&mut T> {
        let value = self.values.get_mut(row)?;
        self.changed[row] = self.now;
        Some(value)
    }

    /// A row that is not there is one whose entity is yet to be spawned, from the grid's record of it.
    #[inline(always)]
    pub(super) fn set(&mut self, row: usize, value: T) {
        match self.get_mut(row) {
            Some(place) => *place = value,
            None => cold_path(),
        }
    }

    #[inline(always)]
    pub(super) fn set_if_other(&mut self, row: usize, value: T)
    where
        T: PartialEq,
    {
        if let (Some(place), Some(tick)) = (self.values.get_mut(row), self.changed.get_mut(row)) {
            *tick = std::hint::select_unpredictable(*place == value, *tick, self.now);
            *place = value;
        }
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, row: usize) {
        prefetch(self.values, row);
        prefetch(self.changed, row);
    }

    /// With one length for both slices, so that a loop need check only one.
    #[inline(always)]
    pub(crate) fn reborrow(&mut self) -> Slices<'_, T> {
        Slices { changed: &mut self.changed[..self.values.len()], values: self.values, now: self.now }
    }

    pub(super) fn fill(&mut self, value: impl FnMut() -> T) {
        self.values.fill_with(value);
        self.changed.fill(self.now);
    }
}

impl Slices<'_, Position> {
    /// Sets those of eight rows that move to the cells with these [bits](Cell::bits).
    #[inline(always)]
    pub(crate) fn follow<S: Simd>(&mut self, first: usize, cells: i32x8<S>, moves: mask32x8<S>) {
        let rows = first..first + 8;
        let (Some(values), Some(changed)) = (self.values.get_mut(rows.clone()), self.changed.get_mut(rows)) else {
            return;
        };
        let simd = cells.simd;
        let cells = moves.select(cells, i32x8::from_fn(simd, |row| values[row].bits()));
        let ticks = i32x8::from_fn(simd, |row| changed[row].get() as i32);
        let ticks = moves.select(i32x8::splat(simd, self.now.get() as i32), ticks);
        (0..8).for_each(|row| values[row] = Position(Cell::from_bits(cells[row])));
        (0..8).for_each(|row| changed[row] = Tick::new(ticks[row] as u32));
    }
}

/// A column as Bevy lends it.
pub type Split<'w, T> = (&'w mut [T], bevy_ecs::change_detection::ContiguousComponentTicksMut<'w>);

#[inline(always)]
pub(super) fn split<T>(column: ContiguousMut<T>) -> Split<T> {
    ContiguousMut::bypass_change_detection_split(column)
}

/// One of the model's components, for every seat.
pub struct Column<'a, T> {
    spawned: Slices<'a, T>,
    unspawned: &'a mut Vec<T>,
}

impl<T: Component + Default> Column<'_, T> {
    #[inline(always)]
    fn get(&self, seat: usize) -> &T {
        let spawned = &*self.spawned.values;
        spawned.get(seat).unwrap_or_else(|| {
            cold_path();
            &self.unspawned[seat - spawned.len()]
        })
    }

    #[inline(always)]
    fn get_mut(&mut self, seat: usize) -> &mut T {
        let spawned = self.spawned.values.len();
        self.spawned.get_mut(seat).unwrap_or_else(|| grown_to(self.unspawned, seat - spawned))
    }
}

#[cold]
fn grown_to<T: Default>(values: &mut Vec<T>, index: usize) -> &mut T {
    if index >= values.len() {
        values.resize_with(index + 1, T::default);
    }
    &mut values[index]
}

/// What a system keeps of one component outside Bevy's tables.
#[derive(Default)]
pub struct Buffers<T> {
    /// For actors born into new seats, until their entities are spawned.
    unspawned: Vec<T>,
    /// The whole column in seat order, while a system runs on tables that are not.
    gathered: Vec<T>,
    gathered_changed: Vec<Tick>,
}

impl<T: Component + Default> Buffers<T> {
    /// Trades a table's values with the gathered ones. A second trade puts them back.
    fn trade(&mut self, table: &mut Split<T>, seats: &[usize], all: usize) {
        self.gathered.resize_with(all, T::default);
        self.gathered_changed.resize(all, Tick::new(0));
        let table = Slices::of(table);
        for (row, &seat) in seats.iter().enumerate() {
            std::mem::swap(&mut table.values[row], &mut self.gathered[seat]);
            std::mem::swap(&mut table.changed[row], &mut self.gathered_changed[seat]);
        }
    }

    /// Copies the values of a tile's guests, and marks none as changed.
    fn copy_guests(&mut self, column: &Column<T>, guests: &[Actor])
    where
        T: Clone,
    {
        self.unspawned.clear();
        self.gathered.clear();
        self.gathered.extend(with_ahead(guests).map(|(guest, ahead)| {
            prefetch(column.spawned.values, ahead.seat());
            column.get(guest.seat()).clone()
        }));
        self.gathered_changed.clear();
        self.gathered_changed.resize(guests.len(), Tick::new(0));
    }

    /// Hands back those that have been changed.
    fn return_guests(&mut self, column: &mut Column<T>, guests: &[Actor]) {
        let ticks = with_ahead(&self.gathered_changed).map(|(own, ahead)| (own.get() != 0, ahead.get() != 0));
        for (((guest, ahead), value), (is_changed, will_be)) in with_ahead(guests).zip(&mut self.gathered).zip(ticks) {
            column.spawned.prefetch(if will_be { ahead.seat() } else { 0 });
            if is_changed {
                *column.get_mut(guest.seat()) = std::mem::take(value);
            }
        }
    }

    fn gathered(&mut self, now: Tick) -> Column<'_, T> {
        let spawned = Slices { values: &mut self.gathered, changed: &mut self.gathered_changed, now };
        Column { spawned, unspawned: &mut self.unspawned }
    }
}

/// The components that every actor of a model has besides `Position`, `Species` and `Alive`: a tuple of up to eight,
/// such as `()`, `(Energy,)` or `(Health, Kills)`.
///
/// Each derives `Component`, `Clone`, `Default`, `Serialize` and `Deserialize`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tuple of actor components",
    note = "write a tuple, such as `(Energy,)`, of types that derive Component, Clone, Default, Serialize and Deserialize"
)]
pub trait Components: Bundle<Effect: NoBundleEffect> + Clone + Default + Serialize + DeserializeOwned {
    #[doc(hidden)]
    type Query: ContiguousQueryData + 'static;
    #[doc(hidden)]
    type Table<'w>;
    #[doc(hidden)]
    type Columns<'a>: Send;
    #[doc(hidden)]
    type Buffers: Default + Send + 'static;

    #[doc(hidden)]
    fn table<'w>(lent: <Self::Query as ContiguousQueryData>::Contiguous<'w, '_>) -> Self::Table<'w>;
    #[doc(hidden)]
    fn columns<'a>(table: &'a mut Self::Table<'_>, buffers: &'a mut Self::Buffers) -> Self::Columns<'a>;
    #[doc(hidden)]
    fn trade(table: &mut Self::Table<'_>, buffers: &mut Self::Buffers, seats: &[usize], all: usize);
    #[doc(hidden)]
    fn gathered(buffers: &mut Self::Buffers, now: Tick) -> Self::Columns<'_>;
    #[doc(hidden)]
    fn copy_guests(buffers: &mut Self::Buffers, columns: &Self::Columns<'_>, guests: &[Actor]);
    #[doc(hidden)]
    fn return_guests(buffers: &mut Self::Buffers, columns: &mut Self::Columns<'_>, guests: &[Actor]);
    #[doc(hidden)]
    fn prefetch(columns: &Self::Columns<'_>, seat: usize);
    #[doc(hidden)]
    fn take_unspawned(buffers: &mut Self::Buffers, count: usize) -> impl Iterator<Item = Self>;
    #[doc(hidden)]
    fn get<'c, T: Component>(columns: &'c Self::Columns<'_>, seat: usize) -> Option<&'c T>;
    #[doc(hidden)]
    fn block<'c, T: Component>(columns: &'c Self::Columns<'_>, first: usize) -> Option<&'c [T; BLOCK]>;
    #[doc(hidden)]
    fn get_mut<'c, T: Component>(columns: &'c mut Self::Columns<'_>, seat: usize) -> Option<&'c mut T>;
    #[doc(hidden)]
    fn read(columns: &Self::Columns<'_>, seat: usize) -> Self;
    #[doc(hidden)]
    fn write(columns: &mut Self::Columns<'_>, seat: usize, components: Self);
    #[doc(hidden)]
    fn of_entity(entity: EntityRef) -> Option<Self>;
    #[doc(hidden)]
    fn of_item(item: ROQueryItem<Self::Query>) -> Self;
    #[doc(hidden)]
    fn outlines() -> Vec<Outline>;
}

#[cold]
pub(super) fn unregistered<C, T>() -> ! {
    let (wanted, declared) = (type_name::<T>(), type_name::<C>());
    panic!("`{wanted}` is not among the model's components, `{declared}`: add it to the model's `type Components`")
}

macro_rules! impl_components {
    ($($T:ident $n:tt),*) => {
        #[allow(unused_variables, unused_mut, clippy::unused_unit)]
        impl<$($T),*> Components for ($($T,)*)
        where
            $($T: Component<Mutability = Mutable> + Clone + Default + Serialize + DeserializeOwned,)*
        {
            type Query = ($(&'static mut $T,)*);
            type Table<'w> = ($(Split<'w, $T>,)*);
            type Columns<'a> = ($(Column<'a, $T>,)*);
            type Buffers = ($(Buffers<$T>,)*);

            #[inline(always)]
            fn table<'w>(lent: <Self::Query as ContiguousQueryData>::Contiguous<'w, '_>) -> Self::Table<'w> {
                ($(split(lent.$n),)*)
            }

            #[inline(always)]
            fn columns<'a>(table: &'a mut Self::Table<'_>, buffers: &'a mut Self::Buffers) -> Self::Columns<'a> {
                ($(Column { spawned: Slices::of(&mut table.$n), unspawned: &mut buffers.$n.unspawned },)*)
            }

            fn trade(table: &mut Self::Table<'_>, buffers: &mut Self::Buffers, seats: &[usize], all: usize) {
                $(buffers.$n.trade(&mut table.$n, seats, all);)*
            }

            fn gathered(buffers: &mut Self::Buffers, now: Tick) -> Self::Columns<'_> {
                ($(buffers.$n.gathered(now),)*)
            }

            fn copy_guests(buffers: &mut Self::Buffers, columns: &Self::Columns<'_>, guests: &[Actor]) {
                $(buffers.$n.copy_guests(&columns.$n, guests);)*
            }

            fn return_guests(buffers: &mut Self::Buffers, columns: &mut Self::Columns<'_>, guests: &[Actor]) {
                $(buffers.$n.return_guests(&mut columns.$n, guests);)*
            }

            #[inline(always)]
            fn prefetch(columns: &Self::Columns<'_>, seat: usize) {
                $(columns.$n.spawned.prefetch(seat);)*
            }

            fn take_unspawned(buffers: &mut Self::Buffers, count: usize) -> impl Iterator<Item = Self> {
                let mut values = ($(std::mem::take(&mut buffers.$n.unspawned).into_iter(),)*);
                (0..count).map(move |_| ($(values.$n.next().unwrap_or_default(),)*))
            }

            // The types are known when this is compiled, so the tests cost nothing.
            #[inline(always)]
            fn get<'c, T: Component>(columns: &'c Self::Columns<'_>, seat: usize) -> Option<&'c T> {
                $(if is::<$T, T>() {
                    return (columns.$n.get(seat) as &dyn Any).downcast_ref();
                })*
                None
            }

            #[inline(always)]
            fn block<'c, T: Component>(columns: &'c Self::Columns<'_>, first: usize) -> Option<&'c [T; BLOCK]> {
                $(if is::<$T, T>() {
                    return (columns.$n.spawned.values.get(first..)?.first_chunk::<BLOCK>()? as &dyn Any).downcast_ref();
                })*
                None
            }

            #[inline(always)]
            fn get_mut<'c, T: Component>(columns: &'c mut Self::Columns<'_>, seat: usize) -> Option<&'c mut T> {
                $(if is::<$T, T>() {
                    return (columns.$n.get_mut(seat) as &mut dyn Any).downcast_mut();
                })*
                None
            }

            #[inline(always)]
            fn read(columns: &Self::Columns<'_>, seat: usize) -> Self {
                ($(columns.$n.get(seat).clone(),)*)
            }

            #[inline(always)]
            fn write(columns: &mut Self::Columns<'_>, seat: usize, components: Self) {
                $(*columns.$n.get_mut(seat) = components.$n;)*
            }

            fn of_entity(entity: EntityRef) -> Option<Self> {
                Some(($(entity.get::<$T>()?.clone(),)*))
            }

            fn of_item(item: ROQueryItem<Self::Query>) -> Self {
                ($(item.$n.clone(),)*)
            }

            fn outlines() -> Vec<Outline> {
                vec![$(Outline::of::<$T>()),*]
            }
        }
    };
}

#[inline(always)]
fn is<A: 'static, B: 'static>() -> bool {
    std::any::TypeId::of::<A>() == std::any::TypeId::of::<B>()
}

impl_components!();
impl_components!(A 0);
impl_components!(A 0, B 1);
impl_components!(A 0, B 1, C 2);
impl_components!(A 0, B 1, C 2, D 3);
impl_components!(A 0, B 1, C 2, D 3, E 4);
impl_components!(A 0, B 1, C 2, D 3, E 4, F 5);
impl_components!(A 0, B 1, C 2, D 3, E 4, F 5, G 6);
impl_components!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7);
