//! The lazy learner, which asks only what its next decision needs.
