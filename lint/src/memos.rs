//! At most one value of each type, which any thread may add and all may borrow.

use std::any::{Any, TypeId};
use std::sync::OnceLock;

type Value = dyn Any + Send + Sync;

/// The slots lie side by side, since a pass over a large home waits on every pointer that it follows.
#[derive(Default)]
pub struct Memos {
    slots: [OnceLock<Box<Value>>; 6],
    more: OnceLock<Box<Memos>>,
}

impl Memos {
    /// `compute` may itself add values. If two threads compute at once, both get the first result.
    pub fn get_or_add<T: Any + Send + Sync>(&self, compute: impl FnOnce() -> T) -> &T {
        let value = self.get(TypeId::of::<T>()).unwrap_or_else(|| self.add(Box::new(compute())));
        value.downcast_ref().expect("it was found by its type")
    }

    fn get(&self, wanted: TypeId) -> Option<&Value> {
        let mut values = self.slots.iter().map_while(|slot| slot.get().map(|value| &**value));
        values.find(|&value| value.type_id() == wanted).or_else(|| self.more.get()?.get(wanted))
    }

    fn add(&self, mut fresh: Box<Value>) -> &Value {
        for slot in &self.slots {
            let refused = slot.set(fresh).err();
            let held = &**slot.wait();
            match refused.filter(|refused| (**refused).type_id() != held.type_id()) {
                Some(refused) => fresh = refused,
                None => return held,
            }
        }
        self.more.get_or_init(Box::default).add(fresh)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Nth<const N: usize>(usize);

    #[test]
    fn each_type_keeps_its_first_value_however_many_there_are() {
        let memos = Memos::default();
        macro_rules! each {
            ($value:expr) => { each!($value; 0 1 2 3 4 5 6 7 8 9 10 11 12 13) };
            ($value:expr; $($n:literal)*) => { [$(memos.get_or_add(|| Nth::<$n>($value($n))).0),*] };
        }
        let first = each!(|n| n);
        assert_eq!(first, std::array::from_fn(|n| n));
        assert_eq!(each!(|_| unreachable!("it is known")), first);
    }

    #[test]
    fn a_value_added_while_another_is_computed_is_kept() {
        let memos = Memos::default();
        let outer = memos.get_or_add(|| Nth::<0>(memos.get_or_add(|| Nth::<1>(1)).0 + 1));
        assert_eq!((outer.0, memos.get_or_add(|| Nth::<1>(9)).0), (2, 1));
        let overtaken = memos.get_or_add(|| Nth::<2>(memos.get_or_add(|| Nth::<2>(3)).0 + 1));
        assert_eq!(overtaken.0, 3);
    }
}
