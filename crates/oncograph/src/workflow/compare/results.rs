//! The columns and sentences that edges, genes and pathways have in common.

use oncograph_core::data::Table;
use oncograph_core::patient::compare::Finding;
use oncograph_core::stats::{ascending, benjamini_hochberg};

use crate::words::{count, list, thousands};

const MAX_Q: f64 = 0.05;
const NAMED: usize = 3;

/// Findings with their q-values.
pub(super) struct Ranked {
    findings: Vec<Finding>,
    q: Vec<f64>,
    rewiring_q: Vec<f64>,
    order: Vec<usize>,
    rewiring_order: Vec<usize>,
}

impl Ranked {
    pub fn new(findings: Vec<Finding>) -> Self {
        let (p, rewiring): (Vec<f64>, Vec<f64>) =
            findings.iter().map(|own| (own.weight.p, own.rewiring.p)).unzip();
        let mut order = ascending(&p);
        order.extend((0..p.len()).filter(|&row| p[row].is_nan()));
        let (q, rewiring_q) = (benjamini_hochberg(&p), benjamini_hochberg(&rewiring));
        Self { findings, q, rewiring_q, order, rewiring_order: ascending(&rewiring) }
    }

    /// The findings' positions, from the smallest p of the weight.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        self.order.iter().copied()
    }

    pub fn rewired_among(&self, rows: &[usize]) -> usize {
        rows.iter().filter(|&&row| self.rewiring_q[row] <= MAX_Q).count()
    }

    pub fn with_tests(&self, table: Table, classes: &[String]) -> Table {
        let table = table
            .numbers("statistic", self.column(|own| own.weight.statistic))
            .numbers("p", self.column(|own| own.weight.p))
            .numbers("q", self.rows().map(|row| self.q[row]));
        self.by_class(table, "weight", classes, |own| &own.means)
            .numbers("rewiring_p", self.column(|own| own.rewiring.p))
            .numbers("rewiring_q", self.rows().map(|row| self.rewiring_q[row]))
    }

    pub fn with_edge_details(&self, table: Table, classes: &[String]) -> Table {
        let table = table.numbers("rewiring_statistic", self.column(|own| own.rewiring.statistic));
        self.by_class(table, "r", classes, |own| &own.correlations)
    }

    pub fn summary(&self, noun: &str, name: impl Fn(usize) -> String) -> String {
        let passing = |order: &[usize], q: &[f64]| {
            let found = order.partition_point(|&row| q[row] <= MAX_Q);
            match list(order[..found.min(NAMED)].iter().map(|&row| name(row)), NAMED) {
                _ if found == 0 => "none".to_owned(),
                first => format!("{} (led by {first})", thousands(found)),
            }
        };
        let rewired = match self.rewiring_order.len() {
            0 => "not tested".into(),
            _ => passing(&self.rewiring_order, &self.rewiring_q),
        };
        let all = count(self.findings.len(), noun);
        format!("  Of {all}, different in weight: {}; rewired: {rewired}.", passing(&self.order, &self.q))
    }

    fn column(&self, field: impl Fn(&Finding) -> f64) -> impl Iterator<Item = f64> {
        self.rows().map(move |row| field(&self.findings[row]))
    }

    fn by_class(
        &self,
        table: Table,
        prefix: &str,
        classes: &[String],
        field: fn(&Finding) -> &[f64],
    ) -> Table {
        classes.iter().enumerate().fold(table, |table, (class, name)| {
            let cells = self.column(|own| field(own).get(class).copied().unwrap_or(f64::NAN));
            table.numbers(&format!("{prefix}_{name}"), cells)
        })
    }
}
