import { distance } from 'fastest-levenshtein'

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

/** The known word that this one is a slip of the finger away from. */
export function mistyped(word: string, known: string[], slips = 2): string | undefined {
  const match = known.includes(word) ? undefined : nearest(word, known)
  return match && editDistance(word.toLowerCase(), match.toLowerCase()) <= slips ? match : undefined
}

/** Levenshtein's distance, but swapped neighbours count as one slip and not as two. */
function editDistance(word: string, candidate: string): number {
  const edits = distance(word, candidate)
  for (let at = 1; at < word.length && edits > 1; at++) {
    const swapped = word.slice(0, at - 1) + word[at] + word[at - 1] + word.slice(at + 1)
    if (distance(swapped, candidate) < edits) return 1 + editDistance(swapped, candidate)
  }
  return edits
}
