//! Searching together, radio and shared actions.
