//! Which vector instructions the kernels use.

use std::sync::OnceLock;

use fearless_simd::Level;

static LEVEL: OnceLock<Level> = OnceLock::new();

pub fn level() -> Level {
    *LEVEL.get_or_init(Level::new)
}

/// Keeps the kernels at or under the named level. Call it before any of them has run.
pub fn limit_level(name: &str) -> Result<(), String> {
    let best = Level::new();
    let limited = match name {
        "avx512" | "neon" => best,
        #[cfg(target_arch = "x86_64")]
        "avx2" => best.as_avx2().map_or(best, Level::Avx2),
        #[cfg(not(target_arch = "x86_64"))]
        "avx2" => best,
        "baseline" => Level::baseline(),
        _ => return Err(format!("{name:?} is not one of avx512, avx2, neon and baseline")),
    };
    LEVEL.set(limited).map_err(|_| "the vector level is already chosen".into())
}

pub fn level_name() -> &'static str {
    match level() {
        #[cfg(target_arch = "x86_64")]
        Level::Avx512(_) => "avx512",
        #[cfg(target_arch = "x86_64")]
        Level::Avx2(_) => "avx2",
        #[cfg(target_arch = "aarch64")]
        Level::Neon(_) => "neon",
        _ => "baseline",
    }
}
