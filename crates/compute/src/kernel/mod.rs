//! The arithmetic of training, on vector instructions picked at run time.
//!
//! Every sum has a fixed order and every multiply-add is fused, so all levels give the same bits.

mod block;
mod level;

pub use block::Block;
pub use level::{level_name, limit_level};
