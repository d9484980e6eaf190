//! Seeded choices.

pub(super) struct Dice(fastrand::Rng);

impl Dice {
    pub(super) fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    pub(super) fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    pub(super) fn below(&mut self, bound: usize) -> usize {
        // `u64`, so that a seed means the same on every platform.
        self.0.u64(..bound as u64) as usize
    }

    pub(super) fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    pub(super) fn shuffle<T>(&mut self, items: &mut [T]) {
        for end in 1..items.len() {
            items.swap(end, self.below(end + 1));
        }
    }

    pub(super) fn uuid(&mut self) -> String {
        format!("{:08x}-0000-4000-8000-{:012x}", self.0.u32(..), self.0.u64(..1 << 48))
    }
}
