//! Why part of a body stayed scalar.
//!
//! Generated code calls one of these from the line at fault. The call costs nothing, but leaves a frame
//! in the debug information, and `cargo piecework` reads the reason from its name.

macro_rules! remarks {
    ($($name:ident)*) => {$(
        #[inline(always)]
        pub fn $name() {
            std::hint::black_box(0_u8);
        }
    )*};
}

remarks! {
    scalar_because_of_a_borrow_of_a_local
    scalar_because_of_an_attribute
    scalar_because_of_a_destructor
    scalar_because_of_a_gather
    scalar_because_of_a_large_variable
    scalar_because_of_a_name_with_two_meanings
    scalar_because_of_a_pointer_or_unsafe_code
    scalar_because_of_a_type_that_is_not_copy
    scalar_because_of_a_value_that_needs_its_type_written
    scalar_because_of_a_variable_with_no_value_yet
    scalar_because_of_an_item_in_the_body
    scalar_because_of_a_custom_type_in_a_loop_header
    scalar_because_of_an_unknown_macro
}
