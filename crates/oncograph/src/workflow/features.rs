//! The table `features`, which every analysis writes alike.

use std::fmt::Display;

use oncograph_core::data::Table;

use crate::cohort::Layer;

/// Every row of some layers, by id, and whether it was used. Each layer comes with the rows that the analysis left
/// out, and their reasons.
pub(super) fn feature_table<'a, Reason: Display>(
    layers: impl IntoIterator<Item = (&'a Layer, Vec<(usize, Reason)>)>,
) -> Table {
    let mut rows = Vec::new();
    for (layer, dropped) in layers {
        let (ids, start) = (layer.values.features(), rows.len());
        let mut reasons = vec![None; ids.len()];
        layer.rows.iter().for_each(|&row| reasons[row] = Some(String::new()));
        dropped.into_iter().for_each(|(row, reason)| reasons[row] = Some(reason.to_string()));
        let reason = |own: Option<String>| {
            own.unwrap_or_else(|| "repeated id: the row with the highest mean is kept".into())
        };
        rows.extend(ids.iter().zip(reasons).map(|(id, own)| (&layer.name, id, reason(own))));
        rows[start..].sort_unstable();
    }
    Table::new()
        .text("layer", rows.iter().map(|(layer, ..)| layer))
        .text("feature", rows.iter().map(|(_, id, _)| id))
        .flags("used", rows.iter().map(|(.., reason)| reason.is_empty()))
        .text("reason", rows.iter().map(|(.., reason)| reason))
}
