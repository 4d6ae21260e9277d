//! A verdict in a word.

use crate::engine::verdict::Verdict;

/// `Met`, `Missed` or `Too close`, for use under a heading such as "Speed target".
pub fn verdict_word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Meets => "Met",
        Verdict::Misses => "Missed",
        Verdict::Close => "Too close",
    }
}
