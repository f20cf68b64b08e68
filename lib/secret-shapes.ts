export type Span = [start: number, end: number]

/**
 * Each shape captures what stays before the secret, and stands under a mark that it cannot match without.
 * Lengths are bounded where a host's output could make one quadratic.
 */
const SHAPES_BY_MARK = {
  '@': [
    /(:\/\/)[^\s/'"]+(?=@)/g,
    /(:\/\/)[^\s/:'"@]+:(?!\d+\/)[^\s'"@]{1,200}(?=@)/g,
    /(proxy["']?\s*[=:]\s*["']?)(?!\w+:\/\/)[^\s/:'"]{1,100}:[^\s'"]{1,200}(?=@)/gi,
    /((?:^|[\s"'=]))(?!\w+:\/\/)[\w.%-]+:[^\s'"/]{1,200}(?=@[\w.-]+:\d+)/gm,
    /^()(?!mailto:)[\w.%-]+:[^\s/]+(?=@[\w.-]+$)/g,
  ],
  'PRIVATE KEY': [/(-----BEGIN [A-Z ]*PRIVATE KEY-----)[\s\S]*?(?=-----END |$)/g],
  'client-key-data': [/(client-key-data["']?:\s*["']?)[\w+/=]+/g],
  '[.][a-z0-9]{16}': [/(\b[a-z0-9]{6}\.)(?=[a-z]*\d)[a-z0-9]{16}\b(?![.-]\w)/g],
  eyJ: [/((?<![\w-])eyJ[\w-]{8,}\.)[\w-]{8,}\.[\w-]{8,}/g],
}
const SECRET_SHAPES = Object.values(SHAPES_BY_MARK).flat()

/** Most texts hold none, and are spared the search. */
const ANY_MARK = new RegExp(Object.keys(SHAPES_BY_MARK).join('|'))

/** Where a text has what is a secret by its looks alone. */
export function shapedSpans(text: string): Span[] {
  if (!ANY_MARK.test(text)) return []
  return SECRET_SHAPES.flatMap((shape) =>
    [...text.matchAll(shape)].map(({ 0: whole, 1: kept, index }): Span => [index + kept!.length, index + whole.length]),
  )
}
