//! Which way an edge runs, by the relation of a SIF row or the arrow of Reactome's functional interactions.

/// What a row says of its two ends.
#[derive(Clone, Copy, PartialEq)]
pub enum Sense {
    Forward,
    Backward,
    Both,
    /// An end is a small molecule.
    Chemical,
}

impl Sense {
    /// Any relation but the symmetric and the chemical ones of Pathway Commons runs from left to right.
    pub fn of_relation(relation: &str) -> Self {
        let is = |names: &[&str]| names.iter().any(|name| relation.eq_ignore_ascii_case(name));
        if is(&["in-complex-with", "interacts-with", "neighbor-of"]) {
            Self::Both
        } else if is(&[
            "chemical-affects",
            "consumption-controlled-by",
            "controls-production-of",
            "controls-transport-of-chemical",
            "reacts-with",
            "used-to-produce",
        ]) {
            Self::Chemical
        } else {
            Self::of_arrow(relation).unwrap_or(Self::Forward)
        }
    }

    /// `->` and `-|` run forward, `<-` and `|-` backward; a mark at both ends or at none means both ways.
    pub fn of_arrow(arrow: &str) -> Option<Self> {
        match arrow.split_once('-')? {
            ("", ">" | "|") => Some(Self::Forward),
            ("<" | "|", "") => Some(Self::Backward),
            ("", "") | ("<" | "|", ">" | "|") => Some(Self::Both),
            _ => None,
        }
    }

    /// The edges between two ends, each as the positions of its source and target among them.
    pub fn edges(self, ends: [&str; 2]) -> &'static [[usize; 2]] {
        match self {
            _ if ends.iter().any(|id| id.starts_with("CHEBI:")) => &[],
            Self::Forward => &[[0, 1]],
            Self::Backward => &[[1, 0]],
            Self::Both => &[[0, 1], [1, 0]],
            Self::Chemical => &[],
        }
    }
}

/// How many rows gave no edge, one, and two.
#[derive(Default, Clone, Copy)]
pub struct Tally(pub [usize; 3]);

impl Tally {
    pub fn note(self, layout: &str) -> String {
        let [chemical, directed, mutual] = self.0;
        let left_out =
            if chemical > 0 { format!("; {chemical} with chemicals are left out") } else { String::new() };
        format!("{layout}: {directed} links have a direction, and {mutual} run both ways{left_out}")
    }
}

/// Whether a cell is a well-known kind of edge.
pub fn is_relation(cell: &str) -> bool {
    let starts = ["interact", "controls", "catalysis", "activat", "inhibit", "binds", "relation"];
    matches!(cell, "pp" | "pd" | "pr" | "gl" | "+")
        || Sense::of_arrow(cell).is_some()
        || Sense::of_relation(cell) != Sense::Forward
        || starts.iter().any(|start| cell.starts_with(start))
}
