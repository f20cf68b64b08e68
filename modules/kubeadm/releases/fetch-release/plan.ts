import type { Change, Host, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { asBookkeeping } from '#agent/kubeadm/repair-state.ts'
import { refuse } from '#lib/errors.ts'
import { openRepository } from '../managers.ts'
import { fetchedFolder, fetchedPath, installedPath, versionOf } from '../programs.ts'
import { packagesOf, releasesIn, shown } from '../repository.ts'
import type * as specs from './spec.ts'

const NAMES = ['kubeadm', 'kubelet']

export const fetchRelease: Planner<typeof specs.fetchRelease> = async (args, host) => {
  const { version } = args
  const fetchedVersion = (name: string) => versionOf(host, name, fetchedPath(host, version, name))
  if ((await Promise.all(NAMES.map(fetchedVersion))).every((each) => each === version)) return {}
  const folder = fetchedFolder(host, version)
  const { changes, warnings } = await fetchInto(host, folder, args)
  const run = (...argv: string[]): Change => ({ kind: 'command', argv })
  const waits = NAMES.map((name) => ({
    what: `the fetched ${name} to run`,
    timeout: 0,
    hint: "Check that it is of that version, and built for this host's processor.",
    async until() {
      const found = await fetchedVersion(name)
      return found === version || (found ? `it is ${found}, and not ${version}` : 'it does not')
    },
  }))
  const fresh = [run('rm', '-rf', '--', folder), run('mkdir', '-p', '--', folder)]
  return { changes: asBookkeeping([...fresh, ...changes]), waits, warnings }
}

async function fetchInto(host: Host, folder: string, args: PlannerArgs<typeof specs.fetchRelease>) {
  const { version, binaries } = args
  const link = (name: string, target: string): Change => ({
    kind: 'command',
    argv: ['ln', '-s', '--', target, `${folder}/${name}`],
  })
  const installed = await Promise.all(NAMES.map((name) => versionOf(host, name)))
  if (installed.every((each) => each === version))
    return { changes: NAMES.map((name) => link(name, installedPath(host, name))) }
  if (binaries) {
    const write = (name: string): Change => {
      return { kind: 'write', path: `${folder}/${name}`, content: host.stream(binaries[name]!), mode: 0o755 }
    }
    return { changes: NAMES.map(write) }
  }
  const repository = await openRepository(host, args)
  const unpack: Change = { kind: 'command', ...repository.unpack(packagesOf(repository, NAMES, version), folder) }
  return { changes: [unpack, ...NAMES.map((name) => link(name, `usr/bin/${name}`))], warnings: repository.warnings }
}

export const findRelease: Planner<typeof specs.findRelease> = async (args, host) => {
  const repository = await openRepository(host, args)
  const minor = args.version.replace(/\d+$/, '')
  const latest =
    releasesIn(repository).find((each) => each.startsWith(minor)) ??
    refuse(`${shown(repository.url)} has no ${minor}x, which lies on the way`, 'Add one to that repository.')
  return { result: { latest } }
}
