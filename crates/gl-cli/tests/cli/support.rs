//! Runs the binary in an emptied environment.
