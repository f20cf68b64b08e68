import { join } from 'node:path'
import type { Host, Planner } from '#agent/api/plan.ts'
import { DATABASE, memberFolder, withDatabase } from '#agent/kubeadm/etcd-data.ts'
import { etcdCopyPaths } from '#agent/kubeadm/etcd-members.ts'
import { findEtcd, type LocalEtcd } from '#agent/kubeadm/local-etcd.ts'
import { refuseStrayManifests } from '#agent/kubeadm/static-pods.ts'
import { serviceCommand } from '#agent/kubeadm/units.ts'
import { refuse } from '#lib/errors.ts'
import { readState } from '#lib/etcd/database.ts'
import { requireRestoreRoom } from '../data-folders.ts'
import { requireVersion } from '../versions.ts'
import { requireKeys } from './encryption.ts'
import type * as specs from './spec.ts'

export const findEtcdCopy: Planner<typeof specs.findEtcdCopy> = async ({ name }, host) => {
  const { files } = host
  const places = name.startsWith('/') ? [name] : Object.values(etcdCopyPaths(host, name))
  const path = places
    .flatMap((place) => [place, join(place, 'member', DATABASE), join(place, DATABASE)])
    .find((each) => files.stat(each)?.type === 'file')
  if (!path) return {}
  const etcd = findEtcd(host)
  const isOwn = etcd && files.realpath(path) === files.realpath(join(memberFolder(etcd), DATABASE))
  if (isOwn && host.live && (await host.etcd().serves()))
    refuse(
      `${path} belongs to a member that runs, so it changes while it is read`,
      'Run backup-etcd, and restore that.',
    )
  // The controller tells what is wrong with a damaged one.
  const { revision } = await withDatabase(files, path, readState).catch(() => ({ revision: 0 }))
  return { result: { copy: { path, revision } } }
}

export const sendEtcdCopy: Planner<typeof specs.sendEtcdCopy> = async ({ path }, host) => {
  await host.send(host.files.pieces(path))
  return {}
}

export const checkRestoreOnHost: Planner<typeof specs.checkRestoreOnHost> = async (
  { size, version, samples },
  host,
) => {
  refuseStrayManifests(host)
  requireKeys(host, samples)
  const etcd = findEtcd(host)
  if (!etcd) return {}
  requireRestoreRoom(host, etcd.dataDir, size)
  const own = await versionOf(host, etcd)
  if (own) requireVersion(own, version)
  return { warnings: own ? [] : ["Neither etcd's image nor its program tells its version, so that is not checked"] }
}

async function versionOf(host: Host, etcd: LocalEtcd): Promise<string | undefined> {
  const tag =
    etcd.runs === 'static-pod' && /:v?(\d+\.\d+\.\d+)[^/]*$/.exec(etcd.pod.pod.spec.containers[0]!.image ?? '')
  if (tag || !host.live) return tag ? tag[1] : undefined
  const status = await host
    .etcd()
    .status()
    .catch(() => undefined)
  if (status || etcd.runs !== 'unit') return status?.version
  const [program = ''] = serviceCommand(host.files, etcd.service).argv
  // A wrapper that starts a container would not pass the flag on.
  const isProgram = program.endsWith('/etcd') && (host.files.stat(program)?.size ?? 0) > 2 ** 20
  return isProgram ? /etcd Version: (\S+)/.exec((await host.query([program, '--version'])).stdout)?.[1] : undefined
}
