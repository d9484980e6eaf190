//! What a member of a project may do.

/// GitLab's access level of a member. Someone who is no member has 0.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Role(pub u32);

impl Role {
    /// The least role whose notes count, and that can set labels.
    pub const PLANNER: Self = Self(15);
    /// The role above that.
    pub const REPORTER: Self = Self(20);
    /// The least role that can push a branch and open an MR.
    pub const DEVELOPER: Self = Self(30);
}
