//! Options, described once. The program's flags, the keys of a study file and Python's arguments come from here.

use std::fmt;
use std::path::PathBuf;

use oncograph_core::{Error, Result};
use oncograph_io::Input;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// What one value of an option is.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Shape {
    Switch,
    Count,
    Number,
    Text,
    /// One of some words, each with its help.
    Choice(&'static [&'static str], &'static [&'static str]),
    /// A path, or the name of data in memory.
    Input,
    /// `NAME=VALUE`.
    Pair,
}

/// What else is known of an option.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mark {
    /// It is what the command works on, and so must be given, before the others and without a name.
    Subject,
    /// It only says how the program prints.
    Printing,
    /// It belongs to the clinical side of a study, which stored networks need too.
    Clinical,
    /// Its value may be several, with commas between them.
    Joined,
    /// In memory it is a matrix, or a table of measurements.
    Matrix,
    /// In memory it is a table.
    Table,
    /// In memory it is a graph.
    Graph,
    /// In memory it is a list of genes.
    Genes,
    /// In memory it is some sets of genes.
    Sets,
    /// In memory it is the results of another command.
    Stored,
}

/// One option.
#[derive(Debug, Clone, Serialize)]
#[allow(missing_docs)]
pub struct Field {
    pub name: &'static str,
    /// It names other options as messages do.
    pub help: &'static str,
    /// The name of its set of options.
    pub group: &'static str,
    pub heading: &'static str,
    pub shape: Shape,
    pub is_list: bool,
    /// What help calls its value, if not what its shape suggests.
    pub value_name: Option<&'static str>,
    pub marks: &'static [Mark],
    pub default: Value,
    /// Tries a value as the option's own type.
    #[serde(skip)]
    pub(crate) check: fn(&Value) -> serde_json::Result<()>,
}

impl Field {
    /// Whether commas separate its values.
    pub fn is_split(&self) -> bool {
        self.is_list && self.value_name == Some("A,B")
    }

    /// A value as it was typed, in any of the ways that flags, TOML and Python allow, in the form that serde takes.
    pub fn normalised(&self, given: Value) -> Result<Value> {
        let fault = |problem: String| Error::Options(format!("⟨{}⟩: {problem}", self.name));
        let mut texts: Vec<String> = match given {
            Value::Array(items) => items.iter().map(plain).collect(),
            Value::Object(pairs) if self.shape == Shape::Pair => {
                pairs.iter().map(|(name, value)| format!("{name}={}", plain(value))).collect()
            }
            Value::String(list) if self.is_split() => {
                list.split(',').map(|item| item.trim().into()).collect()
            }
            one => vec![plain(&one)],
        };
        if self.marks.contains(&Mark::Joined) {
            texts = vec![texts.join(",")];
        }
        let typed = |text: String| {
            let word = text.trim().to_lowercase();
            let (value, wanted) = match self.shape {
                Shape::Switch => (word.parse().ok().map(Value::Bool), "true or false".into()),
                Shape::Count => {
                    (word.parse::<u64>().ok().map(Value::from), "a whole number from 0 up".into())
                }
                Shape::Number => {
                    (word.parse::<f64>().ok().map(Value::from).filter(Value::is_number), "a number".into())
                }
                Shape::Choice(names, _) => {
                    let is_known = |word: &Value| {
                        (self.check)(&if self.is_list { vec![word.clone()].into() } else { word.clone() })
                            .is_ok()
                    };
                    (Some(word.into()).filter(is_known), format!("one of {}", names.join(", ")))
                }
                Shape::Text | Shape::Input | Shape::Pair => return Ok(text.into()),
            };
            value.ok_or_else(|| fault(format!("`{text}` is not {wanted}")))
        };
        let mut values: Vec<Value> = texts.into_iter().map(typed).collect::<Result<_>>()?;
        let value = match values.len() {
            _ if self.is_list => values.into(),
            1 => values.remove(0),
            several => return Err(fault(format!("give one value, not {several}"))),
        };
        (self.check)(&value).map(|()| value).map_err(|error| fault(error.to_string()))
    }
}

/// A value without JSON's quotes and brackets.
pub(crate) fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}

/// The type of an option.
pub trait Setting: Serialize + DeserializeOwned {
    /// What one value is.
    const SHAPE: Shape;
    /// Whether it has any number of them.
    const IS_LIST: bool = false;

    /// Calls `visit` on each of its inputs.
    fn visit(&mut self, _visit: &mut dyn FnMut(&mut Input)) {}
}

macro_rules! shapes {
    ($($shape:expr => $($type:ty),+;)+) => {$($(impl Setting for $type { const SHAPE: Shape = $shape; })+)+};
}
shapes! { Shape::Switch => bool; Shape::Count => usize, u64, u32, u8; Shape::Number => f64; Shape::Text => String; }

/// Lets enums of words be options.
macro_rules! choice_settings {
    ($($choice:ty),+) => {$(impl $crate::settings::Setting for $choice {
        const SHAPE: $crate::settings::Shape = $crate::settings::Shape::Choice(<$choice as oncograph_core::Choice>::NAMES, <$choice as oncograph_core::Choice>::HELP);
    })+};
}

impl Setting for Input {
    const SHAPE: Shape = Shape::Input;

    fn visit(&mut self, visit: &mut dyn FnMut(&mut Input)) {
        visit(self);
    }
}

impl Setting for PathBuf {
    const SHAPE: Shape = Shape::Input;

    fn visit(&mut self, visit: &mut dyn FnMut(&mut Input)) {
        let mut input = std::mem::take(self).into();
        visit(&mut input);
        *self = input.path;
    }
}

impl<T: Setting> Setting for Option<T> {
    const SHAPE: Shape = T::SHAPE;

    fn visit(&mut self, visit: &mut dyn FnMut(&mut Input)) {
        self.iter_mut().for_each(|value| value.visit(visit));
    }
}

impl<T: Setting> Setting for Vec<T> {
    const SHAPE: Shape = T::SHAPE;
    const IS_LIST: bool = true;

    fn visit(&mut self, visit: &mut dyn FnMut(&mut Input)) {
        self.iter_mut().for_each(|value| value.visit(visit));
    }
}

/// A set of options.
pub trait Settings: Serialize + DeserializeOwned + Default + Clone + fmt::Debug {
    /// What they are for, in one line.
    const ABOUT: &'static str;

    /// Each option.
    fn fields() -> Vec<Field>;

    /// Calls `visit` on each input, with the name of its option.
    fn visit(&mut self, visit: &mut dyn FnMut(&'static str, &mut Input));

    /// Takes its own keys from some settings, and leaves the others.
    fn from_map(settings: &Map<String, Value>) -> Result<Self> {
        let given = |field: Field| {
            let value = settings.get(field.name).filter(|value| !value.is_null())?;
            Some(field.normalised(value.clone()).map(|value| (field.name.to_owned(), value)))
        };
        let settings = Self::fields().into_iter().filter_map(given).collect::<Result<_>>()?;
        serde_json::from_value(Value::Object(settings)).map_err(|error| Error::Options(error.to_string()))
    }

    /// Those that have a value.
    fn to_map(&self) -> Map<String, Value> {
        let Ok(Value::Object(mut settings)) = serde_json::to_value(self) else { return Map::new() };
        settings.retain(|_, value| !value.is_null());
        settings
    }

    /// Its inputs.
    fn inputs(&self) -> Vec<Input> {
        let mut inputs = Vec::new();
        self.clone().visit(&mut |_, input| inputs.push(input.clone()));
        inputs
    }

    /// Puts each of `inputs` where its name stands, which is all that serde keeps of it.
    fn bind(&mut self, inputs: &[Input]) {
        self.visit(&mut |_, named| {
            let found = inputs.iter().find(|input| named.as_os_str() == &*input.to_string_lossy());
            found.into_iter().for_each(|input| *named = input.clone());
        });
    }

    /// Gives data in memory that has no name that of its option, as in `<clinical>` and `<clinical 2>`.
    fn name_inputs(&mut self) {
        let mut seen = Vec::new();
        self.visit(&mut |option, input| {
            seen.push(option);
            if input.data.is_some() && input.as_os_str().is_empty() {
                let number = seen.iter().filter(|&&earlier| earlier == option).count();
                input.path =
                    if number > 1 { format!("<{option} {number}>") } else { format!("<{option}>") }.into();
            }
        });
    }
}

/// Declares a set of options, with their heading in the help. An option is `#[MARK] name: Type as "VALUE" = default`,
/// and `..name: Type` takes in another set.
macro_rules! settings {
    ($($(#[doc = $about:literal])+ pub struct $name:ident: $heading:literal {
        $($(#[doc = $help:literal])+ $([$($mark:ident),+])? $field:ident: $type:ty $(as $value:literal)? $(= $default:expr)?,)*
        $(..$part:ident: $part_type:ty,)*
    })+) => {$(
        $(#[doc = $about])+
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default)]
        #[allow(missing_docs, rustdoc::broken_intra_doc_links)]
        pub struct $name {
            $($(#[doc = $help])+ pub $field: $type,)*
            $(#[serde(flatten)] pub $part: $part_type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: settings!(@or $($default)?),)* $($part: Default::default(),)* }
            }
        }

        #[allow(unused_imports, unused_variables)]
        impl $crate::settings::Settings for $name {
            const ABOUT: &'static str = [$($about),+][0];

            fn fields() -> Vec<$crate::settings::Field> {
                use $crate::settings::{Field, Mark, Setting};
                let defaults = Self::default();
                let fields: Vec<Field> = vec![$(Field {
                    name: stringify!($field),
                    help: concat!($($help),+).trim(),
                    group: stringify!($name),
                    heading: $heading,
                    shape: <$type>::SHAPE,
                    is_list: <$type>::IS_LIST,
                    value_name: [$(Some($value),)? None][0],
                    marks: &[$($(Mark::$mark),+)?],
                    default: serde_json::json!(defaults.$field),
                    check: |value| <$type as serde::Deserialize>::deserialize(value).map(drop),
                }),*];
                [fields $(, <$part_type>::fields())*].concat()
            }

            fn visit(&mut self, visit: &mut dyn FnMut(&'static str, &mut oncograph_io::Input)) {
                $($crate::settings::Setting::visit(&mut self.$field, &mut |input| visit(stringify!($field), input));)*
                $(self.$part.visit(visit);)*
            }
        }
    )+};
    (@or) => { Default::default() };
    (@or $default:expr) => { $default };
}

/// Lets a type be an option of this shape, and be stored as its text.
macro_rules! text_setting {
    ($type:ty, $shape:ident $(, |$value:ident| $input:expr)?) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }

        impl $crate::settings::Setting for $type {
            const SHAPE: $crate::settings::Shape = $crate::settings::Shape::$shape;

            $(fn visit(&mut self, visit: &mut dyn FnMut(&mut oncograph_io::Input)) {
                let $value = self;
                $input.into_iter().for_each(visit);
            })?
        }
    };
}

pub(crate) use {choice_settings, settings, text_setting};
