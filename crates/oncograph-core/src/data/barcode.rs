//! TCGA barcodes: `TCGA-AG-3909-01A-01R-0821-07` is patient, sample type and vial, portion and analyte,
//! plate and centre. Any prefix from the patient on, in any letter case and with `-`, `.` or `_`, is read.
//! TARGET, CGCI and HCMI name their patients in other ways, and their samples in the same.

use std::cmp::Reverse;

/// Each project, and the lengths that the parts of a patient's id may have after its name.
const PROJECTS: [(&str, &[std::ops::RangeInclusive<usize>]); 5] = [
    ("TCGA", &[2..=2, 4..=4]),
    ("TARGET", &[2..=2, 5..=14]),
    ("BLGSP", &[2..=2, 2..=2, 5..=5]),
    ("HTMCP", &[2..=2, 2..=2, 5..=5]),
    ("HCM", &[4..=4, 4..=4, 3..=3]),
];

/// What kind of tissue a sample is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Tissue {
    /// A primary tumour, solid or of the blood.
    Primary,
    /// A recurrence or an additional primary tumour.
    Recurrence,
    /// A metastasis.
    Metastasis,
    /// Normal solid tissue.
    Normal,
    /// Blood, cheek or marrow cells, taken as the germ line.
    Germline,
    /// A control, cell line or xenograft.
    Other,
}

/// A parsed barcode.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Barcode {
    /// The patient, as `TCGA-AG-3909`.
    pub patient: String,
    /// The two-digit sample type, unless the barcode ends at the patient.
    pub sample_type: Option<u8>,
    /// Whether a sample sheet says that it was fixed in formalin.
    pub is_ffpe: bool,
    vial: char,
    analyte: Option<char>,
    plate: String,
    whole: String,
}

impl Barcode {
    /// Reads an id as a barcode, if it is one.
    pub fn parse(id: &str) -> Option<Self> {
        let whole = id.trim().to_ascii_uppercase().replace(['.', '_'], "-");
        let mut parts = whole.split('-');
        let project = parts.next()?;
        let (_, lengths) = PROJECTS.iter().find(|(name, _)| *name == project)?;
        let mut patient = project.to_owned();
        for length in *lengths {
            let is_code =
                |part: &&str| length.contains(&part.len()) && part.bytes().all(|b| b.is_ascii_alphanumeric());
            patient.extend(["-", parts.next().filter(is_code)?]);
        }
        let sample = parts.next();
        let sample_type = match sample {
            Some(part) => Some(part.get(..2)?.parse().ok()?),
            None => None,
        };
        Some(Self {
            patient,
            sample_type,
            is_ffpe: false,
            vial: sample.and_then(|sample| sample.chars().nth(2)).unwrap_or('A'),
            analyte: parts.next().and_then(|portion| portion.chars().nth(2)),
            plate: parts.next().unwrap_or_default().to_owned(),
            whole: whole.clone(),
        })
    }

    /// Stands for an id that tells nothing itself, but whose patient and type a sample sheet gives.
    pub fn described(id: &str, patient: &str, sample_type: Option<u8>) -> Self {
        let (patient, whole) = (patient.to_owned(), id.to_owned());
        Self { patient, sample_type, is_ffpe: false, vial: 'A', analyte: None, plate: String::new(), whole }
    }

    /// The tissue. Portals that name a column after the patient mean the primary tumour.
    pub fn tissue(&self) -> Tissue {
        match self.sample_type {
            None | Some(1 | 3 | 9) => Tissue::Primary,
            Some(2 | 4 | 5 | 8 | 40..=42) => Tissue::Recurrence,
            Some(6 | 7) => Tissue::Metastasis,
            Some(11) => Tissue::Normal,
            Some(10 | 12..=15) => Tissue::Germline,
            Some(_) => Tissue::Other,
        }
    }

    /// A name that all aliquots and spellings of one sample share.
    pub fn sample(&self) -> String {
        let code = self.sample_type.filter(|_| self.tissue() != Tissue::Primary).unwrap_or(1);
        format!("{}-{code:02}", self.patient)
    }

    /// Among aliquots of a sample, the greatest is kept. Frozen tissue beats fixed, and as a barcode does not say which
    /// it is, the earlier vial wins: TCGA's fixed tissue came later. Marrow beats blood. Then comes Firehose's replicate
    /// rule: RNA analyte H beats R beats T; the later plate wins; native DNA beats amplified; then the last barcode.
    pub fn preference(&self) -> impl Ord + '_ {
        let tissue = (!self.is_ffpe, self.sample_type != Some(3), Reverse(self.vial));
        let rna = ['T', 'R', 'H'].iter().position(|&analyte| Some(analyte) == self.analyte);
        (tissue, rna, &self.plate, self.analyte == Some('D'), &self.whole)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_name_one_sample() {
        for id in ["TCGA.AG.3909.01A", "tcga-ag-3909", "TCGA-AG-3909-01A-01R-0821-07", "TCGA_AG_3909_01"] {
            assert_eq!(Barcode::parse(id).unwrap().sample(), "TCGA-AG-3909-01");
        }
        assert_eq!(Barcode::parse("TCGA-AG-3909-11A").unwrap().tissue(), Tissue::Normal);
        assert_eq!(Barcode::parse("TCGA-AG-3909-10A").unwrap().tissue(), Tissue::Germline);
        for patient in ["TARGET-20-PAAAXY", "BLGSP-71-06-00001", "HCM-BROD-0001-C18"] {
            let barcode = Barcode::parse(&format!("{patient}-11A-01R")).unwrap();
            assert_eq!((&*barcode.patient, barcode.tissue()), (patient, Tissue::Normal));
        }
        for id in ["TARGET-AML", "TCGA-BRCA", "GSM99432", "TCGA-AG-3909-x", "TCGA-é-3909", "TCGA-AG-3909-0é"]
        {
            assert_eq!(Barcode::parse(id), None);
        }
    }

    #[test]
    fn replicates_follow_the_firehose_rule() {
        let beats = |winner: &str, loser: &str| {
            let parse = |tail| Barcode::parse(&format!("TCGA-AA-0001-{tail}")).unwrap();
            let (winner, loser) = (parse(winner), parse(loser));
            winner.preference() > loser.preference()
        };
        assert!(beats("01A-11R-A277-07", "01B-04R-A277-07"));
        assert!(beats("09A-01R", "03A-01R"));
        assert!(beats("01A-01R-0100-07", "01A-01T-0900-07"));
        assert!(beats("01A-01H-0100-07", "01A-01R-0900-07"));
        assert!(beats("01A-01R-A277-07", "01A-21R-1774-07"));
        assert!(beats("01A-01D-0100-01", "01A-01W-0100-01"));
        assert!(beats("01A-01W-0200-01", "01A-01D-0100-01"));
    }
}
