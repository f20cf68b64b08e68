// Packed runtimes in the controller's cache: a line of JSON, and then the parts. Without it an upload only starts later.
import { readFileSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { orUndefined } from '#lib/data.ts'
import { listIfThere, replaceFile } from '#lib/stored.ts'
import { cachePath } from '../../model/paths.ts'
import type { Format, Packed } from './packing.ts'

const FORMAT = 1
const MOST_FILES = 8

const pathOf = (id: string, format: Format) => cachePath('packed', `${id}.${format}`)

/** Damage to the parts shows when a host checks the hash. */
export function readPacked(id: string, format: Format): Packed | undefined {
  return orUndefined(() => {
    const file = readFileSync(pathOf(id, format))
    let end = file.indexOf('\n') + 1
    const head = JSON.parse(file.toString('utf8', 0, end)) as { format: number; sha256: string; sizes: number[] }
    const parts = head.sizes.map((size) => file.subarray(end, (end += size)))
    const isWhole = head.format === FORMAT && end === file.length && /^[\da-f]{64}$/.test(head.sha256)
    return isWhole ? { format, parts, sha256: head.sha256 } : undefined
  })
}

export function keepPacked(id: string, { format, parts, sha256 }: Packed): void {
  const head = JSON.stringify({ format: FORMAT, sha256, sizes: parts.map(({ length }) => length) })
  orUndefined(() => {
    replaceFile(pathOf(id, format), Buffer.concat([Buffer.from(`${head}\n`), ...parts]))
    const paths = listIfThere(cachePath('packed')).map((name) => join(cachePath('packed'), name))
    for (const path of paths.sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs).slice(MOST_FILES)) rmSync(path)
  })
}
