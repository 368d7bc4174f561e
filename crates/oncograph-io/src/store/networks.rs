//! Stored networks. The header has the method and the ids. The arrays, all f64 but the edges, are:
//!
//! 1. each gene's mean and length in the reference, and the standardised reference (genes × samples);
//! 2. the edges (two u32 each), the deviations (genes × patients) and the patients' coefficients (five numbers each);
//! 3. the mean and length of every usable gene, and their standardised values if the method needs all genes.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use oncograph_core::data::Matrix;
use oncograph_core::kernel::correlation::Scale;
use oncograph_core::kernel::edge::{EdgeCoefficients, Term};
use oncograph_core::patient::{Method, Networks, Reference};
use oncograph_core::{ensure, prep};
use serde::{Deserialize, Serialize};

use super::{Kind, Reader, Writer};
use std::sync::Arc;

use crate::{Input, Readable, Result, Stored};

/// The store's name in a folder of results.
pub const FILE_NAME: &str = "networks.ogn";

const KIND: Kind = Kind { tag: *b"networks", version: 1, name: "network store", command: "networks" };

/// What new patients need to be treated as the stored ones were.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    /// The background's name.
    pub background: String,
    /// The scale that the values came on.
    pub scale: prep::Scale,
    /// Every gene that was measured. Counts were normalised over these.
    pub measured: Vec<String>,
    /// The genes that passed the filters, with or without an edge.
    pub usable: Vec<String>,
    /// Their scales in the reference.
    #[serde(skip)]
    pub scales: Vec<Scale>,
    /// Their reference, if the method [needs all genes](Method::needs_all_genes).
    #[serde(skip)]
    pub reference: Option<Reference>,
}

#[derive(Serialize, Deserialize)]
struct Header<Ids, O> {
    method: Method,
    all_pairs: bool,
    genes: Ids,
    reference: Ids,
    patients: Ids,
    origin: O,
}

/// The store that a path means: itself, or that in the results of `networks` or `run`.
pub fn locate(path: &Path) -> PathBuf {
    let folder = Some(path.join("networks")).filter(|part| part.is_dir()).unwrap_or(path.into());
    if folder.is_dir() { folder.join(FILE_NAME) } else { folder }
}

/// Writes networks in factored form.
pub fn write(out: impl Write, networks: &Networks, origin: &Origin) -> io::Result<()> {
    let reference = networks.reference();
    let header = Header {
        method: networks.method(),
        all_pairs: networks.has_all_pairs(),
        genes: networks.genes(),
        reference: reference.samples(),
        patients: networks.patients(),
        origin,
    };
    let scales = |scales: &[Scale]| scales.iter().map(|scale| [scale.mean, scale.length]).collect::<Vec<_>>();
    let pairs: Vec<[u32; 2]> = networks.edges().iter().map(|edge| edge.genes).collect();
    let formula = |&EdgeCoefficients { base, perturbed, extra }: &EdgeCoefficients| {
        [base, perturbed.scale, perturbed.pull, extra.scale, extra.pull]
    };
    Writer::new(out, KIND, &header)?
        .array(&scales(reference.scales()))?
        .array(reference.rows().values())?
        .array(&pairs)?
        .array(networks.deviations().values())?
        .array(&networks.coefficients().iter().map(formula).collect::<Vec<_>>())?
        .array(&scales(&origin.scales))?
        .array(origin.reference.as_ref().map_or(&[][..], |whole| whole.rows().values()))?
        .finish()
}

/// Patients' networks, with what is needed to score new patients against their reference.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct StoredNetworks {
    pub networks: Networks,
    pub origin: Origin,
}

impl Stored for StoredNetworks {
    fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        write(out, &self.networks, &self.origin)
    }
}

/// Opens networks, given them, their file or its folder. The input then holds them, under the path of that file.
pub fn open(input: &mut Input) -> Result<Arc<StoredNetworks>> {
    if let Some(stored) = input.stored() {
        return Ok(stored);
    }
    if input.data.is_none() {
        input.path = locate(input);
    }
    let (networks, origin) = read(input)?;
    let stored = Arc::new(StoredNetworks { networks, origin });
    input.data = Input::from(stored.clone()).data;
    Ok(stored)
}

/// Reads what [`write()`] wrote.
pub fn read(input: &(impl Readable + ?Sized)) -> Result<(Networks, Origin)> {
    let (mut reader, header): (_, Header<Vec<String>, Origin>) = Reader::open(input, KIND)?;
    let scales =
        |pairs: Vec<[f64; 2]>| pairs.into_iter().map(|[mean, length]| Scale { mean, length }).collect();
    let (linked, rows, pairs, deviations) =
        (reader.array()?, reader.array()?, reader.array()?, reader.array()?);
    let (coefficients, usable, usable_rows) = (reader.array()?, reader.array()?, reader.array()?);
    reader.finish()?;
    let formula = |[base, scale, pull, extra_scale, extra_pull]: [f64; 5]| EdgeCoefficients {
        base,
        perturbed: Term { scale, pull },
        extra: Term { scale: extra_scale, pull: extra_pull },
    };
    let assemble = || -> oncograph_core::Result<_> {
        let Header { method, all_pairs, genes, reference: samples, patients, mut origin } = header;
        origin.scales = scales(usable);
        ensure!(origin.scales.len() == origin.usable.len(), "some genes have no scale");
        if method.needs_all_genes() {
            let whole = Reference::restore(
                origin.usable.clone(),
                samples.clone(),
                origin.scales.clone(),
                usable_rows,
            );
            origin.reference = Some(whole?);
        }
        let reference = Reference::restore(genes.clone(), samples, scales(linked), rows)?;
        let networks = Networks::new(reference, Matrix::new(genes, patients, deviations)?, &pairs)?
            .with_method(method, coefficients.into_iter().map(formula).collect())?;
        Ok((if all_pairs { networks.with_all_pairs() } else { networks }, origin))
    };
    assemble().map_err(|error| reader.damaged(error))
}
