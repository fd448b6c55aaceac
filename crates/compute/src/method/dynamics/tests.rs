//! The methods on simulated systems whose truth is known.
