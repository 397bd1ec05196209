//! Whose code a function is, as far as its name tells.

use crate::inspect::catalog::brackets;

const STD: &[&str] = &["core::", "alloc::", "std::", "__rust"];
const PIECEWORK: &str = "piecework::";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Author {
    /// The user, or a crate that they chose.
    User,
    /// std wrote the loop and the user its body: `collect` after `map`, say.
    StdForUser,
    /// std or Piecework: the allocator, the formatter, the scheduler.
    Runtime,
}

impl Author {
    pub fn of(name: &str) -> Self {
        let path = name.trim_start_matches('<');
        if !is_runtime(path) || implemented_trait(name).is_some_and(|path| !is_runtime(path)) {
            return Self::User;
        }
        let has_users_closure = name.contains("{closure") && !paths(name).all(is_runtime);
        let takes_users_code = has_users_closure || name.contains("core::iter::adapters::");
        // Dropping a closure or an iterator does not run it.
        let runs_it = !path.starts_with(PIECEWORK) && !path.starts_with("core::ptr::");
        if takes_users_code && runs_it { Self::StdForUser } else { Self::Runtime }
    }
}

fn is_runtime(path: &str) -> bool {
    path.starts_with(PIECEWORK) || STD.iter().any(|start| path.starts_with(start))
}

/// What follows the `as` of `<Type as Trait>::method`.
fn implemented_trait(name: &str) -> Option<&str> {
    let mut depth = 0;
    let depths = brackets(name).map_while(|(at, change)| {
        depth += change;
        (depth > 0).then_some((at, depth))
    });
    depths.filter(|&(_, depth)| depth == 1).find_map(|(at, _)| name[at..].strip_prefix(" as "))
}

/// Each path in `name` that starts with a crate.
fn paths(name: &str) -> impl Iterator<Item = &str> {
    name.split(|character: char| !character.is_alphanumeric() && !"_:".contains(character))
        .filter(|path| path.contains("::") && !path.starts_with(':'))
}

#[cfg(test)]
mod tests {
    use super::Author::{self, Runtime, StdForUser, User};

    #[test]
    fn a_name_tells_whose_loops_a_function_has() {
        for (name, author) in [
            ("game::step", User),
            ("<game::Grid as core::clone::Clone>::clone", User),
            ("<alloc::vec::Vec<f32> as game::Smooth>::smooth", User),
            ("<alloc::vec::Vec<f32>>::retain::<game::step::{closure#0}>", StdForUser),
            ("<core::iter::adapters::map::Map<I, game::wave> as core::Iterator>::fold", StdForUser),
            ("<alloc::raw_vec::RawVec<game::Boid>>::grow_one", Runtime),
            ("<std::sync::Once>::call::<<std::sync::Once>::wait::{closure#0}>", Runtime),
            ("core::ptr::drop_in_place::<game::step::{closure#0}>", Runtime),
            ("piecework::run::<<game::Grid as game::System>::step::{closure#0}>", Runtime),
        ] {
            assert_eq!(Author::of(name), author, "{name}");
        }
    }
}
