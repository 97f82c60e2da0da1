//! The actors' components as plain slices, indexed by record, for the length of a system.

use super::BLOCK;
use crate::{reflect::Outline, support::prefetch};
use bevy_ecs::{
    bundle::{Bundle, NoBundleEffect},
    change_detection::{ContiguousComponentTicksMut, ContiguousMut, Tick},
    component::{Component, Mutable},
    query::{ContiguousQueryData, ROQueryItem},
    world::EntityRef,
};
use serde::{Serialize, de::DeserializeOwned};
use std::any::{Any, TypeId};

/// A column as Bevy lends it.
pub type Lent<'w, T> = (&'w mut [T], ContiguousComponentTicksMut<'w>);

#[inline]
pub(crate) fn lend<T>(column: ContiguousMut<T>) -> Lent<T> {
    ContiguousMut::bypass_change_detection_split(column)
}

/// One column of a table with its change ticks.
pub struct Slices<'a, T> {
    pub(crate) values: &'a mut [T],
    pub(crate) changed: &'a mut [Tick],
    pub(crate) now: Tick,
}

impl<'a, T: Component> Slices<'a, T> {
    pub(crate) fn none() -> Self {
        Self { values: &mut [], changed: &mut [], now: Tick::new(0) }
    }

    #[inline]
    pub(crate) fn of((values, ticks): &'a mut Lent<'_, T>) -> Self {
        if T::HAS_SUMMARY_TICK {
            // Bevy has no other way to set a column's summary.
            ticks.mark_all_as_changed();
        }
        Self { values, now: ticks.this_run(), changed: ticks.changed_mut() }
    }

    #[inline]
    fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        let value = self.values.get_mut(index)?;
        self.changed[index] = self.now;
        Some(value)
    }

    #[inline]
    fn is_changed(&self, index: usize) -> bool {
        self.changed[index] == self.now
    }

    /// A row that is not there belongs to an entity that is yet to be spawned, from the population's record of it.
    #[inline]
    pub(crate) fn set(&mut self, index: usize, value: T) {
        match self.get_mut(index) {
            Some(place) => *place = value,
            None => std::hint::cold_path(),
        }
    }

    /// The values and ticks of a block, once its entities have been spawned.
    #[inline]
    pub(crate) fn block(&mut self, block: usize) -> Option<(&mut [T; BLOCK], &mut [Tick; BLOCK])> {
        self.values.as_chunks_mut().0.get_mut(block).zip(self.changed.as_chunks_mut().0.get_mut(block))
    }

    #[inline]
    pub(crate) fn prefetch(&self, index: usize) {
        prefetch(self.values, index);
        prefetch(self.changed, index);
    }

    pub(crate) fn fill(&mut self, value: impl FnMut() -> T) {
        self.values.fill_with(value);
        self.changed.fill(self.now);
    }
}

/// One of the model's components, for every record.
pub struct Column<'a, T> {
    spawned: Slices<'a, T>,
    unspawned: &'a mut Vec<T>,
}

impl<T: Component + Default> Column<'_, T> {
    #[inline]
    fn get(&self, index: usize) -> &T {
        self.spawned.values.get(index).unwrap_or_else(|| {
            std::hint::cold_path();
            &self.unspawned[index - self.spawned.values.len()]
        })
    }

    /// It calls nothing that returns, which would make a rule keep its floats in memory.
    #[inline]
    fn get_mut(&mut self, index: usize) -> &mut T {
        let spawned = self.spawned.values.len();
        self.spawned.get_mut(index).unwrap_or_else(|| {
            std::hint::cold_path();
            &mut self.unspawned[index - spawned]
        })
    }

    /// The same for a record that may be new.
    #[inline]
    fn get_or_add(&mut self, index: usize) -> &mut T {
        let spawned = self.spawned.values.len();
        self.spawned.get_mut(index).unwrap_or_else(|| grown_to(self.unspawned, index - spawned))
    }
}

#[cold]
fn grown_to<T: Default>(values: &mut Vec<T>, index: usize) -> &mut T {
    values.resize_with(values.len().max(index + 1), T::default);
    &mut values[index]
}

/// What is kept of one component outside Bevy's tables.
#[derive(Default)]
pub struct Buffers<T> {
    /// For actors born into new records, until their entities are spawned.
    unspawned: Vec<T>,
    /// The whole column in the order of the records, where no table has it so.
    gathered: Vec<T>,
    changed: Vec<Tick>,
}

impl<T: Component + Default> Buffers<T> {
    fn gathered(&mut self, records: usize, now: Tick) -> Column<'_, T> {
        self.gathered.resize_with(records, T::default);
        self.changed.resize(records, Tick::new(0));
        Column {
            spawned: Slices { values: &mut self.gathered, changed: &mut self.changed, now },
            unspawned: &mut self.unspawned,
        }
    }

    fn trade(&mut self, table: &mut Lent<T>, indexes: &[usize], records: usize) {
        let (table, gathered) = (Slices::of(table), self.gathered(records, Tick::new(0)).spawned);
        for (row, &index) in indexes.iter().enumerate() {
            std::mem::swap(&mut table.values[row], &mut gathered.values[index]);
            std::mem::swap(&mut table.changed[row], &mut gathered.changed[index]);
        }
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
pub trait Components: Tuple + Bundle<Effect: NoBundleEffect> + Clone + Default + Serialize + DeserializeOwned {}

/// What is done to each of a tuple of components in turn. No other crate can name it.
pub trait Tuple: Sized {
    const COUNT: usize;
    type Query: ContiguousQueryData + 'static;
    type Table<'w>;
    type Columns<'a>: Send + Sync;
    type Buffers: Default + Send + 'static;

    fn table<'w>(lent: <Self::Query as ContiguousQueryData>::Contiguous<'w, '_>) -> Self::Table<'w>;
    fn columns<'a>(table: &'a mut Self::Table<'_>, buffers: &'a mut Self::Buffers) -> Self::Columns<'a>;
    fn gathered(buffers: &mut Self::Buffers, records: usize, now: Tick) -> Self::Columns<'_>;
    /// Trades a table's values, whose records these are, with the gathered ones. A second trade puts them back.
    fn trade(table: &mut Self::Table<'_>, buffers: &mut Self::Buffers, indexes: &[usize], records: usize);
    fn take_unspawned(buffers: &mut Self::Buffers, count: usize) -> impl Iterator<Item = Self>;
    fn prefetch(columns: &Self::Columns<'_>, index: usize);
    /// Leaves out the change ticks.
    fn prefetch_to_read(columns: &Self::Columns<'_>, index: usize);
    fn get<'c, T: Component>(columns: &'c Self::Columns<'_>, index: usize) -> Option<&'c T>;
    fn get_mut<'c, T: Component>(columns: &'c mut Self::Columns<'_>, index: usize) -> Option<&'c mut T>;
    /// The values of a block whose entities have been spawned.
    fn block<'c, T: Component>(columns: &'c Self::Columns<'_>, block: usize) -> Option<&'c [T; BLOCK]>;
    fn read(columns: &Self::Columns<'_>, index: usize) -> Self;
    fn write(columns: &mut Self::Columns<'_>, index: usize, components: Self);
    fn is_changed(columns: &Self::Columns<'_>, index: usize) -> bool;
    /// Copies those that were changed through `from`.
    fn copy_changed(from: &Self::Columns<'_>, from_index: usize, to: &mut Self::Columns<'_>, to_index: usize);
    fn of_entity(entity: EntityRef) -> Option<Self>;
    fn of_item(item: ROQueryItem<Self::Query>) -> Self;
    fn outlines() -> Vec<Outline>;
}

macro_rules! impl_components {
    ($($T:ident $n:tt),*) => {
        impl<$($T: Component<Mutability = Mutable> + Clone + Default + Serialize + DeserializeOwned),*> Components for ($($T,)*) {}

        #[allow(unused_variables, unused_mut, clippy::unused_unit)]
        impl<$($T: Component<Mutability = Mutable> + Clone + Default + DeserializeOwned),*> Tuple for ($($T,)*) {
            const COUNT: usize = <[u8]>::len(&[$($n),*]);
            type Query = ($(&'static mut $T,)*);
            type Table<'w> = ($(Lent<'w, $T>,)*);
            type Columns<'a> = ($(Column<'a, $T>,)*);
            type Buffers = ($(Buffers<$T>,)*);

            #[inline]
            fn table<'w>(lent: <Self::Query as ContiguousQueryData>::Contiguous<'w, '_>) -> Self::Table<'w> {
                ($(lend(lent.$n),)*)
            }

            #[inline]
            fn columns<'a>(table: &'a mut Self::Table<'_>, buffers: &'a mut Self::Buffers) -> Self::Columns<'a> {
                ($(Column { spawned: Slices::of(&mut table.$n), unspawned: &mut buffers.$n.unspawned },)*)
            }

            fn gathered(buffers: &mut Self::Buffers, records: usize, now: Tick) -> Self::Columns<'_> {
                ($(buffers.$n.gathered(records, now),)*)
            }

            fn trade(table: &mut Self::Table<'_>, buffers: &mut Self::Buffers, indexes: &[usize], records: usize) {
                $(buffers.$n.trade(&mut table.$n, indexes, records);)*
            }

            fn take_unspawned(buffers: &mut Self::Buffers, count: usize) -> impl Iterator<Item = Self> {
                let mut values = ($(std::mem::take(&mut buffers.$n.unspawned).into_iter(),)*);
                (0..count).map(move |_| ($(values.$n.next().unwrap_or_default(),)*))
            }

            #[inline]
            fn prefetch(columns: &Self::Columns<'_>, index: usize) {
                $(columns.$n.spawned.prefetch(index);)*
            }

            #[inline]
            fn prefetch_to_read(columns: &Self::Columns<'_>, index: usize) {
                $(prefetch(columns.$n.spawned.values, index);)*
            }

            // The types are known when this is compiled, so the tests cost nothing.
            #[inline]
            fn get<'c, T: Component>(columns: &'c Self::Columns<'_>, index: usize) -> Option<&'c T> {
                $(if TypeId::of::<$T>() == TypeId::of::<T>() {
                    return (columns.$n.get(index) as &dyn Any).downcast_ref();
                })*
                None
            }

            #[inline]
            fn get_mut<'c, T: Component>(columns: &'c mut Self::Columns<'_>, index: usize) -> Option<&'c mut T> {
                $(if TypeId::of::<$T>() == TypeId::of::<T>() {
                    return (columns.$n.get_mut(index) as &mut dyn Any).downcast_mut();
                })*
                None
            }

            #[inline]
            fn block<'c, T: Component>(columns: &'c Self::Columns<'_>, block: usize) -> Option<&'c [T; BLOCK]> {
                $(if TypeId::of::<$T>() == TypeId::of::<T>() {
                    return (columns.$n.spawned.values.as_chunks::<BLOCK>().0.get(block)? as &dyn Any).downcast_ref();
                })*
                None
            }

            #[inline]
            fn read(columns: &Self::Columns<'_>, index: usize) -> Self {
                ($(columns.$n.get(index).clone(),)*)
            }

            #[inline]
            fn write(columns: &mut Self::Columns<'_>, index: usize, components: Self) {
                $(*columns.$n.get_or_add(index) = components.$n;)*
            }

            #[inline]
            fn is_changed(columns: &Self::Columns<'_>, index: usize) -> bool {
                false $(| columns.$n.spawned.is_changed(index))*
            }

            #[inline]
            fn copy_changed(from: &Self::Columns<'_>, from_index: usize, to: &mut Self::Columns<'_>, to_index: usize) {
                $(if from.$n.spawned.is_changed(from_index) {
                    to.$n.get_or_add(to_index).clone_from(from.$n.get(from_index));
                })*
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

impl_components!();
impl_components!(A 0);
impl_components!(A 0, B 1);
impl_components!(A 0, B 1, C 2);
impl_components!(A 0, B 1, C 2, D 3);
impl_components!(A 0, B 1, C 2, D 3, E 4);
impl_components!(A 0, B 1, C 2, D 3, E 4, F 5);
impl_components!(A 0, B 1, C 2, D 3, E 4, F 5, G 6);
impl_components!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7);
