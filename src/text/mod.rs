//! Text and places in it: what every other module stands on.

pub mod arena;
mod evidence;
mod nearest;
mod source;

pub use evidence::Evidence;
pub use nearest::{is_near, nearest};
pub use source::{Position, Source, Span, range_in};

/// Whether another tool fills in or decrypts this text, so that its final value is unknown here.
pub fn is_templated(text: &str) -> bool {
    text.starts_with("ENC[")
        || text.starts_with('<') && text.ends_with('>')
        || text.contains(['$', '{', '<'])
            && ["${", "{{", "$(", "$ARGOCD_", "<path:", "<< ", "<<inputs"]
                .iter()
                .any(|mark| text.contains(mark))
}

/// For empty text that is often compared. A plain `""` points nowhere, and glibc's AVX-512 `memcmp`
/// is many times slower on such an address.
pub const EMPTY: &str = " ".split_at(0).0;
