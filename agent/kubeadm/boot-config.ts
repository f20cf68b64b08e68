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
  const folders = ['/lib', '/usr/lib', '/usr/local/lib', '/etc'].map((top) => join(top, name))
  const paths = new Map(folders.flatMap((folder) => files.list(folder).map((file) => [file, join(folder, file)])))
  const names = [...paths.keys()].filter((file) => file.endsWith('.conf') && !file.startsWith('.')).sort()
  return names.flatMap((file) => configLines(files, paths.get(file)!))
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
