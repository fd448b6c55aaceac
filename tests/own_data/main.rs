//! The binary on a user's own table: `init`, `export` and `predict`.

mod desk;
mod init;
mod measured;
mod models;
