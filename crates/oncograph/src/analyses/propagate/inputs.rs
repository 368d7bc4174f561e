//! A cohort's layers and knowledge, with one number for each gene.

use oncograph_core::data::pick;
use oncograph_core::kernel::diffusion::Link;
use oncograph_core::patient::propagation::{self, Omics};
use oncograph_core::prep::Filter;
use oncograph_core::{Result, ensure};
use oncograph_io::gene_ids::GeneIndex;
use oncograph_results::statements::Source;

use crate::cohort::{Cohort, Layer, require_overlap};
use crate::study::LayerKind;

/// The least score of the built-in interactions, which stands in wherever scores are not given.
const UNSCORED_INTERACTION: f64 = 0.8;

/// What propagation learns from.
pub(crate) struct NumberedLayers<'a> {
    /// The cohort's layers in the order of `omics`, miRNAs last.
    pub layers: Vec<&'a Layer>,
    pub omics: Omics<'a>,
    /// Each gene number's id. The first are the first layer's [`features`](Layer::features).
    pub genes: Vec<String>,
    /// The name of the interactions, and that of the miRNA targets if they are used.
    pub sources: Vec<Source>,
}

impl<'a> NumberedLayers<'a> {
    pub fn new(cohort: &'a Cohort) -> Result<Self> {
        let mut layers: Vec<&Layer> = cohort.layers.iter().collect();
        layers.sort_by_key(|layer| !layer.kind.has_genes());
        ensure!(
            layers[0].kind.has_genes(),
            "propagation scores genes, so miRNAs alone are not enough; add ⟨counts⟩, ⟨expression⟩, ⟨methylation⟩ or ⟨cnv⟩"
        );
        cohort.patients(&layers)?;
        let (interactions, name) = cohort.interactions()?;
        let (mut genes, mut sources, mut targets) = (Vec::new(), vec![name], Vec::new());
        let mut numbered = Vec::new();
        for layer in &layers {
            let numbers = if layer.kind == LayerKind::Mirna {
                let (pairs, source) =
                    cohort.mirna_targets(&layer.features(), &genes[..layers[0].rows.len()])?;
                targets = pairs;
                sources.push(source);
                None
            } else {
                Some(number_genes(layer, layers[0], &mut genes)?)
            };
            numbered.push(propagation::Layer {
                name: layer.name.clone(),
                values: &layer.values,
                rows: layer.rows.clone(),
                genes: numbers,
                columns: (0..cohort.samples.len()).map(|sample| layer.column(sample)).collect(),
                filter: layer.kind.filter(Filter::FOR_CORRELATIONS),
            });
        }
        let found = GeneIndex::new(&genes).find_all(&interactions.nodes);
        require_overlap(&found, (&sources[0].name, &interactions.nodes), ("the data", &genes))?;
        let link = |(edge, &(a, b)): (usize, &(u32, u32))| {
            let weight = interactions.scores.as_ref().map_or(UNSCORED_INTERACTION, |scores| scores[edge]);
            Some(Link { nodes: [found[a as usize]? as u32, found[b as usize]? as u32], weight })
        };
        let interactions = interactions.edges.iter().enumerate().filter_map(link).collect();
        Ok(Self { layers, omics: Omics { layers: numbered, interactions, targets }, genes, sources })
    }

    /// The ids of some gene numbers.
    pub fn ids(&self, numbers: &[u32]) -> Vec<String> {
        pick(&self.genes, &numbers.iter().map(|&number| number as usize).collect::<Vec<_>>())
    }
}

/// The numbers of a layer's genes. Those that no earlier layer has are added to `genes`.
fn number_genes(layer: &Layer, first: &Layer, genes: &mut Vec<String>) -> Result<Vec<u32>> {
    let ids = layer.features();
    let found = if genes.is_empty() { vec![None; ids.len()] } else { GeneIndex::new(genes).find_all(&ids) };
    if !genes.is_empty() {
        require_overlap(&found, (&layer.name, &ids), (&first.name, genes))?;
    }
    let number = |(id, found): (String, Option<usize>)| {
        genes.extend(found.is_none().then_some(id));
        found.unwrap_or(genes.len() - 1) as u32
    };
    Ok(ids.into_iter().zip(found).map(number).collect())
}
