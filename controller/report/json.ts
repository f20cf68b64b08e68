/** JSON leaves these as they are, and a terminal would obey them. */
const UNSAFE = /[\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g

function toJson(value: unknown, indent?: number): string {
  const escape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`
  return JSON.stringify(value, null, indent).replace(UNSAFE, escape)
}

export function printJson(value: unknown, indent?: number): void {
  process.stdout.write(`${toJson(value, indent)}\n`)
}
