//! The words in which statements make promises, and those in which they make none.
//!
//! The patterns are for the plain form, and each comment gives words that its pattern matches.

/// Phrases and their rules. Each is taken out of the sentence when it is read, so one that holds
/// another comes before it.
///
/// A phrase is written with the [`SHORTHANDS`]. In a rule, `X` is the item that the sentence is
/// about, `F` the first such, `$1` the first formula, `U` and `V` are the ends of an edge, and `N` is
/// the number of vertices.
#[rustfmt::skip]
pub const RULES: &[(&str, &str)] = &[
    // |S| denotes the length of S
    (r"\(?⟦\|\w\|⟧ (?:is|denotes) the length of (?:the )?(?:string )?#", ""),
    // the length of S is between 1 and 9
    (r"(?:lengths? (?:of @ )?(?:is |are )?|of length )(?:between|from)? ?# (?:and|to|through) #",
        "$1 <= len(X) <= $2"),
    (r"length (?:is |of )?at least # and at most #", "$1 <= len(X) <= $2"),
    (concat!(r"length (?:of @ )?(?:is |of )?",
        r"(?:at most|does not exceed|not exceeding|no more than|not greater than|up to) #"),
        "len(X) <= $1"),
    (r"length (?:of @ )?(?:is |of )?at least #", "$1 <= len(X)"),
    // from 1 to 9 lowercase letters
    (r"(?:between|from|at least) # (?:and|to|and at most) # LETTERS", "$1 <= len(X) <= $2"),
    (r"(?:at most|no more than|not more than) # LETTERS", "len(X) <= $1"),
    // a string of length N
    (r"lengths? of (?:@ |the strings? )(?:is|are|equals) (?:both |exactly )?#", "len(X) == $1"),
    (r"(?:length|string of size)(?:-| is | of | )(?:exactly )?#", "len(X) == $1"),
    (r"lengths of @ are (?:equal|the same)|have (?:equal|the same) lengths?", "len(X) == len(F)"),
    (r"(?:exactly )?# LETTERS", "len(X) == $1"),
    (r"#-(?:character|letter)", "len(X) == $1"),
    // an integer between 1 and 9
    (r"between # and #", "$1 <= X <= $2"),
    (r"integers? from # to #", "$1 <= X <= $2"),
    (r"(?:is|are|integers?) (?:at least|greater than or equal to) #", "$1 <= X"),
    (r"(?:is|are|integers?) (?:at most|not exceeding|less than or equal to) #", "X <= $1"),
    (r"(?:at most|no more than|up to) # (?:digits after the decimal point|decimal places)",
        "decimals(X) <= $1"),
    // is a permutation of 1 to N; of (1, 2, …, N); of length N
    (concat!(r"(?:(?:is|are|forms?) (?:an? |each )?)?permutations? of ",
        r"(?:the )?(?:integers |numbers )?(?:from )?",
        r"(?:⟦1⟧ (?:to|through) ⟦[^⟧]*⟧|[({]?⟦[({]? ?1 ?,[^⟧]*…[^⟧]*⟧|(?:length|size) ⟦[^⟧]*⟧)",
        r"|(?:is|are|forms?) an? (?:valid )?permutation"),
        "permutation(X)"),
    // — the elements of the permutation.
    (r"(?:the (?:elements of the )?|an? )(?:given |initial )?permutation(?: itself)?\.?$",
        "permutation(X)"),
    (r"(?:strictly increasing|strictly ascending)(?: order)?", "increasing(X)"),
    (r"(?:sorted |given )?(?:in )?non-?decreasing(?: order)?", "sorted(X)"),
    (r"(?:pairwise |mutually )?\b(?:distinct|different|unique)\b(?: from each other)?",
        "distinct(X)"),
    (r"(?:is|an|one|single) even\b", "X % 2 == 0"),
    (r"(?:is|an|one|single) odd\b", "X % 2 == 1"),
    (r"(?:is a multiple of|is divisible by) #", "X % $1 == 0"),
    // form a tree with N vertices
    (concat!(r"(?:forms?|is|represents?|describes?|constitutes?) an? ",
        r"(?:valid |correct |undirected |connected )*tree(?: structure)?",
        r"(?: (?:with|of|on) ⟦[^⟧]*⟧ vertices)?"),
        "tree(N, U, V)"),
    // no self-loops or multiple edges
    (concat!(r"(?:HAS_NO|neither|without) (?:self-?| self )?loops,? (?:or|nor|and)(?: no)? TWIN_EDGES",
        r"|(?:HAS_NO|neither|without) TWIN_EDGES,? (?:or|nor|and)(?: no)? (?:self-?|self )?loops"),
        "simple(U, V)"),
    (r"HAS_NO TWIN_EDGES|at most one (?:edge|road) between (?:any|each|every) (?:pair of|two) \w+",
        "simple(U, V)"),
    (r"HAS_NO (?:self-?|self )?loops", "U != V"),
    (r"\bsimple\b", "simple(U, V)"),
    // is connected; one can travel between any two cities by using some roads
    (concat!(r"\bconnected(?:$|[.,]| +(?:and|graph|undirected|via|by))",
        r"|(?:possible to|one can|you can) (?:travel|get|reach|go) ",
        r"(?:between (?:any|every) (?:two|pair of) \w+",
        r"|(?:from )?(?:any|every) \w+ (?:to|from) (?:any|every) other(?: city| town| vertex| island)?)",
        r"(?: (?:by|using|via) (?:using |traversing )?(?:some |the |these )?(?:roads|edges|bridges))?"),
        "connected(N, U, V)"),
];

/// What a group with a name has matched stays in the sentence.
#[rustfmt::skip]
pub const SHORTHANDS: [(&str, &str); 5] = [
    // A formula.
    ("#", "⟦([^⟧]*)⟧"),
    // The names that the phrase is about.
    ("@", "(?P<subject>⟦[^⟧]*⟧(?: and ⟦[^⟧]*⟧)?)"),
    ("LETTERS", concat!("(?P<kept>(?:(?:lowercase|uppercase|small|capital|English|Latin|decimal) )*",
        "(?:characters|letters|digits|symbols))")),
    ("HAS_NO", "(?:no|not (?:contain|have)(?: any)?)"),
    ("TWIN_EDGES", "(?:multiple |multi-?|parallel |double |duplicate )edges"),
];

/// Conditions that say only that a rule holds for all items, and what is left of them.
#[rustfmt::skip]
pub const FOR_ALL: &[(&str, &str)] = &[
    // if i ≠ j, then; for all 1 ≤ i < j ≤ N
    (concat!(r"(?i)\b(if|when|for( all| each| every| any)?) ",
        r"(\(⟦i ?≠ ?j⟧\)|⟦(i ?[≠<] ?j|[12] ?≤ ?i ?[≠<,] ?j ?≤ ?\w)⟧)",
        r"(?P<next>,? then|,? either|,? ⟦|\.?\)?\.?$|\))"),
        "$next"),
    (r"^ ?⟦i ?≠ ?j⟧ implies|^,? then", ""),
    (r"(?i)^if ⟦i ?≠ ?j ?, *", "⟦"),
    (r"^,? either", ""),
    // x_i ≠ x_j or y_i ≠ y_j
    (r"⟦(\w+_\{i\}) ?≠ ?(\w+_\{j\})⟧,? or ⟦(\w+_\{i\}) ?≠ ?(\w+_\{j\})⟧", "⟦($1,$3)≠($2,$4)⟧"),
];

/// Before a formula and after it, these say that it holds only in some case.
pub const CONDITION_BEFORE: &str =
    r"(?i)\b(if|when|unless|or|exists?|some|no|there|for .* such that)\b";
pub const CONDITION_AFTER: &str = r"^[ ,]*(or|if|when|unless|for some)\b";

pub const SUM: &str = concat!(
    // sum of the lengths of all strings
    r"(?i)(?:total sum|sum|total (?P<is_length>length)|total(?: value| number)?)s? ",
    r"(?:of )?(?:all |the |values? |of |numbers )*(?P<of_lengths>lengths? of )?",
    r"(?:all |the |given )*(?:strings? ?)?",
    // n and the sum of m
    r"(?P<terms>⟦[^⟧]*⟧(?:,? (?:and|as well as) (?:(?:the )?(?:total )?sum of )?⟦[^⟧]*⟧)*)?",
    // over all test cases
    r"(?:[a-zA-Z ,]*?|[a-z ]*⟦[tT]⟧ test cases[a-z ]*?) ?",
    // does not exceed 10^5
    r"(?:(?:does|do|will|should|can|must|is guaranteed to) ?not exceed|is smaller than",
    r"|(?:won't|don't) exceed|(?:is|are|will be) ",
    r"(?:at most|less than or equal to|less or equal to|less than|not? (?:greater|more|larger) than))",
    r" ⟦(?P<bound>[^⟧]*)⟧",
);

/// What is left of "over all test cases" when a sum is read.
pub const OVER_ALL: &str = concat!(
    r"(?i)\b(over|across|among|in|for) (all|each|a single|one)\b",
    r"[a-z ]*(test cases|tests|input|file)",
);

/// Characters, words or numbers to choose from: "is ‹L› (left) or ‹R› (right)", "of 0s and 1s".
pub const CHOICES: &str = concat!(
    r"(?i)(?:\b(?:of|is|are|be|either|only|characters?|letters|digits|symbols|and|or|contains?",
    r"|equals?(?: to)?):?|  ,?) +",
    // Each choice, its brackets, and what joins it to the next.
    r"((?:(?:‹[^›]+›|(?-i:⟦(?:-?\d+|[A-Z])(?: ?, ?(?:-?\d+|[A-Z]))*⟧))(?:'?s\b)?",
    r"(?: ?\([^()]*\))?",
    r"(?:[ ,]|and/or|and\b|or\b|characters? )*)+)",
);
/// Before the choices, this says that an item is one character, and not a word of them.
pub const IS_ONE: &str = concat!(
    r"(?i)^[^a-z]*(each( of)? )?(⟦[^⟧]*⟧|[ ,()]|and)+",
    r"(is|are) +(either |one of (the \w+:? )?|an? )?$",
);

/// The characters that these words name.
#[rustfmt::skip]
pub const ALPHABETS: &[(&str, &str)] = &[
    (concat!(r"(?:lower|upper)-? ?case (?:and|or) (?:lower|upper)-? ?case ",
        r"(?:English |Latin )?(?:letters?|characters)"),
        "a-zA-Z"),
    (concat!(r"(?i)(?:lower-? ?case|small) (?:English |Latin |alphabet )*",
        r"(?:letters?|characters?|alphabets?)(?: of the (?:English|Latin) alphabet)?",
        r"|(?:English|Latin) lowercase letters"),
        "a-z"),
    (concat!(r"(?i)(?:upper-? ?case|capital) (?:English |Latin |alphabet )*",
        r"(?:letters?|characters?|alphabets?)(?: of the (?:English|Latin) alphabet)?",
        r"|(?:English|Latin) uppercase letters"),
        "A-Z"),
    (r"digits (?:from|between) [‹⟦]1[›⟧] (?:to|through|and) [‹⟦]9[›⟧]", "1-9"),
    (r"(?:decimal )?digits(?: (?:from|between) [‹⟦]0[›⟧] (?:to|through|and) [‹⟦]9[›⟧])?(?:$|[.,]| and)",
        "0-9"),
    (r"binary strings?|zeroe?s and(?:/or)? ones", "01"),
];

/// A sentence is understood if only these words are left of it, once its phrases are read.
pub const FILLERS: &str = "\
    a additional additionally all also always an and any are array as be both by case cases cells \
    character characters consist consisting consists constraint constraints contain containing \
    contains described each edges either element elements empty every first following for format \
    formed from further given graph grid guaranteed has have here holds i.e in inclusive \
    inclusively input inputs integer integers is it it's its kind letters line made moreover non \
    note number numbers numerical of on one only other pair pairs points positive possible \
    queries query respectively roads s satisfies satisfy satisfying second sequence string \
    strings such symbols test tests th that the there these they third this those triples type \
    types undirected up value values vertices weighted where which whole whose will with words";

/// A sentence with one of these may promise something, even if it seems only to explain.
pub const WARNINGS: &str = concat!(
    r"(?i)\b(guarantee\w*|distinct|different|differs?|unique|permutations?|sorted|ascending",
    r"|descending|\w*creasing|order|prime|coprime|even|odd|divisible|multiples?|powers? of (two|⟦\w)",
    r"|exceeds?|at (most|least)|(more|less|greater|larger|smaller|longer) than|exactly on\w+",
    r"|no|none|never|not|cannot|always|must|only if|valid|balanced|regular|correct|convex|real",
    r"|decimal|leading|exists?|once|twice|same|random\w*|constraints?|acyclic|reach\w*",
    r"|palindrom\w*|symmetric|binary)\b",
);

/// Warnings that are none, since they take a promise back or are about something else. With
/// `[^,;(]*`, the rest of the clause goes too.
pub const HARMLESS: &str = concat!(
    r"(?i)\bnot (necessarily|guaranteed|bounded|limited)\b[^,;(]*",
    r"|\bno (additional )?(limits?|constraints?|bounds?|guarantees?)\b[^,;(]*",
    r"|\bmultiple (independent )?(test|sets|queries)",
    r"|\bin (the )?(following|that|this|same) order|\bin order\b",
    r"|\b(may|can|might) (be|contain|have|coincide)\b[^,;(]*",
    r"|\bit can be (shown|proved|proven)\b[^,;(]*",
    r"|\bit is (allowed|acceptable|possible) that[^,;(]*|leading zeros are allowed",
    r"|\bnumber of (distinct|different)|\bexactly one (integer|line|string)",
    r"|\b(length|size|number of \w+) (of|in) (the |a )?(\w+ )?(permutations?|binary)",
);

/// A sentence of the input's section that has one of these, and no warning, only explains.
pub const EXPLAINING: &str = concat!(
    r"(?i)\b(denot|represent|mean|descri|correspond|indicat|follow|format|stand|respectively|test",
    r"|lines?\b|number of|numbered|refers|otherwise|equals?\b|-th)",
    r"|^if\b|:$|⟧ (is|are|—) the\b|⟧ if ⟦",
);

/// A sentence of the story or the output's section that has one of these promises something.
pub const PROMISING: &str = concat!(
    r"(?i)guarantee|\b((can|may) assume|it is (known|given) that).*",
    r"([≤<≥>≠]|\b(no|not|never|distinct|different|all|always|exists?|least|most|any|every)\b)",
    r"|\b(is|are|be) (not|never) given (as|in)|\binputs? (is|are) such|\bonly (such )?(inputs|cases)",
);
/// But with one of these, it only follows from the constraints.
pub const FOLLOWING: &str =
    "(?i)under (the|these) (given )?constraints|constraints (of this problem )?guarantee";

/// What a story may say and the constraints leave out. If every sample agrees, it becomes a rule.
pub const HINTS: &[(&str, &str)] = &[
    (r"\btree\b", "tree(N, U, V)"),
    (r"\bconnected (\w+ ){0,3}graph|graph is connected", "connected(N, U, V)"),
    (r"\bsimple (\w+ ){0,3}graph|(no|without) (self-?)?loops|multiple edges", "simple(U, V)"),
    (r"\bpermutations?\b", "permutation(X)"),
];
/// The same, for words that are as often about something else. The sentence becomes a `?` line.
pub const WEAK_HINTS: &[(&str, &str)] = &[
    (r"\b(distinct|unique|pairwise different|all different)\b|no two", "distinct(X)"),
    (r"\b(sorted|ascending|increasing|non-decreasing)\b", "sorted(X)"),
];

pub const SEVERAL_ANSWERS: &str = concat!(
    r"(?i)\b(print|output|find) any\b|any of them",
    r"|any (one )?(of (these|those|the \w+) )?(will|would) be (accepted|considered)",
    r"|(multiple|several|many) (possible |valid |correct |such |optimal )?(answers|solutions)",
);
pub const ANY_CASE: &str =
    r"(?i)in any (case|register)|any letter case|case[- ]insensitive|arbitrary case";
