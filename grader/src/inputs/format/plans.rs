//! What each variable of a table is to wish for: a shape by the input's theme or by chance, or a
//! value for each row where a pattern asks for a permutation, an order or a graph.

use std::collections::HashSet;

use super::generate::Maker;
use super::ranges::{Expr, Range};
use super::shapes::{self, Shape, Size, Spelling, Theme};
use super::{Kind, Pattern, PatternKind, ROOT, Relation, ScopeId, Var, VarId};

/// What one variable wishes for, in one table.
pub struct Plan {
    pub var: VarId,
    pub shape: Shape,
    pub spelling: Option<Spelling>,
}

impl Maker<'_> {
    /// In the order in which the values are chosen.
    pub fn plans(&mut self, scope: ScopeId, rows: usize, size: Size) -> Vec<Plan> {
        let format = self.format;
        let mut vars = format.scopes[scope].vars.clone();
        vars.retain(|&var| !matches!(format.vars[var].kind, Kind::Sum(_)));
        // Under `h*w <= 1e6` the size that comes first takes it all, so one theme turns them round.
        let turn = if self.theme == Theme::Rising { -1 } else { 1 };
        vars.sort_by_key(|&var| match format.vars[var].kind {
            Kind::Choice => (0, 0),
            Kind::Term(_) => (3, 0),
            Kind::Word { .. } => (4, 0),
            _ if format.vars[var].is_size => (1, turn * var as isize),
            _ => (2, 0),
        });
        let plan = |var: VarId| {
            let spelling = match &format.vars[var].kind {
                Kind::Word { letters, .. } => {
                    Some(Spelling::by_chance(&mut self.random, letters, self.theme))
                }
                _ => None,
            };
            Plan { var, shape: self.shape(var, rows, size), spelling }
        };
        vars.into_iter().map(plan).collect()
    }

    fn shape(&mut self, id: VarId, rows: usize, size: Size) -> Shape {
        let var = &self.format.vars[id];
        let is_innermost = self.format.scopes[var.scope].children.is_empty();
        let is_in_a_list = rows > 1 || var.scope != ROOT && is_innermost;
        let is_below_another = self.format.conditions.iter().any(|it| {
            let is_own = |other: VarId| self.format.vars[other].scope == var.scope;
            it.left == Expr::Var(id) && matches!(it.right, Expr::Var(other) if is_own(other))
        });
        match self.theme {
            Theme::Chance if var.is_size && size.is_largest() => match self.random.below(8) {
                0..4 => Shape::Greatest,
                4..6 => self.as_few_tests_as_fill(id),
                6 => Shape::AnyLength,
                _ => Shape::Uniform,
            },
            Theme::Chance if var.is_size && !size.is_small() && self.random.one_in(2) => {
                self.as_few_tests_as_fill(id)
            }
            Theme::Chance if var.is_size => self.random.pick(&[Shape::Greatest, Shape::Uniform]),
            Theme::Chance => {
                let window = self.window(id, size);
                Shape::by_chance(&mut self.random, window, rows)
            }
            Theme::MostTests if var.is_size => Shape::Greatest,
            _ if var.is_size => self.as_few_tests_as_fill(id),
            _ if var.kind == Kind::Choice => Shape::Uniform,
            Theme::Rising if is_below_another => Shape::Least,
            // Under `k <= n`, much that is quick for k = 1 and for k = n is slow between them.
            Theme::Random if is_below_another && !is_in_a_list => Shape::Middle,
            _ if !is_in_a_list => Shape::Greatest,
            Theme::Random | Theme::MostTests => Shape::Uniform,
            Theme::Greatest => Shape::Greatest,
            Theme::Rising => Shape::Rising,
        }
    }

    /// For a count of tests whose sizes have a total. Any other count is at its greatest, and so is
    /// one that bounds what its rows hold, as the n of `k <= n` in `repeat n: k b[k]`.
    fn as_few_tests_as_fill(&self, count: VarId) -> Shape {
        let format = self.format;
        let bounds_its_rows = format.conditions.iter().any(|it| {
            let is_inside = it.scope != format.vars[count].scope;
            is_inside && !it.is_hint && it.right.vars().contains(&count)
        });
        if bounds_its_rows {
            return Shape::Greatest;
        }
        let needed = format.vars.iter().enumerate().filter_map(|(sum, var)| {
            let Kind::Sum(term) = var.kind else { return None };
            let tests = &format.scopes[format.vars[term].scope];
            let counts_them = tests.rows.vars().contains(&count) && format.vars[term].is_size;
            counts_them.then(|| self.ranges.of[sum].high / self.ranges.of[term].high.max(1))
        });
        needed.min().map_or(Shape::Greatest, |needed| Shape::Few(vec![needed]))
    }

    /// The values that a variable may wish for; of a set, their places in it.
    #[inline]
    pub fn window(&self, id: VarId, size: Size) -> Range {
        let var = &self.format.vars[id];
        match &var.among {
            Some(among) => Range { low: 0, high: among.len() as i128 - 1 },
            None => size.window(self.ranges.of[id], var.is_size),
        }
    }

    pub fn plan_pattern(&mut self, pattern: &Pattern, rows: usize, size: Size, plans: &mut [Plan]) {
        let columns = match (&pattern.kind, &pattern.vars[..]) {
            (PatternKind::Simple | PatternKind::Connected { .. }, &[u, v]) => {
                self.edges(u, v, rows).to_vec()
            }
            (kind, &[var]) if self.format.vars[var].is_plain_number() => {
                let step = if let PatternKind::Rising(step) = kind { *step } else { 1 };
                let roomy =
                    Size { count: size.count + rows as i128, reach: size.reach + rows as i128 };
                let window = self.window(var, if step == 0 { size } else { roomy });
                let shape = plans.iter().find(|plan| plan.var == var).map(|plan| &plan.shape);
                let is_planned = matches!(shape, Some(Shape::Planned(_)));
                if is_planned && *kind == PatternKind::Distinct {
                    return;
                }
                let shape = shape.filter(|_| !is_planned).unwrap_or(&Shape::Uniform);
                let mut values = shape.ordered(&mut self.random, window, rows, step);
                match (kind, self.theme, self.random.below(6)) {
                    (PatternKind::Rising(_), ..)
                    | (_, Theme::Rising, _)
                    | (_, Theme::Chance, 0) => {}
                    (_, Theme::Greatest, _) | (_, Theme::Chance, 1) => values.reverse(),
                    _ => self.random.shuffle(&mut values),
                }
                vec![values]
            }
            _ => return,
        };
        for (var, values) in pattern.vars.iter().zip(columns) {
            let plan = plans.iter_mut().find(|plan| plan.var == *var);
            plan.expect("each variable of a scope has a plan").shape = Shape::Planned(values);
        }
    }

    /// A tree first, if the graph is to be connected. An edge comes twice only if no rule can mind.
    fn edges(&mut self, u: VarId, v: VarId, rows: usize) -> [Vec<i128>; 2] {
        let format = self.format;
        let (from, to) = (self.ranges.of[u], self.ranges.of[v]);
        let mut all = Range { low: from.low.min(to.low), high: from.high.max(to.high) };
        let mut edges: Vec<[i128; 2]> = Vec::new();
        let mut may_repeat = self.random.one_in(2);
        for pattern in &format.scopes[format.vars[u].scope].patterns {
            let PatternKind::Connected { vertices, .. } = &pattern.kind else {
                may_repeat = false;
                continue;
            };
            all = Range { low: 1, high: vertices.range(&self.ranges.of).low.min(rows as i128 + 1) };
            let tree = shapes::tree(&mut self.random, all.high.max(1) as usize, self.theme);
            edges = tree.into_iter().map(|edge| edge.map(|vertex| vertex as i128)).collect();
        }
        let sorted = |[a, b]: [i128; 2]| [a.min(b), a.max(b)];
        let pairs = all.len().saturating_mul(all.len() - 1) / 2;
        if edges.len() < rows {
            let mut used: HashSet<_> = edges.iter().copied().map(sorted).collect();
            while edges.len() < rows {
                let edge = [self.random.within(all), self.random.within(all)];
                let is_new = edge[0] != edge[1] && used.insert(sorted(edge));
                if is_new || may_repeat || used.len() as i128 >= pairs {
                    edges.push(edge);
                }
            }
            self.random.shuffle(&mut edges);
        }
        let comes_first = |a: VarId, b: VarId| {
            let mut orders = format.conditions.iter().filter(|it| it.relation != Relation::Unequal);
            orders.any(|it| it.left == Expr::Var(a) && it.right == Expr::Var(b))
        };
        let (rises, falls) = (comes_first(u, v), comes_first(v, u));
        for edge in &mut edges {
            if rises || falls {
                edge.sort();
            }
            if falls || !rises && self.theme != Theme::Rising && self.random.one_in(2) {
                edge.reverse();
            }
        }
        [0, 1].map(|end| edges.iter().map(|edge| edge[end]).collect())
    }
}

impl Var {
    pub fn is_plain_number(&self) -> bool {
        matches!(self.kind, Kind::Integer | Kind::Real { .. }) && self.among.is_none()
    }
}
