//! Macros that declare a settings struct and its rows of the parameter table together.

/// Declares a struct, its defaults and its `TABLE`. A field's doc comment is its line of help.
///
/// An `Option` field defaults to `None`, since TOML has no way to write "left out" over a default.
macro_rules! section {
    (
        $(#[$meta:meta])*
        pub struct $name:ident {
            $( $(#[doc = $help:literal])+ $field:ident: $type:ty = $default:expr => $param:expr; )*
        }
    ) => {
        $(#[$meta])*
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default)]
        pub struct $name {
            $( $(#[doc = $help])+ pub $field: $type, )*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $( $field: $default, )* }
            }
        }

        impl $name {
            pub const TABLE: &'static $crate::engine::param::Table = &$crate::engine::param::Table {
                params: &[$(
                    $crate::engine::param::Param {
                        name: stringify!($field),
                        help: concat!($($help),+).trim_ascii(),
                        ..$param
                    },
                )*],
                defaults: || serde_json::to_value($name::default()).unwrap_or_default(),
            };
        }
    };
}

/// Declares a policy enum with the word that a scenario stores and the label that the page shows.
macro_rules! choice {
    (
        $(#[$meta:meta])*
        pub enum $name:ident {
            $( $(#[$variant_meta:meta])* $variant:ident = ($word:literal, $label:literal), )+
        }
    ) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $( $(#[$variant_meta])* #[serde(rename = $word)] $variant, )+
        }

        impl $name {
            pub const OPTIONS: &'static [(&'static str, &'static str)] = &[$(($word, $label)),+];

            pub fn label(self) -> &'static str {
                Self::OPTIONS[self as usize].1
            }
        }
    };
}

pub(crate) use {choice, section};
