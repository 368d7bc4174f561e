use foldhash::HashMap;

/// A graph on named nodes, as it was given: edges may repeat, and the user decides whether they are directed.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct EdgeList {
    /// Node ids, each once.
    pub nodes: Vec<String>,
    /// Source and target, as positions in `nodes`.
    pub edges: Vec<(u32, u32)>,
    /// A confidence in [0, 1] for each edge, if the source has them.
    pub scores: Option<Vec<f64>>,
}

impl EdgeList {
    /// Collects named pairs, numbering the nodes as they first appear.
    pub fn from_pairs<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut nodes = Vec::new();
        let mut numbers = HashMap::default();
        let mut number = |name: &'a str| {
            *numbers.entry(name).or_insert_with(|| {
                nodes.push(name.to_owned());
                (nodes.len() - 1) as u32
            })
        };
        let edges = pairs.into_iter().map(|(source, target)| (number(source), number(target))).collect();
        Self { nodes, edges, scores: None }
    }
}

/// A pathway or other named set of genes.
#[derive(Debug, Clone, PartialEq)]
pub struct GeneSet {
    /// The id that results use, such as `WP179`.
    pub id: String,
    /// A description for people; may be empty.
    pub name: String,
    /// Gene ids, each once.
    pub members: Vec<String>,
}

impl GeneSet {
    /// Its name, or else its id.
    pub fn title(&self) -> &str {
        if self.name.is_empty() { &self.id } else { &self.name }
    }
}
