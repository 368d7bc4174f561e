//! Results that mislead nobody, leak nothing and replace nothing unasked.

mod folders;
mod gains;
mod predictions;
mod statements;
