//! The words in which statements make promises, and those in which they make none.
//!
//! In a pattern, `#` is a formula and `@` the names that it is about. In a rule, `X` is the item that the sentence is about, `F` the first such, `$1` the
//! first formula, `U` and `V` are the ends of an edge, and `N` is the number of vertices.

/// Each is taken out of the sentence when it is read, so one that holds another comes before it.
pub const RULES: &[(&str, &str)] = &[
    (r"\(?⟦\|\w\|⟧ (?:is|denotes) the length of (?:the )?(?:string )?#", ""),
    (
        r"(?:lengths? (?:of @ )?(?:is |are )?|of length )(?:between|from)? ?# (?:and|to|through) #",
        "$1 <= len(X) <= $2",
    ),
    (r"length (?:is |of )?at least # and at most #", "$1 <= len(X) <= $2"),
    (
        r"length (?:of @ )?(?:is |of )?(?:at most|does not exceed|not exceeding|no more than|not greater than|up to) #",
        "len(X) <= $1",
    ),
    (r"length (?:of @ )?(?:is |of )?at least #", "$1 <= len(X)"),
    (r"(?:between|from|at least) # (?:and|to|and at most) # (?=letters)", "$1 <= len(X) <= $2"),
    (r"(?:at most|no more than|not more than) # (?=letters)", "len(X) <= $1"),
    (r"lengths? of (?:@ |the strings? )(?:is|are|equals) (?:both |exactly )?#", "len(X) == $1"),
    (r"(?:length|string of size)(?:-| is | of | )(?:exactly )?#", "len(X) == $1"),
    (r"lengths of @ are (?:equal|the same)|have (?:equal|the same) lengths?", "len(X) == len(F)"),
    (r"(?:exactly )?# (?=letters)", "len(X) == $1"),
    (r"#-(?:character|letter)", "len(X) == $1"),
    (r"between # and #", "$1 <= X <= $2"),
    (r"integers? from # to #", "$1 <= X <= $2"),
    (r"(?:is|are|integers?) (?:at least|greater than or equal to) #", "$1 <= X"),
    (r"(?:is|are|integers?) (?:at most|not exceeding|less than or equal to) #", "X <= $1"),
    (
        r"(?:at most|no more than|up to) # (?:digits after the decimal point|decimal places)",
        "decimals(X) <= $1",
    ),
    (
        r"(?:(?:is|are|forms?) (?:an? |each )?)?permutations? of (?:the )?(?:integers |numbers )?(?:from )?(?:⟦1⟧ (?:to|through) ⟦[^⟧]*⟧|[({]?⟦[({]? ?1 ?,[^⟧]*…[^⟧]*⟧|(?:length|size) ⟦[^⟧]*⟧)|(?:is|are|forms?) an? (?:valid )?permutation",
        "permutation(X)",
    ),
    (
        r"(?:the (?:elements of the )?|an? )(?:given |initial )?permutation(?: itself)?\.?$",
        "permutation(X)",
    ),
    (r"(?:strictly increasing|strictly ascending)(?: order)?", "increasing(X)"),
    (r"(?:sorted |given )?(?:in )?non-?decreasing(?: order)?", "sorted(X)"),
    (
        r"(?:pairwise |mutually )?\b(?:distinct|different|unique)\b(?: from each other)?",
        "distinct(X)",
    ),
    (r"(?:is|an|one|single) even\b", "X % 2 == 0"),
    (r"(?:is|an|one|single) odd\b", "X % 2 == 1"),
    (r"(?:is a multiple of|is divisible by) #", "X % $1 == 0"),
    (
        r"(?:forms?|is|represents?|describes?|constitutes?) an? (?:valid |correct |undirected |connected )*tree(?: structure)?(?: (?:with|of|on) ⟦[^⟧]*⟧ vertices)?",
        "tree(N, U, V)",
    ),
    (
        r"(?:no|not (?:contain|have)(?: any)?|neither|without) (?:self-?| self )?loops,? (?:or|nor|and)(?: no)? (?:multiple |multi-?|parallel |double |duplicate )edges|(?:no|not (?:contain|have)(?: any)?|neither|without) (?:multiple |multi-?|parallel |double |duplicate )edges,? (?:or|nor|and)(?: no)? (?:self-?|self )?loops",
        "simple(U, V)",
    ),
    (
        r"(?:no|not (?:contain|have)(?: any)?) (?:multiple |multi-?|parallel |double |duplicate )edges|at most one (?:edge|road) between (?:any|each|every) (?:pair of|two) \w+",
        "simple(U, V)",
    ),
    (r"(?:no|not (?:contain|have)(?: any)?) (?:self-?|self )?loops", "U != V"),
    (r"\bsimple\b", "simple(U, V)"),
    (
        r"\bconnected(?:$|[.,]| +(?:and|graph|undirected|via|by))|(?:possible to|one can|you can) (?:travel|get|reach|go) (?:between (?:any|every) (?:two|pair of) \w+|(?:from )?(?:any|every) \w+ (?:to|from) (?:any|every) other(?: city| town| vertex| island)?)(?: (?:by|using|via) (?:using |traversing )?(?:some |the |these )?(?:roads|edges|bridges))?",
        "connected(N, U, V)",
    ),
];

/// Conditions that say only that a rule holds for all items, and what is left of them.
pub const FOR_ALL: &[(&str, &str)] = &[
    (
        r"(?i)\b(if|when|for( all| each| every| any)?) (\(⟦i ?≠ ?j⟧\)|⟦(i ?[≠<] ?j|[12] ?≤ ?i ?[≠<,] ?j ?≤ ?\w)⟧)(,? then|,? either|,? ⟦|\.?\)?\.?$|\))",
        "$5",
    ),
    (r"^ ?⟦i ?≠ ?j⟧ implies|^,? then", ""),
    (r"(?i)^if ⟦i ?≠ ?j ?, *", "⟦"),
    (r"^,? either", ""),
    (r"⟦(\w+_\{i\}) ?≠ ?(\w+_\{j\})⟧,? or ⟦(\w+_\{i\}) ?≠ ?(\w+_\{j\})⟧", "⟦($1,$3)≠($2,$4)⟧"),
];

/// Before a formula and after it, these say that it holds only in some case.
pub const CONDITION_BEFORE: &str =
    r"(?i)\b(if|when|unless|or|exists?|some|no|there|for .* such that)\b";
pub const CONDITION_AFTER: &str = r"^[ ,]*(or|if|when|unless|for some)\b";

/// What follows the count of a word's characters. It stays in the sentence.
pub const LETTERS: &str = r"(?:(?:lowercase|uppercase|small|capital|English|Latin|decimal) )*(?:characters|letters|digits|symbols)";

/// A bound on a sum: of what, and the bound.
pub const SUM: &str = r"(?i)(?:total sum|sum|total (?P<is_length>length)|total(?: value| number)?)s? (?:of )?(?:all |the |values? |of |numbers )*(?P<of_lengths>lengths? of )?(?:all |the |given )*(?:strings? ?)?(?P<terms>⟦[^⟧]*⟧(?:,? (?:and|as well as) (?:(?:the )?(?:total )?sum of )?⟦[^⟧]*⟧)*)?(?P<over>[a-zA-Z ,]*?|[a-z ]*⟦[tT]⟧ test cases[a-z ]*?) ?(?:(?:does|do|will|should|can|must|is guaranteed to) ?not exceed|is smaller than|(?:won't|don't) exceed|(?:is|are|will be) (?:at most|less than or equal to|less or equal to|less than|no[t]? (?:greater|more|larger) than)) ⟦(?P<bound>[^⟧]*)⟧";

/// What is left of "over all test cases" when a sum is read.
pub const OVER_ALL: &str = r"(?i)\b(over|across|among|in|for) (all|each|a single|one)\b[a-z ]*(test cases|tests|input|file)";

/// Characters, words or numbers to choose from.
pub const CHOICES: &str = r"(?i)(?:\b(?:of|is|are|be|either|only|characters?|letters|digits|symbols|and|or|contains?|equals?(?: to)?):?|  ,?) +((?:(?:‹[^›]+›|(?-i:⟦(?:-?\d+|[A-Z])(?: ?, ?(?:-?\d+|[A-Z]))*⟧))(?:'?s\b)?(?: ?\([^()]*\))?(?:[ ,]|and/or|and\b|or\b|characters? )*)+)";
/// Before the choices, this says that an item is one character, and not a word of them.
pub const IS_ONE: &str = r"(?i)^[^a-z]*(each( of)? )?(⟦[^⟧]*⟧|[ ,()]|and)+(is|are) +(either |one of (the \w+:? )?|an? )?$";

/// The characters that these words name.
pub const ALPHABETS: &[(&str, &str)] = &[
    (
        r"(?:(?:lower|upper)-? ?case (?:and|or) (?:lower|upper)-? ?case) (?:English |Latin )?(?:letters?|characters)",
        "a-zA-Z",
    ),
    (
        r"(?i)(?:lower-? ?case|small) (?:English |Latin |alphabet )*(?:letters?|characters?|alphabets?)(?: of the (?:English|Latin) alphabet)?|(?:English|Latin) lowercase letters",
        "a-z",
    ),
    (
        r"(?i)(?:upper-? ?case|capital) (?:English |Latin |alphabet )*(?:letters?|characters?|alphabets?)(?: of the (?:English|Latin) alphabet)?|(?:English|Latin) uppercase letters",
        "A-Z",
    ),
    (r"digits (?:from|between) [‹⟦]1[›⟧] (?:to|through|and) [‹⟦]9[›⟧]", "1-9"),
    (
        r"(?:decimal )?digits(?: (?:from|between) [‹⟦]0[›⟧] (?:to|through|and) [‹⟦]9[›⟧])?(?:$|[.,]| and)",
        "0-9",
    ),
    (r"binary strings?|zeroe?s and(?:/or)? ones", "01"),
];

/// A sentence is understood if only these words are left of it, once its phrases are read.
pub const FILLERS: &str = "a additional additionally all also an and any are as be both by case cases cells \
    character characters consist consisting consists constraint constraints contain containing contains \
    described each edges either element elements empty every following for from further given graph grid guaranteed \
    has have here holds i.e in inclusive input inputs integer integers is it it's its letters line made \
    moreover non note number numbers numerical of on one only other pair pairs points possible s satisfies satisfy \
    satisfying sequence string strings such symbols test tests that the there these they this those triples undirected up value values \
    vertices where which whose will with words array always roads formed positive whole both th \
    query queries type types kind format first second third inclusively respectively it's weighted";

/// A sentence with one of these may promise something, even if it seems only to explain.
pub const WARNINGS: &str = r"(?i)\b(guarantee\w*|distinct|different|differs?|unique|permutations?|sorted|ascending|descending|\w*creasing|order|prime|coprime|even|odd|divisible|multiples?|powers? of (two|⟦\w)|exceeds?|at (most|least)|(more|less|greater|larger|smaller|longer) than|exactly on\w+|no|none|never|not|cannot|always|must|only if|valid|balanced|regular|correct|convex|real|decimal|leading|exists?|once|twice|same|random\w*|constraints?|acyclic|reach\w*|palindrom\w*|symmetric|binary)\b";

/// Warnings that are none, since they take a promise back or are about something else.
pub const HARMLESS: &str = r"(?i)\bnot (necessarily|guaranteed|bounded|limited)\b[^,;(]*|\bno (additional )?(limits?|constraints?|bounds?|guarantees?)\b[^,;(]*|\bmultiple (independent )?(test|sets|queries)|\bin (the )?(following|that|this|same) order|\bin order\b|\b(may|can|might) (be|contain|have|coincide)\b[^,;(]*|\bit can be (shown|proved|proven)\b[^,;(]*|\bit is (allowed|acceptable|possible) that[^,;(]*|leading zeros are allowed|\bnumber of (distinct|different)|\bexactly one (integer|line|string)|\b(length|size|number of \w+) (of|in) (the |a )?(\w+ )?(permutations?|binary)";

/// A sentence of the input's section that has one of these, and no warning, only explains.
pub const EXPLAINING: &str = r"(?i)\b(denot|represent|mean|descri|correspond|indicat|follow|format|stand|respectively|test|lines?\b|number of|numbered|refers|otherwise|equals?\b|-th)|^if\b|:$|⟧ (is|are|—) the\b|⟧ if ⟦";

/// A sentence of the story or the output's section that has one of these promises something.
pub const PROMISING: &str = r"(?i)guarantee|\b((can|may) assume|it is (known|given) that).*([≤<≥>≠]|\b(no|not|never|distinct|different|all|always|exists?|least|most|any|every)\b)|\b(is|are|be) (not|never) given (as|in)|\binputs? (is|are) such|\bonly (such )?(inputs|cases)";

/// What a story may say and the constraints leave out, and whether it is sure enough for a rule
/// when every sample agrees.
pub const HINTS: &[(&str, (&str, bool))] = &[
    (r"\btree\b", ("tree(N, U, V)", true)),
    (r"\bconnected (\w+ ){0,3}graph|graph is connected", ("connected(N, U, V)", true)),
    (
        r"\bsimple (\w+ ){0,3}graph|(no|without) (self-?)?loops|multiple edges",
        ("simple(U, V)", true),
    ),
    (r"\bpermutations?\b", ("permutation(X)", true)),
    (r"\b(distinct|unique|pairwise different|all different)\b|no two", ("distinct(X)", false)),
    (r"\b(sorted|ascending|increasing|non-decreasing)\b", ("sorted(X)", false)),
];

pub const SEVERAL_ANSWERS: &str = r"(?i)\b(print|output|find) any\b|any of them|any (one )?(of (these|those|the \w+) )?(will|would) be (accepted|considered)|(multiple|several|many) (possible |valid |correct |such |optimal )?(answers|solutions)";
pub const ANY_CASE: &str =
    r"(?i)in any (case|register)|any letter case|case[- ]insensitive|arbitrary case";
