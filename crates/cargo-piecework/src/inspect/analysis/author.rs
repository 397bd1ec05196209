//! Whose code a function is, as far as its name tells.

use crate::inspect::catalog::brackets;

/// With the crates that std and Piecework are built from.
const STD: &[&str] =
    &["core", "alloc", "std", "compiler_builtins", "hashbrown", "foldhash", "allocator_api2"];
const PIECEWORK: &[&str] = &["piecework", "piecework_core", "piecework_temp", "piecework_trace"];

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
        if !is_runtime(name) {
            return Self::User;
        }
        let has_users_closure =
            name.match_indices("{closure").any(|(at, _)| !is_runtime(last_argument(&name[..at])));
        let takes_users_code = has_users_closure || name.contains("core::iter::adapters::");
        // Dropping a closure or an iterator does not run it.
        let runs_it = !is_pieceworks(name) && !name.starts_with("core::ptr::");
        if takes_users_code && runs_it { Self::StdForUser } else { Self::Runtime }
    }
}

pub fn is_pieceworks(name: &str) -> bool {
    crate_of(name).is_some_and(|name| PIECEWORK.contains(&name))
}

fn is_runtime(name: &str) -> bool {
    let is_of_runtime = |path| match crate_of(path) {
        Some(name) => STD.contains(&name) || PIECEWORK.contains(&name),
        // A method of a primitive type, or a routine of the compiler's or the C library's.
        None => path.starts_with(['<', '_']) || super::fixes::is_math_routine(path),
    };
    is_of_runtime(name) && implemented_trait(name).is_none_or(is_of_runtime)
}

/// The crate of a path, or of the type in `<Type>::method` or behind a reference.
fn crate_of(name: &str) -> Option<&str> {
    let path = name.trim_start_matches(['<', '&']).trim_start_matches("mut ");
    let (first, _) = path.trim_start_matches('<').split_once("::")?;
    first.chars().all(|character| character.is_alphanumeric() || character == '_').then_some(first)
}

/// The generic argument that is still open where `text` ends, or else all of it.
fn last_argument(text: &str) -> &str {
    let mut depth = 0;
    let opens = |&(at, change): &(usize, i32)| {
        depth += change;
        depth > 0 || (depth == 0 && text[at..].starts_with(','))
    };
    let argument = brackets(text).rev().find(opens).map_or(text, |(at, _)| &text[at + 1..]);
    argument.trim_start_matches([' ', '&']).trim_start_matches("mut ")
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
            ("<str>::to_uppercase", Runtime),
            ("<f32 as core::str::traits::FromStr>::from_str", Runtime),
            ("<f32 as game::Smooth>::smooth", User),
            ("<[f32]>::sort_by::<&mut <game::Grid>::step::{closure#0}>", StdForUser),
            ("compiler_builtins::float::pow::__powisf2", Runtime),
            ("fmodf", Runtime),
            ("&<piecework::gather::Index>::build::{closure#0}", Runtime),
            ("exported_by_the_user", User),
            (
                "<hashbrown::Table<game::Id>>::grow::<hashbrown::hasher<game::Id>::{closure#0}>",
                Runtime,
            ),
            ("piecework_core::wait::until::<game::step::{closure#0}>", Runtime),
            ("core::ptr::drop_in_place::<game::step::{closure#0}>", Runtime),
            ("piecework::run::<<game::Grid as game::System>::step::{closure#0}>", Runtime),
        ] {
            assert_eq!(Author::of(name), author, "{name}");
        }
    }
}
