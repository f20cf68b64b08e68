import type { Host } from '#agent/api/plan.ts'
import type { Dict } from '#lib/data.ts'
import { ask, requireNames } from '../tools.ts'
import { commandLine, type Args } from './command-line.ts'

const FORMAT = '--queryformat=package %{name} %{arch} %{epoch} %{version} %{release} %{repoid}\\n'
const KINDS = new Map([
  ['installed', '--installed'],
  ['available', '--available'],
  ['updates', '--upgrades'],
  ['upgrades', '--upgrades'],
])

/** What the argument `list` registers. */
export async function list(args: Args, host: Host, what: string): Promise<Dict[]> {
  const print = async (...words: string[]) => (await ask(host, commandLine(args, host, words))).stdout
  if (what === 'repos' || what === 'repositories') {
    const rows = (await print('repolist', '--quiet')).trim().split('\n').slice(1)
    return rows.map((row) => ({ repoid: row.split(' ')[0], state: 'enabled' }))
  }
  requireNames([what], /^[\w*]/)
  const queries = KINDS.has(what)
    ? [[KINDS.get(what)!]]
    : [
        ['--installed', what],
        ['--available', what],
      ]
  let listing = ''
  for (const query of queries) listing += await print('repoquery', '--quiet', FORMAT, ...query)
  return [...listing.matchAll(/^package (.+)/gm)].map(([, fields]) => {
    const [name, arch, epoch, version, release, repo] = fields!.split(' ')
    const envra = `${epoch}:${name}-${version}-${release}.${arch}`
    return {
      name,
      arch,
      epoch,
      version,
      release,
      repo,
      envra,
      nevra: envra,
      yumstate: repo === '@System' ? 'installed' : 'available',
    }
  })
}
