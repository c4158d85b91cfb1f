//! Text in, character-level grammar out.
