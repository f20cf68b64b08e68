import { dump } from 'js-yaml'
import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { replaceAddresses } from '#agent/formats/address-text.ts'
import { joinHostPort } from '#agent/formats/address.ts'
import { describeEdit } from '#agent/formats/pod-edits.ts'
import { staticPodSettles } from '#agent/kubeadm/running-pods.ts'
import { minorOf } from '#lib/release.ts'
import type { PodEdit } from '#protocol/control-plane.ts'
import { joinConfiguration } from '../../reset/join-configuration.ts'
import { ignoring, runWithConfig } from '../../reset/kubeadm.ts'
import { clustersEtcdDir, etcdDirCheck } from '../../reset/manifests.ts'
import { RECORD } from '../../reset/record.ts'
import { kubeadmsPod, patchFor, writePatches } from '../../settings/hand-edits.ts'
import { writeCopies } from '../copied-files.ts'
import { NOTE } from '../note.ts'
import { readPattern } from './pattern.ts'
import type * as specs from './spec.ts'

export const readPlanePattern: Planner<typeof specs.readPlanePattern> = async (_args, host) => ({
  result: { pattern: await readPattern(host) },
})

/** kubeadm's checks change nothing but the images, so a failure here leaves nothing to undo. */
export const checkJoin: Planner<typeof specs.checkJoin> = (args, host) => {
  // A disk of etcd's own has a lost+found.
  const ignored = [...args.ignore_preflight_errors, ...(args.pattern ? [etcdDirCheck(args.view)] : [])]
  const changes = kubeadmJoin(host, args, ['phase', 'preflight', ignoring(ignored)])
  Object.assign(changes.at(-1)!, { why: 'check the host, and pull the images', repeatable: true, undo: 'nothing' })
  return { changes: [...writeCopies(host, args.pattern?.files ?? []), ...changes] }
}

export const runJoin: Planner<typeof specs.runJoin> = async (args, host) => {
  const { join, view, pattern, preview } = args
  const edits = Object.entries(pattern?.edits ?? {}).filter(([, own]) => own.length > 0)
  const patches = writePatches(
    host,
    preview ? {} : Object.fromEntries(await Promise.all(edits.map((each) => patchOf(host, args, ...each)))),
  )
  const isMember = join.control_plane && view.etcd !== undefined
  const ownDataDir = pattern?.edits.etcd?.find(({ at }) => at.join() === 'flag,data-dir')?.value as string[] | undefined
  const note = {
    stage: 'joining' as const,
    name: join.name,
    peerUrls: isMember ? [`https://${joinHostPort(join.address, 2380)}`] : [],
    etcdDirs: isMember
      ? [clustersEtcdDir(view), ...(ownDataDir ?? [])].filter((folder) => !host.files.stat(`${folder}/member`))
      : [],
  }
  const joining = kubeadmJoin(host, args, ['--skip-phases=preflight'], patches.folder)
  const kept = edits.map(([name, own]) => `${own.map(describeEdit).join(', ')} of ${name}`)
  if (kept.length > 0) joining.at(-1)!.why = `as on ${join.peer.host}, the node gets ${kept.join('; ')}`
  const formerLife = RECORD.read(host) ? RECORD.remove(host) : []
  return {
    changes: [...formerLife, ...patches.changes, ...NOTE.write(host, note), ...joining],
    waits: Object.keys(pattern?.edits ?? {}).map((name) => staticPodSettles(host, name)),
  }
}

export const recordJoin: Planner<typeof specs.recordJoin> = (_args, host) => {
  const note = NOTE.read(host)
  return { changes: note ? NOTE.write(host, { ...note, stage: 'joined' }) : [] }
}

export const finishJoining: Planner<typeof specs.finishJoining> = (_args, host) => ({
  changes: NOTE.read(host) ? NOTE.remove(host) : [],
})

function kubeadmJoin(host: Host, args: specs.Joining, words: string[], patches?: string): Change[] {
  const { name, address, version, endpoint, kubeletFlags, peer } = args.join
  const controlPlane = args.pattern && { advertiseAddress: address, bindPort: args.pattern.port }
  const node = { name, kubeletFlags, controlPlane, criSocket: peer.runtime.socket }
  const view = { ...args.view, controlPlaneEndpoint: endpoint }
  const config = joinConfiguration(node, { ...args, view }, minorOf(version), { patches })
  return runWithConfig(host, dump(config, { skipInvalid: true }), ['join', ...words])
}

async function patchOf(host: Host, { join, view, pattern }: specs.Joining, component: string, theirs: PodEdit[]) {
  const endpoint = { address: join.address, port: pattern!.port }
  const here = (address: string) => (address === pattern!.address ? join.address : address)
  const edits = JSON.parse(replaceAddresses(JSON.stringify(theirs), here)) as PodEdit[]
  const pod = await kubeadmsPod(host, component, dump(view.configuration), { endpoint })
  // A join gives etcd further flags, so the places of its others are not known. The last of a name counts.
  if (component === 'etcd') pod.spec.containers[0]!.command = ['etcd']
  return [component, patchFor(pod, edits)]
}
