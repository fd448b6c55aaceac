//! Sweep file → plan → workers → journal.

pub mod data;
