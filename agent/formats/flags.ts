/** The long flags of a command line, without their dashes. The last of a name wins, and a bare one is "true". */
export function parseFlags(words: string[]): Record<string, string> {
  return Object.fromEntries(flagList(words))
}

/** The same, in order and with repeats. */
export function flagList(words: string[]): [name: string, value: string][] {
  return words.flatMap((word, index): [string, string][] => {
    const [, name, value] = /^--([^=]+)(?:=(.*))?$/s.exec(word) ?? []
    const next = words[index + 1]
    return name ? [[name, value ?? (next === undefined || next.startsWith('-') ? 'true' : next)]] : []
  })
}
