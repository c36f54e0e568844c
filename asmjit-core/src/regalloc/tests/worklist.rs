use std::collections::BTreeSet;

use super::random::Random;
use crate::regalloc::BlockId;
use crate::regalloc::worklist::Worklist;

#[test]
fn it_yields_each_pending_block_once_in_sweeps_towards_the_entry() {
    let mut list = Worklist::default();
    for seed in 0..200 {
        let mut random = Random::new(seed);
        let count = random.pick(&[1, 5, 64, 65, 300, 5000]);
        list.make_room(count);
        (0..count).for_each(|block| list.push(BlockId::new(block)));
        // The sweep has yet to pass the blocks below `front`.
        let (mut pending, mut front) = (BTreeSet::from_iter(0..count), count);
        while seed % 4 > 0 && list.pop().is_some() {
            (_, front) = (pending.pop_last(), 0);
        }
        for _ in 0..400 {
            if random.one_in(2) {
                let block = random.below(count);
                list.push(BlockId::new(block));
                pending.insert(block);
                continue;
            }
            let expected = pending
                .range(..front)
                .next_back()
                .or(pending.last())
                .copied();
            assert_eq!(list.pop().map(BlockId::index), expected, "seed {seed}");
            front = expected.unwrap_or(0);
            pending.remove(&front);
        }
        list.clear();
        assert_eq!(list.pop(), None);
    }
}
