//! Scores, comparisons and known languages.
