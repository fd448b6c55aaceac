//! What users may ask of a submission.

use crate::Error;

/// The options of `sbatch` that would break a submission: each one's name and letter, and why.
const RESERVED: [(&str, Option<char>, &str); 5] = [
    ("array", Some('a'), "physweep makes the arrays; use --shards N, and --throttle N to run fewer at once"),
    ("quiet", Some('Q'), "it hides the job IDs, which physweep needs; leave it out"),
    ("test-only", None, "it gives no job IDs, which physweep needs; use --dry-run"),
    ("wait", Some('W'), "it holds up the jobs that are still to be submitted; use physweep's own --wait"),
    ("wrap", None, "physweep writes the job script; leave it out"),
];
/// The letters of `sbatch` that take no value, so that another may follow them in the same word.
const SWITCHES: [char; 4] = ['H', 'O', 's', 'v'];

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub shards: Option<usize>,
    /// The most shards that run at once.
    pub throttle: Option<usize>,
    pub cpus: usize,
    /// Further arguments of `sbatch`.
    pub sbatch: Vec<String>,
    pub no_report: bool,
}

impl Options {
    pub(super) fn check(&self) -> Result<(), Error> {
        self.sbatch.iter().try_for_each(|argument| match objection(argument) {
            Some(why) => Err(Error::Input(format!("--sbatch={argument} cannot be passed on: {why}"))),
            None => Ok(()),
        })
    }
}

/// `sbatch` also takes any beginning of an option's name.
fn objection(argument: &str) -> Option<&'static str> {
    let word = argument.strip_prefix('-')?.split('=').next()?;
    let found = RESERVED.iter().find(|(name, letter, _)| match word.strip_prefix('-') {
        Some(beginning) => !beginning.is_empty() && name.starts_with(beginning),
        None => letter.is_some_and(|letter| word.trim_start_matches(SWITCHES).starts_with(letter)),
    });
    found.map(|reserved| reserved.2)
}

#[cfg(test)]
mod tests {
    use super::objection;

    #[test]
    fn reserved_options_are_known_in_every_spelling() {
        for argument in
            "--array=0-9%2 --array --arr=1 -a -a0-3 -Ha1 --quiet --qui -Q -vQ -W --test".split(' ')
        {
            assert!(objection(argument).is_some(), "{argument}");
        }
        for argument in
            "--account=a -Aa -pa -qQ -JWa --qos=quiet --wait-all-nodes=1 --time=5 -H array".split(' ')
        {
            assert_eq!(objection(argument), None, "{argument}");
        }
    }
}
