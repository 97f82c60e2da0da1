//! State as CBOR, the form that it has in snapshots, digests and files.

use serde::{Serialize, Serializer, de::DeserializeOwned};
use std::io::{self, Write};

pub(crate) fn encode(value: &impl Serialize) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    write(value, &mut bytes).map(|()| bytes)
}

pub(crate) fn write(value: &impl Serialize, output: &mut dyn Write) -> Result<(), String> {
    ciborium::into_writer(value, output).map_err(|error| error.to_string())
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    ciborium::from_reader(bytes).map_err(|error| match error {
        ciborium::de::Error::Semantic(_, cause) => cause,
        ciborium::de::Error::RecursionLimitExceeded => "it is nested more than 256 deep".into(),
        _ => "its data is malformed".into(),
    })
}

/// Encodes a value, unless reading it back as a `T` would fail or lose something.
pub(super) fn encode_checked<T: Serialize + DeserializeOwned>(value: &impl Serialize) -> Result<Vec<u8>, String> {
    let bytes = encode(value)?;
    let loaded: T = decode(&bytes)?;
    // CBOR writes `Some(None)` as it does `None`. In postcard the first is a byte longer.
    if postcard_size(value) != postcard_size(&loaded) {
        return Err("a part of it would come back as another value, as `Some(None)` does as `None`: use an enum".into());
    }
    Ok(bytes)
}

fn postcard_size(value: &impl Serialize) -> Option<usize> {
    postcard::serialize_with_flavor(value, postcard::ser_flavors::Size::default()).ok()
}

/// Writes what `fill` does as one byte string, without holding it in memory.
pub(super) fn write_bytes(
    output: &mut dyn Write,
    fill: impl Fn(&mut dyn Write) -> Result<(), String>,
) -> Result<(), String> {
    let mut length = Length(0);
    fill(&mut length)?;
    write_head(output, BYTES, length.0)?;
    fill(output)
}

/// Begins a map of this many entries.
pub(super) fn write_map_head(output: &mut dyn Write, entries: usize) -> Result<(), String> {
    write_head(output, MAP, entries)
}

const BYTES: u8 = 2;
const MAP: u8 = 5;

/// A head is its length as a number, with the major type in the top three bits.
fn write_head(output: &mut dyn Write, major_type: u8, length: usize) -> Result<(), String> {
    let mut head = encode(&length)?;
    head[0] |= major_type << 5;
    output.write_all(&head).map_err(|error| error.to_string())
}

struct Length(usize);

impl Write for Length {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 += bytes.len();
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A list that is serialised as it is made, and so never held whole.
pub(super) struct Lazily<F>(pub F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Lazily<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}
