//! Which of a Recipe's options are on.

use super::Declaration;
use crate::syntax::{Table, Text};

/// The value of each option, in the order of [`Declaration::options`].
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Choices(Vec<bool>);

impl Choices {
    /// The defaults, with `chosen` laid over them. An undeclared choice is ignored.
    pub fn new<'a>(declaration: &Declaration, chosen: impl IntoIterator<Item = (&'a str, bool)>) -> Choices {
        let mut values: Vec<bool> = declaration.options.iter().map(|option| option.default).collect();
        for (id, value) in chosen {
            if let Some(index) = declaration.option_index(id) {
                values[index] = value;
            }
        }
        Choices(values)
    }

    /// The defaults, with `recipe_options` tables laid over them from the lowest to the highest.
    pub fn from_tables<'a>(declaration: &Declaration, tables: impl IntoIterator<Item = &'a Table>) -> Choices {
        Choices::new(declaration, tables.into_iter().flat_map(Choices::written_in).map(|(id, value)| (&**id, value)))
    }

    /// The ids and values of a `recipe_options` table.
    pub fn written_in(options: &Table) -> impl Iterator<Item = (&Text, bool)> {
        options.entries.iter().filter_map(|entry| Some((&entry.key, entry.value.as_bool()?)))
    }

    pub fn is_on(&self, option: usize) -> bool {
        self.0[option]
    }

    pub fn toggled(&self, option: usize) -> Choices {
        let mut values = self.0.clone();
        values[option] = !values[option];
        Choices(values)
    }
}
