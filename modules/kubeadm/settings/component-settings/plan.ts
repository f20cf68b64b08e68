import type { Change, Host, Planner, PlannerArgs } from '#agent/api/plan.ts'
import type { Pod } from '#agent/formats/kube-objects.ts'
import { describeEdit, editsBetween, flagValues } from '#agent/formats/pod-edits.ts'
import { askImage } from '#agent/kubeadm/image-program.ts'
import { readClusterConfiguration } from '#agent/kubeadm/kubeadm-config.ts'
import { findEtcd } from '#agent/kubeadm/local-etcd.ts'
import { isKubeadmsVolume } from '#agent/kubeadm/manifest-edits.ts'
import { listContainers } from '#agent/kubeadm/running-pods.ts'
import { changedSince, containerStart } from '#agent/kubeadm/stale-credentials.ts'
import { findStaticPod, hostPathOf, isControlPlane, type StaticPod } from '#agent/kubeadm/static-pods.ts'
import { refuseStopped } from '#agent/kubeadm/stopped-pods.ts'
import { parseObject } from '#agent/kubeadm/yaml-object.ts'
import { refuse } from '#lib/errors.ts'
import type { WantedFlags } from '../arguments.ts'
import { withSettings } from '../cluster-configuration.ts'
import { flagsWithGates, GATES } from '../gates.ts'
import { kubeadmsPod } from '../hand-edits.ts'
import { extraVolumesOf, isUnused, pathsIn, volumeFor } from '../mounts.ts'
import { comesBack } from './comes-back.ts'
import { withFlag, withVolume } from './manifest-text.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.componentSettings>

/** A component may well start with another value of these, and the cluster is broken all the same. */
const UNSAFE: [RegExp, instead: string][] = [
  [/^(?:advertise-address|(?:initial-)?advertise-\w+-urls|listen-peer-urls)$/, 'change-node-ip changes an address.'],
  [
    /^(?:name|data-dir|wal-dir|force-new-cluster|initial-cluster.*)$/,
    "docs/etcd.md has the repairs of etcd's members.",
  ],
  [/^(?:etcd-prefix|service-cluster-ip-range|secure-port)$/, 'More than this flag would have to change.'],
]

export const componentSettings: Planner<typeof specs.componentSettings> = async (args, host) => {
  const { component, timeout } = args
  const pod = findStaticPod(host, component)
  if (!pod) {
    const msg = whyNoPod(host, component)
    return {
      result: { skipped: true, msg },
      warnings: isControlPlane(host) ? [`${msg}, so it sets nothing for that.`] : [],
    }
  }
  refuseStopped(host, [component])
  const flags = await wantedFlags(host, pod, args)
  const edited = withAll(host, pod, flags, args)
  const edits = editsBetween(pod.pod, edited.pod)
  const read = pathsIn(flags).flatMap(({ path, isWritten }) => (isWritten ? [] : hostPathOf(edited, path)))
  const running = host.live ? (await listContainers(host, pod)).find(({ state }) => state === 'running') : undefined
  const stale = running && changedSince(host, read, containerStart(running))
  const changes: Change[] = []
  if (edits.length > 0) {
    if (host.live) await refuseObjections(host, edited)
    changes.push({ kind: 'write', path: pod.path, content: edited.text, why: edits.map(describeEdit).join(', ') })
    changes.push({ kind: 'restart-pod', component, hasten: true })
  } else if (stale) changes.push({ kind: 'restart-pod', component, why: `it ${stale}` })
  return { changes, waits: [comesBack(host, component, changes.length > 0 ? Date.now() : 0, timeout)] }
}

export const readConfiguration: Planner<typeof specs.readConfiguration> = async (_args, host) => ({
  result: { configuration: (await readClusterConfiguration(host))?.text },
})

function whyNoPod(host: Host, component: string): string {
  if (component === 'etcd' && findEtcd(host))
    refuse("This host's etcd is a systemd unit", 'Change its settings with roll-out, and a task of your own.')
  if (component !== 'etcd' && isControlPlane(host))
    refuse(`The manifest of ${component} is missing or damaged`, '`nodemend run fix-manifest` rebuilds it.')
  return `This host runs no ${component}`
}

async function wantedFlags(host: Host, pod: StaticPod, args: Args): Promise<WantedFlags> {
  const { component, feature_gates, configuration } = args
  const [present, flags] = [flagValues(pod.pod), { ...args.flags }]
  const removed = Object.keys(flags).filter((name) => flags[name]!.length === 0 && name in present)
  if (removed.length > 0 && configuration) {
    const without = withSettings(configuration, component, { flags: args.flags, volumes: {} })
    const own = flagValues(await kubeadmsPod(host, component, without))
    for (const name of removed) flags[name] = own[name] ?? []
  }
  for (const [name, values] of Object.entries(flags)) {
    const instead = UNSAFE.find(([pattern]) => pattern.test(name))?.[1]
    const isHarmless =
      values.join() === (present[name] ?? []).join() || (name === 'secure-port' && component !== 'kube-apiserver')
    if (instead && !isHarmless) refuse(`nodemend does not change --${name} of ${component} this way`, instead)
  }
  return flagsWithGates(flags, feature_gates, present[GATES])
}

function withAll(host: Host, original: StaticPod, flags: WantedFlags, { volumes }: Args): StaticPod {
  let pod = original
  const edit = (text: string) => (pod = { ...pod, text, pod: parseObject<Pod>(text)! })
  for (const [name, values] of Object.entries(flags)) edit(withFlag(pod.text, name, values))
  for (const [name, volume] of Object.entries(volumes)) {
    if (isKubeadmsVolume(name)) refuse(`The volume ${name} is kubeadm's own`, 'Choose another name.')
    const mayBeMissing = volume?.pathType?.endsWith('OrCreate') ?? !volume?.readOnly
    if (volume && !mayBeMissing && !host.files.stat(volume.hostPath))
      refuse(`The volume ${name} needs ${volume.hostPath}, which this host does not have`, 'Put it there first.')
    edit(withVolume(pod.text, name, volume))
  }
  for (const named of pathsIn(flags)) {
    const volume = volumeFor(host, pod, named)
    if (volume) edit(withVolume(pod.text, volume.name, volume))
  }
  for (const volume of extraVolumesOf(pod.pod))
    if (isUnused(volume, flagValues(pod.pod))) edit(withVolume(pod.text, volume.name, null))
  return pod
}

/** A program that cannot be asked is simply tried. */
async function refuseObjections(host: Host, { name, pod }: StaticPod): Promise<void> {
  const { objections } = await askImage(host, pod.spec.containers[0]!.image!, name, flagValues(pod))
  if (objections.length > 0) refuse(`${name} would not start: ${objections.join('; ')}`, 'Correct that setting.')
}
