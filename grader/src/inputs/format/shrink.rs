//! Makes a failing input smaller within its format. It runs no program itself.
//!
//! A step changes some cells, such as n from 5 to 3, and then has the input made again with its old
//! values as wishes. So all that depends on the change follows it: each list of n loses two items
//! at one place, positions behind that place move up, a permutation and a tree stay what they are.

use super::generate::Maker;
use super::plans::Plan;
use super::shapes::{Shape, Size, Theme};
use super::{
    ABSENT, Components, Format, Input, Kind, PatternKind, ROOT, ScopeId, Table, VarId, text,
};
use crate::inputs::shrink::{OutOfWork, StillFails};

/// Steps that lead to no smaller input cost no run, but making them takes time all the same.
const MAX_BYTES_MADE: usize = 100 << 20;
const MAX_STEPS: usize = 20_000;

impl Format {
    /// The smallest valid input found that still fails. `None` if this one is not valid.
    pub fn shrink(&self, text: &[u8], still_fails: impl StillFails) -> Option<Vec<u8>> {
        let (input, text) = (self.read_valid(text).ok()?, text.to_owned());
        let mut shrinker = Shrinker { format: self, input, text, still_fails, bytes: 0, steps: 0 };
        // When the work is used up, the smallest input so far is the result.
        let (Ok(()) | Err(OutOfWork)) = shrinker.run();
        Some(shrinker.text)
    }
}

struct Shrinker<'a, F> {
    format: &'a Format,
    input: Input,
    text: Vec<u8>,
    still_fails: F,
    bytes: usize,
    steps: usize,
}

impl<F: StillFails> Shrinker<'_, F> {
    fn run(&mut self) -> Result<(), OutOfWork> {
        loop {
            let before = self.text.clone();
            for sizes in [true, false] {
                self.lower_all(ROOT, &[], sizes)?;
            }
            if self.text == before {
                return Ok(());
            }
        }
    }

    /// The table that these places in `children` lead to, if it is still there.
    fn table(&self, path: &[usize]) -> Option<&Table> {
        path.iter().try_fold(&self.input.root, |table, &place| table.children.get(place))
    }

    /// Lowers the sizes, or else the other numbers, of a table and of all inside it.
    fn lower_all(&mut self, scope: ScopeId, path: &[usize], sizes: bool) -> Result<(), OutOfWork> {
        let format = self.format;
        let own = &format.scopes[scope];
        for &id in &own.vars {
            let var = &format.vars[id];
            let is_number = matches!(var.kind, Kind::Integer | Kind::Real { .. } | Kind::Length);
            match (is_number, var.is_size, sizes) {
                (true, true, true) => self.lower_sizes(path, id)?,
                (true, false, false) => self.lower_numbers(path, id)?,
                _ => {}
            }
        }
        let mut place = 0;
        while self.table(path).is_some_and(|table| place < table.children.len()) {
            let child = own.children[place % own.children.len()];
            self.lower_all(child, &[path, &[place]].concat(), sizes)?;
            place += 1;
        }
        Ok(())
    }

    fn column(&self, path: &[usize], id: VarId) -> Vec<i128> {
        let var = &self.format.vars[id];
        self.table(path).map_or(Vec::new(), |it| self.format.scopes[var.scope].column(it, var))
    }

    /// Each count loses runs of its items, ever shorter ones, from the last run to the first.
    fn lower_sizes(&mut self, path: &[usize], id: VarId) -> Result<(), OutOfWork> {
        let least = self.format.vars[id].range.low;
        for (row, mut size) in self.column(path, id).into_iter().enumerate() {
            let mut run = size.saturating_sub(least);
            while run > 0 {
                let mut end = size;
                while end > 0 && size - run >= least {
                    let at = (end - run).max(0) as usize;
                    if self.accepts(path, id, &[row], size - run, at)? {
                        size -= run;
                    }
                    end -= run;
                }
                run /= 2;
            }
        }
        Ok(())
    }

    /// Many at once to the plainest value; then each by bisection, first together with its equals.
    fn lower_numbers(&mut self, path: &[usize], id: VarId) -> Result<(), OutOfWork> {
        let plainest = self.format.vars[id].range.nearest_to(0);
        let all: Vec<_> = (0..self.column(path, id).len()).collect();
        let mut length = all.len();
        while length > 1 {
            for rows in all.chunks(length) {
                self.accepts(path, id, rows, plainest, 0)?;
            }
            length /= 2;
        }
        for &row in &all {
            for with_equals in [true, false] {
                let column = self.column(path, id);
                let Some(mut value) = column.get(row).copied().filter(|&it| it != ABSENT) else {
                    break;
                };
                let is_moved =
                    |&other: &usize| other == row || with_equals && column[other] == value;
                let rows: Vec<_> = (0..column.len()).filter(is_moved).collect();
                let mut step = value - plainest;
                while step != 0 {
                    if (value - plainest).abs() >= step.abs()
                        && self.accepts(path, id, &rows, value - step, 0)?
                    {
                        value -= step;
                    } else {
                        step /= 2;
                    }
                }
                if rows.len() == 1 {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Tries a value in some rows. `at` is where the lists are cut that then have too many items.
    fn accepts(
        &mut self,
        path: &[usize],
        id: VarId,
        rows: &[usize],
        value: i128,
        at: usize,
    ) -> Result<bool, OutOfWork> {
        let format = self.format;
        let var = &format.vars[id];
        let Some(table) = self.table(path) else { return Ok(false) };
        let cells = rows.iter().map(|&row| format.scopes[var.scope].cell(row, var));
        let differs =
            |&cell: &usize| table.cells.get(cell).is_some_and(|&it| ![value, ABSENT].contains(&it));
        let cells: Vec<_> = cells.filter(differs).collect();
        let Some(&first) = cells.first() else { return Ok(false) };
        let lost = if var.is_size { table.cells[first] - value } else { 0 };
        self.bytes += self.text.len();
        self.steps += 1;
        if self.bytes > MAX_BYTES_MADE || self.steps > MAX_STEPS {
            return Err(OutOfWork);
        }

        let mut old = self.input.root.clone();
        let changed = path.iter().fold(&mut old, |table, &place| &mut table.children[place]);
        cells.into_iter().for_each(|cell| changed.cells[cell] = value);
        let mut maker = Maker::new(format, Theme::Chance, 0);
        maker.words = self.input.words.clone();
        let model = Model { format, table: &old, cut: Cut { at, lost, size: value } };
        let Ok(root) = maker.table(ROOT, Size::of(0), Some(model)) else { return Ok(false) };

        let text = text::print(format, &Input { root, words: maker.words });
        if (text.len(), &text) >= (self.text.len(), &self.text) {
            return Ok(false);
        }
        let Ok(input) = format.read_valid(&text) else { return Ok(false) };
        let fails = (self.still_fails)(&text)?;
        if fails {
            (self.input, self.text) = (input, text);
        }
        Ok(fails)
    }
}

/// A size has fallen by `lost` to `size`, and its lists lose the items from `at` on.
#[derive(Clone, Copy)]
struct Cut {
    at: usize,
    lost: i128,
    size: i128,
}

impl Cut {
    /// The old place of the item that is now in this place, of `new` where there were `old`.
    fn origin(self, place: usize, old: usize, new: usize) -> usize {
        if place < self.at.min(new) { place } else { place + old.saturating_sub(new) }
    }
}

/// A table of the input as it was, after which a new one is filled.
#[derive(Clone, Copy)]
pub struct Model<'a> {
    format: &'a Format,
    table: &'a Table,
    cut: Cut,
}

impl Model<'_> {
    /// Makes each variable wish for its old values.
    pub fn plans(self, maker: &Maker, scope: ScopeId, rows: usize, plans: &mut [Plan]) {
        let Self { format, table, cut } = self;
        let own = &format.scopes[scope];
        if rows > table.rows {
            return;
        }
        let kept: Vec<_> = (0..rows).map(|row| cut.origin(row, table.rows, rows)).collect();
        for plan in plans {
            let column = own.column(table, &format.vars[plan.var]);
            let mut values: Vec<_> = kept.iter().map(|&row| column[row]).collect();
            let range = maker.ranges.of[plan.var];
            let is_of = |kind: fn(&PatternKind) -> bool| {
                own.patterns.iter().find(|it| kind(&it.kind) && it.vars.contains(&plan.var))
            };
            if rows < table.rows
                && let Some(tree) =
                    is_of(|it| matches!(it, PatternKind::Connected { is_tree: true, .. }))
            {
                // A tree stays one if the edges that it loses are contracted.
                let names = self.contracted(scope, &tree.vars, &kept);
                values.iter_mut().for_each(|value| *value = names[*value as usize]);
            } else if range.len() == rows as i128
                && is_of(|it| *it == PatternKind::Distinct).is_some()
            {
                // A permutation stays one if each item becomes its rank.
                let mut sorted = values.clone();
                sorted.sort_unstable();
                let rank = |value: i128| sorted.partition_point(|&other| other < value) as i128;
                values.iter_mut().for_each(|value| *value = range.low + rank(*value));
            } else if cut.lost > 0 && range.high.abs_diff(cut.size) <= 1 && scope != ROOT {
                // It is a position in the list that was cut.
                for value in values.iter_mut().filter(|value| **value > cut.at as i128) {
                    *value = (*value - cut.lost).max(cut.at as i128);
                }
            }
            plan.shape = Shape::Planned(values);
        }
    }

    /// That of a table inside one of the `rows` new rows.
    pub fn child(self, scope: ScopeId, rows: usize, row: usize) -> Self {
        static NONE: Table =
            Table { rows: 0, cells: Vec::new(), lines: Vec::new(), children: Vec::new() };

        let own = &self.format.scopes[scope];
        let row = self.cut.origin(row, self.table.rows, rows);
        let table = self.table.children.get(self.format.scopes[own.parent].child(row, own));
        Self { table: table.unwrap_or(&NONE), ..self }
    }

    /// An old word, cut to this length.
    pub fn word(self, old: &[u8], length: usize) -> Vec<u8> {
        (0..length)
            .filter_map(|at| old.get(self.cut.origin(at, old.len(), length)))
            .copied()
            .collect()
    }

    /// Each vertex's new name, when the two ends of each edge that is not kept become one vertex.
    fn contracted(&self, scope: ScopeId, ends: &[VarId], kept: &[usize]) -> Vec<i128> {
        let own = &self.format.scopes[scope];
        let [from, to] = [0, 1].map(|end| own.column(self.table, &self.format.vars[ends[end]]));
        let vertices = self.table.rows + 1;
        let mut components = Components::new(vertices);
        for row in (0..self.table.rows).filter(|row| kept.binary_search(row).is_err()) {
            components.join(from[row] as usize, to[row] as usize);
        }
        let (mut names, mut count) = (vec![0], 0);
        for vertex in 1..=vertices {
            let leader = components.leader(vertex);
            count += i128::from(leader == vertex);
            names.push(if leader == vertex { count } else { names[leader] });
        }
        names
    }
}
