//! A table of genes and the diseases that they are associated with.

use oncograph_core::data::name_key;

use crate::read::text::head::Head;
use crate::read::text::heading::{names_features, names_score};
use crate::read::text::number::{Decimal, is_missing};
use crate::read::text::source::Source;
use crate::read::{Loaded, quote};
use crate::{Error, Readable, Result};

/// One row of a gene–disease table.
#[derive(Debug, Clone, PartialEq)]
pub struct Association {
    /// The gene's id, as written.
    pub gene: String,
    /// The disease's name, or else its id.
    pub disease: String,
    /// Higher is stronger; NaN if there is none.
    pub score: f64,
}

/// Reads a table whose header names a column of genes, one of diseases and perhaps one of scores.
///
/// Rows without a gene or a disease are skipped, and counted in a note.
pub fn diseases(input: &(impl Readable + ?Sized)) -> Result<Loaded<Vec<Association>>> {
    let path = input.path();
    let (mut source, block) = Source::whole(input)?;
    let mut head = Head::find(&mut source, &block)?;
    if !head.first.cells.iter().any(|cell| names_features(cell)) {
        head.use_commented_header(&mut source.notes);
    }
    let (dialect, names) = (head.dialect, head.names(&mut source.notes));
    let keys: Vec<String> = names.iter().map(|name| name_key(name)).collect();
    let named =
        |choices: &[&str]| choices.iter().find_map(|choice| keys.iter().position(|key| key == choice));
    let gene = ["symbol", "gene", "entrez", "ensembl"]
        .iter()
        .find_map(|word| keys.iter().position(|key| names_features(key) && key.contains(word)));
    let disease = named(&["diseasename", "diseaselabel", "disease", "diseases", "phenotype", "diseaseid"]);
    let score = keys.iter().position(|key| names_score(key)).or(named(&["gdascore", "scoregda"]));
    let (Some(gene), Some(disease)) = (gene, disease) else {
        let absent = if gene.is_none() { "genes" } else { "diseases" };
        let problem = format!("the header, {}, names no column of {absent}", quote(head.first.row.text));
        return Err(dialect.fault(
            head.first.row,
            None,
            problem,
            "head the columns `gene`, `disease` and `score`",
        ));
    };
    source.notes.push(format!(
        "took genes from {}, diseases from {} and {}",
        quote(&names[gene]),
        quote(&names[disease]),
        score.map_or("no scores".into(), |score| format!("scores from {}", quote(&names[score])))
    ));

    let (mut rows, mut cells, mut skipped) = (Vec::new(), Vec::new(), 0);
    for row in dialect.data_rows(&block).filter(|row| row.line > head.first.row.line) {
        dialect.split(row, &mut cells)?;
        dialect.check_width(row, &cells, names.len())?;
        if is_missing(&cells[gene]) || is_missing(&cells[disease]) {
            skipped += 1;
        } else {
            rows.push((
                row,
                [Some(gene), Some(disease), score].map(|at| at.map_or("", |at| &cells[at]).to_owned()),
            ));
        }
    }
    if rows.is_empty() {
        return Err(Error::input(
            path,
            "no row has a gene and a disease",
            "export it again; it may be truncated",
        ));
    }
    source
        .notes
        .extend((skipped > 0).then(|| format!("skipped rows without a gene or a disease: {skipped}")));
    let mark = Decimal::of(rows.iter().map(|(_, [.., cell])| cell.as_str()));
    let mut associations = Vec::new();
    for (row, [gene, disease, cell]) in rows {
        let score = mark.parse(&cell).ok_or_else(|| {
            let (problem, remedy) = mark.refusal(&cell);
            dialect.fault(row, score, problem, remedy)
        })?;
        associations.push(Association { gene, disease, score });
    }
    Ok(source.finish(associations))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Vec<Association>> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        Ok(diseases(file.path())?.value)
    }

    #[test]
    fn columns_are_found_by_name() {
        let expected = [Association { gene: "TP53".into(), disease: "Sarcoma, soft".into(), score: 0.25 }];
        for text in [
            "gene\tdisease\tscore\nTP53\tSarcoma, soft\t0.25\nNA\tGout\t1\n",
            "geneId,geneSymbol,diseaseId,diseaseName,score\r\n7157,TP53,C1,\"Sarcoma, soft\",0.25\r\n",
            "\u{feff}Disease;Score;Gene\nSarcoma, soft;0,25;TP53\n",
        ] {
            assert_eq!(read(text).unwrap(), expected, "{text}");
        }
        assert!(read("gene\tdisease\nTP53\tGout\n").unwrap()[0].score.is_nan());
    }

    #[test]
    fn faults_name_their_cause() {
        for (text, cause) in [
            ("TP53\tGout\nEGFR\tGout\n", "no column of genes"),
            ("gene\tscore\nTP53\t1\n", "no column of diseases"),
            ("gene\tdisease\tscore\nTP53\tGout\t1\nEGFR\tGout\thigh\n", "line 3, column 3"),
            ("gene\tdisease\n", "no row has"),
        ] {
            let message = read(text).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
