// The fact cache on disk. It has a folder of its own inside Ansible's, which may well be /tmp.
import { lstatSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import * as z from 'zod/mini'
import { NodemendError } from '#lib/errors.ts'
import { makePrivateDir, writeStored } from '#lib/stored.ts'
import type { PlayDefaults } from '../model/options.ts'
import { dict, text } from '../model/shapes.ts'
import { readShaped } from './shaped.ts'

const FORMAT = 1

const entry = z.object({
  /** Two clusters may each have a node1. */
  address: text,
  /** In milliseconds since 1970. */
  written: z.number(),
  facts: dict,
  /** It has all that a play's gathering found. */
  isComplete: z.boolean(),
})

export type CachedFacts = Pick<z.infer<typeof entry>, 'facts' | 'isComplete'>

export class FactFiles {
  readonly #settings: NonNullable<PlayDefaults['factCache']>
  readonly #folder: string

  constructor(settings: NonNullable<PlayDefaults['factCache']>) {
    this.#settings = settings
    this.#folder = join(settings.folder, `nodemend-facts-${process.getuid!()}`)
  }

  read(host: string, address: string): CachedFacts | undefined {
    const found = readShaped<z.infer<typeof entry>>(this.#pathOf(host), FORMAT, entry)
    if (found?.address !== address) return undefined
    const { seconds } = this.#settings
    const { facts, isComplete, written } = found
    return seconds === 0 || Date.now() - written < seconds * 1000 ? { facts, isComplete } : undefined
  }

  write(host: string, address: string, cached: CachedFacts): void {
    makePrivateDir(this.#folder)
    writeStored(this.#pathOf(host), FORMAT, { address, written: Date.now(), ...cached })
  }

  remove(host: string): void {
    rmSync(this.#pathOf(host), { force: true })
  }

  #pathOf(host: string): string {
    const found = lstatSync(this.#folder, { throwIfNoEntry: false })
    if (found && !(found.isDirectory() && found.uid === process.getuid!() && (found.mode & 0o077) === 0))
      throw new NodemendError('unreadable-file', `${this.#folder} is not a folder that you alone can use. Remove it.`)
    return join(this.#folder, `${encodeURIComponent(this.#settings.prefix + host)}.json`)
  }
}
