//! Several targets in one output, which runs the best that the CPU has.

use super::{Target, aarch64, x86};

/// The targets of one compilation.
#[derive(Clone, Debug)]
pub struct Bundle {
    /// What the output is said to be for: its one target, or the bundle of their architecture.
    pub whole: Target,
    /// From the slowest to the fastest.
    pub members: Vec<Target>,
}

impl Target {
    /// The targets that a bundle has, from the slowest to the fastest. Any other target has itself.
    pub fn members(self) -> Vec<Self> {
        match self {
            Self::X86_64 => x86::MEMBERS.into(),
            Self::Aarch64 => aarch64::MEMBERS.into(),
            _ => vec![self],
        }
    }
}

impl Bundle {
    pub fn of(asked: &[Target]) -> Result<Self, String> {
        let has = |targets: &[Target], member: &Target| {
            targets.iter().any(|target| target.members().contains(member))
        };
        let members: Vec<Target> = Target::ALL.iter().copied().filter(|member| has(asked, member)).collect();
        let has_all =
            |&bundle: &Target| members.iter().all(|member| has(&[bundle, Target::Portable], member));
        let whole = match members[..] {
            [only] => Some(only),
            _ => Target::BUNDLES.iter().copied().find(has_all),
        };
        whole.map(|whole| Self { whole, members }).ok_or_else(|| {
            let names: Vec<_> = asked.iter().map(|target| target.name()).collect();
            format!(
                "one output cannot choose among {}: a list has targets for x86 or for AArch64, and portable",
                names.join(", ")
            )
        })
    }
}
