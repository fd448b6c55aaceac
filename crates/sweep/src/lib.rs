//! Sweep file → plan → workers → journal.
