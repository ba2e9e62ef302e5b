//! Brings Markdown and HTML, with TeX in them, to the plain form.

use regex_lite::Captures;

use super::{BLOCK_END, BLOCK_START, re};

/// What a TeX command becomes. One that is not here keeps its name, and no rule will read it.
const COMMANDS: &[(&str, &str)] = &[
    ("le leq leqq leqslant", "≤"),
    ("ge geq geqq geqslant", "≥"),
    ("ne neq", "≠"),
    ("lt", "<"),
    ("gt", ">"),
    ("times cdot ast", "*"),
    ("dots ldots cdots dotsc dotsb", "…"),
    ("vdots", "⋮"),
    ("vert lvert rvert mid |", "|"),
    ("lfloor", "⌊"),
    ("rfloor", "⌋"),
    ("lceil", "⌈"),
    ("rceil", "⌉"),
    ("sum Sigma", "∑"),
    ("in", "∈"),
    ("Rightarrow implies Longrightarrow", "⇒"),
    ("{ lbrace", "{"),
    ("} rbrace", "}"),
    ("quad qquad ; : , enspace space \\", " "),
    (
        "left right big bigl bigr Big displaystyle limits ! rm it bf tt text textrm textit textbf \
         mathrm mathit mathbf mathsf boldsymbol bm operatorname",
        "",
    ),
];
const BLOCKS: [&str; 13] =
    ["p", "div", "br", "li", "ul", "ol", "h1", "h2", "h3", "h4", "tr", "section", "blockquote"];

pub fn is_markup(text: &str) -> bool {
    re!(r"(?m)</(p|div|var|pre)>|^```|^#+ [A-Z][a-z]|\$[^$\n]*\\[a-z]+[^$\n]*\$").is_match(text)
}

pub fn plain(text: &str) -> String {
    let piece = re!(r#"(?sx)
        ```(?P<label>[^\n`]*)\n(?P<fenced>.*?)```
        | `(?P<code>[^`\n]+)`
        | (?P<tex>\${3,}[^$]+\${3,} | \$\$[^$]+\$\$ | \$[^$]+\$ | \\\(.*?\\\))
        | <(?P<end>/?)(?P<tag>[a-zA-Z][a-zA-Z0-9]*)(?P<attributes>\s[^<>]*)?/?>
        | <!--.*?--> | !\[[^\]]*\]\([^)]*\) | \*\*"#);
    let (mut plain, mut rest) = (String::new(), text);
    while let Some(found) = piece.captures(rest) {
        let whole = found.get(0).expect("a match has a whole");
        plain += &decoded(&rest[..whole.start()]);
        rest = &rest[whole.end()..];
        if let Some(block) = found.name("fenced") {
            let label = re!(r"^(in|out)put").find(&found["label"]);
            let heading = label.map(|it| format!("Sample {}", it.as_str())).unwrap_or_default();
            let mut block = re!("(?m)^<br>$").replace_all(block.as_str(), "");
            // The picture of the input may keep its formulas. In a sample, a $ is data.
            if plain.trim_end().ends_with("format:") && block.contains('$') {
                block = self::plain(&block).into();
            }
            plain += &format!("\n{heading}\n{BLOCK_START}\n{block}\n{BLOCK_END}\n");
        } else if let Some(code) = found.name("code") {
            plain += &format!("‹{}›", decoded(&code.as_str().replace("&amp;", "&")));
        } else if let Some(source) = found.name("tex") {
            plain += &formula(source.as_str());
        } else if found.name("tag").is_some() {
            plain += &element(&found, &mut rest);
        }
    }
    plain + &decoded(rest)
}

/// What a tag stands for. If that takes in its content, `rest` moves past its end.
fn element(found: &Captures, rest: &mut &str) -> String {
    let tag = found["tag"].to_ascii_lowercase();
    let attributes = found.name("attributes").map_or("", |it| it.as_str());
    let line_end = if BLOCKS.contains(&&*tag) { "\n" } else { "" };
    if !found["end"].is_empty() {
        return line_end.into();
    }
    let has = |part| attributes.contains(part);
    let mut content = || content_of(&tag, rest);
    let text_of = |html: &str| decoded(&re!("</?[a-z][^<>]*>").replace_all(html, ""));
    match &*tag {
        "script" if has("math/tex") => formula(content()),
        "var" | "span" if tag == "var" || has("\"katex\"") => {
            let content = content();
            let source = re!("(?s)<annotation[^>]*>(.*?)</annotation>").captures(content);
            let source = source.map_or(content, |it| it.get(1).map_or("", |it| it.as_str()));
            formula(source)
        }
        "pre" => {
            let content = content();
            let lines = re!(r"<br\s*/?>|</div>|</li>").replace_all(content, "\n");
            let has_formulas = content.contains("<var");
            // A block in a block would let a page nest without end.
            let lines =
                if has_formulas { plain(&lines.replace("<pre", "")) } else { text_of(&lines) };
            format!("\n{BLOCK_START}\n{lines}\n{BLOCK_END}\n")
        }
        _ if tag == "code" || has("tex-font-style-tt") => {
            let code = text_of(content());
            // `1 $x$ $y$` is a line of input, and no single word.
            if code.matches('$').count() > 1 { plain(&code) } else { format!("‹{code}›") }
        }
        _ if matches!(&*tag, "script" | "style" | "head" | "s" | "del") || has("\"MathJax") => {
            content();
            String::new()
        }
        "sup" => format!("^({})", text_of(content())),
        "sub" => format!("_{{{}}}", text_of(content())),
        _ if has("input-specification") => "\nInput\n".into(),
        _ if has("output-specification") => "\nOutput\n".into(),
        _ => line_end.into(),
    }
}

fn content_of<'a>(tag: &str, rest: &mut &'a str) -> &'a str {
    let mut depth = 1;
    for (at, _) in rest.match_indices(tag) {
        let after = &rest[at + tag.len()..];
        if rest[..at].ends_with("</") && after.starts_with('>') {
            depth -= 1;
        } else if rest[..at].ends_with('<') && after.starts_with([' ', '>']) && tag != "script" {
            depth += 1;
        }
        if depth == 0 {
            let content = &rest[..at - 2];
            *rest = &after[1..];
            return content;
        }
    }
    std::mem::take(rest)
}

fn decoded(html: &str) -> String {
    html_escape::decode_html_entities(html).into_owned()
}

fn formula(source: &str) -> String {
    let source = source.trim_matches('$').trim_start_matches("\\(").trim_end_matches("\\)");
    let source = decoded(source).replace("\\not=", "≠").replace("\\not =", "≠");
    if let Some(word) = re!(r"^\s*\\(?:texttt|mathtt)\{([^{}]*)\}\s*$").captures(&source) {
        return format!("‹{}›", word[1].replace('\\', ""));
    }
    format!("⟦{}⟧", tex(&source))
}

/// A subscript becomes `_{…}`, with no braces inside it, and a power `^(…)`.
pub fn tex(source: &str) -> String {
    let (mut plain, mut rest) = (String::new(), source);
    while !rest.is_empty() {
        let part = group(&mut rest, 0);
        append(&mut plain, &part);
    }
    plain
}

fn append(plain: &mut String, part: &str) {
    if part.starts_with(['_', '^']) {
        plain.truncate(plain.trim_end().len());
    }
    *plain += part;
}

/// One character, one command with its arguments, or all that is between two braces.
fn group(rest: &mut &str, depth: usize) -> String {
    let Some(first) = rest.chars().next() else { return String::new() };
    *rest = &rest[first.len_utf8()..];
    let argument = |rest: &mut &str| {
        *rest = rest.trim_start();
        group(rest, depth + 1)
    };
    match first {
        _ if depth > 20 => "?".into(),
        '{' => {
            let mut inside = String::new();
            while !rest.is_empty() && !rest.starts_with('}') {
                append(&mut inside, &group(rest, depth + 1));
            }
            *rest = rest.strip_prefix('}').unwrap_or(rest);
            inside
        }
        '_' => format!("_{{{}}}", argument(rest).replace(['{', '}', ' '], "")),
        '^' if rest.starts_with('(') => "^".into(),
        '^' => format!("^({})", argument(rest)),
        '~' | '\n' => " ".into(),
        '\\' => {
            let name = re!("(?s)^([a-zA-Z]+|.)").find(rest).map_or("", |it| it.as_str());
            *rest = &rest[name.len()..];
            let known = COMMANDS.iter().find(|(names, _)| names.split(' ').any(|it| it == name));
            match (name, known) {
                ("frac" | "dfrac" | "tfrac", _) => fraction(&argument(rest), &argument(rest)),
                ("hspace" | "vspace" | "color", _) => {
                    argument(rest);
                    " ".into()
                }
                (_, Some((_, plain))) => (*plain).into(),
                _ if name.len() == 1 => name.into(),
                _ => format!(" {name}"),
            }
        }
        _ => first.into(),
    }
}

pub fn fraction(above: &str, below: &str) -> String {
    let whole = |part: &str, is_whole| if is_whole { part.into() } else { format!("({part})") };
    let is_product = !re!(r"\([^()]*\)").replace_all(above, "").contains(['+', '-', '−']);
    let is_single = below.chars().all(|it| it.is_ascii_digit()) || below.len() == 1;
    format!("{}/{}", whole(above, is_product), whole(below, is_single))
}
