//! The program, run as a user would on made-up files.

mod networks;
