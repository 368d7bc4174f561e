//! Networks and propagation find nothing where there is nothing.
