//! Enums whose variants are words, as options and tables have them.

/// An enum that [`choices!`](crate::choices) has declared.
pub trait Choice: Copy + 'static {
    /// Each variant, in order.
    const ALL: &[Self];
    /// The word for each.
    const NAMES: &[&str];
    /// What each means, or nothing.
    const HELP: &[&str];

    /// The variant that a word names.
    fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().position(|&known| known == name).map(|position| Self::ALL[position])
    }
}

/// Declares enums with a word for each variant, by which they are shown and stored. The first is the default.
#[macro_export]
macro_rules! choices {
    ($($(#[$meta:meta])* pub enum $name:ident {
        $($(#[doc = $help:literal])* $variant:ident = $word:literal $(| $alias:literal)*,)+
    })+) => {$(
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        #[allow(missing_docs)]
        pub enum $name {
            $($(#[doc = $help])* #[serde(rename = $word $(, alias = $alias)*)] $variant,)+
        }

        impl $crate::Choice for $name {
            const ALL: &[Self] = &[$(Self::$variant),+];
            const NAMES: &[&str] = &[$($word),+];
            const HELP: &[&str] = &[$(concat!($($help),*)),+];
        }

        impl $name {
            /// Its word.
            pub fn name(self) -> &'static str {
                <Self as $crate::Choice>::NAMES[self as usize]
            }
        }

        impl Default for $name {
            fn default() -> Self {
                <Self as $crate::Choice>::ALL[0]
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.name())
            }
        }
    )+};
}
