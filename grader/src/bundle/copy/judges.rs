//! What is known of the judge that a problem's link names.

use crate::build::rust;
use crate::model::Settings;

/// The crates that AtCoder has offered since its language update of October 2025.
const ATCODER_CRATES: &str = "\
    ac-library-rs alga amplify amplify_derive amplify_num argio ascii az bitset-fixed bitvec bstr \
    btreemultimap counter easy-ext either fixedbitset getrandom glidesort hashbag im-rc indexing \
    indexmap itertools itertools-num lazy_static libm maplit memoise multimap multiversion \
    nalgebra ndarray num num-bigint num-complex num-derive num-integer num-iter num-rational \
    num-traits omniswap once_cell ordered-float pathfinding permutohedron petgraph primal \
    proconio rand rand_chacha rand_core rand_distr rand_hc rand_pcg rand_xorshift rand_xoshiro \
    recur-fn regex rpds rustc-hash smallvec static_assertions statrs superslice tap text_io \
    thiserror varisat";

#[derive(Clone, Copy, PartialEq)]
pub enum OnlineJudge {
    AtCoder,
    Codeforces,
    Other,
}

impl OnlineJudge {
    pub fn of(settings: &Settings) -> Self {
        let url = settings.submit_url.as_deref().or(settings.url.as_deref()).unwrap_or_default();
        let host = url.split('/').nth(2).unwrap_or_default().to_lowercase();
        let is = |domain: &str| host == domain || host.ends_with(&format!(".{domain}"));
        if is("atcoder.jp") {
            Self::AtCoder
        } else if is("codeforces.com") {
            Self::Codeforces
        } else {
            Self::Other
        }
    }

    pub fn has_crate(self, name: &str) -> bool {
        self == Self::AtCoder && ATCODER_CRATES.split(' ').any(|offered| offered == name)
    }

    pub fn defines_online_judge(self, language: &str) -> bool {
        match self {
            Self::Codeforces => true,
            Self::AtCoder => language != rust::NAME,
            Self::Other => false,
        }
    }
}
