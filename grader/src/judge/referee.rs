//! Decides which side of a dialogue failed first. It starts no process and reads no clock.
//!
//! When one side dies, the other often fails too, only because its input has ended. So the end of
//! each side's output is held back until the referee passes it on: whatever the other side does
//! before then is its own doing, however late it does it.
//!
//! For example, a solution crashes: `Talking` becomes `SolutionFailed`. If the interactor then
//! rejects what it had written, that is WA. If it reads all and waits for more, the crash is RE.

use Action::{PassEnd, Stop, TimeOut};

use crate::run::Side::{self, Interactor, Solution};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum State {
    /// Both live, and the interactor has not seen the solution's output end.
    Talking,
    /// Both live, but the solution has closed its output, and the interactor has seen that.
    SolutionSilent,
    /// The solution ended well. The interactor's word will stand.
    SolutionDone,
    /// The solution failed. The interactor may yet reject what was written before that.
    SolutionFailed,
    /// The interactor has ended. Its word stands, unless the solution fails.
    InteractorDone,
    /// The way this side ended is the verdict.
    Decided(Side),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    Ended(Side, End),
    /// Every side that lives has read all that was written to it, and waits for more.
    AtRest,
    /// The same, and this side has closed its output.
    AtRestAfterClosing(Side),
    /// Every side that lives has waited to read or write for longer than is allowed.
    Deadlock,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    /// The solution exited 0 within its limits, or the interactor accepted.
    Well,
    Badly,
    OutOfTime,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    /// Let the other side see the end of this side's output.
    PassEnd(Side),
    /// Stop a side whose end no longer matters.
    Stop(Side),
    /// Stop a side for waiting too long.
    TimeOut(Side),
}

impl State {
    pub fn after(self, event: Event) -> (Self, Option<Action>) {
        use Event::{AtRest, AtRestAfterClosing, Deadlock, Ended};
        use State::{
            Decided, InteractorDone, SolutionDone, SolutionFailed, SolutionSilent, Talking,
        };

        match (self, event) {
            (Talking | SolutionSilent, Ended(Solution, End::Well)) => {
                (SolutionDone, Some(PassEnd(Solution)))
            }
            (Talking, Ended(Solution, _)) => (SolutionFailed, None),
            (SolutionSilent, Ended(Solution, _)) => (Decided(Solution), Some(Stop(Interactor))),

            (Talking, Ended(Interactor, End::Well)) | (SolutionSilent, Ended(Interactor, _)) => {
                (InteractorDone, Some(PassEnd(Interactor)))
            }
            (Talking, Ended(Interactor, _)) => (Decided(Interactor), Some(Stop(Solution))),

            (Talking, AtRestAfterClosing(Solution)) => (SolutionSilent, Some(PassEnd(Solution))),
            (Talking | SolutionSilent, AtRestAfterClosing(Interactor)) => {
                (self, Some(PassEnd(Interactor)))
            }
            (Talking | SolutionSilent | InteractorDone, Deadlock) => {
                (self, Some(TimeOut(Solution)))
            }

            (SolutionDone, Ended(..)) => (Decided(Interactor), None),
            (SolutionDone, Deadlock) => (self, Some(TimeOut(Interactor))),

            (SolutionFailed, Ended(_, End::Badly)) => (Decided(Interactor), None),
            (SolutionFailed, Ended(..)) => (Decided(Solution), None),
            (SolutionFailed, AtRest | AtRestAfterClosing(_) | Deadlock) => {
                (Decided(Solution), Some(Stop(Interactor)))
            }

            (InteractorDone, Ended(_, End::Well)) => (Decided(Interactor), None),
            (InteractorDone, Ended(..)) => (Decided(Solution), None),

            (Decided(_), _) | (_, AtRest | AtRestAfterClosing(_)) => (self, None),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::End::{Badly, OutOfTime, Well};
    use super::Event::{AtRest, AtRestAfterClosing, Deadlock, Ended};
    use super::*;

    fn play(events: &[Event]) -> (State, Vec<Action>) {
        let mut state = State::Talking;
        let mut actions = Vec::new();
        for &event in events {
            let (next, action) = state.after(event);
            state = next;
            actions.extend(action);
        }
        (state, actions)
    }

    #[test]
    fn the_order_in_which_the_two_ends_are_seen_decides_nothing() {
        for (solution, interactor, decides) in [
            (Well, Well, Interactor),
            (Well, Badly, Interactor),
            (Badly, Well, Solution),
            (Badly, Badly, Interactor),
            (OutOfTime, Well, Solution),
            (OutOfTime, Badly, Interactor),
        ] {
            let (solution, interactor) = (Ended(Solution, solution), Ended(Interactor, interactor));
            assert_eq!(play(&[solution, interactor]).0, State::Decided(decides));
            assert_eq!(play(&[interactor, solution]).0, State::Decided(decides));
        }
    }

    #[test]
    fn the_interactor_never_sees_the_end_of_a_solution_that_failed() {
        let played = play(&[Ended(Solution, Badly), AtRest, Ended(Interactor, Badly)]);
        assert_eq!(played, (State::Decided(Solution), vec![Stop(Interactor)]));
    }

    #[test]
    fn a_failure_stands_against_an_interactor_that_never_comes_to_rest() {
        let played = play(&[Ended(Solution, Badly), Ended(Interactor, OutOfTime)]);
        assert_eq!(played, (State::Decided(Solution), vec![]));
    }

    #[test]
    fn a_rejection_stops_the_solution_however_long_that_takes() {
        let played = play(&[Ended(Interactor, Badly), AtRest, Deadlock, Ended(Solution, Badly)]);
        assert_eq!(played, (State::Decided(Interactor), vec![Stop(Solution)]));
    }

    #[test]
    fn a_rejection_of_a_closed_output_yields_to_the_solutions_failure() {
        for (end, decides) in [(Well, Interactor), (Badly, Solution)] {
            let events =
                [AtRestAfterClosing(Solution), Ended(Interactor, Badly), Ended(Solution, end)];
            let passed = vec![PassEnd(Solution), PassEnd(Interactor)];
            assert_eq!(play(&events), (State::Decided(decides), passed));
        }
    }

    #[test]
    fn a_deadlock_is_the_solutions_while_it_lives() {
        assert_eq!(play(&[AtRest, Deadlock]).1, [TimeOut(Solution)]);
        let after_its_end = play(&[Ended(Solution, Well), Deadlock]).1;
        assert_eq!(after_its_end, [PassEnd(Solution), TimeOut(Interactor)]);
    }
}
