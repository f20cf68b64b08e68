/** Works through the items in order, at most `limit` at a time. */
export async function inParallel<T>(
  items: readonly T[],
  limit: number,
  work: (item: T) => Promise<void>,
): Promise<void> {
  const queue = items.values()
  const worker = async () => {
    for (const item of queue) await work(item)
  }
  const ends = await Promise.allSettled(Array.from({ length: Math.min(Math.max(limit, 1), items.length) }, worker))
  for (const end of ends) if (end.status === 'rejected') throw end.reason
}
