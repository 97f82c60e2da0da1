//! Kinds of link.

/// One kind of link between actors. A model numbers its kinds from 0 and names them in its blueprint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LinkKind(u8);

impl LinkKind {
    /// The most kinds that one model can have.
    pub const LIMIT: usize = 32;

    /// The kind with this number, which must be below [`LinkKind::LIMIT`].
    #[inline]
    pub const fn new(number: usize) -> Self {
        assert!(number < Self::LIMIT, "a model has at most 32 kinds of link, numbered from 0");
        Self(number as u8)
    }

    /// The kind's number.
    #[inline]
    pub const fn number(self) -> usize {
        self.0 as usize
    }
}
