const ALL_BITS: Record<string, number> = { u: 0o4700, g: 0o2070, o: 0o1007, a: 0o7777 }
const SHIFTS: Record<string, number> = { u: 6, g: 3, o: 0 }
const BITS: Record<string, number> = { r: 0o444, w: 0o222, x: 0o111, s: 0o6000, t: 0o1000 }

export interface ModeContext {
  /** What a symbolic mode starts from. */
  current: number
  isDirectory: boolean
  /** Limits a clause that names nobody, such as `+w`. */
  umask: number
}

/** The bits that an octal or symbolic mode stands for. */
export function resolveMode(mode: string, { current, isDirectory, umask }: ModeContext): number {
  if (/^\d+$/.test(mode)) return parseInt(mode, 8)
  let bits = current
  for (const clause of mode.split(',')) {
    const who = /^[ugoa]*/.exec(clause)![0]
    const reach = (who || 'a').split('').reduce((all, letter) => all | ALL_BITS[letter]!, 0)
    for (const [, operator, letters = ''] of clause.matchAll(/([-+=])(\w*)/g)) {
      const named = letters.split('').reduce((all, letter) => all | bitsOf(letter, bits, isDirectory), 0)
      const given = named & reach & ~(who ? 0 : umask)
      if (operator === '-') bits &= ~given
      else bits = (operator === '=' ? bits & ~reach : bits) | given
    }
  }
  return bits
}

export function formatMode(bits: number): string {
  return bits.toString(8).padStart(4, '0')
}

function bitsOf(letter: string, current: number, isDirectory: boolean): number {
  if (letter === 'X') return isDirectory || current & 0o111 ? 0o111 : 0
  return BITS[letter] ?? ((current >> SHIFTS[letter]!) & 7) * 0o111
}
