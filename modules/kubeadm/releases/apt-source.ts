// The entry for Kubernetes among apt's sources, as it has to be for another minor version.
import type { Host } from '#agent/api/host.ts'
import { findAptPaths, partsIn } from '../../builtin/packages/apt-paths.ts'
import { closest, kubernetesUrlIn, UPSTREAM, urlFor, type Wanted } from './repository.ts'

const USUAL_KEYRING = '/etc/apt/keyrings/kubernetes-apt-keyring.gpg'
/** These have been shut down, and fail every `apt-get update`. */
const LEGACY = /^(?=deb.*(?:apt\.kubernetes\.io|kubernetes-xenial))/gm

export interface AptEntry {
  path: string
  /** A line of a .list file, or a stanza of a .sources file. */
  entry: string
}

export interface AptSource extends AptEntry {
  url: string
  /** The whole file. */
  content: string
  keyring?: string
}

/** Those that are switched on. */
export async function readEntries(host: Host): Promise<AptEntry[]> {
  const { sourceList, sourceParts } = await findAptPaths(host)
  return [sourceList, ...partsIn(host, sourceParts, /\.(?:list|sources)$/)].flatMap((path) => {
    const text = host.files.readText(path) ?? ''
    const entries = path.endsWith('.sources')
      ? text.split(/\n\s*\n/).filter((stanza) => /^URIs:/im.test(stanza) && !/^Enabled:\s*no/im.test(stanza))
      : (text.match(/^[ \t]*deb\s.*/gm) ?? [])
    return entries.map((entry) => ({ path, entry }))
  })
}

export function keyringOf(entry: string): string | undefined {
  return /signed-by[=:]\s*(\/[^\s\],]+)/i.exec(entry)?.[1]
}

export async function findAptEntry(host: Host, version: string) {
  const found = (await readEntries(host)).flatMap((each) => {
    const url = kubernetesUrlIn(each.entry.replace(/#.*/g, ''))
    return url ? { ...each, url } : []
  })
  return closest(found, version)
}

export async function aptSourceFor(host: Host, { version, package_repository }: Wanted): Promise<AptSource> {
  const old = await findAptEntry(host, version)
  const url = urlFor(package_repository ?? old?.url ?? UPSTREAM, version, 'deb')
  if (old) {
    const entry = old.entry.replaceAll(old.url, () => url)
    const content = `\n${host.files.readText(old.path)}`.replace(`\n${old.entry}`, () => `\n${entry}`).slice(1)
    return { path: old.path, entry, url, content, keyring: keyringOf(entry) }
  }
  const path = `${(await findAptPaths(host)).sourceParts}/kubernetes.list`
  const entry = `deb [signed-by=${USUAL_KEYRING}] ${url} /`
  const rest = host.files.readText(path)?.replace(LEGACY, '# ').trimEnd()
  return { path, entry, url, content: `${rest ? `${rest}\n` : ''}${entry}\n`, keyring: USUAL_KEYRING }
}
