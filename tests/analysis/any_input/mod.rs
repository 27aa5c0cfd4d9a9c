//! What holds for every host, whatever the files hold and however they were saved.

mod damage;
mod invariants;
mod limits;
mod remedies;
mod safe_fixes;
mod variants;
