//! Values that are worked out once from an owner that never changes.

use std::any::Any;
use std::fmt;
use std::iter;
use std::marker::PhantomData;
use std::sync::OnceLock;

/// Any thread may add a value, and all may borrow it without a lock. A copy starts empty, since its owner may then be
/// changed.
#[derive(Default)]
pub struct Memos {
    first: Next,
}

type Next = OnceLock<Box<Link<dyn Any + Send + Sync>>>;

struct Link<M: ?Sized> {
    next: Next,
    memo: M,
}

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
        let is_wanted = |memo: &&Memo<K, T, F>| memo.key == key;
        if let Some(known) = self.links().filter_map(|link| link.memo.downcast_ref()).find(is_wanted) {
            return &known.value;
        }
        let memo: Memo<K, T, F> = Memo { key: key.clone(), value: compute(owner, key), computed_by: PhantomData };
        &self.add(memo).downcast_ref::<Memo<K, T, F>>().expect("it was added as this type").value
    }

    fn links(&self) -> impl Iterator<Item = &Link<dyn Any + Send + Sync>> {
        iter::successors(self.first.get(), |link| link.next.get()).map(|link| &**link)
    }

    fn add(&self, memo: impl Any + Send + Sync) -> &(dyn Any + Send + Sync) {
        let mut unplaced = Some(Box::new(Link { next: OnceLock::new(), memo }));
        let mut place = &self.first;
        loop {
            let link = place.get_or_init(|| unplaced.take().expect("it is placed only once"));
            if unplaced.is_none() {
                return &link.memo;
            }
            place = &link.next;
        }
    }
}

impl Clone for Memos {
    fn clone(&self) -> Memos {
        Memos::default()
    }
}

/// They follow from their owner, so they never tell two owners apart.
impl PartialEq for Memos {
    fn eq(&self, _: &Memos) -> bool {
        true
    }
}

impl fmt::Debug for Memos {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} memos", self.links().count())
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
