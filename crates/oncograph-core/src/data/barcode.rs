//! TCGA barcodes: `TCGA-AG-3909-01A-01R-0821-07` is patient, sample type and vial, portion and analyte,
//! plate and centre. Any prefix from the patient on, in any letter case and with `-`, `.` or `_`, is read.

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
    analyte: Option<char>,
    plate: String,
    whole: String,
}

impl Barcode {
    /// Reads an id as a barcode, if it is one.
    pub fn parse(id: &str) -> Option<Self> {
        let whole = id.trim().to_ascii_uppercase().replace(['.', '_'], "-");
        let mut parts = whole.split('-');
        let (project, site, participant) = (parts.next()?, parts.next()?, parts.next()?);
        let is_code = |part: &str, len| part.len() == len && part.bytes().all(|b| b.is_ascii_alphanumeric());
        if project != "TCGA" || !is_code(site, 2) || !is_code(participant, 4) {
            return None;
        }
        let sample_type = match parts.next() {
            Some(part) => Some(part.get(..2)?.parse().ok()?),
            None => None,
        };
        Some(Self {
            patient: format!("TCGA-{site}-{participant}"),
            sample_type,
            analyte: parts.next().and_then(|portion| portion.chars().nth(2)),
            plate: parts.next().unwrap_or_default().to_owned(),
            whole: whole.clone(),
        })
    }

    /// The tissue. Portals that name a column after the patient mean the primary tumour.
    pub fn tissue(&self) -> Tissue {
        match self.sample_type {
            None | Some(1 | 3 | 9) => Tissue::Primary,
            Some(2 | 4 | 5 | 8 | 40) => Tissue::Recurrence,
            Some(6 | 7) => Tissue::Metastasis,
            Some(11) => Tissue::Normal,
            Some(10 | 12..=14) => Tissue::Germline,
            Some(_) => Tissue::Other,
        }
    }

    /// A name that all aliquots and spellings of one sample share.
    pub fn sample(&self) -> String {
        let code = self.sample_type.filter(|_| self.tissue() != Tissue::Primary).unwrap_or(1);
        format!("{}-{code:02}", self.patient)
    }

    /// Firehose's replicate rule: among aliquots of a sample, the greatest is kept. RNA analyte H beats R
    /// beats T; then the later plate wins; then native DNA beats amplified; then the last barcode.
    pub fn preference(&self) -> impl Ord + '_ {
        let rna = ['T', 'R', 'H'].iter().position(|&analyte| Some(analyte) == self.analyte);
        (rna, &self.plate, self.analyte == Some('D'), &self.whole)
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
        for id in ["TCGA-BRCA", "GSM99432", "TCGA-AG-3909-x", "TCGA-é-3909", "TCGA-AG-3909-0é"] {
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
        assert!(beats("01A-01R-0100-07", "01A-01T-0900-07"));
        assert!(beats("01A-01H-0100-07", "01A-01R-0900-07"));
        assert!(beats("01A-01R-A277-07", "01A-21R-1774-07"));
        assert!(beats("01A-01D-0100-01", "01A-01W-0100-01"));
        assert!(beats("01A-01W-0200-01", "01A-01D-0100-01"));
    }
}
