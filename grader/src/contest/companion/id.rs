//! Short IDs for problems from the web.

use crate::base::text::slug;

const LONGEST: usize = 40;
const CODEFORCES: [&str; 4] = ["codeforces.com", "codeforces.net", "codeforces.ml", "codeforc.es"];
const TIMUS: [&str; 3] = ["acm.timus.ru", "timus.online", "acm-judge.urfu.ru"];

/// The address with no scheme, `www.`, fragment or last slash.
fn bare(url: &str) -> &str {
    let url = url.split_once("://").map_or(url, |(_, rest)| rest).trim_start_matches("www.");
    // After `#/` comes a page of its own, not a place in this one.
    let page = url.split_once('#').filter(|(_, fragment)| !fragment.contains('/'));
    page.map_or(url, |(page, _)| page).trim_end_matches('/')
}

/// What two addresses of one problem have in common.
pub fn identity(url: &str) -> String {
    from_url(url).unwrap_or_else(|| bare(url).to_owned())
}

/// Codeforces' "complete problemset" page sends every problem under its own address. The name,
/// such as `B2. Two Sum`, tells the problem's address.
pub fn page_in_problemset(url: &str, name: &str) -> Option<String> {
    let contest = url.split(['?', '#']).next()?.trim_end_matches('/').strip_suffix("/problems")?;
    let (letter, _) = name.split_once(". ")?;
    let page = format!("{contest}/problem/{letter}");
    let is_letter = !letter.is_empty() && letter.chars().all(|c| c.is_ascii_alphanumeric());
    (is_letter && from_url(&page).is_some()).then_some(page)
}

/// The ID of a problem on a known judge.
pub fn from_url(url: &str) -> Option<String> {
    let (address, query) = bare(url).split_once('?').unwrap_or((bare(url), ""));
    let (host, path) = address.split_once('/')?;
    let path: Vec<&str> = path.trim_end_matches('/').split('/').collect();
    let key =
        |key: &str| query.split('&').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('='));
    let on = |judge: &str| host == judge || host.ends_with(&format!(".{judge}"));
    let id = match path[..] {
        [.., "contest" | "gym", round, "problem", letter]
        | ["problemset", "problem" | "gymProblem", round, letter]
            if CODEFORCES.into_iter().any(on) =>
        {
            // `1921` with `01` must not read as `192` with `101`.
            let gap = if letter.starts_with(|c: char| c.is_ascii_digit()) { "-" } else { "" };
            format!("cf{round}{gap}{letter}")
        }
        ["problemsets", "acmsguru", "problem", _, number] if CODEFORCES.into_iter().any(on) => {
            format!("sgu{number}")
        }
        ["contests", _, "tasks", task] if on("atcoder.jp") => match task.rsplit_once('_') {
            Some((contest, letter)) if letter.starts_with(char::is_alphabetic) => {
                format!("{contest}{letter}")
            }
            _ => task.into(),
        },
        ["problem"] if on("poj.org") => format!("poj{}", key("id")?),
        ["problem.aspx"]
            if TIMUS.into_iter().any(on) && key("space").is_none_or(|space| space == "1") =>
        {
            format!("timus{}", key("num")?)
        }
        ["index.php"] | ["current", "index.php"] if on("usaco.org") => {
            format!("usaco{}", key("cpid")?)
        }
        ["problem", name] if on("luogu.com.cn") => format!("luogu-{name}"),
        ["problem", number] if on("acmicpc.net") => format!("boj{number}"),
        ["problemset", "task", number] if on("cses.fi") => format!("cses{number}"),
        [.., "problems", name] if on("kattis.com") => format!("kattis-{name}"),
        _ => return None,
    };
    Some(slug(&id)).filter(|id| id.len() <= 2 * LONGEST)
}

/// The name's words, in any script, joined by hyphens.
pub fn from_name(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let joined = words.collect::<Vec<_>>().join("-").to_lowercase();
    let id: String = joined.chars().take(LONGEST).collect();
    if id.is_empty() { "problem".into() } else { id.trim_end_matches('-').into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_judges_give_short_ids() {
        for (url, id) in [
            ("http://poj.org/problem?id=1753", "poj1753"),
            ("https://codeforces.com/contest/1873/problem/A", "cf1873a"),
            ("https://m1.codeforces.com/problemset/problem/1873/A?locale=en", "cf1873a"),
            ("https://codeforces.com/gym/104114/problem/B2/", "cf104114b2"),
            ("https://atcoder.jp/contests/abc300/tasks/abc300_a?lang=en", "abc300a"),
            ("https://atcoder.jp/contests/abc001/tasks/abc001_1", "abc001-1"),
            ("https://acm.timus.ru/problem.aspx?space=1&num=1060", "timus1060"),
            ("http://www.usaco.org/index.php?page=viewproblem2&cpid=567", "usaco567"),
            ("https://timus.online/problem.aspx?space=1&num=1060", "timus1060"),
            ("https://usaco.org/current/index.php?page=viewproblem2&cpid=567", "usaco567"),
            ("https://codeforc.es/contest/1873/problem/A", "cf1873a"),
            ("https://codeforces.com/problemsets/acmsguru/problem/99999/123", "sgu123"),
            ("https://www.luogu.com.cn/problem/P6183#submit", "luogu-p6183"),
            ("https://www.acmicpc.net/problem/6036", "boj6036"),
            ("https://cses.fi/problemset/task/1068/", "cses1068"),
            ("https://open.kattis.com/problems/hello", "kattis-hello"),
        ] {
            assert_eq!(from_url(url).as_deref(), Some(id));
        }
        assert_eq!(from_url("https://notpoj.org/problem?id=1"), None);
    }

    #[test]
    fn other_ids_are_the_words_of_the_name() {
        assert_eq!(from_name("../A. Two \"Sum\""), "a-two-sum");
        assert_eq!(from_name("两数之和"), "两数之和");
        assert_eq!(from_name("?!"), "problem");
    }
}
