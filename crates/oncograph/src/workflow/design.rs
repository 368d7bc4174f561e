//! What `pathways` and `evaluate` start from: the gene-level layers, their patients, and the graph and pathways
//! matched to their features.

use oncograph_core::data::{EdgeList, GeneSet, Response, pick};
use oncograph_core::ensure;
use oncograph_core::kernel::panels::Panels;
use oncograph_core::kernel::walk::Direction;
use oncograph_core::pathway::{Knowledge, Links, Measures, Omics, OmicsLayer, WalkSettings};
use oncograph_core::prep::{Filter, fill_with_sample_medians};
use oncograph_io::gene_ids::GeneIndex;
use serde::{Deserialize, Serialize};

use super::gene_test::GeneTest;
#[cfg(feature = "cli")]
use crate::cli::choice;
use crate::cohort::{Layer, LayerKind, Selection, require_overlap};
use crate::words::{count, thousands};
use crate::{Cohort, Error, Result};

/// How genes are tested and the graph is walked.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Walk", about = None, long_about = None))]
pub struct WalkOptions {
    /// The test of each gene
    #[cfg_attr(feature = "cli", arg(long, default_value = "auto", ignore_case = true))]
    pub test: GeneTest,
    /// Where a gene's copies in different layers are linked
    #[cfg_attr(feature = "cli", arg(long, default_value = "all", value_parser = choice::<Links>(&["all", "anti", "none"])))]
    pub links: Links,
    /// Against the arrows with a ground node, as the authors' program walks, or as their text says
    #[cfg_attr(feature = "cli", arg(long, default_value = "upstream", value_parser = choice::<Direction>(&["upstream", "literal"])))]
    pub walk: Direction,
    /// The chance that a step goes back to the start weights
    #[cfg_attr(feature = "cli", arg(long, value_name = "X", default_value_t = Self::default().restart))]
    pub restart: f64,
    /// Fill a missing value with the patient's own median, as Kim et al. do, not the feature's
    #[cfg_attr(feature = "cli", arg(long))]
    pub patient_median: bool,
}

impl Default for WalkOptions {
    fn default() -> Self {
        let WalkSettings { links, direction, restart } = WalkSettings::default();
        Self { test: GeneTest::Auto, links, walk: direction, restart, patient_median: false }
    }
}

/// A pathway analysis, checked and ready to compute.
pub(super) struct Design<'a> {
    pub cohort: &'a Cohort,
    pub layers: Vec<DesignLayer<'a>>,
    pub selection: Selection,
    pub response: Option<Response>,
    /// The pathways that have a measured gene in the graph.
    pub pathways: Vec<GeneSet>,
    pub settings: WalkSettings,
    knowledge: Knowledge,
    test: GeneTest,
    patient_median: bool,
}

pub(super) struct DesignLayer<'a> {
    pub layer: &'a Layer,
    pub features: Vec<String>,
    pub feature_of_gene: Vec<Option<usize>>,
}

impl<'a> Design<'a> {
    /// Takes the patients who have every gene-level layer, the outcome if there is one, and the clinical columns
    /// in `required`. Unless `walks`, neither graph nor pathways are needed.
    pub fn new(cohort: &'a Cohort, options: &WalkOptions, walks: bool, required: &[String]) -> Result<Self> {
        let gene_level = cohort.layers.iter().filter(|layer| layer.kind != LayerKind::Mirna);
        let mut layers: Vec<_> = gene_level
            .map(|layer| DesignLayer { layer, features: layer.features(), feature_of_gene: Vec::new() })
            .collect();
        ensure!(
            !layers.is_empty(),
            "this needs a layer of genes; give --counts, --expression, --methylation, --cnv or --layer"
        );
        let (knowledge, pathways) =
            if walks { match_knowledge(cohort, &mut layers)? } else { Default::default() };

        let mut selection = cohort.patients(&layers.iter().map(|own| own.layer).collect::<Vec<_>>())?;
        for column in required {
            cohort.require_column(column, &mut selection)?;
        }
        let response = cohort.study.has_outcome().then(|| cohort.response(&mut selection)).transpose()?;
        ensure!(
            selection.used.len() >= 4,
            "{} are too few; at least 4 are needed",
            count(selection.used.len(), "patient")
        );
        for own in &layers {
            require_usable_feature(own.layer, &selection)?;
        }
        options.test.check(response.as_ref(), cohort)?;
        let settings =
            WalkSettings { links: options.links, direction: options.walk, restart: options.restart };
        let design = Self {
            cohort,
            layers,
            selection,
            response,
            pathways,
            settings,
            knowledge,
            test: options.test,
            patient_median: options.patient_median,
        };
        settings.check(&design.measures())?;
        Ok(design)
    }

    pub fn measures(&self) -> Vec<Measures> {
        let measures = |own: &DesignLayer| match own.layer.kind {
            LayerKind::Expression => Measures::Expression,
            LayerKind::Methylation => Measures::Methylation,
            _ => Measures::Other,
        };
        self.layers.iter().map(measures).collect()
    }

    /// The ids of the samples.
    pub fn samples(&self) -> Vec<String> {
        self.cohort.ids(&self.selection.used)
    }

    /// Copies the values into the layout of the kernels.
    pub fn omics(&self) -> Omics {
        let layer = |(own, measures): (&DesignLayer, Measures)| {
            let (layer, columns) = (own.layer, own.layer.columns(&self.selection.used));
            let values = if self.patient_median {
                let mut filled = layer.values.select(&layer.rows, &columns);
                fill_with_sample_medians(&mut filled);
                Panels::new(
                    &filled.values().chunks(columns.len()).collect::<Vec<_>>(),
                    &(0..columns.len()).collect::<Vec<_>>(),
                )
            } else {
                Panels::new(
                    &layer.rows.iter().map(|&row| layer.values.row(row)).collect::<Vec<_>>(),
                    &columns,
                )
            };
            OmicsLayer {
                values,
                filter: layer.filter(Filter::FOR_TESTS),
                measures,
                feature_of_gene: own.feature_of_gene.clone(),
            }
        };
        let mut omics =
            Omics::new(self.layers.iter().zip(self.measures()).map(layer).collect(), self.knowledge.clone());
        omics.counts = self.layers.iter().enumerate().find_map(|(position, DesignLayer { layer, .. })| {
            let (test, factors) =
                (self.test.resolve(self.response.as_ref()?, layer), layer.count_factors.as_ref()?);
            (test == GeneTest::Deseq2)
                .then(|| (position, pick(factors, &layer.columns(&self.selection.used))))
        });
        omics
    }

    /// A pathway as people know it: `Cell cycle (WP179)`.
    pub fn title(&self, pathway: usize) -> String {
        let GeneSet { id, name, .. } = &self.pathways[pathway];
        if name.is_empty() || name == id || name.starts_with("http") || name.eq_ignore_ascii_case("na") {
            id.clone()
        } else {
            format!("{name} ({id})")
        }
    }
}

/// Refuses a layer of which the filter would leave nothing.
fn require_usable_feature(layer: &Layer, selection: &Selection) -> Result<()> {
    let (filter, columns) = (layer.filter(Filter::FOR_TESTS), layer.columns(&selection.used));
    let is_usable = |&row: &usize| {
        filter.apply(&layer.values.select(&[row], &columns), &Vec::from_iter(0..columns.len()))[0].is_none()
    };
    if layer.rows.iter().any(is_usable) {
        return Ok(());
    }
    let patients = count(columns.len(), "patient");
    let problem = format!("every feature is constant, or zero or missing in over half of the {patients}");
    Err(Error::input(&layer.path, problem, "check the values, or leave this layer out"))
}

/// Numbers the graph's genes, and finds them in each layer and pathway. An extra layer that is not of genes leaves.
fn match_knowledge(cohort: &Cohort, layers: &mut Vec<DesignLayer>) -> Result<(Knowledge, Vec<GeneSet>)> {
    let ((graph, graph_name), (sets, sets_name)) = (cohort.graph()?, cohort.pathways()?);
    let (genes, edges) = in_order(&graph);
    let mut matched = Vec::new();
    for mut own in std::mem::take(layers) {
        own.feature_of_gene = GeneIndex::new(&own.features).find_all(&genes);
        let (name, file) = (&own.layer.name, own.layer.path.display().to_string());
        match require_overlap(&own.feature_of_gene, (&file, &own.features), (&graph_name, &genes)) {
            Err(_) if own.layer.kind == LayerKind::Other && !matched.is_empty() => {
                cohort.note(format!(
                    "{name}: left out of the walk, since its features are not genes of {graph_name}"
                ));
            }
            overlap => {
                overlap?;
                let found = thousands(own.feature_of_gene.iter().flatten().count());
                cohort.note(format!(
                    "{name}: measures {found} of the {} of {graph_name}",
                    count(genes.len(), "gene")
                ));
                matched.push(own);
            }
        }
    }
    *layers = matched;

    let mut members: Vec<String> = sets.iter().flat_map(|set| set.members.iter().cloned()).collect();
    members.sort_unstable();
    members.dedup();
    let index = GeneIndex::new(&genes);
    let found: Vec<Option<usize>> = members.iter().map(|member| index.find(member)).collect();
    require_overlap(&found, (&sets_name, &members), (&graph_name, &genes))?;
    let in_graph = |set: GeneSet| {
        let mut own: Vec<u32> = set
            .members
            .iter()
            .filter_map(|member| Some(found[members.binary_search(member).ok()?]? as u32))
            .collect();
        own.sort_unstable();
        own.dedup();
        let is_measured =
            |&gene: &u32| layers.iter().any(|layer| layer.feature_of_gene[gene as usize].is_some());
        own.iter().any(is_measured).then_some((own, set))
    };
    let all = sets.len();
    let (pathways, sets): (Vec<_>, Vec<_>) = sets.into_iter().filter_map(in_graph).unzip();
    ensure!(
        !sets.is_empty(),
        "no pathway of {sets_name} has a gene that is both measured and in {graph_name}; give other --pathways"
    );
    cohort.note(format!(
        "{sets_name}: {} of {} have a measured gene in the graph",
        thousands(sets.len()),
        count(all, "pathway")
    ));
    Ok((Knowledge { genes: genes.len(), edges, pathways }, sets))
}

/// The genes and the distinct edges in an order that does not depend on the file's.
fn in_order(graph: &EdgeList) -> (Vec<String>, Vec<(u32, u32)>) {
    let mut order: Vec<usize> = (0..graph.nodes.len()).collect();
    order.sort_by_key(|&node| &graph.nodes[node]);
    let mut rank = vec![0; order.len()];
    order.iter().zip(0..).for_each(|(&node, position)| rank[node] = position);
    let mut edges: Vec<(u32, u32)> =
        graph.edges.iter().map(|&(from, to)| (rank[from as usize], rank[to as usize])).collect();
    edges.sort_unstable();
    edges.dedup();
    (pick(&graph.nodes, &order), edges)
}
