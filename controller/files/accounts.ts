import { oncePerKey } from '#lib/data.ts'
import { readIfThere } from '#lib/stored.ts'

const entriesOf = oncePerKey((table) => (readIfThere(`/etc/${table}`) ?? '').split('\n').map((line) => line.split(':')))

/** The name of a user or a group of the controller, or else its number. */
export function accountName(table: 'passwd' | 'group', id: number): string | number {
  return entriesOf(table).find((fields) => fields[2] === String(id))?.[0] ?? id
}
