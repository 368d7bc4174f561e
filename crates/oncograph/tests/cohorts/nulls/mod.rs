//! Every p and q on real data under its null.
