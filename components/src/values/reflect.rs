//! What serde's derives can tell about a type, so that a model need declare nothing more.

use serde::{
    Deserializer, Serialize,
    de::{DeserializeOwned, Error, IntoDeserializer, Visitor, value},
    forward_to_deserialize_any,
};

/// Every value of an enum whose variants hold nothing, in order. Empty for any other type.
pub fn variants<T: DeserializeOwned + Serialize>() -> Vec<T> {
    let numbered = |number: u32| T::deserialize(IntoDeserializer::<value::Error>::into_deserializer(number)).ok();
    (0..256).map_while(numbered).take_while(|variant| serde_json::json!(variant).is_string()).collect()
}

/// A type's name and, if it is a struct with named fields, theirs.
#[derive(Clone, Copy, Debug)]
pub struct Outline {
    /// Without its module.
    pub name: &'static str,
    /// In the order declared.
    pub fields: Option<&'static [&'static str]>,
}

impl Outline {
    /// That of a type.
    pub fn of<T: DeserializeOwned>() -> Self {
        let path = std::any::type_name::<T>().split('<').next().unwrap_or_default();
        let mut outline = Self { name: path.rsplit("::").next().unwrap_or_default(), fields: None };
        // It fails on purpose, once it has been told the fields.
        let _ = T::deserialize(&mut outline);
        outline
    }
}

impl<'de> Deserializer<'de> for &mut Outline {
    type Error = value::Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        Err(Error::custom(""))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Self::Error> {
        self.fields = Some(fields);
        self.deserialize_any(visitor)
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
