//! KGML and GPML.

use super::providers::arrows;
use super::{assert_refused, value};
use crate::read::{edge_list, gene_sets};

const KGML: &str = r#"<?xml version="1.0"?>
<!DOCTYPE pathway SYSTEM "KGML.dtd">
<pathway name="path:hsa09999" title="Stress &amp; repair">
  <entry id="1" name="hsa:472 hsa:545" type="gene"/><entry id="2" name="hsa:7157" type="gene"/>
  <entry id="3" name="hsa:581" type="gene"/><entry id="4" name="cpd:C1" type="compound"/>
  <entry id="5" name="hsa:3098" type="gene"/><entry id="6" name="hsa:2821" type="gene"/>
  <entry id="7" name="cpd:C2" type="compound"/><entry id="8" name="path:hsa1" type="map"/>
  <entry id="9" name="undefined" type="group"><component id="2"/><component id="3"/></entry>
  <relation entry1="1" entry2="9" type="PPrel"><subtype name="activation"/></relation>
  <relation entry1="3" entry2="4" type="PCrel"/><relation entry1="2" entry2="8" type="maplink"/>
  <relation entry1="8" entry2="6" type="maplink"/><relation entry1="6" entry2="5" type="ECrel"/>
  <reaction id="5" type="irreversible"><substrate id="4"/><product id="7"/></reaction>
  <reaction id="6" type="irreversible"><substrate id="7"/></reaction>
</pathway>
"#;

const GPML: &str = r#"<Pathway Name="Sugar" Version="WP9_r1" Organism="Homo sapiens">
  <DataNode TextLabel="Hexokinase" GraphId="a" Type="Protein"><Xref Database="Entrez Gene" ID="3098"/></DataNode>
  <DataNode TextLabel="GPI" GraphId="b" Type="GeneProduct"/><DataNode TextLabel="PFKM" GraphId="c" Type="Protein"/>
  <DataNode TextLabel="ATM" GroupRef="g" Type="Protein"/><DataNode TextLabel="TP53" GroupRef="g" Type="Protein"/>
  <DataNode TextLabel="one" GraphId="1" Type="Metabolite"/><DataNode TextLabel="two" GraphId="2" Type="Metabolite"/>
  <DataNode TextLabel="three" GraphId="3" Type="Metabolite"/><DataNode TextLabel="PC" GraphId="4" Type="Metabolite"/>
  <Group GroupId="g" GraphId="h" Style="Complex"/><State GraphRef="a" GraphId="s"/>
  <Interaction><Point GraphRef="s" ArrowHead="TBar"/><Point GraphRef="h"/></Interaction>
  <Interaction><Point GraphRef="1"/><Point GraphRef="2" ArrowHead="Arrow"/><Anchor GraphId="x"/></Interaction>
  <Interaction><Point GraphRef="2"/><Point GraphRef="3" ArrowHead="Arrow"/><Anchor GraphId="y"/></Interaction>
  <Interaction><Point GraphRef="3"/><Point GraphRef="4" ArrowHead="Arrow"/><Anchor GraphId="z"/></Interaction>
  <Interaction><Point GraphRef="a"/><Point GraphRef="x" ArrowHead="mim-catalysis"/></Interaction>
  <Interaction><Point GraphRef="b"/><Point GraphRef="y" ArrowHead="mim-catalysis"/></Interaction>
  <Interaction><Point GraphRef="z"/><Point GraphRef="c"/></Interaction>
</Pathway>
"#;

#[test]
fn kgml_links_genes_through_groups_and_compounds() {
    let expected = "ATM>BAX ATM>TP53 ATR>BAX ATR>TP53 BAX>HK1 BAX>TP53 HK1>GPI TP53>BAX";
    assert_eq!(arrows(&value(edge_list, KGML)), expected);
    assert!(arrows(&value(edge_list, &KGML.replace("irreversible", "reversible"))).contains("GPI>HK1"));
    assert!(
        arrows(&value(edge_list, &KGML.replace("activation", "binding/association"))).contains("TP53>ATM")
    );
    let set = &value(gene_sets, KGML)[0];
    assert_eq!((&*set.id, &*set.name), ("hsa09999", "Stress & repair"));
    assert_eq!(set.members.join(" "), "ATM ATR BAX GPI HK1 TP53");
}

#[test]
fn gpml_links_each_enzyme_to_the_next_only() {
    let of_2021 = [
        ("GraphId=\"h\"", ""),
        ("GroupId", "elementId"),
        ("\"h\"", "\"g\""),
        ("GraphId", "elementId"),
        ("GraphRef", "elementRef"),
        ("Style", "type"),
        ("Database", "dataSource"),
        (" ID", " identifier"),
    ]
    .iter()
    .fold(GPML.to_owned(), |text, (old, new)| text.replace(old, new));
    for text in [GPML, &of_2021] {
        assert_eq!(arrows(&value(edge_list, text)), "ATM>HK1 ATM>TP53 GPI>PFKM HK1>GPI TP53>ATM TP53>HK1");
        let set = &value(gene_sets, text)[0];
        assert_eq!((&*set.id, set.members.join(" ")), ("WP9", "ATM GPI HK1 PFKM TP53".into()));
    }
}

#[test]
fn a_folder_is_the_union_of_its_pathways() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, text| std::fs::write(folder.path().join(name), text).unwrap();
    write("README", "Pathways\n");
    write("one", KGML);
    write("copy.xml", KGML);
    write("two.gpml", GPML);
    assert_eq!(edge_list(folder.path()).unwrap().value.edges.len(), 12);
    assert_eq!(gene_sets(folder.path()).unwrap().value.len(), 2);
    write("failed.kgml", "<html>Forbidden</html>");
    assert!(edge_list(folder.path()).unwrap_err().to_string().contains("failed.kgml: this is a web page"));
}

#[test]
fn the_limit_of_links_holds_for_a_whole_folder() {
    let folder = tempfile::tempdir().unwrap();
    let entry = |id| {
        let genes: String = (0..1000).map(|gene| format!("{id}{gene} ")).collect();
        format!("<entry id='{id}' type='gene' name='{genes}'/>")
    };
    let text = format!("<pathway>{}{}<relation entry1='a' entry2='b'/></pathway>", entry("a"), entry("b"));
    (0..11).for_each(|copy| std::fs::write(folder.path().join(format!("{copy}.xml")), &text).unwrap());
    assert!(edge_list(folder.path()).err().unwrap().to_string().contains("its pathways have more links"));
}

#[test]
fn faulty_and_excessive_xml_is_refused() {
    assert_refused(edge_list, KGML.replace("</pathway>", ""), "before its elements are closed");
    assert_refused(edge_list, KGML.repeat(2), "a second document");
    assert_refused(edge_list, KGML.replace("&amp;", "&nbsp;"), "line 3: faulty XML");
    assert_refused(edge_list, KGML.replace("SYSTEM \"KGML.dtd\"", "[<!ENTITY a \"b\">]"), "entities");
    assert_refused(edge_list, "<pathway>".repeat(100_000), "limit of 64");
    assert_refused(edge_list, "<graphml></graphml>", "root `graphml`");
    let genes: String = (0..4000).map(|gene| format!("x:{gene} ")).collect();
    assert_refused(edge_list, KGML.replace("hsa:7157", &genes).replace("hsa:581", &genes), "more links");
    let holds_itself = KGML.replace("<component id=\"2\"/>", "<component id=\"9\"/>");
    assert!(arrows(&value(edge_list, &holds_itself)).contains("ATM>BAX"));
}
