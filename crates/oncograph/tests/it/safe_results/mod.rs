//! Results that mislead nobody, leak nothing and replace nothing unasked.

mod folders;
