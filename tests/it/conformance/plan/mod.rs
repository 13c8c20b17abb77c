//! `plan` on real applications, and against an independent solver.

mod applications;
mod optimum;
