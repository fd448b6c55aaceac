//! The binary, run as users run it.

mod bad_input;
mod commands;
mod dynamics;
mod failures;
mod growing;
mod library;
mod own_data;
mod ownership;
mod python;
mod reference;
mod report;
mod same_bits;
mod shards;
mod stored;
mod support;
#[cfg(unix)]
mod survival;
