//! Cost models: what a target accepts, and what it costs.
