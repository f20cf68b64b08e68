import type { Host } from '../../../host/host.ts'
import { failure } from './failure.ts'

/** Fills in `~` and the variables that are set, as Ansible does for every path argument. The rest stays as written. */
export function expandPath(host: Host, path: string): string {
  const expanded = path.replace(/\$(?:(\w+)|\{(\w+)\})/g, (whole, bare?: string, braced?: string) => {
    const name = bare ?? braced!
    return Object.hasOwn(host.environment, name) ? host.environment[name]! : whole
  })
  if (!expanded) throw failure(`The path ${path} is empty on this host.`, 'Set that variable, or name the path itself.')
  return expanded.replace(/^~[^/]*/, (home) => host.files.absolute(home))
}

/** Reads a regular file, so that a pipe or a device cannot stall the agent. */
export function readFile(host: Host, path: string): Buffer {
  const type = host.files.stat(path)?.type
  if (!type) throw failure(`${path} was not found.`, 'Check the path.')
  if (type !== 'file') throw failure(`${path} is not a regular file.`, 'Name a file.')
  return host.files.read(path)!
}
