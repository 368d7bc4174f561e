//! A reader's hash changes with whatever its result depends on.

use std::fs;
use std::io::Write;

use crate::read::{GraphOptions, edge_list, gene_sets, graph, matrix};

#[test]
fn the_hash_of_string_covers_its_info_file() {
    let folder = tempfile::tempdir().unwrap();
    let [links, zipped, info] = ["links", "links.zip", "protein.info"].map(|name| folder.path().join(name));
    let text = "protein1 protein2 combined_score\n9606.P1 9606.P2 900\n";
    fs::write(&links, text).unwrap();
    let mut archive = zip::ZipWriter::new(fs::File::create(&zipped).unwrap());
    archive.start_file("links", zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(text.as_bytes()).unwrap();
    archive.finish().unwrap();
    let hashes = |gene: &str| {
        fs::write(&info, format!("#string_protein_id\tpreferred_name\n9606.P1\tA\n9606.P2\t{gene}\n"))
            .unwrap();
        let named = GraphOptions { string_info: Some(&info), ..GraphOptions::default() };
        [edge_list(&links), graph(&zipped, named)].map(|loaded| loaded.unwrap().sha256)
    };
    let (before, after) = (hashes("B"), hashes("C"));
    assert!(before[0] != after[0] && before[1] != after[1] && before == hashes("B"));
}

#[test]
fn the_hash_of_a_folder_covers_its_files_and_their_names_but_not_its_place() {
    let hash = |files: [(&str, &str); 2], as_pathways: bool| {
        let folder = tempfile::tempdir().unwrap();
        for (name, gene) in files {
            let text = match as_pathways {
                true => format!("<pathway><entry id='1' type='gene' name='{gene}'/></pathway>\n"),
                false => format!("{gene}\t1\nMYC\t2\n"),
            };
            fs::write(folder.path().join(name), text).unwrap();
        }
        if as_pathways {
            gene_sets(folder.path()).unwrap().sha256
        } else {
            matrix(folder.path()).unwrap().sha256
        }
    };
    for as_pathways in [false, true] {
        let with_second = |second| hash([("a.xml", "TP53"), second], as_pathways);
        let original = with_second(("b.xml", "ATM"));
        assert_eq!(original, with_second(("b.xml", "ATM")));
        assert_ne!(original, with_second(("b.xml", "BAX")));
        assert_ne!(original, with_second(("c.xml", "ATM")));
    }
}
