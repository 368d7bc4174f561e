//! A drawn pathway to edges between genes.
//!
//! An arrow at a group is one at each member, and the members of a complex are linked both ways. One gene leads to
//! another if arrows join them directly or through compounds alone. Loops are dropped.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

/// Far above the 100,000 or so that the largest real pathways take.
const MAX_STEPS: usize = 10_000_000;

/// The parts of a pathway, by their ids in the file. An id that is none of them, such as a caption's, ends a path.
#[derive(Default)]
pub struct Drawing {
    pub genes: HashMap<String, Vec<String>>,
    /// Compounds, and the points where lines meet.
    pub passages: HashSet<String>,
    pub groups: HashMap<String, Vec<String>>,
    pub complexes: Vec<String>,
    arrows: HashMap<String, Vec<String>>,
}

impl Drawing {
    pub fn arrow(&mut self, from: &str, to: &str) {
        if !from.is_empty() && !to.is_empty() {
            self.arrows.entry(from.into()).or_default().push(to.into());
        }
    }

    pub fn members(&self) -> Vec<String> {
        self.genes.values().flatten().cloned().collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The distinct edges, or `None` if there are too many.
    pub fn edges(&self) -> Option<Vec<(&str, &str)>> {
        let mut budget = Budget(MAX_STEPS);
        let mut next: HashMap<&str, Vec<&str>> = HashMap::default();
        let arrows = self.arrows.iter().flat_map(|(from, ends)| ends.iter().map(move |to| (from, to)));
        for (from, to) in arrows.chain(self.complexes.iter().map(|complex| (complex, complex))) {
            let ends = self.parts(to, &mut budget)?;
            // Within a complex only genes are linked, so that a bound compound does not lead elsewhere.
            let is_linked = |part: &&str| from != to || self.genes.contains_key(*part);
            for start in self.parts(from, &mut budget)?.into_iter().filter(is_linked) {
                budget.spend(ends.len())?;
                next.entry(start).or_default().extend(ends.iter().copied().filter(is_linked));
            }
        }
        let mut edges = HashSet::default();
        for (start, sources) in &self.genes {
            let onward =
                |part: &str| next.get(part).filter(|_| part == start || self.passages.contains(part));
            let ends = reach(start, |part| onward(part).into_iter().flatten().copied(), &mut budget)?;
            // Genes that share a box are alternatives to each other.
            for targets in ends.into_iter().filter(|end| end != start).filter_map(|end| self.genes.get(end)) {
                budget.spend(sources.len() * targets.len())?;
                edges.extend(sources.iter().flat_map(|a| targets.iter().map(move |b| (a, b))));
            }
        }
        Some(edges.into_iter().filter(|(a, b)| a != b).map(|(a, b)| (&**a, &**b)).collect())
    }

    /// A part and, if it is a group, all that it holds.
    fn parts<'a>(&'a self, id: &'a str, budget: &mut Budget) -> Option<HashSet<&'a str>> {
        reach(id, |part| self.groups.get(part).into_iter().flatten().map(String::as_str), budget)
    }
}

struct Budget(usize);

impl Budget {
    fn spend(&mut self, steps: usize) -> Option<()> {
        self.0.checked_sub(steps).map(|left| self.0 = left)
    }
}

/// `start`, and all that `next` leads to from there.
fn reach<'a, Next: Iterator<Item = &'a str>>(
    start: &'a str,
    next: impl Fn(&'a str) -> Next,
    budget: &mut Budget,
) -> Option<HashSet<&'a str>> {
    let (mut seen, mut waiting) = (HashSet::default(), vec![start]);
    while let Some(part) = waiting.pop() {
        budget.spend(1)?;
        if seen.insert(part) {
            waiting.extend(next(part));
        }
    }
    Some(seen)
}

/// One pathway.
pub struct Diagram {
    pub format: &'static str,
    pub id: String,
    pub name: String,
    pub drawing: Drawing,
}
