import { join } from 'node:path'
import type { EtcdStatus } from '#agent/api/etcd.ts'
import type { Host } from '#agent/api/host.ts'
import { certificatesIn } from '#agent/formats/certificate.ts'
import { walFolder } from '#agent/kubeadm/etcd-data.ts'
import { holdsCluster } from '#agent/kubeadm/etcd-keys.ts'
import { linesInLog, POD_LOGS } from '#agent/kubeadm/failed-container.ts'
import { findEtcd, isForced, listed, type LocalEtcd } from '#agent/kubeadm/local-etcd.ts'
import { pkiDir } from '#agent/kubeadm/pki.ts'
import { isControlPlane } from '#agent/kubeadm/static-pods.ts'
import { stoppedComponents } from '#agent/kubeadm/stopped-pods.ts'
import { clusterIdOf } from '#lib/etcd/cluster-id.ts'
import { within } from '#lib/stopping.ts'
import { defineCollector, NODES } from '../../collector.ts'
import { damageIn, lastStart, missedPeersIn } from './last-words.ts'

/** A panic's cause is above the stacks of all its threads. */
const LOG_LINES = '2000'
const QUESTION_SECONDS = 3

/** The state of the data of the host's own member. */
export const etcdData = defineCollector({ on: [...NODES, 'etcd'] }, async ({ host }) => {
  const etcd = findEtcd(host)
  if (!etcd) return undefined
  const { flags, sources } = etcd
  const status = await host
    .etcd()
    .status()
    .catch(() => undefined)
  // What a member that answers has logged is over.
  const log = status ? { lines: [] } : await readLog(host, etcd)
  const lines = lastStart(log.lines)
  const [isEmpty, hash] = status ? await Promise.all([holdsNoCluster(host), hashIfCorrupt(host, status)]) : []
  const founders = listed(flags['initial-cluster']).map((entry) => entry.slice(entry.indexOf('=') + 1))
  return {
    /** A repair may have set its data aside. */
    isHeld: stoppedComponents(host).includes('etcd'),
    hasLog: host.files.list(walFolder(etcd)).some((name) => name.endsWith('.wal')),
    damage: damageIn(lines, log.critical),
    isEmpty,
    hash,
    /** The URLs or addresses of the members that its settings and its log name. Some may have left since. */
    peers: [...founders, ...missedPeersIn(lines)],
    /** The files of its settings, if they have force-new-cluster. */
    forcedIn: isForced(etcd) ? sources : undefined,
  }
})

/** As the names of backups have it. */
export const clusterId = defineCollector({ on: NODES }, ({ host }) => {
  const [authority] = certificatesIn(host.files.readText(join(pkiDir(host), 'ca.crt')))
  return authority && clusterIdOf(authority)
})

async function readLog(host: Host, etcd: LocalEtcd): Promise<{ lines: string[]; critical?: string[] }> {
  if (etcd.runs === 'unit') {
    const linesOf = async (...argv: string[]) => (await host.query(argv)).stdout.split('\n')
    const journal = ['journalctl', '-u', etcd.service, '-n', LOG_LINES, '-o', 'cat', '--no-pager']
    return { lines: await linesOf(...journal), critical: await linesOf(...journal, '-p', 'crit') }
  }
  // By its files, since the runtime may be down too.
  const { files } = host
  const { metadata, spec } = etcd.pod.pod
  const [newest] = files
    .list(POD_LOGS)
    .filter((name) => name.startsWith(`${metadata.namespace ?? 'default'}_etcd-`) && !name.includes('_etcd-events-'))
    .map((name) => join(POD_LOGS, name, spec.containers[0]!.name))
    .flatMap((folder) => files.list(folder).flatMap((name) => (name.endsWith('.log') ? join(folder, name) : [])))
    .sort((a, b) => (files.stat(b)?.modified ?? 0) - (files.stat(a)?.modified ?? 0))
  return { lines: newest ? linesInLog((await host.query(['tail', '-n', LOG_LINES, newest])).stdout) : [] }
}

/** Without an API server, the host does not say under which prefix the objects are. */
async function holdsNoCluster(host: Host): Promise<boolean | undefined> {
  if (!isControlPlane(host)) return undefined
  return within(QUESTION_SECONDS, holdsCluster(host)).then(
    (holds) => !holds,
    () => undefined,
  )
}

/** Nothing is written while CORRUPT is raised, so members with the same data give the same text. */
async function hashIfCorrupt(host: Host, { revision }: EtcdStatus): Promise<string | undefined> {
  const ask = async () => {
    if (!(await host.etcd().alarms()).some(({ alarm }) => alarm === 'CORRUPT')) return undefined
    const { hash, compacted } = await host.etcd().hash(revision)
    return `${hash} for the revisions ${Math.max(compacted, 0)} to ${revision}`
  }
  return within(QUESTION_SECONDS, ask()).catch(() => undefined)
}
