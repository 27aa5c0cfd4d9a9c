//! The order of names in listings, which is that of JavaScript's `localeCompare` in the user's locale.

use std::cmp::Ordering;

use icu_collator::options::CollatorOptions;
use icu_collator::{Collator, CollatorBorrowed};
use icu_locale_core::Locale;

use crate::Settings;

pub struct NameOrder(CollatorBorrowed<'static>);

impl NameOrder {
    pub fn of(settings: &Settings) -> &NameOrder {
        settings.cached(|settings| {
            let locale = locale(settings).unwrap_or(Locale::UNKNOWN);
            let collator = Collator::try_new(locale.into(), CollatorOptions::default());
            NameOrder(collator.expect("the built-in data has a fallback for every locale"))
        })
    }

    pub fn compare(&self, left: &str, right: &str) -> Ordering {
        self.0.compare(left, right)
    }
}

/// As Node finds it: from the system on Windows, and from these variables elsewhere.
fn locale(settings: &Settings) -> Option<Locale> {
    if cfg!(windows) {
        return sys_locale::get_locale()?.parse().ok();
    }
    let name = ["LC_ALL", "LC_MESSAGES", "LANG"].iter().find_map(|variable| settings.variable(variable))?;
    name.split(['.', '@']).next()?.replace('_', "-").parse().ok()
}
