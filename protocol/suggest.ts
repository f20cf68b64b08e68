/** A hint that names the known word nearest to a mistyped one. */
export function didYouMean(word: string, known: Iterable<string>): string | undefined {
  const match = nearest(word, known)
  return match === undefined ? undefined : `Did you mean \`${match}\`?`
}

export function nearest(word: string, known: Iterable<string>): string | undefined {
  const wanted = word.toLowerCase().slice(0, 100)
  let best: { candidate: string; cost: number } | undefined
  for (const candidate of known) {
    const cost = editDistance(wanted, candidate.toLowerCase())
    if (!best || cost < best.cost) best = { candidate, cost }
  }
  return best?.candidate
}

/** Insertions, deletions, replacements and swaps of neighbours each cost one. */
function editDistance(a: string, b: string): number {
  let older: number[] = []
  let previous = Array.from({ length: b.length + 1 }, (_, index) => index)
  for (let i = 1; i <= a.length; i++) {
    const row = [i]
    for (let j = 1; j <= b.length; j++) {
      const replace = previous[j - 1]! + (a[i - 1] === b[j - 1] ? 0 : 1)
      const swap = i > 1 && j > 1 && a[i - 1] === b[j - 2] && a[i - 2] === b[j - 1] ? older[j - 2]! + 1 : Infinity
      row.push(Math.min(previous[j]! + 1, row[j - 1]! + 1, replace, swap))
    }
    older = previous
    previous = row
  }
  return previous[b.length]!
}
