import type { Host } from '#agent/api/host.ts'
import { ask } from './tools.ts'

/** The setting that names each, and what that usually is. */
const PATHS = {
  sourceList: ['Dir::Etc::SourceList/f', '/etc/apt/sources.list'],
  sourceParts: ['Dir::Etc::SourceParts/d', '/etc/apt/sources.list.d'],
  trusted: ['Dir::Etc::Trusted/f', '/etc/apt/trusted.gpg'],
  trustedParts: ['Dir::Etc::TrustedParts/d', '/etc/apt/trusted.gpg.d'],
} as const

export type AptPaths = Record<keyof typeof PATHS, string>

export async function findAptPaths(host: Host): Promise<AptPaths> {
  const settings = Object.entries(PATHS).flatMap(([name, [setting]]) => [name, setting])
  const { stdout } = host.live ? await ask(host, ['apt-config', 'shell', ...settings]) : { stdout: '' }
  const valueOf = (name: string) => new RegExp(`^${name}='(.+?)/?'$`, 'm').exec(stdout)?.[1]
  return Object.fromEntries(
    Object.entries(PATHS).map(([name, [, usual]]) => [name, valueOf(name) ?? usual]),
  ) as AptPaths
}

/** The files of a folder such as sources.list.d, as apt picks them. */
export function partsIn({ files }: Host, folder: string, ending: RegExp): string[] {
  const paths = files
    .list(folder)
    .flatMap((name) => (ending.test(name) && name[0] !== '.' ? [`${folder}/${name}`] : []))
  return paths.filter((path) => files.stat(path)?.type === 'file')
}
