/** High enough that hooks which mostly wait do not queue, and low enough that a thousand cannot exhaust the machine. */
const MOST_HOOKS_AT_ONCE = 32;

/** Maps `items` through `work`, a bounded number at a time, keeping their order. */
export async function inParallel<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const queue = items.entries();
  const worker = async (): Promise<void> => {
    for (const [index, item] of queue) results[index] = await work(item);
  };
  await Promise.all(items.slice(0, MOST_HOOKS_AT_ONCE).map(worker));
  return results;
}
