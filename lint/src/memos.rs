//! Values that are worked out once from an owner that never changes.

use std::any::Any;
use std::fmt;
use std::marker::PhantomData;

use elsa::sync::FrozenVec;

/// Any thread may add a value, and all may borrow it. A copy starts empty, since its owner may then be changed.
#[derive(Default)]
pub struct Memos(FrozenVec<Box<dyn Any + Send + Sync>>);

/// Each closure has a type of its own, so `F` tells the memos of two callers apart.
struct Memo<K, T, F> {
    key: K,
    value: T,
    computed_by: PhantomData<fn() -> F>,
}

impl Memos {
    /// `compute` may itself add values. It can see only `owner` and `key`, which is why no value goes stale.
    pub fn get_or_add<O, K, T, F>(&self, owner: &O, key: K, compute: F) -> &T
    where
        K: Clone + PartialEq + Send + Sync + 'static,
        T: Send + Sync + 'static,
        F: FnOnce(&O, K) -> T + 'static,
    {
        const { assert!(size_of::<F>() == 0, "a memo must not capture anything: pass it as the key") };
        for memo in self.0.iter() {
            if let Some(memo) = memo.downcast_ref::<Memo<K, T, F>>()
                && memo.key == key
            {
                return &memo.value;
            }
        }
        let memo: Memo<K, T, F> = Memo { key: key.clone(), value: compute(owner, key), computed_by: PhantomData };
        let added = self.0.push_get(Box::new(memo));
        &added.downcast_ref::<Memo<K, T, F>>().expect("it was added as this type").value
    }
}

impl Clone for Memos {
    fn clone(&self) -> Memos {
        Memos::default()
    }
}

impl fmt::Debug for Memos {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} memos", self.0.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_kept_for_each_caller_and_key() {
        let memos = Memos::default();
        let sum = |owner: i32, key: i32| *memos.get_or_add(&owner, key, |owner, key| owner + key);
        assert_eq!((sum(10, 1), sum(10, 2)), (11, 12));
        assert_eq!(sum(500, 1), 11, "it was worked out again");
        assert_eq!(*memos.get_or_add(&10, 1, |owner, key| owner - key), 9);
    }

    #[test]
    fn a_value_may_be_added_while_another_is_computed() {
        let memos = Memos::default();
        let outer = memos.get_or_add(&memos, (), |memos, ()| memos.get_or_add(&(), (), |(), ()| 1) + 1);
        assert_eq!(*outer, 2);
    }
}
