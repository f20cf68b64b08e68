import type { Dict } from '../../../../../protocol/data.ts'
import type { ArgsOf } from '../../../../../protocol/modules/spec.ts'
import type * as specs from '../../../../../protocol/modules/system/host.ts'
import type { Files, Host } from '../../../../host/host.ts'

/** Gives facts by their names without the `ansible_` prefix. */
export type Collector = (host: Host, args: ArgsOf<typeof specs.setup>) => Dict | Promise<Dict>

/** A file's trimmed text. What the user may not read, or the kernel declines to show, is simply not a fact. */
export function peek(files: Files, path: string): string | undefined {
  try {
    return files.readText(path)?.trim()
  } catch {
    return undefined
  }
}

/** The words of each line, without comments. */
export function rows(files: Files, path: string): string[][] {
  const lines = (peek(files, path) ?? '').split('\n').map((line) => line.replace(/(?:^|\s)[#;].*/, '').trim())
  return lines.filter(Boolean).map((line) => line.split(/\s+/))
}

/** The `NAME=value` lines of a file such as os-release. */
export function settings(files: Files, path: string): Record<string, string | undefined> {
  const lines = [...(peek(files, path) ?? '').matchAll(/^(\w+)=["']?(.*?)["']?$/gm)]
  return Object.fromEntries(lines.map(([, name, value]) => [name, value]))
}
