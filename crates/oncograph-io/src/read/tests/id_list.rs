use super::{assert_refused, value};
use crate::read::id_list;

#[test]
fn lists_as_people_save_them_give_the_same_genes() {
    for text in [
        "TP53\nEGFR\n",
        "\u{feff}# mine\r\nTP53 \r\n\r\nEGFR\r\nTP53\r\nNA",
        "Gene Symbol\nTP53\nEGFR\n",
        "TP53, EGFR\n",
        "cancer\tgene_id\tsymbol\nLUAD\t7157\tTP53\nLUAD\t1956\tEGFR\nLGG\t7157\tTP53\n",
        "\"\",\"x\"\n\"1\",\"TP53\"\n\"2\",\"EGFR\"\n",
    ] {
        assert_eq!(value(id_list, text), ["TP53", "EGFR"], "{text:?}");
    }
    assert_eq!(value(id_list, "TP53"), ["TP53"]);
}

#[test]
fn no_column_is_guessed() {
    assert_refused(id_list, "TP53\t1\nEGFR\t2\n", "column named gene or symbol");
    assert_refused(id_list, "\"x\"\n\"1\" \"TP53\"\n\"2\" \"EGFR\"\n", "column named gene or symbol");
    assert_refused(id_list, "gene\n", "lists no genes");
}
