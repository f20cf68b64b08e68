import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { staticPodSettles } from '#agent/kubeadm/running-pods.ts'
import { controlPlanePods, findStaticPod } from '#agent/kubeadm/static-pods.ts'
import { refuse } from '#lib/errors.ts'
import { ignoring, withoutProxy } from '../../reset/kubeadm.ts'
import { kubeadmsPod, patchFor, writePatches } from '../../settings/hand-edits.ts'
import type { ClusterStatus } from '../model.ts'
import { fetchedKubeadm, kubeletEdits, manifestEdits } from '../node-edits.ts'
import { NOTE } from '../note.ts'
import type * as specs from './spec.ts'

/** The first is about a host that has no kubelet yet. The second gives a test pod 15 s, which a busy cluster misses. */
const ALWAYS_IGNORED = ['SystemVerification', 'CreateJob']

export const kubeadmUpgrade: Planner<typeof specs.kubeadmUpgrade> = async (args, host) => {
  const { version, cluster, preview } = args
  const pods = findStaticPod(host, 'kube-apiserver') ? controlPlanePods(host) : []
  const waits = pods.map(({ name }) => staticPodSettles(host, name))
  const note = NOTE.read(host)
  const earlier = note?.version === version ? note.stage : undefined
  // kubeadm leaves the add-ons to whichever control plane it takes for the last.
  const areAllNew = cluster.nodes.every(({ apiServer = version }) => apiServer === version)
  const owesAddons = pods.length > 0 && areAllNew && (cluster.kubeProxy?.version ?? version) !== version
  if (earlier === 'kubelet' && !owesAddons) return { waits }

  const { program } = fetchedKubeadm(host, version)
  const isFetched = host.files.stat(program) !== undefined
  if (!isFetched && !preview) refuse(`kubeadm ${version} has not been fetched`, 'Start a new run.')
  const { changes = [], folder = undefined } = preview
    ? {}
    : writePatches(host, await patchesFor(host, cluster, version))
  const stage = args.apply || earlier === 'apply' ? 'apply' : 'node'
  const argv = [
    program,
    'upgrade',
    ...(stage === 'apply' ? ['apply', version, '--yes'] : ['node']),
    ignoring([...ALWAYS_IGNORED, ...args.ignore_preflight_errors]),
    ...(folder ? [`--patches=${folder}`] : []),
  ]
  const upgrade: Change = { kind: 'command', argv, env: withoutProxy(host), repeatable: true }
  // Not through `NOTE.write`, which would find that the file says so already if the add-ons are owed.
  const done: Change = { kind: 'write', ...NOTE.file(host, { version, stage: 'kubelet' }), bookkeeping: true }
  return { changes: [...NOTE.write(host, { version, stage }), ...changes, upgrade, done], waits }
}

async function patchesFor(host: Host, { configuration, kubeletConfig }: ClusterStatus, version: string) {
  const patches: Record<string, object> = { kubeletconfiguration: kubeletEdits(host, kubeletConfig) }
  for (const { pod, edits } of await manifestEdits(host, configuration, version))
    patches[pod.name] = patchFor(await kubeadmsPod(host, pod.name, configuration, fetchedKubeadm(host, version)), edits)
  return patches
}
