import { basename } from 'node:path'
import type { Files, Host } from '#agent/api/host.ts'
import { orUndefined, type Dict } from '#lib/data.ts'
import type { PlannerArgs } from '#protocol/spec.ts'
import type * as specs from './spec.ts'

/** Gives facts by their names without the `ansible_` prefix. */
export type Collector = (host: Host, args: PlannerArgs<typeof specs.setup>) => Dict | Promise<Dict>

/** A file's trimmed text. What the user may not read, or the kernel declines to show, is simply not a fact. */
export function readFact(files: Files, path: string): string | undefined {
  return orUndefined(() => files.readText(path)?.trim())
}

/**
 * A folder of /sys, whose links are followed once. A node may have hundreds of interfaces, and to ask for a file that is
 * not there costs more than the list.
 */
export function sysFolder(files: Files, given: string) {
  const path = files.realpath(given)
  const names = orUndefined(() => files.list(path)) ?? []
  const has = (name: string) => names.includes(name.split('/')[0]!)
  return {
    path,
    names,
    has,
    read: (name: string) => (has(name) && readFact(files, `${path}/${name}`)) || undefined,
    list: (name: string) => (has(name) ? files.list(`${path}/${name}`) : []),
    /** The last part of where a link points. */
    linked(name: string) {
      const target = has(name) ? files.lstat(`${path}/${name}`)?.target : undefined
      return target && basename(target)
    },
  }
}

/** The words of each line, without comments. */
export function rows(files: Files, path: string): string[][] {
  const lines = (readFact(files, path) ?? '').split('\n').map((line) => line.replace(/(?:^|\s)[#;].*/, '').trim())
  return lines.filter(Boolean).map((line) => line.split(/\s+/))
}

/** The `NAME=value` lines of a file such as os-release. */
export function settings(files: Files, path: string): Record<string, string | undefined> {
  const lines = [...(readFact(files, path) ?? '').matchAll(/^(\w+)=["']?(.*?)["']?\s*$/gm)]
  return Object.fromEntries(lines.map(([, name, value]) => [name, value]))
}
