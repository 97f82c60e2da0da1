//! The keys of a scenario file, listed once for the reader, the writer and the schema.

use super::document::Node;
use crate::Result;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

const MOST_ACTORS: u32 = crate::Grid::MAX_ACTORS;
const MOST_SIDE: u32 = crate::Shape::MAX_SIDE;
pub(super) const MOST_RUNS: u64 = 1_000_000;

/// Makes each table twice: with any one type for all its values, and in `typed` with the types that the schema gives.
macro_rules! tables {
    ($($(#[$about:meta])* struct $table:ident { $($(#[$key_about:meta])* $key:ident: $type:ty,)* })*) => {
        $(
            #[derive(Default, Serialize)]
            pub(super) struct $table<T> {
                $(#[serde(skip_serializing_if = "Option::is_none")] pub $key: Option<T>,)*
            }

            #[allow(dead_code)]
            impl<'a> $table<Node<'a>> {
                pub const KEYS: &'static [&'static str] = &[$(stringify!($key)),*];

                pub fn read(table: Node<'a>) -> Result<Self> {
                    Ok(Self::read_with(table, [])?.0)
                }

                /// With further keys, whose values come apart under their proper names.
                pub fn read_with<'k>(
                    table: Node<'a>,
                    further: impl IntoIterator<Item = &'k str>,
                ) -> Result<(Self, Vec<(&'k str, Node<'a>)>)> {
                    let names: Vec<&str> = Self::KEYS.iter().copied().chain(further).collect();
                    let mut found = names.iter().copied().zip(table.values(&names)?);
                    let own = Self { $($key: found.next().and_then(|(_, value)| value),)* };
                    Ok((own, found.filter_map(|(name, value)| Some((name, value?))).collect()))
                }
            }
        )*

        #[allow(dead_code)]
        pub(super) mod typed {
            use super::*;
            $(
                $(#[$about])*
                pub struct $table { $($(#[$key_about])* $key: $type,)* }
            )*
        }
    };
}

tables! {
    #[derive(JsonSchema)]
    #[schemars(deny_unknown_fields)]
    #[schemars(extend("dependencies" = { "save": { "properties": { "map": false, "actors": false, "layers": false, "links": false } } }))]
    struct File {
        /// The model's name.
        model: Option<ModelName>,
        /// A save to go on from.
        save: Option<FileName>,
        /// The seed of the dice.
        seed: Option<u64>,
        /// The tick limit; from a save, this many more ticks.
        ticks: Option<u64>,
        /// The first ticks to leave out of the means.
        burn_in: Option<u64>,
        /// Whether to run to the tick limit, past the model's ending.
        keep_going: Option<bool>,
        /// How often a test or a sweep repeats the run.
        #[schemars(range(min = 1, max = MOST_RUNS))]
        runs: Option<u64>,
        /// The model's parameters.
        params: Option<Params>,
        /// A glyph for each cell. It sets the size and replaces the starting population.
        map: Option<Glyphs>,
        /// Actors to describe or to add.
        actors: Option<Vec<Actor>>,
        /// Links between named actors, or edge lists. They replace the model's own network of their kind.
        links: Option<Vec<Link>>,
        /// Each layer's numbers. They set the size.
        layers: Option<Layers>,
        /// Changes in mid-run.
        events: Option<Vec<Event>>,
        /// A script, which makes the scenario a test.
        steps: Option<Vec<Step>>,
    }

    #[derive(JsonSchema)]
    #[schemars(deny_unknown_fields, extend("dependencies" = { "name": { "properties": { "count": { "const": 1 } } } }))]
    struct Actor {
        species: SpeciesName,
        at: Option<RowAndColumn>,
        /// For links and expectations to find it by.
        name: Option<String>,
        /// How many alike are on the cell.
        #[schemars(range(min = 1, max = MOST_ACTORS))]
        count: Option<u32>,
    }

    #[derive(JsonSchema)]
    #[schemars(deny_unknown_fields, extend("oneOf" = [{ "required": ["from", "to"] }, { "required": ["file"] }]))]
    struct Link {
        /// It may be left out where the model has only one.
        kind: Option<LinkName>,
        /// An actor's name.
        from: Option<String>,
        to: Option<String>,
        weight: Option<f64>,
        /// An edge list.
        file: Option<FileName>,
        /// Each name in the file that is no listed actor's becomes one of these, in place of the starting population.
        species: Option<SpeciesName>,
        /// Whether the file's first row names its columns.
        header: Option<bool>,
    }

    #[derive(JsonSchema)]
    #[schemars(deny_unknown_fields)]
    struct ExpectedLink {
        kind: Option<LinkName>,
        from: Option<String>,
        to: Option<String>,
        weight: Option<Wanted>,
        /// How many links must match.
        count: Option<Wanted>,
    }

    #[derive(JsonSchema)]
    #[schemars(deny_unknown_fields)]
    struct LayerFile {
        file: FileName,
        /// The value of a cell for which the file has none.
        no_data: Option<f64>,
        /// Whether the first row names the columns.
        header: Option<bool>,
        /// Whether the first column names the rows.
        row_names: Option<bool>,
        /// The mark before a fraction.
        #[schemars(pattern("^[.,]$"))]
        decimal: Option<String>,
    }

    #[derive(JsonSchema)]
    #[schemars(deny_unknown_fields, extend("minProperties" = 2))]
    struct Event {
        /// It is made when this tick has ended.
        tick: u64,
        set: Option<LiveParams>,
        /// Removes all of a species.
        remove: Option<OneOrMore<SpeciesName>>,
        /// Scatters more of a species.
        add: Option<OneOrMore<Addition>>,
    }

    #[derive(JsonSchema)]
    #[schemars(deny_unknown_fields)]
    struct Addition {
        species: SpeciesName,
        #[schemars(range(max = MOST_ACTORS))]
        count: Option<u32>,
    }

    #[derive(JsonSchema)]
    #[schemars(deny_unknown_fields, extend("dependencies" = { "input": { "properties": { "ticks": { "minimum": 1 } } } }))]
    struct Step {
        /// Given to the model before each tick.
        input: Option<Input>,
        /// 1 by default, and 0 checks the state as it is.
        ticks: Option<u64>,
        /// What must hold in every run.
        expect: Option<Results>,
        /// What must hold of the means over the runs.
        expect_mean: Option<Quantities>,
        expect_actors: Option<Vec<ExpectedActor>>,
        expect_links: Option<Vec<ExpectedLink>>,
        expect_map: Option<Glyphs>,
        expect_layers: Option<Layers>,
    }

    #[derive(JsonSchema)]
    #[schemars(deny_unknown_fields, extend("minProperties" = 1, "dependencies" = { "name": { "minProperties": 2 } }))]
    struct ExpectedActor {
        name: Option<String>,
        /// How many actors must match.
        count: Option<Wanted>,
        species: Option<SpeciesName>,
        /// [-1, -1] for one that has left the grid.
        at: Option<[i16; 2]>,
        alive: Option<bool>,
        row: Option<Wanted>,
        col: Option<Wanted>,
    }

    #[derive(JsonSchema)]
    #[schemars(deny_unknown_fields, extend("minProperties" = 1))]
    struct Range {
        min: Option<f64>,
        max: Option<f64>,
    }
}

/// Types whose schemas are a model's own, and are filled in under these names.
macro_rules! of_the_model {
    ($($name:ident),*) => {$(
        #[derive(JsonSchema)]
        struct $name;
    )*};
}

of_the_model!(ModelName, SpeciesName, LinkName, Params, LiveParams, Glyphs, Layers, Input, Results, Quantities);

#[derive(JsonSchema)]
#[allow(dead_code)]
struct FileName(#[schemars(length(min = 1))] String);

/// [row, column], counted from 1.
#[derive(JsonSchema)]
#[schemars(extend("items" = json!({ "type": "integer", "minimum": 1, "maximum": MOST_SIDE })))]
#[allow(dead_code)]
struct RowAndColumn([u32; 2]);

#[derive(JsonSchema)]
#[schemars(untagged)]
#[allow(dead_code)]
enum OneOrMore<T> {
    One(T),
    More(Vec<T>),
}

#[derive(JsonSchema)]
#[schemars(untagged)]
#[allow(dead_code)]
enum Wanted {
    Number(f64),
    Truth(bool),
    Range(typed::Range),
}
