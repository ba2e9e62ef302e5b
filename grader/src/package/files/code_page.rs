//! Windows writes a zip file's names in the code page of its language, and does not say which.
//! Names are too short for a statistical guess, so this goes by how the code pages are laid out.

use encoding_rs::{Encoding, GBK, SHIFT_JIS};

/// The Chinese or Japanese code page that these names are in, if either.
pub fn of(names: &[u8]) -> Option<&'static Encoding> {
    let read = |page: &'static Encoding| {
        let text = page.decode_without_bom_handling_and_without_replacement(names)?;
        (!is_western(names, &text)).then_some(text)
    };
    match (read(GBK), read(SHIFT_JIS)) {
        (Some(chinese), Some(japanese)) => {
            // Chinese that is misread as Japanese is full of these, and few Japanese use them.
            let has_half_width_kana = japanese.contains(|c| ('｡'..='ﾟ').contains(&c));
            let is_chinese = has_half_width_kana || is_everyday_chinese(names, &chinese);
            Some(if is_chinese { GBK } else { SHIFT_JIS })
        }
        (Some(_), None) => Some(GBK),
        (None, Some(_)) => Some(SHIFT_JIS),
        (None, None) => None,
    }
}

/// Both bytes of a common character in GBK are 0xA1 or more.
fn is_everyday_chinese(bytes: &[u8], text: &str) -> bool {
    let characters = text.chars().filter(|c| !c.is_ascii()).count();
    bytes.iter().filter(|&&byte| byte >= 0xa1).count() == 2 * characters
}

/// An accented letter and the one after it read as a lone character in the middle of a word.
fn is_western(bytes: &[u8], text: &str) -> bool {
    let characters: Vec<char> = text.chars().collect();
    let is_lone = characters.windows(2).all(|pair| pair[0].is_ascii() || pair[1].is_ascii());
    let is_in_word = |pair: &[char]| !pair[0].is_ascii() && pair[1].is_ascii_lowercase();
    let mut after_high_byte = bytes.windows(2).filter(|pair| !pair[0].is_ascii());
    is_lone
        && characters.windows(2).any(is_in_word)
        && after_high_byte.all(|pair| pair[1].is_ascii_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn even_one_short_name_tells_its_code_page() {
        let chinese = ["样例", "数据", "测试数据", "题", "第一题", "大样例a", "輸入"];
        let japanese = ["表", "表a", "ソ", "テスト", "サンプル", "入力", "問題", "能力", "例"];
        for (page, names) in [(GBK, &chinese[..]), (SHIFT_JIS, &japanese[..])] {
            for name in names {
                assert_eq!(of(&page.encode(&format!("{name}.in")).0), Some(page), "{name}");
            }
        }
        for western in [&b"L\x94sung.in"[..], b"caf\x82.in", b"pr\x81fung.in"] {
            assert_eq!(of(western), None);
        }
    }
}
