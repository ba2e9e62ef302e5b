//! Reads a format's rules into conditions on rows and patterns of tables.
//!
//! `1 <= l, r <= n` becomes four conditions. `total(h*w) <= 1e6` becomes a variable for `h*w` in
//! each test, another for the sum of those, and a condition on that.

use super::Relation::{self, AtMost, Equal, Less, Unequal};
use super::layout::Count;
use super::ranges::{Expr, LARGEST, Op};
use super::tokens::Token::{self, Name, Number, Quoted, Sign};
use super::tokens::{COMPARISONS, MAX_DECIMALS, SourceLine, TOO_LARGE};
use super::{Condition, Format, Kind, Mistake, Pattern, PatternKind, ROOT, ScopeId, VarId};
use crate::base::text::nearest;

const FUNCTIONS: [&str; 7] = ["len", "sum", "total", "min", "max", "abs", "decimals"];
const PATTERNS: [&str; 7] =
    ["distinct", "sorted", "increasing", "permutation", "tree", "connected", "simple"];
const MAX_CONDITIONS: usize = 5000;

type Result<T> = std::result::Result<T, String>;

pub fn read(
    format: &mut Format,
    counts: &[Count],
    lines: &[SourceLine],
) -> std::result::Result<(), Mistake> {
    // Those that say what a name is go first, so that the order of the lines does not matter.
    let (kinds, others): (Vec<_>, Vec<_>) = lines.iter().partition(|line| {
        line.tokens.contains(&Name("in")) || line.tokens.starts_with(&[Name("decimals"), Sign("(")])
    });
    for line in kinds {
        Reader::on(format, line.number, &line.tokens, Reader::kind)?;
    }
    for count in counts {
        let line = format.scopes[count.scope].line;
        Reader::on(format, line, count.tokens, |reader| reader.count(count))?;
    }
    for line in others {
        Reader::on(format, line.number, &line.tokens, Reader::rule)?;
    }
    Ok(())
}

/// An expression, and what its value counts.
#[derive(Clone)]
struct Value {
    expr: Expr,
    decimals: u32,
    is_word: bool,
}

impl Value {
    fn whole(expr: Expr) -> Self {
        Self { expr, decimals: 0, is_word: false }
    }

    fn number(self) -> Result<Self> {
        if self.is_word {
            return Err("a word is no number; its length is len(s)".into());
        }
        Ok(self)
    }

    fn integer(self) -> Result<Expr> {
        if self.decimals > 0 {
            return Err("a whole number is needed here; multiply the other side instead".into());
        }
        Ok(self.number()?.expr)
    }

    /// In units of that decimal.
    fn with(self, decimals: u32) -> Expr {
        match decimals - self.decimals {
            0 => self.expr,
            more => Op::Mul.of(self.expr, Expr::Number(10i128.saturating_pow(more))),
        }
    }

    fn apply(self, op: Op, other: Self) -> Result<Self> {
        let (a, b) = (self.number()?, other.number()?);
        let mut decimals = a.decimals.max(b.decimals);
        let expr = match op {
            Op::Div | Op::Rem | Op::Pow => op.of(a.integer()?, b.integer()?),
            Op::Mul => {
                decimals = a.decimals + b.decimals;
                op.of(a.expr, b.expr)
            }
            _ => op.of(a.with(decimals), b.with(decimals)),
        };
        match expr {
            Expr::Number(number) if number.saturating_abs() > LARGEST => Err(TOO_LARGE.into()),
            Expr::Apply(_, both) if both.iter().all(Expr::is_number) => {
                Err("it divides by zero, or has a negative power; write 10^-3 as 1e-3".into())
            }
            expr => Ok(Self { expr, decimals, is_word: false }),
        }
    }
}

struct Reader<'a> {
    format: &'a mut Format,
    line: usize,
    rest: &'a [Token<'a>],
    /// The scope whose rows `index` counts.
    indexed: ScopeId,
}

impl<'a> Reader<'a> {
    fn on(
        format: &'a mut Format,
        line: usize,
        tokens: &'a [Token],
        read: impl FnOnce(&mut Self) -> Result<()>,
    ) -> std::result::Result<(), Mistake> {
        let named = tokens.iter().filter_map(|token| match token {
            Name(name) => Some(format.vars[format.var_named(name)?].scope),
            _ => None,
        });
        let indexed = named.max_by_key(|&scope| format.outwards(scope).count()).unwrap_or(ROOT);
        let mut reader = Self { format, line, rest: tokens, indexed };
        let result = read(&mut reader).and_then(|()| match reader.rest {
            [] => Ok(()),
            _ => Err("it goes on after its end; put each rule on a line of its own".into()),
        });
        result.map_err(|message| Mistake { line, message })
    }

    fn count(&mut self, count: &Count) -> Result<()> {
        let parent = self.format.scopes[count.scope].parent;
        self.indexed = parent;
        let rows = self.expression()?.integer()?;
        if !self.rest.is_empty() {
            return Err("a count is one expression, as in repeat n-1: or a[2*n]".into());
        }
        for id in rows.vars() {
            let var = &self.format.vars[id];
            let is_before = id < count.known || var.kind == Kind::Length;
            if !is_before || !self.format.outwards(parent).any(|scope| scope == var.scope) {
                let name = &var.name;
                return Err(format!("{name} is not known here; a count uses the items before it"));
            }
        }
        self.hint(count.scope, Expr::Number(0), AtMost, rows.clone());
        let index = self.format.scopes[count.scope].index;
        self.format.vars[index].range.low = 1;
        let index = Expr::Var(index);
        self.hint(count.scope, index, AtMost, Op::Max.of(rows.clone(), Expr::Number(1)));
        self.format.scopes[count.scope].rows = rows;
        Ok(())
    }

    /// `s in "a-z"`, `x, y in {1, 2}` or `decimals(x) <= 3`.
    fn kind(&mut self) -> Result<()> {
        if self.rest.starts_with(&[Name("decimals"), Sign("(")]) {
            return self.decimals();
        }
        let vars = self.several(Self::undeclared)?;
        self.expect(Name("in"), "write s in \"a-z\" or x in {1, 2}")?;
        if let [Quoted(text), rest @ ..] = self.rest {
            self.rest = rest;
            let letters = letters(text)?;
            for var in vars {
                let (name, scope) = (&self.format.vars[var].name, self.format.vars[var].scope);
                let length =
                    self.format.add_var(&format!("len({name})"), Kind::Length, scope, self.line);
                self.format.vars[length].branches = self.format.vars[var].branches.clone();
                self.format.vars[var].kind = Kind::Word { letters: letters.clone(), length };
            }
            return Ok(());
        }
        self.expect(Sign("{"), "write s in \"a-z\", x in {1, 2} or 1 <= x <= 9")?;
        let values = self.several(Self::expression)?;
        self.expect(Sign("}"), "a } is missing")?;
        let (are_words, mut among) = (values[0].is_word, Vec::new());
        for value in values {
            match value.expr {
                Expr::Number(number) if value.is_word == are_words && value.decimals == 0 => {
                    among.push(number);
                }
                _ => return Err("a set holds only whole numbers, or only quoted words".into()),
            }
        }
        among.sort();
        for var in vars {
            self.format.vars[var].among = Some(among.clone());
            self.format.vars[var].kind = if are_words { Kind::Keyword } else { Kind::Integer };
        }
        Ok(())
    }

    fn decimals(&mut self) -> Result<()> {
        let mut vars = Vec::new();
        while self.take(Name("decimals")) && self.take(Sign("(")) {
            vars.extend(self.several(Self::undeclared)?);
            self.expect(Sign(")"), "a ) is missing")?;
            self.take(Sign(","));
        }
        let [Sign(sign @ ("<=" | "==")), Number { units, decimals: 0 }] = *self.rest else {
            return Err("write decimals(x) <= 3".into());
        };
        if units > MAX_DECIMALS.into() {
            return Err(format!("a number may have at most {MAX_DECIMALS} decimals"));
        }
        for var in vars {
            let (decimals, has_all) = (units as u32, sign == "==");
            self.format.vars[var].kind = Kind::Real { decimals, has_all };
        }
        self.rest = &[];
        Ok(())
    }

    /// A name of which no rule has yet said what it is.
    fn undeclared(&mut self) -> Result<VarId> {
        let id = self.name()?;
        let var = &mut self.format.vars[id];
        if var.kind != Kind::Integer || var.among.is_some() {
            return Err(format!("line {} already says what {} is", var.line, var.name));
        }
        var.line = self.line;
        Ok(id)
    }

    fn rule(&mut self) -> Result<()> {
        match self.rest {
            [Name(name), Sign("("), rest @ ..] if PATTERNS.contains(name) => {
                self.rest = rest;
                self.pattern(name)?;
                self.expect(Sign(")"), "a ) is missing")
            }
            _ => self.comparisons(),
        }
    }

    fn comparisons(&mut self) -> Result<()> {
        let mut terms = vec![self.several(Self::expression)?];
        let mut signs = Vec::new();
        while let [Sign(sign), rest @ ..] = self.rest
            && COMPARISONS.contains(sign)
        {
            self.rest = rest;
            signs.push(*sign);
            terms.push(self.several(Self::expression)?);
        }
        if signs.is_empty() {
            return Err("it compares nothing; a rule is written as 1 <= n <= 100".into());
        }
        // `1 <= n, 1 <= m` would otherwise say that n <= m.
        let is_one_way = ['<', '>'].iter().any(|&way| signs.iter().all(|it| it.starts_with(way)));
        let mut listed = terms.iter().filter(|list| list.len() > 1).flatten();
        if listed.any(|value| signs.len() > 1 && (value.expr.is_number() || !is_one_way)) {
            return Err("put each rule on a line of its own, and no comma in a number".into());
        }
        if signs.windows(2).any(|pair| pair == ["!=", "!="]) {
            return Err("it is not clear which must differ; write a != b, c and b != c".into());
        }
        for (at, sign) in signs.iter().enumerate() {
            self.compare(&terms[at], sign, &terms[at + 1])?;
        }
        if !is_one_way {
            return Ok(());
        }
        let stated = self.format.conditions.len();
        let (last, loose) = (signs.len(), if signs[0].starts_with('<') { "<=" } else { ">=" });
        for at in 2..=last {
            if terms[0][0].expr.is_number() {
                self.compare(&terms[0], loose, &terms[at])?;
            }
            if terms[last][0].expr.is_number() {
                self.compare(&terms[last - at], loose, &terms[last])?;
            }
        }
        self.format.implied.extend(self.format.conditions.drain(stated..));
        Ok(())
    }

    fn compare(&mut self, lefts: &[Value], sign: &str, rights: &[Value]) -> Result<()> {
        for left in lefts {
            for right in rights {
                if !(left.is_word && right.is_word && matches!(sign, "==" | "!=")) {
                    left.clone().number().and(right.clone().number())?;
                }
                let decimals = left.decimals.max(right.decimals);
                let (left, right) = (left.clone().with(decimals), right.clone().with(decimals));
                match sign {
                    "<" => self.condition(left, Less, right),
                    "<=" => self.condition(left, AtMost, right),
                    ">" => self.condition(right, Less, left),
                    ">=" => self.condition(right, AtMost, left),
                    "==" => self.condition(left, Equal, right),
                    _ => self.condition(left, Unequal, right),
                }?;
            }
        }
        Ok(())
    }

    fn condition(&mut self, left: Expr, relation: Relation, right: Expr) -> Result<()> {
        if self.format.conditions.len() > MAX_CONDITIONS {
            return Err(format!("a format may make at most {MAX_CONDITIONS} comparisons"));
        }
        let vars = [left.vars(), right.vars()].concat();
        let (scope, line) = (self.innermost(&vars)?, self.line);
        let condition = Condition { left, relation, right, scope, vars, line, is_hint: false };
        self.format.conditions.push(condition);
        Ok(())
    }

    fn hint(&mut self, scope: ScopeId, left: Expr, relation: Relation, right: Expr) {
        let (vars, line) = ([left.vars(), right.vars()].concat(), self.line);
        let hint = Condition { left, relation, right, scope, vars, line, is_hint: true };
        self.format.conditions.push(hint);
    }

    /// The scope in whose rows all these variables have a value.
    fn innermost(&self, vars: &[VarId]) -> Result<ScopeId> {
        let format = &self.format;
        let vars = vars.iter().map(|&var| &format.vars[var]);
        let deepest = vars.clone().max_by_key(|var| format.outwards(var.scope).count());
        let Some(deepest) = deepest else { return Ok(ROOT) };
        for var in vars {
            if !format.outwards(deepest.scope).any(|scope| scope == var.scope) {
                let (a, b) = (&var.name, &deepest.name);
                return Err(format!(
                    "{a} and {b} are in lists of different lengths, so they cannot go item by \
                     item; make this a ? line"
                ));
            }
        }
        Ok(deepest.scope)
    }

    fn pattern(&mut self, name: &str) -> Result<()> {
        let mut vertices = None;
        if matches!(name, "tree" | "connected") {
            vertices = Some(self.expression()?.integer()?);
            self.expect(Sign(","), &format!("write {name}(n, u, v)"))?;
        }
        let vars = self.several(Self::name)?;
        let scope = self.format.vars[vars[0]].scope;
        if scope == ROOT || vars.iter().any(|&var| self.format.vars[var].scope != scope) {
            return Err(format!("{name} takes a list, or items of one repeat; for two, use !="));
        }
        let rows = self.format.scopes[scope].rows.clone();
        if name != "distinct" {
            for &var in &vars {
                self.value_of(var).number()?;
            }
        }
        let kind = match (name, &vars[..], vertices) {
            ("distinct", ..) => PatternKind::Distinct,
            ("sorted", [_], _) => PatternKind::Rising(0),
            ("increasing", [_], _) => PatternKind::Rising(1),
            ("permutation", &[var], _) => {
                self.numbered(var, &rows)?;
                PatternKind::Distinct
            }
            ("simple", [u, v], _) if u != v => PatternKind::Simple,
            (_, &[u, v], Some(vertices)) if u != v => {
                if self.innermost(&[vertices.vars(), vec![u]].concat())? != scope
                    || self.innermost(&vertices.vars())? == scope
                {
                    return Err("the number of vertices must stand before the edges".into());
                }
                if [u, v].iter().any(|&end| self.format.vars[end].branches.is_some()) {
                    return Err(format!("{name} takes no items of an either; make this a ? line"));
                }
                self.numbered(u, &vertices).and_then(|()| self.numbered(v, &vertices))?;
                let (is_tree, least) = (name == "tree", vertices.clone().plus(-1));
                self.hint(scope, least, if is_tree { Equal } else { AtMost }, rows.clone());
                self.hint(scope, Expr::Number(1), AtMost, vertices.clone());
                PatternKind::Connected { vertices, is_tree }
            }
            ("simple", ..) => return Err("write simple(u, v)".into()),
            (.., Some(_)) => return Err(format!("write {name}(n, u, v)")),
            _ => return Err(format!("{name} takes one list")),
        };
        if let Some(most) = self.most_rows(&kind, &vars) {
            self.hint(scope, rows, AtMost, most);
        }
        self.format.scopes[scope].patterns.push(Pattern { kind, vars, line: self.line });
        Ok(())
    }

    /// `1 <= var <= last`
    fn numbered(&mut self, var: VarId, last: &Expr) -> Result<()> {
        let var = self.value_of(var).integer()?;
        self.condition(Expr::Number(1), AtMost, var.clone())?;
        self.condition(var, AtMost, last.clone())
    }

    /// How many rows can differ as a pattern asks.
    fn most_rows(&self, kind: &PatternKind, vars: &[VarId]) -> Option<Expr> {
        let choices = |&var: &VarId| match &self.format.vars[var] {
            super::Var { among: Some(among), .. } => Expr::Number(among.len() as i128),
            _ => Expr::Span(vec![var]),
        };
        match kind {
            PatternKind::Distinct | PatternKind::Rising(1) => {
                vars.iter().map(choices).reduce(|a, b| Op::Mul.of(a, b))
            }
            PatternKind::Simple => {
                let vertices = Expr::Span(vars.to_vec());
                Some(Op::Div.of(Op::Mul.of(vertices.clone().plus(-1), vertices), Expr::Number(2)))
            }
            _ => None,
        }
    }

    fn expression(&mut self) -> Result<Value> {
        self.chain(&[("+", Op::Add), ("-", Op::Sub)], Self::product)
    }

    fn product(&mut self) -> Result<Value> {
        self.chain(&[("*", Op::Mul), ("/", Op::Div), ("%", Op::Rem)], Self::power)
    }

    fn chain(
        &mut self,
        ops: &[(&'static str, Op)],
        part: fn(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        let mut value = part(self)?;
        while let Some(&(_, op)) = ops.iter().find(|(sign, _)| self.take(Sign(sign))) {
            value = value.apply(op, part(self)?)?;
        }
        Ok(value)
    }

    fn power(&mut self) -> Result<Value> {
        if self.take(Sign("-")) {
            return Value::whole(Expr::Number(0)).apply(Op::Sub, self.power()?);
        }
        let base = self.atom()?;
        if self.take(Sign("^")) { base.apply(Op::Pow, self.power()?) } else { Ok(base) }
    }

    fn atom(&mut self) -> Result<Value> {
        let (value, rest) = match self.rest {
            [Name(function), Sign("("), rest @ ..] => {
                self.rest = rest;
                let value = self.call(function)?;
                return self.expect(Sign(")"), "a ) is missing").map(|()| value);
            }
            [Sign("("), rest @ ..] => {
                self.rest = rest;
                let value = self.expression()?;
                return self.expect(Sign(")"), "a ) is missing").map(|()| value);
            }
            [Name("index"), ..] if self.indexed == ROOT => {
                return Err(
                    "index is an item's place in a list or a repeat, and none is here".into()
                );
            }
            [Name("index"), rest @ ..] => {
                (Value::whole(Expr::Var(self.format.scopes[self.indexed].index)), rest)
            }
            [Number { units, decimals }, rest @ ..] => {
                (Value { expr: Expr::Number(*units), decimals: *decimals, is_word: false }, rest)
            }
            [Quoted(word), rest @ ..] => {
                if word.is_empty() || word.contains(char::is_whitespace) {
                    return Err("a quoted word cannot be empty, or hold a space".into());
                }
                let expr = Expr::Number(self.format.words.add(word.as_bytes()));
                (Value { expr, decimals: 0, is_word: true }, rest)
            }
            _ => return self.name().map(|var| self.value_of(var)),
        };
        self.rest = rest;
        Ok(value)
    }

    fn call(&mut self, function: &str) -> Result<Value> {
        match function {
            "len" => {
                let var = self.name()?;
                let var = &self.format.vars[var];
                match var.kind {
                    Kind::Word { length, .. } => Ok(Value::whole(Expr::Var(length))),
                    _ => {
                        Err(format!("len takes a word; add a rule such as {} in \"a-z\"", var.name))
                    }
                }
            }
            "abs" => self.expression()?.apply(Op::Distance, Value::whole(Expr::Number(0))),
            "min" | "max" => {
                let op = if function == "min" { Op::Min } else { Op::Max };
                let mut value = self.expression()?;
                self.expect(Sign(","), "min and max take two values; a <= 9 bounds all of a list")?;
                for other in self.several(Self::expression)? {
                    value = value.apply(op, other)?;
                }
                Ok(value)
            }
            "sum" | "total" => self.sum(function),
            "decimals" => Err("write decimals(x) <= 3 on a line of its own".into()),
            _ if PATTERNS.contains(&function) => Err(format!("{function} is a rule by itself")),
            _ => {
                let all = FUNCTIONS.into_iter().chain(PATTERNS);
                let advice = nearest(function, all).unwrap_or("; make this a ? line".into());
                Err(format!("there is no {function}(){advice}"))
            }
        }
    }

    /// A `total` is a sum of sums, up to the root.
    fn sum(&mut self, function: &str) -> Result<Value> {
        let value = self.expression()?.number()?;
        let vars = value.expr.vars();
        if vars.iter().any(|&var| matches!(self.format.vars[var].kind, Kind::Sum(_))) {
            return Err("a sum cannot hold another; total(a) adds up the whole input".into());
        }
        let mut scope = self.innermost(&vars)?;
        if scope == ROOT && function == "sum" {
            return Err("sum takes a list, or an item of a repeat".into());
        }
        let mut term = match value.expr {
            Expr::Var(var) if self.format.vars[var].kind != Kind::Index => var,
            ref expr => {
                let term = self.format.add_var("…", Kind::Term(expr.clone()), scope, self.line);
                self.condition(Expr::Var(term), Equal, expr.clone())?;
                term
            }
        };
        let name = format!("{function}({})", self.format.vars[term].name);
        while scope != ROOT {
            term = self.sum_of(term, &name);
            scope = if function == "sum" { ROOT } else { self.format.scopes[scope].parent };
        }
        Ok(Value { expr: Expr::Var(term), ..value })
    }

    fn sum_of(&mut self, term: VarId, name: &str) -> VarId {
        if let Some(known) = self.format.vars.iter().position(|var| var.kind == Kind::Sum(term)) {
            return known;
        }
        let scope = self.format.vars[term].scope;
        let (parent, rows) = (self.format.scopes[scope].parent, &self.format.scopes[scope].rows);
        let all = Op::Mul.of(rows.clone(), Expr::AnyOf(term));
        let others = Op::Mul.of(rows.clone().plus(-1), Expr::AnyOf(term));
        let sum = self.format.add_var(name, Kind::Sum(term), parent, self.line);
        self.hint(scope, Expr::Var(sum), Equal, all);
        self.hint(scope, Expr::Var(term), Equal, Op::Sub.of(Expr::Var(sum), others));
        sum
    }

    fn value_of(&self, var: VarId) -> Value {
        let value = Value::whole(Expr::Var(var));
        match self.format.vars[var].kind {
            Kind::Real { decimals, .. } => Value { decimals, ..value },
            Kind::Word { .. } | Kind::Keyword => Value { is_word: true, ..value },
            _ => value,
        }
    }

    fn name(&mut self) -> Result<VarId> {
        let [Name(name), rest @ ..] = self.rest else {
            return Err("a name or a number is missing".into());
        };
        self.rest = rest;
        if rest.first() == Some(&Sign("[")) {
            return Err(format!("write {name} with no [ ]: a rule holds for each of its items"));
        }
        self.format.var_named(name).ok_or_else(|| {
            let written = self.format.vars.iter().filter(|var| var.is_written());
            let names: Vec<_> = written.map(|var| var.name.as_str()).collect();
            let bare = name.strip_suffix("_i").unwrap_or(name);
            let meant = names.iter().find(|known| known.eq_ignore_ascii_case(bare));
            let advice = match meant {
                Some(meant) => format!("; did you mean {meant}?"),
                None if name.len() < 3 => String::new(),
                None => nearest(name, names.clone()).unwrap_or_default(),
            };
            format!("no line of the input has {name} (they have {}){advice}", names.join(", "))
        })
    }

    /// One or more, with commas between them.
    fn several<T>(&mut self, one: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut all = vec![one(self)?];
        while self.take(Sign(",")) {
            all.push(one(self)?);
        }
        Ok(all)
    }

    fn take(&mut self, token: Token) -> bool {
        let is_next = self.rest.first() == Some(&token);
        self.rest = &self.rest[usize::from(is_next)..];
        is_next
    }

    fn expect(&mut self, token: Token, otherwise: &str) -> Result<()> {
        if self.take(token) { Ok(()) } else { Err(otherwise.into()) }
    }
}

/// The characters of `a-z#.`, in that order. A hyphen is a range only between two letters or two
/// digits, so `+-*` is three signs; `!-~` is all that can be printed.
fn letters(text: &str) -> Result<Vec<u8>> {
    if text.is_empty() || !text.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err("a word's characters are ASCII, with no space, as in \"a-z0-9\"".into());
    }
    let is_range = |first: u8, last: u8| {
        let kinds = [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit];
        kinds.iter().any(|is| is(&first) && is(&last)) || (first, last) == (b'!', b'~')
    };
    let (mut letters, mut rest) = (Vec::new(), text.as_bytes());
    loop {
        let (first, last, after) = match *rest {
            [first, b'-', last, ref after @ ..] if is_range(first, last) => (first, last, after),
            [only, ref after @ ..] => (only, only, after),
            [] => return Ok(letters),
        };
        if first > last {
            return Err(format!("write {}-{}", char::from(last), char::from(first)));
        }
        let new: Vec<_> = (first..=last).filter(|letter| !letters.contains(letter)).collect();
        letters.extend(new);
        rest = after;
    }
}
