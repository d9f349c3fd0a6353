//! Changing an agent while it runs.
