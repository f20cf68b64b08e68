import { join } from 'node:path'
import type { Files } from '../api/host.ts'

export const LOCAL_UNITS = '/etc/systemd/system'

export interface ConfigLine {
  path: string
  /** From 1. */
  line: number
  text: string
}

/** The settings of a folder such as sysctl.d, in the order in which systemd reads them at boot, when /run is empty. */
export function bootConfig(files: Files, name: string): ConfigLine[] {
  const paths = layeredFiles(files, ['/lib', '/usr/lib', '/usr/local/lib', '/etc'], name, '.conf')
  return [...paths.keys()].sort().flatMap((file) => configLines(files, paths.get(file)!))
}

/** Each file's path, by its name. A file hides those of the same name below the tops before its own. */
export function layeredFiles(files: Files, tops: string[], folder: string, ending: string): Map<string, string> {
  const isRead = (name: string) => name.endsWith(ending) && !name.startsWith('.')
  const folders = tops.map((top) => join(top, folder))
  return new Map(
    folders.flatMap((each) =>
      files
        .list(each)
        .filter(isRead)
        .map((name) => [name, join(each, name)]),
    ),
  )
}

/** Without comments and blank lines. A link to /dev/null has none. */
export function configLines(files: Files, path: string): ConfigLine[] {
  const lines = files.stat(path)?.type === 'file' ? files.readText(path)!.split('\n') : []
  return lines.flatMap((text, index) =>
    /^\s*(?:[#;]|$)/.test(text) ? [] : { path, line: index + 1, text: text.trim() },
  )
}

/** The units that links in this folder have enabled. */
export function wantedUnits(files: Files, top = LOCAL_UNITS): string[] {
  return files.list(top).flatMap((name) => (/\.(?:wants|requires)$/.test(name) ? files.list(join(top, name)) : []))
}
