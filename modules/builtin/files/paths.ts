import type { Host } from '#agent/api/host.ts'
import { failure } from '#lib/errors.ts'
import type { Pieces } from '#lib/pieces.ts'

/** Fills in `~` and the variables that are set, as Ansible does for every path argument. The rest stays as written. */
export function expandPath(host: Host, path: string): string {
  const expanded = expandVariables(host, path)
  if (!expanded) throw failure(`The path ${path} is empty on this host.`, 'Set that variable, or name the path itself.')
  return expanded.replace(/^~[^/]*/, (home) => host.files.absolute(home))
}

export function expandVariables({ environment }: Host, text: string): string {
  return text.replace(/\$(?:(\w+)|\{(\w+)\})/g, (whole, bare?: string, braced?: string) => {
    const name = bare ?? braced!
    return Object.hasOwn(environment, name) ? environment[name]! : whole
  })
}

export function readFile(host: Host, path: string): Buffer {
  return host.files.read(regularFile(host, path))!
}

/** For a file that may be too large for memory. */
export function readPieces(host: Host, path: string): Pieces {
  return host.files.pieces(regularFile(host, path))
}

/** A pipe or a device could stall the agent. */
function regularFile(host: Host, path: string): string {
  const type = host.files.stat(path)?.type
  if (!type) throw failure(`${path} was not found.`, 'Check the path.')
  if (type !== 'file') throw failure(`${path} is not a regular file.`, 'Name a file.')
  return path
}
