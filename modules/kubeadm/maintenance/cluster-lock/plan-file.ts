// Reads and writes one host's lock file. Only that host's own uptime says how old the file is.
import { uptime } from 'node:os'
import { join } from 'node:path'
import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { nodeName } from '#agent/kubeadm/kubelet.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { isControlPlane } from '#agent/kubeadm/static-pods.ts'
import { isDict, parseJson } from '#lib/data.ts'
import { inFormat } from '#lib/stored.ts'
import type * as steps from '#protocol/lock-file.ts'
import { isSameRunAndMachine, runOfHolder } from '#protocol/lock-holder.ts'

const FORMAT = 1

interface Claim {
  holder: string
  hosts: string[]
  seconds: number
  /** When it was last renewed. */
  boot: string
  uptime: number
}

export const lockFile: Planner<typeof steps.lockFile> = (request, host) => {
  const path = join(host.stateDir, 'cluster-lock/holder.json')
  const from = host.files.readText(path)
  const claim = parse(from, path)
  const write = (to?: Claim): Change[] => [
    { kind: 'swap-lock-file', path, from, to: `${JSON.stringify({ format: FORMAT, ...to })}\n`, bookkeeping: true },
  ]
  const former = claim ? { holder: claim.holder, hosts: claim.hosts } : undefined
  if (request.action === 'release') {
    const isOurs = claim && (request.run ? runOfHolder(claim.holder) === request.run : claim.holder === request.holder)
    return isOurs ? { changes: write(), result: { former } } : {}
  }

  const { action, holder, hosts, seconds } = request
  // A host that the run is resetting keeps its file.
  if (action !== 'renew' && !isControlPlane(host) && !findEtcd(host)) return {}
  const node = nodeName(host)
  const refuse = (reason: string) => ({ result: { node, refusal: { reason, version: from ?? '' } } })
  const isOwn = claim?.holder === holder
  if (action === 'renew' && claim === null) return refuse(`its file on ${node} has been released`)
  if (claim && !isOwn && (action === 'renew' || (isCurrent(host, claim) && !isSameRunAndMachine(claim.holder, holder))))
    return refuse(`${claim.holder} holds the cluster's lock on ${node}`)
  const changes = action === 'look' ? [] : write({ holder, hosts, seconds, boot: bootId(host), uptime: uptime() })
  return { changes, result: { node, former: isOwn ? undefined : former } }
}

/** A reboot counts as a renewal, since the holder may be the one who asked for it. */
function isCurrent(host: Host, claim: Claim): boolean {
  return uptime() - (claim.boot === bootId(host) ? claim.uptime : 0) < claim.seconds
}

function bootId({ files }: Host): string {
  return files.readText('/proc/sys/kernel/random/boot_id')?.trim() ?? ''
}

/** Null if it has been released, and undefined if it is missing or a power cut has damaged it. */
function parse(text: string | undefined, path: string): Claim | null | undefined {
  const value = parseJson(text ?? '')
  if (!isDict(value) || typeof value.format !== 'number') return undefined
  inFormat(value, path, FORMAT)
  return typeof value.holder === 'string' && Array.isArray(value.hosts) ? (value as unknown as Claim) : null
}
