import type { Host, Planner } from '#agent/api/plan.ts'
import { parseOrigins, splitRpmVersion } from '#agent/formats/packages.ts'
import { groupBy, unique } from '#lib/data.ts'
import { failure, NodemendError } from '#lib/errors.ts'
import { hasProgram } from '../../system/programs.ts'
import { NOT_YET_KNOWN, readForeseen } from '../foresight.ts'
import { ask, listDebs, listRpms } from '../tools.ts'
import type * as specs from './spec.ts'

type Facts = { name: string }[]

const RPM_NAMES = ['rpm', 'dnf', 'dnf5', 'yum', 'zypper']

export const packageFacts: Planner<typeof specs.packageFacts> = async ({ manager, strategy }, host) => {
  if (!host.live) throw new NodemendError('not-live', 'Listing packages needs a running host.')
  if (readForeseen(host).incomplete) throw new NodemendError('unknown-value', NOT_YET_KNOWN)
  const given = manager.map((name) => name.toLowerCase())
  const named = given.filter((name) => name !== 'auto').map((name) => (RPM_NAMES.includes(name) ? 'rpm' : name))
  const facts: Facts = []
  for (const name of unique([...named, ...(given.includes('auto') ? ['apt', 'rpm'] : [])])) {
    if (strategy === 'first' && facts.length > 0) break
    if (name === 'apt' && hasProgram(host.files, 'apt-get')) facts.push(...(await aptFacts(host)))
    if (name === 'rpm' && hasProgram(host.files, 'rpm')) facts.push(...(await rpmFacts(host)))
  }
  if (facts.length === 0) {
    throw failure(
      `No packages were found with ${given.join(' or ')}.`,
      'nodemend can ask apt and rpm. Ask another manager with `command`.',
    )
  }
  const packages = Object.fromEntries(groupBy(facts, ({ name }) => name).map((group) => [group[0]!.name, group]))
  return { result: { ansible_facts: { packages } } }
}

async function aptFacts(host: Host): Promise<Facts> {
  const listed = (await listDebs(host)).filter(({ status }) => status !== 'config-files')
  const native = listed.find(({ name }) => name === 'dpkg')?.arch
  const installed = listed.map((one) =>
    ['all', native].includes(one.arch) ? one : { ...one, name: `${one.name}:${one.arch}` },
  )
  const policy = async (names: string[]) => (await ask(host, ['apt-cache', 'policy', ...names])).stdout
  const origins = parseOrigins(...(await Promise.all([policy([]), policy(installed.map(({ name }) => name))])))
  return installed.map(({ name, version, arch, section = '' }) => ({
    name,
    version,
    arch,
    category: section,
    origin: origins.get(name) ?? '',
    source: 'apt',
  }))
}

async function rpmFacts(host: Host): Promise<Facts> {
  return (await listRpms(host)).map(({ name, arch, version: full }) => {
    const { epoch, version, release } = splitRpmVersion(full)
    return {
      name,
      version,
      release,
      epoch: epoch ? Number(epoch) : null,
      arch: arch === '(none)' ? null : arch,
      source: 'rpm',
    }
  })
}
