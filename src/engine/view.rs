//! A read-only look at a world, for metrics, endings and summaries.

use super::{Distribution, runner::UNREGISTERED};
use bevy_ecs::{component::Component, resource::Resource, world::World};
use floe_components::{Actor, Grid, Group, Layer, host::Column};
use std::{any::type_name, marker::PhantomData, ops::Deref};

/// A world between two ticks. It reads as the [`Grid`], and nothing done through it can change the run.
pub struct View<'a, M> {
    world: &'a World,
    grid: &'a Grid,
    model: PhantomData<M>,
}

impl<'a, M: Resource> View<'a, M> {
    #[inline]
    pub(super) fn new(world: &'a World, grid: &'a Grid) -> Self {
        Self { world, grid, model: PhantomData }
    }

    /// The parameters.
    #[inline]
    pub fn params(&self) -> &'a M {
        self.resource()
    }

    /// A value layer.
    #[inline]
    pub fn layer<T: Send + Sync>(&self) -> &'a Layer<T> {
        self.resource()
    }

    /// A resource.
    #[inline]
    pub fn resource<R: Resource>(&self) -> &'a R {
        self.world.get_resource().unwrap_or_else(|| panic!("there is no `{}`: {UNREGISTERED}", type_name::<R>()))
    }

    /// One of an actor's components.
    #[inline]
    pub fn get<T: Component>(&self, actor: Actor) -> &'a T {
        self.grid.entity(actor).and_then(|entity| self.world.get(entity)).unwrap_or_else(|| {
            panic!(
                "an actor is long dead, or has no `{}`: ask `is_alive`, or add it to the model's `type Components`",
                type_name::<T>()
            )
        })
    }

    /// One component of each of [`Grid::actors`].
    pub fn values<T: Component>(&self, group: impl Into<Group>) -> impl Iterator<Item = &'a T> {
        let (group, column) = (group.into(), Column::of(self.world, self.grid));
        let one_by_one = column.is_none().then(|| self.grid.actors(group).map(|actor| self.get(actor)));
        column.into_iter().flat_map(move |column| column.values(group)).chain(one_by_one.into_iter().flatten())
    }

    /// How many of a species or group have a component that passes a test.
    #[inline]
    pub fn count_where<T: Component>(&self, group: impl Into<Group>, test: impl Fn(&T) -> bool) -> u32 {
        match Column::of(self.world, self.grid) {
            Some(column) => column.count(group.into(), test),
            None => self.values(group).filter(|value| test(value)).count() as u32,
        }
    }

    /// A number from a component of each of a species or group, for its mean, quantiles, Gini or histogram.
    #[inline]
    pub fn distribution<T: Component, N: Measure>(
        &self,
        group: impl Into<Group>,
        number: impl Fn(&T) -> N,
    ) -> Distribution {
        self.values(group).map(|value| number(value).real()).collect()
    }

    /// The Bevy world, for anything else.
    pub fn world(&self) -> &'a World {
        self.world
    }
}

impl<M> Deref for View<'_, M> {
    type Target = Grid;

    #[inline]
    fn deref(&self) -> &Grid {
        self.grid
    }
}

/// What a metric can return: a number, a [`Share`], a [`RunningTotal`], or a `bool` as 0 or 1.
pub trait Measure {
    /// Whether its mean over runs is a share of them.
    const IS_YES_OR_NO: bool = false;

    /// Whether it adds up what has happened so far.
    const IS_RUNNING_TOTAL: bool = false;

    /// The least and the most that it can be, where that is known. No interval reaches past them.
    const BOUNDS: [Option<f64>; 2] = [None, None];

    /// The value as a real number.
    fn real(self) -> f64;
}

macro_rules! impl_measure {
    ($least:expr, $($number:ty),*) => {$(
        impl Measure for $number {
            const BOUNDS: [Option<f64>; 2] = [$least, None];

            #[inline]
            fn real(self) -> f64 {
                self as f64
            }
        }
    )*};
}

impl_measure!(Some(0.0), u8, u16, u32, u64, usize);
impl_measure!(None, i8, i16, i32, i64, f32, f64);

/// A metric's value that lies from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Share(pub f64);

impl Measure for Share {
    const BOUNDS: [Option<f64>; 2] = [Some(0.0), Some(1.0)];

    #[inline]
    fn real(self) -> f64 {
        self.0
    }
}

/// A metric's value that adds up what has happened so far. The viewer charts how fast it grows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RunningTotal<N>(pub N);

impl<N: Measure> Measure for RunningTotal<N> {
    const IS_RUNNING_TOTAL: bool = true;
    const BOUNDS: [Option<f64>; 2] = N::BOUNDS;

    #[inline]
    fn real(self) -> f64 {
        self.0.real()
    }
}

impl Measure for bool {
    const IS_YES_OR_NO: bool = true;
    const BOUNDS: [Option<f64>; 2] = Share::BOUNDS;

    #[inline]
    fn real(self) -> f64 {
        self.into()
    }
}
