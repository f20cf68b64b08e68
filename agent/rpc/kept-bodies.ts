// The code of modules that are not native, kept in the state folder so that it travels once.
import { readFileSync, rmSync, statSync, utimesSync } from 'node:fs'
import { join } from 'node:path'
import { orUndefined, sha256 } from '#lib/data.ts'
import { listIfThere, replaceFile } from '#lib/stored.ts'
import type { Body } from '#protocol/messages.ts'

const UNUSED_MS = 30 * 24 * 3600 * 1000

/** The hash comes from the controller, so a copy that is damaged or not ours is fetched again. */
export async function keptBody(statePath: string, body: Body, fetch: (body: Body) => Promise<Buffer>): Promise<Buffer> {
  const folder = join(statePath, 'modules')
  const path = join(folder, body.sha256)
  const kept = orUndefined(() => readFileSync(path))
  const isSound = kept !== undefined && sha256(kept) === body.sha256
  const bytes = isSound ? kept : await fetch(body)
  // A full or read-only disk costs only the next transfer.
  orUndefined(() => {
    if (isSound) return utimesSync(path, new Date(), new Date())
    for (const other of listIfThere(folder).map((name) => join(folder, name)))
      if (statSync(other).mtimeMs < Date.now() - UNUSED_MS) rmSync(other)
    replaceFile(path, bytes)
  })
  return bytes
}
