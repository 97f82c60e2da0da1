//! The fields of actors and of the world, whose names and types are known only at run time, in one table of words.

use super::{
    Dynamic,
    kinds::{FieldValue, Kind},
};
use crate::{
    Actor, Distribution, Grid, Group, Setup,
    engine::{FieldsOf, Loaded, Part, decode, encode, write_cbor},
};
use bevy_ecs::{resource::Resource, world::World};
use floe_components::host;
use serde_json::Value;
use std::marker::PhantomData;

/// What a row begins with while it is nobody's.
const VACANT: u64 = u64::MAX;

/// One field of a model's actors, to get and set its [`Values`] by.
#[derive(Clone, Copy, Debug)]
pub struct Field<T>(pub(super) usize, pub(super) PhantomData<T>);

/// The same for a field of the world as a whole.
#[derive(Clone, Copy, Debug)]
pub struct Global<T>(pub(super) usize, pub(super) PhantomData<T>);

/// The fields of a model's actors and its globals. Systems take it as `ResMut<Values>`. What has not been set is 0.
#[derive(Resource, Default)]
pub struct Values {
    /// For each record, the handle of the life that it is of, and then that life's fields.
    rows: Vec<u64>,
    /// The words of a row.
    width: usize,
    globals: Vec<u64>,
}

impl Values {
    /// An actor's field.
    #[inline]
    pub fn get<T: FieldValue>(&self, actor: Actor, Field(word, _): Field<T>) -> T {
        T::read(self.row(actor).map_or(&[0; 2], |row| &row[word..]))
    }

    /// Sets it.
    #[inline]
    pub fn set<T: FieldValue>(&mut self, actor: Actor, Field(word, _): Field<T>, value: T) {
        value.write(&mut self.row_mut(actor)[word..]);
    }

    /// Replaces it by a function of itself.
    #[inline]
    pub fn update<T: FieldValue>(&mut self, actor: Actor, field: Field<T>, change: impl FnOnce(T) -> T) {
        self.set(actor, field, change(self.get(actor, field)));
    }

    /// Gives one actor all the fields of another, as after `spawn_copy` or `change_species`.
    #[inline]
    pub fn copy(&mut self, from: Actor, to: Actor) {
        self.row_mut(to);
        let [from, to] = [from, to].map(|actor| self.start(actor));
        if let Some((from, to)) = from.zip(to) {
            (1..self.width).for_each(|word| self.rows[to + word] = self.rows[from + word]);
        }
    }

    /// A field of the world.
    pub fn global<T: FieldValue>(&self, Global(word, _): Global<T>) -> T {
        T::read(&self.globals[word..])
    }

    /// Sets it.
    pub fn set_global<T: FieldValue>(&mut self, Global(word, _): Global<T>, value: T) {
        value.write(&mut self.globals[word..]);
    }

    #[inline]
    fn start(&self, actor: Actor) -> Option<usize> {
        let (record, handle) = host::handle(actor);
        Some(record * self.width).filter(|&start| self.rows.get(start) == Some(&handle))
    }

    /// The words of an actor's fields, once any has been set.
    #[inline]
    pub fn row(&self, actor: Actor) -> Option<&[u64]> {
        self.start(actor).map(|start| &self.rows[start + 1..start + self.width])
    }

    /// The same to change.
    #[inline]
    pub fn row_mut(&mut self, actor: Actor) -> &mut [u64] {
        let ((record, handle), width) = (host::handle(actor), self.width);
        if self.rows.len() < (record + 1) * width {
            std::hint::cold_path();
            self.rows.resize((record + 1).next_multiple_of(host::BLOCK) * width, VACANT);
        }
        let row = &mut self.rows[record * width..][..width];
        if row[0] != handle {
            row.iter_mut().enumerate().for_each(|(word, value)| *value = if word == 0 { handle } else { 0 });
        }
        &mut row[1..]
    }

    /// Forgets an actor's fields.
    #[inline]
    pub fn forget(&mut self, actor: Actor) {
        self.start(actor).into_iter().for_each(|start| self.rows[start] = VACANT);
    }

    /// For each block of a group's records, a bit for each of its living that has this in a word of its fields. All of
    /// them must have had a field set.
    #[inline]
    pub fn having(&self, grid: &Grid, group: Group, word: usize, value: u64) -> impl Iterator<Item = (usize, u64)> {
        host::blocks(grid, group).filter(|&(_, living)| living != 0).map(move |(block, living)| {
            let rows = self.rows_of(block);
            // Rows of one field are the commonest, and with a known width the loop becomes vector code.
            let has = match self.width {
                2 => rows.as_chunks::<2>().0.iter().rfold(0, |bits, row| bits << 1 | u64::from(row[1] == value)),
                width => rows.chunks_exact(width).rfold(0, |bits, row| bits << 1 | u64::from(row[1 + word] == value)),
            };
            (block, living & has)
        })
    }

    /// A word of the fields of each of a group, as a float or a whole number, on the same terms.
    pub fn numbers(&self, grid: &Grid, group: Group, word: usize, is_float: bool) -> Distribution {
        let records = host::blocks(grid, group)
            .flat_map(|(block, living)| host::ones(living).map(move |bit| block * host::BLOCK + bit as usize));
        let words = records.map(|record| self.rows[record * self.width + 1 + word]);
        words.map(|word| if is_float { f64::from_bits(word) } else { word as i64 as f64 }).collect()
    }

    fn rows_of(&self, block: usize) -> &[u64] {
        &self.rows[block * host::BLOCK * self.width..][..host::BLOCK * self.width]
    }

    /// Asks memory for an actor's fields.
    #[inline]
    pub fn prefetch(&self, actor: Actor) {
        host::prefetch(&self.rows, host::handle(actor).0 * self.width);
    }

    /// For compiled rules: the rows, which each begin with their actor's handle, and the globals.
    #[inline]
    pub fn words(&self) -> (&[u64], &[u64]) {
        (&self.rows, &self.globals)
    }

    /// The same to change.
    #[inline]
    pub fn words_mut(&mut self) -> (&mut [u64], &mut [u64]) {
        (&mut self.rows, &mut self.globals)
    }

    fn reset(world: &mut World) {
        let schema = world.resource::<Dynamic>().schema();
        let (width, globals) = (1 + schema.fields.words, schema.globals.words);
        world.init_resource::<crate::engine::Layers>();
        let values = world.get_resource_or_init::<Self>().into_inner();
        values.rows.clear();
        (values.width, values.globals) = (width, vec![0; globals]);
    }

    /// The globals, and then the fields of the living in their order.
    fn in_order(world: &World) -> Vec<u64> {
        let (values, grid) = (world.resource::<Self>(), world.resource::<Grid>());
        let (mut words, blank) = (values.globals.clone(), vec![0; values.width - 1]);
        grid.actors(Group::ALL).for_each(|actor| words.extend(values.row(actor).unwrap_or(&blank)));
        words
    }

    fn restore(world: &mut World, words: Vec<u64>) {
        Self::reset(world);
        let actors = Vec::from_iter(world.resource::<Grid>().actors(Group::ALL));
        let (values, mut words) = (world.resource_mut::<Self>().into_inner(), words.into_iter());
        values.globals.fill_with(|| words.next().unwrap_or(0));
        actors.into_iter().for_each(|actor| values.row_mut(actor).fill_with(|| words.next().unwrap_or(0)));
    }

    pub(super) fn part() -> Part {
        Part {
            name: "values".into(),
            reset: Self::reset,
            load: |bytes, _| {
                decode(bytes).map(|words| Box::new(|world: &mut World| Self::restore(world, words)) as Loaded)
            },
            write: |world, output| write_cbor(&Self::in_order(world), output),
            save: |world| encode(&Self::in_order(world)),
            id: World::component_id::<Self>,
            tag: None,
        }
    }
}

struct Column {
    name: String,
    kind: Kind,
    word: usize,
    /// The species that have it.
    owners: Group,
}

#[derive(Default)]
pub(super) struct Columns {
    all: Vec<Column>,
    words: usize,
}

impl Columns {
    /// Returns its first word.
    pub fn add(&mut self, name: &str, kind: Kind, owners: Group) -> usize {
        let word = self.words;
        self.words += kind.words();
        self.all.push(Column { name: name.into(), kind, word, owners });
        word
    }

    fn named(&self, name: &str) -> Result<&Column, String> {
        self.all.iter().find(|column| column.name == name).ok_or_else(|| "there is no such field".into())
    }
}

#[derive(Default)]
pub(super) struct Schema {
    pub fields: Columns,
    pub globals: Columns,
}

impl FieldsOf<Dynamic> for Schema {
    fn names(&self) -> Vec<String> {
        self.fields.all.iter().map(|column| column.name.clone()).collect()
    }

    /// A word would be misread as another kind.
    fn signatures(&self) -> Vec<String> {
        let fields = self.fields.all.iter().map(|column| format!("{}: {}", column.name, column.kind));
        fields.chain(self.globals.all.iter().map(|column| format!("global {}: {}", column.name, column.kind))).collect()
    }

    fn spread(&self, world: &World, actor: Actor, (): &(), values: &mut Vec<Value>) {
        let (grid, row) = (world.resource::<Grid>(), world.resource::<Values>().row(actor));
        let shown = |column: &Column| match column.owners.contains(grid.species(actor)) {
            true => column.kind.shown(row.map_or(&[0; 2], |row| &row[column.word..])),
            false => Value::Null,
        };
        values.extend(self.fields.all.iter().map(shown));
    }

    fn with(&self, (): &(), name: &str, value: Value) -> Result<(), String> {
        self.fields.named(name)?.kind.read(&value, &mut [0; 2])
    }

    fn set(&self, world: &mut Setup<Dynamic>, actor: Actor, name: &str, value: Value) -> Result<(), String> {
        let column = self.fields.named(name)?;
        column.owners.contains(world.species(actor)).ok_or("its species has no such field")?;
        column.kind.read(&value, &mut world.resource_mut::<Values>().row_mut(actor)[column.word..])
    }
}
