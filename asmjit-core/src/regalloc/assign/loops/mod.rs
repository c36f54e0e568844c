//! Plans the registers of a loop before entering it, so that a loop that fits has no spill
//! traffic, and one that does not keeps its busiest variables in registers.

mod candidate;
mod current;
mod planner;
mod survey;
#[cfg(test)]
mod tests;

pub(super) use current::CurrentLoop;
pub(super) use planner::Planner;
pub(super) use survey::Arrival;
