//! How a model declares its parameters. See the [`params!`](crate::params!) macro.

use bevy_ecs::{component::Mutable, resource::Resource};
use std::ops::RangeInclusive;

// For the macro.
pub use {bevy_ecs, serde_json};

/// A struct of parameters, as [`params!`](crate::params!) makes it.
pub trait Params: Resource<Mutability = Mutable> + Default + Clone {
    /// The struct's doc comment, which says what the model is.
    const ABOUT: &'static str;

    /// Each parameter, in the order of declaration.
    fn specs() -> Vec<ParamSpec>;

    /// Each parameter's value, in the same order.
    fn values(&self) -> Vec<serde_json::Value>;

    /// The struct that holds these values, or the name of the parameter whose type cannot hold its value.
    fn from_values(values: &[serde_json::Value]) -> Result<Self, &'static str>;
}

/// What a model says of one parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct ParamSpec {
    /// The name that users type.
    pub name: &'static str,
    /// What it means: the field's doc comment.
    pub about: &'static str,
    /// Its value unless a user sets another.
    pub default: serde_json::Value,
    /// The values that a number may take.
    pub range: Option<RangeInclusive<f64>>,
    /// The values that an enum may take.
    pub choices: Vec<serde_json::Value>,
    /// Whether it can change in mid-run.
    pub live: bool,
}

/// Declares a model's parameters: a struct with public fields, its `Default`, and what the command line needs to list,
/// parse and check them.
///
/// Each field has a doc comment and a default. A number should have a range, which includes both ends. `live` marks
/// what can change in mid-run. A field is a number, a `bool`, a `String`, or a plain enum that derives serde.
///
/// ```
/// floe_components::params! {
///     /// Rabbits in a meadow.
///     pub struct Meadow {
///         /// Cells a side.
///         size: u32 = 50, in 1..=4096;
///         /// A rabbit's chance to breed in a tick.
///         breed: f64 = 0.1, in 0.0..=1.0, live;
///     }
/// }
/// assert_eq!(Meadow::default().size, 50);
/// ```
#[macro_export]
macro_rules! params {
    (
        $(#[doc = $about:literal])*
        $visibility:vis struct $model:ident {$(
            $(#[doc = $doc:literal])+
            $name:ident: $type:ty = $default:expr $(, in $range:expr)? $(, live $($live:lifetime)?)?;
        )*}
    ) => {
        $(#[doc = $about])*
        #[derive(Clone, Debug, PartialEq, $crate::params::bevy_ecs::resource::Resource)]
        $visibility struct $model {$(
            $(#[doc = $doc])+
            pub $name: $type,
        )*}

        impl Default for $model {
            fn default() -> Self {
                Self {$($name: $default,)*}
            }
        }

        impl $crate::params::Params for $model {
            const ABOUT: &'static str = concat!($($about),*).trim_ascii();

            fn specs() -> Vec<$crate::params::ParamSpec> {
                vec![$($crate::params::ParamSpec {
                    name: stringify!($name),
                    about: concat!($($doc),+).trim_ascii(),
                    default: $crate::params::serde_json::json!(Self::default().$name),
                    range: None$(.or(Some($range)).map(|range: ::std::ops::RangeInclusive<$type>| {
                        *range.start() as f64..=*range.end() as f64
                    }))?,
                    choices: $crate::reflect::variants::<$type>()
                        .iter()
                        .map(|choice| $crate::params::serde_json::json!(choice))
                        .collect(),
                    live: false $(|| true $($live)?)?,
                }),*]
            }

            fn values(&self) -> Vec<$crate::params::serde_json::Value> {
                vec![$($crate::params::serde_json::json!(self.$name)),*]
            }

            #[allow(unused_mut, unused_variables)]
            fn from_values(values: &[$crate::params::serde_json::Value]) -> ::std::result::Result<Self, &'static str> {
                let mut values = values.iter().cloned();
                Ok(Self {$(
                    $name: $crate::params::serde_json::from_value(values.next().unwrap_or_default())
                        .map_err(|_| stringify!($name))?,
                )*})
            }
        }
    };
}
