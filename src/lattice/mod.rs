//! Concept lattices relative to finite sets of strings and contexts.
