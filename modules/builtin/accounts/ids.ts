import type { Files } from '#agent/api/host.ts'
import { readDefaults, readTable } from '#agent/os/accounts.ts'
import { failure } from '#lib/errors.ts'

const TABLES = { UID: 'passwd', GID: 'group' } as const

interface Request {
  system: boolean
  min?: number
  max?: number
  preferred?: number
}

/** The id that useradd or groupadd will choose: the next above those in use, or for a system account the next below. */
export function nextId(files: Files, kind: keyof typeof TABLES, { system, preferred, ...asked }: Request): number {
  const defaults = readDefaults(files)
  const [min, max] = [
    asked.min ?? Number(defaults[`${kind}_MIN`] ?? 1000),
    asked.max ?? Number(defaults[`${kind}_MAX`] ?? 60_000),
  ]
  const [low, high] = system
    ? [Number(defaults[`SYS_${kind}_MIN`] ?? 101), Number(defaults[`SYS_${kind}_MAX`] ?? min - 1)]
    : [min, max]
  const used = readTable(files, TABLES[kind]).map((row) => Number(row[2]))
  const isFree = (id: number) => id >= low && id <= high && !used.includes(id)
  if (preferred !== undefined && isFree(preferred)) return preferred
  const inRange = used.filter((id) => id >= low && id <= high)
  const next = system ? Math.min(high + 1, ...inRange) - 1 : Math.max(low - 1, ...inRange) + 1
  if (isFree(next)) return next
  let id = system ? high : low
  while (used.includes(id)) id += system ? -1 : 1
  return id
}

export function requireUnusedId(files: Files, kind: keyof typeof TABLES, id: number | undefined): void {
  const holder = readTable(files, TABLES[kind]).find((row) => row[2] === String(id))
  if (holder) throw failure(`${kind} ${id} is not unique: ${holder[0]} has it.`, 'Choose another, or set `non_unique`.')
}
