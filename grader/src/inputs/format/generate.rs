//! Fills an input's tables. Each value is the nearest to its wish that the rules leave.
//!
//! A row's counts are chosen first, then its other values, then the tables inside it. A permutation,
//! a tree or a sum is built, and not waited for. At a dead end the value is chosen again, then the
//! row, and at last the whole input.

use std::collections::HashSet;

use super::plans::Plan;
use super::ranges::{Expr, Op, Range, Ranges, Stuck};
use super::shapes::{Random, Shape, Size, Spelling, Theme};
use super::shrink::Model;
use super::{
    ABSENT, Condition, Format, Input, Kind, Mistake, PatternKind, ROOT, Relation, ScopeId, Table,
    VarId, Words, check, text,
};

/// An input of more numbers is not made. Eight letters count as one.
const MAX_ITEMS: i128 = 20_000_000;
const TRIES_OF_AN_INPUT: u64 = 40;
const TRIES_OF_A_ROW: usize = 40;
const TRIES_OF_A_VALUE: i128 = 130;
/// How many tries may fail in all, besides a few for each row that is made.
const EFFORT: usize = 10_000;
const EFFORT_OF_A_ROW: usize = 3;
const MAX_SEEN: usize = 8;

pub enum Failure {
    Stuck(Stuck),
    /// Because of the count on this line.
    TooLarge(usize),
}

impl From<Stuck> for Failure {
    fn from(stuck: Stuck) -> Self {
        Self::Stuck(stuck)
    }
}

impl Format {
    /// Input number `k`. It is valid, and the same on every machine.
    pub fn generate(&self, k: u64) -> Result<Vec<u8>, Mistake> {
        let mut line = 1;
        for attempt in 0..TRIES_OF_AN_INPUT {
            // Where the rules do not allow what was meant, another theme will do, and then each size
            // from the largest down.
            let theme = if attempt < 2 { Theme::of(k) } else { Theme::Chance };
            let size = Size::of(if attempt < 6 { k } else { Size::FIRST_ROUND - attempt });
            let mut maker =
                Maker::new(self, theme, k.wrapping_mul(TRIES_OF_AN_INPUT).wrapping_add(attempt));
            maker.effort /= 1 + attempt as usize;
            line = match maker.table(ROOT, size, None) {
                Ok(root) => {
                    let mut input = Input { root, words: maker.words };
                    if check::check(self, &mut input, true).is_ok() {
                        return Ok(text::print(self, &input));
                    }
                    // Only a pattern can be broken without the maker noticing.
                    let mut patterns = self.scopes.iter().flat_map(|scope| &scope.patterns);
                    patterns.next().map_or(line, |pattern| pattern.line)
                }
                Err(Failure::Stuck(Stuck(line)) | Failure::TooLarge(line)) => line,
            };
        }
        Err(self.unmet(line))
    }

    /// Makes the first row of each table of the largest input, and takes the others to be alike.
    pub(super) fn ensure_size(&self) -> Result<(), Mistake> {
        let mut maker = Maker { is_probe: true, ..Maker::new(self, Theme::MostTests, 0) };
        let Err(Failure::TooLarge(line)) = maker.table(ROOT, Size::of(Size::LARGEST.start), None)
        else {
            return Ok(());
        };
        let message = format!(
            "an input could have over {} million items, which is more than is made; lower a \
             bound, or limit a sum over the tests, as in total(n) <= 2e5",
            MAX_ITEMS / 1_000_000
        );
        Err(Mistake { line, message })
    }
}

pub struct Maker<'a> {
    pub format: &'a Format,
    pub ranges: Ranges<'a>,
    pub words: Words,
    pub theme: Theme,
    pub random: Random,
    /// Values that the input has so far, for later ones to echo.
    seen: Vec<i128>,
    items: i128,
    /// How many rows like the one being filled there are, if all tables are like these.
    alike: i128,
    /// How many more tries may fail.
    effort: usize,
    /// Whether it only estimates the largest input's size, by one row of each table.
    is_probe: bool,
}

/// One table, while it is filled.
struct Filling<'m> {
    scope: ScopeId,
    table: Table,
    size: Size,
    plans: Vec<Plan>,
    /// Each variable of which there is a sum, that sum's variable, and what it has come to.
    sums: Vec<(VarId, VarId, i128)>,
    /// A row may take this many times its even share of a sum.
    greed: i128,
    /// The digests of the values that must not come again.
    taken: HashSet<(usize, u64)>,
    model: Option<Model<'m>>,
}

impl<'a> Maker<'a> {
    pub fn new(format: &'a Format, theme: Theme, seed: u64) -> Self {
        Self {
            format,
            ranges: Ranges::new(format),
            words: format.words.clone(),
            theme,
            random: Random(seed),
            seen: Vec::new(),
            items: 0,
            alike: 1,
            effort: EFFORT,
            is_probe: false,
        }
    }

    pub fn table(
        &mut self,
        scope: ScopeId,
        size: Size,
        model: Option<Model>,
    ) -> Result<Table, Failure> {
        let own = &self.format.scopes[scope];
        let count = own.rows.range(&self.ranges.of);
        if !count.is_one() || count.low < 0 {
            return Err(Stuck(own.line).into());
        }
        self.spend(count.low.saturating_mul(own.vars.len().max(1) as i128), own.line)?;
        let rows = count.low as usize;
        if rows == 0 {
            return Ok(Table::default());
        }
        let size = size.inside(rows);
        let mut plans = self.plans(scope, rows, size);
        match model {
            Some(model) => model.plans(self, scope, rows, &mut plans),
            None if self.is_probe => {}
            None => {
                own.patterns.iter().for_each(|it| self.plan_pattern(it, rows, size, &mut plans))
            }
        }
        let sums = (0..self.format.vars.len()).filter_map(|sum| match self.format.vars[sum].kind {
            Kind::Sum(term) if self.format.vars[term].scope == scope => Some((term, sum, 0)),
            _ => None,
        });
        let greed = match self.theme {
            _ if model.is_some() => rows as i128,
            Theme::Chance => self.random.pick(&[1, 2, 2, rows as i128]),
            _ => 1,
        };
        let table = Table::empty(own, if self.is_probe { 1 } else { rows });
        let (sums, taken) = (sums.collect(), HashSet::new());
        let mut filling = Filling { scope, table, size, plans, sums, greed, taken, model };

        let alike_outside = self.alike;
        self.alike = self.alike.saturating_mul(count.low);
        self.ranges.is_entered[scope] = true;
        let filled = self.fill(&mut filling, rows);
        self.ranges.is_entered[scope] = false;
        self.alike = alike_outside;
        filled?;
        for (_, sum, so_far) in filling.sums.into_iter().filter(|_| !self.is_probe) {
            self.ranges.narrow(sum, Range::only(so_far), self.format.vars[sum].line)?;
        }
        Ok(filling.table)
    }

    fn fill(&mut self, filling: &mut Filling, rows: usize) -> Result<(), Failure> {
        let format = self.format;
        let own = &format.scopes[filling.scope];
        // A long list of free values is filled a column at a time, which is much quicker.
        let is_bare = own.children.is_empty() && own.patterns.is_empty() && filling.sums.is_empty();
        let is_free = is_bare && rows > MAX_SEEN && own.vars.iter().all(|&var| self.is_free(var));
        let careful = if is_free { MAX_SEEN } else { rows }.min(filling.table.rows);
        (0..careful).try_for_each(|row| self.row(filling, row, rows))?;
        for plan in &filling.plans {
            let (var, range) = (&format.vars[plan.var], self.ranges.of[plan.var]);
            let window = self.window(plan.var, filling.size);
            for row in careful..filling.table.rows {
                let wish = self.wish(plan.var, &plan.shape, window, (row, rows));
                filling.table.cells[own.cell(row, var)] = range.nearest_to(wish);
            }
        }
        Ok(())
    }

    /// Whether any value in its range will do in any row, so that no rule need be looked at.
    fn is_free(&self, id: VarId) -> bool {
        let var = &self.format.vars[id];
        let is_known = |side: &Expr| side.range(&self.ranges.of).is_one();
        let is_in_its_range = |&at: &usize| {
            let Condition { left, relation, right, .. } = &self.format.conditions[at];
            let is_alone = |side: &Expr, other| *side == Expr::Var(id) && is_known(other);
            *relation != Relation::Unequal && (is_alone(left, right) || is_alone(right, left))
        };
        var.is_plain_number()
            && var.branches.is_none()
            && var.conditions.iter().all(is_in_its_range)
    }

    #[inline]
    fn wish(&mut self, id: VarId, shape: &Shape, window: Range, place: (usize, usize)) -> i128 {
        let var = &self.format.vars[id];
        let echoed = if var.ideas.is_empty() || place.0 % 2 == 1 { &self.seen } else { &var.ideas };
        let wish = shape.wish(&mut self.random, window, place, echoed);
        match (shape, &var.among) {
            (Shape::Planned(_), _) => wish,
            (_, Some(among)) => among[window.nearest_to(wish) as usize],
            (_, None) => window.nearest_to(wish),
        }
    }

    fn spend(&mut self, items: i128, line: usize) -> Result<(), Failure> {
        let items = if self.is_probe { items.saturating_mul(self.alike) } else { items };
        self.items = self.items.saturating_add(items);
        if self.items > MAX_ITEMS { Err(Failure::TooLarge(line)) } else { Ok(()) }
    }

    fn row(&mut self, filling: &mut Filling, row: usize, rows: usize) -> Result<(), Failure> {
        let (mark, items) = (self.ranges.mark(), self.items);
        let mut tries = 0;
        loop {
            let filled = self.try_row(filling, row, rows, tries);
            self.ranges.undo(mark);
            tries += 1;
            match filled {
                Err(Failure::Stuck(_)) if tries < TRIES_OF_A_ROW && self.effort > 0 => {}
                Err(failure) => return Err(failure),
                Ok(()) => {
                    self.effort += EFFORT_OF_A_ROW;
                    return Ok(());
                }
            }
            // These shapes leave too few values, so the rest of the table has none.
            self.effort = self.effort.saturating_sub(1 + (self.items - items) as usize);
            self.items = items;
            filling.size.reach = filling.size.reach.saturating_mul(2).clamp(1, i128::MAX / 4);
            for plan in &mut filling.plans {
                let var = &self.format.vars[plan.var];
                if !matches!(plan.shape, Shape::Planned(_)) && (!var.is_size || tries > 2) {
                    plan.shape = Shape::Uniform;
                }
                if let Kind::Word { letters, .. } = &var.kind {
                    plan.spelling = Some(Spelling::any(letters));
                }
            }
        }
    }

    fn try_row(
        &mut self,
        filling: &mut Filling,
        row: usize,
        rows: usize,
        tries: usize,
    ) -> Result<(), Failure> {
        let format = self.format;
        let own = &format.scopes[filling.scope];
        if !format.vars[own.index].conditions.is_empty() || !own.children.is_empty() {
            self.ranges.narrow(own.index, Range::only(row as i128 + 1), own.line)?;
        }
        for plan in &filling.plans {
            if self.is_left_out(plan.var) {
                self.ranges.set_absent(plan.var);
                continue;
            }
            if plan.spelling.is_some() {
                self.spell(plan, row, filling.model.filter(|_| tries == 0))?;
                continue;
            }
            if plan.var == filling.plans[0].var {
                self.share_sums(filling, rows - row - 1)?;
            }
            self.keep_rising(filling, plan.var, row)?;
            let shape = if tries < 3 { &plan.shape } else { &Shape::Uniform };
            let wish = self.wish(plan.var, shape, self.window(plan.var, filling.size), (row, rows));
            self.choose(plan.var, wish)?;
        }
        let keys = self.new_keys(filling)?;
        for &child in &own.children {
            let inner = &format.scopes[child];
            let is_left_out = inner.branches.is_some() && self.is_left_out(inner.vars[0]);
            let model = filling.model.map(|model| model.child(child, rows, row));
            filling.table.children[own.child(row, inner)] = if is_left_out {
                Table::default()
            } else {
                self.table(child, filling.size, model)?
            };
        }
        filling.taken.extend(keys);
        for (term, _, so_far) in &mut filling.sums {
            *so_far = check::sum(&[*so_far, self.ranges.of[*term].low]);
        }
        for column in 0..own.vars.len() {
            filling.table.cells[row * own.vars.len() + column] =
                self.ranges.of[own.vars[column]].low;
        }
        Ok(())
    }

    #[inline]
    fn is_left_out(&self, var: VarId) -> bool {
        let Some(branches) = &self.format.vars[var].branches else { return false };
        let choice = self.ranges.of[branches.choice];
        choice.is_one() && !branches.lines.contains(&choice.low)
    }

    /// Narrows a row to what the rows before it, and so many later ones, leave of its sums.
    fn share_sums(&mut self, filling: &Filling, later: usize) -> Result<(), Stuck> {
        let later = later as i128;
        for &(term, sum, so_far) in &filling.sums {
            let (each, all) = (self.ranges.of[term], self.ranges.of[sum]);
            let left = |all: i128, each: i128| {
                all.saturating_sub(so_far).saturating_sub(later.saturating_mul(each))
            };
            let room = Range { low: left(all.low, each.high), high: left(all.high, each.low) };
            let line = self.format.vars[sum].line;
            self.ranges.narrow(term, room, line)?;
            let spare = room.high.saturating_sub(each.low) / (later + 1);
            let share = each.low.saturating_add(spare.saturating_mul(filling.greed));
            // A row may need more than its share.
            let _ = self.ranges.narrow(term, Range::up_to(share), line);
        }
        Ok(())
    }

    fn keep_rising(&mut self, filling: &Filling, id: VarId, row: usize) -> Result<(), Stuck> {
        let own = &self.format.scopes[filling.scope];
        for pattern in own.patterns.iter().filter(|pattern| pattern.vars[0] == id) {
            if let (PatternKind::Rising(step), 1..) = (&pattern.kind, row) {
                let var = &self.format.vars[id];
                let mut earlier = (0..row).rev().map(|row| filling.table.cells[own.cell(row, var)]);
                let before = earlier.find(|&cell| cell != ABSENT).unwrap_or(ABSENT);
                self.ranges.narrow(id, Range::from(before + step), pattern.line)?;
            }
        }
        Ok(())
    }

    /// Gives a variable the value that it wishes for, or else one near to that.
    fn choose(&mut self, id: VarId, wish: i128) -> Result<(), Stuck> {
        let (var, range) = (&self.format.vars[id], self.ranges.of[id]);
        let attempts = TRIES_OF_A_VALUE.min(range.len().saturating_add(1).saturating_mul(8));
        let mut attempt = 0;
        loop {
            // First the wish, then its neighbours, and then at random ever farther from it.
            let near = match (attempt, &var.among) {
                (0, among) if among.as_ref().is_none_or(|among| among.contains(&wish)) => wish,
                (_, Some(among)) => self.random.pick(among),
                (1, _) => wish + 1,
                (2, _) => wish - 1,
                (8, _) => range.low,
                _ => {
                    let distance = 1 << (attempt / 2);
                    let around = Range { low: wish - distance, high: wish + distance };
                    self.random.within(around)
                }
            };
            let value = match var.among {
                Some(_) => near,
                None if var.conditions.is_empty() => range.nearest_to(near),
                None => self.on_its_grid(id, range.nearest_to(near)),
            };
            let work = self.ranges.work;
            let narrowed = self.ranges.narrow(id, Range::only(value), var.line);
            // Rules that narrow each other by small steps are slow, even where they succeed.
            self.effort = self.effort.saturating_sub((self.ranges.work - work).saturating_sub(12));
            match narrowed {
                Ok(()) if self.effort == 0 => return Err(Stuck(var.line)),
                Ok(()) => {
                    if self.seen.len() < MAX_SEEN {
                        self.seen.push(value);
                    } else if var.is_size {
                        self.seen[self.effort % MAX_SEEN] = value;
                    }
                    return Ok(());
                }
                Err(stuck) if self.effort == 0 || attempt >= attempts => return Err(stuck),
                Err(_) => {
                    attempt += 1;
                    self.effort -= 1;
                }
            }
        }
    }

    /// Under `x % step == rest`, the nearest such value below, or else above.
    fn on_its_grid(&self, id: VarId, value: i128) -> i128 {
        let of = &self.ranges.of;
        for &at in &self.format.vars[id].conditions {
            let condition = &self.format.conditions[at];
            if let (Expr::Apply(Op::Rem, both), Relation::Equal) =
                (&condition.left, condition.relation)
                && both[0] == Expr::Var(id)
                && let (step, rest) = (both[1].range(of), condition.right.range(of))
                && step.is_one()
                && rest.is_one()
                && step.low > 0
            {
                let below = value - value.saturating_sub(rest.low).rem_euclid(step.low);
                return if below < of[id].low { below.saturating_add(step.low) } else { below };
            }
        }
        value
    }

    fn spell(&mut self, plan: &Plan, row: usize, model: Option<Model>) -> Result<(), Failure> {
        let var = &self.format.vars[plan.var];
        let (Kind::Word { letters, length }, Some(spelling)) = (&var.kind, &plan.spelling) else {
            return Ok(());
        };
        let length = self.ranges.of[*length].low;
        self.spend(length / 8, var.line)?;
        let word = match (model, &plan.shape) {
            _ if self.is_probe => return Ok(()),
            _ if self.ranges.of[plan.var].is_one() => return Ok(()),
            (Some(model), Shape::Planned(old)) if old[row] != ABSENT => {
                model.word(self.words.text(old[row]), length as usize)
            }
            _ => {
                let known = self.words.texts.len() as i128;
                let earlier = match &var.ideas[..] {
                    [_, ..] if self.random.one_in(2) => Some(self.random.pick(&var.ideas)),
                    _ => (known > 0).then(|| (known - 1 - self.random.below(3) as i128).max(0)),
                };
                let earlier = earlier.map_or(&[][..], |earlier| self.words.text(earlier));
                let mut earlier = earlier[..earlier.len().min(2 * length as usize + 20)].to_vec();
                earlier.retain(|letter| letters.contains(letter));
                spelling.word(&mut self.random, length as usize, &earlier)
            }
        };
        let word = Range::only(self.words.add(&word));
        Ok(self.ranges.narrow(plan.var, word, var.line)?)
    }

    /// For each pattern that forbids a repeat, a digest of this row's values. Fails on a repeat.
    fn new_keys(&self, filling: &Filling) -> Result<Vec<(usize, u64)>, Stuck> {
        let mut keys = Vec::new();
        for (at, pattern) in self.format.scopes[filling.scope].patterns.iter().enumerate() {
            if !matches!(pattern.kind, PatternKind::Distinct | PatternKind::Simple) {
                continue;
            }
            let mut values: Vec<_> =
                pattern.vars.iter().map(|&it| self.ranges.of[it].low).collect();
            if values.contains(&ABSENT) {
                continue;
            }
            let is_edge = pattern.kind == PatternKind::Simple;
            if is_edge {
                values.sort_unstable();
            }
            let mix = |digest: u64, value: &i128| {
                Random(digest ^ *value as u64).next() ^ (value >> 64) as u64
            };
            let key = (at, values.iter().fold(0, mix));
            if filling.taken.contains(&key) || is_edge && values[0] == values[1] {
                return Err(Stuck(pattern.line));
            }
            keys.push(key);
        }
        Ok(keys)
    }
}
