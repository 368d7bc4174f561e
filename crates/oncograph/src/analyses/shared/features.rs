//! The table `features`, which every analysis writes alike.

use std::borrow::Cow;
use std::fmt::Display;

use oncograph_results::schema::Rows;
use oncograph_results::tables::FeatureUse;

use crate::cohort::Layer;

/// Every row of some layers, by id, and whether it was used. Each layer comes with the rows that the analysis left
/// out, and their reasons.
pub fn feature_table<'a, Reason: Display>(
    layers: impl IntoIterator<Item = (&'a Layer, Vec<(usize, Reason)>)>,
) -> Rows<FeatureUse<'static>> {
    let of_layer = |(layer, dropped): (&'a Layer, Vec<(usize, Reason)>)| {
        let ids = layer.values.features();
        let mut reasons = vec![Cow::from("repeated id: the row with the highest mean is kept"); ids.len()];
        layer.rows.iter().for_each(|&row| reasons[row] = "".into());
        dropped.into_iter().for_each(|(row, reason)| reasons[row] = reason.to_string().into());
        let mut rows: Vec<_> = ids.iter().zip(reasons).collect();
        rows.sort_unstable();
        rows.into_iter().map(|(feature, reason)| FeatureUse {
            layer: &layer.name,
            feature,
            used: reason.is_empty(),
            reason,
        })
    };
    layers.into_iter().flat_map(of_layer).collect()
}
