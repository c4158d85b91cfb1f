use std::str::Utf8Error;

/// How the characters of a word stand for the bytes that a program reads.
///
/// ```
/// use cfglearn::oracle::Encoding;
///
/// assert_eq!(Encoding::Utf8.encode(&['é']), Some(vec![0xc3, 0xa9]));
/// assert_eq!(Encoding::Bytes.encode(&['é']), Some(vec![0xe9]));
/// assert_eq!(Encoding::Bytes.encode(&['€']), None);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Encoding {
    /// Text in UTF-8.
    #[default]
    Utf8,
    /// One character from U+0000 to U+00FF for each byte, so that the learners for text work on binary formats.
    Bytes,
}

impl Encoding {
    /// The bytes of a word, or `None` if it has a character that stands for no byte.
    pub fn encode(self, word: &[char]) -> Option<Vec<u8>> {
        match self {
            Self::Utf8 => Some(String::from_iter(word).into_bytes()),
            Self::Bytes => word.iter().map(|&character| u8::try_from(character).ok()).collect(),
        }
    }

    /// The word that these bytes stand for.
    ///
    /// # Errors
    /// If they should be UTF-8 and are not.
    pub fn decode(self, bytes: &[u8]) -> Result<Vec<char>, Utf8Error> {
        match self {
            Self::Utf8 => Ok(str::from_utf8(bytes)?.chars().collect()),
            Self::Bytes => Ok(bytes.iter().copied().map(char::from).collect()),
        }
    }
}
