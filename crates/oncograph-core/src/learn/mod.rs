//! Predictive models, folds and metrics.
