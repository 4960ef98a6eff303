//! The encoding of an array element as 32-bit words.

/// A value with an encoding of a fixed size.
pub trait Record: Copy {
    const WORD_COUNT: usize;
    /// The number of records in a page. A small page makes a random access cheap.
    const PAGE_LENGTH: usize = 64;

    /// Decodes the record in `words`, whose length is `WORD_COUNT`.
    fn decode(words: &[u32]) -> Self;

    /// Appends `WORD_COUNT` words to `words`.
    fn encode(self, words: &mut Vec<u32>);
}

impl Record for u32 {
    const WORD_COUNT: usize = 1;
    const PAGE_LENGTH: usize = 256;

    #[inline]
    fn decode(words: &[u32]) -> Self {
        words[0]
    }

    #[inline]
    fn encode(self, words: &mut Vec<u32>) {
        words.push(self);
    }
}

impl<const N: usize> Record for [u32; N] {
    const WORD_COUNT: usize = N;

    #[inline]
    fn decode(words: &[u32]) -> Self {
        std::array::from_fn(|index| words[index])
    }

    #[inline]
    fn encode(self, words: &mut Vec<u32>) {
        words.extend(self);
    }
}

/// Implements [`Record`] for a newtype of `u32`.
macro_rules! impl_record_for_id {
    ($name:ident) => {
        impl $crate::paging::Record for $name {
            const WORD_COUNT: usize = 1;
            const PAGE_LENGTH: usize = <u32 as $crate::paging::Record>::PAGE_LENGTH;

            #[inline]
            fn decode(words: &[u32]) -> Self {
                Self(words[0])
            }

            #[inline]
            fn encode(self, words: &mut Vec<u32>) {
                words.push(self.0);
            }
        }
    };
}
pub(crate) use impl_record_for_id;
