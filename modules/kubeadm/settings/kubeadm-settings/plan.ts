import type { Change, Host, Planner } from '#agent/api/plan.ts'
import type { Node } from '#agent/formats/kube-objects.ts'
import { flagValues } from '#agent/formats/pod-edits.ts'
import { findKubeletConfigMap, readClusterConfiguration } from '#agent/kubeadm/kubeadm-config.ts'
import { hasControlPlaneRole } from '#agent/kubeadm/listed-node.ts'
import { configuredFlags, isKubeadmsVolume, sectionOf } from '#agent/kubeadm/manifest-edits.ts'
import { controlPlanePods, mountOf, type StaticPod } from '#agent/kubeadm/static-pods.ts'
import type { Dict } from '#lib/data.ts'
import { refuse } from '#lib/errors.ts'
import { listSome } from '#lib/words.ts'
import { type ClusterConfiguration } from '#protocol/control-plane.ts'
import type { WantedFlags, WantedGates, WantedVolumes } from '../arguments.ts'
import { namesNode, patchConfiguration, takesRepeatedFlags, withSettings } from '../cluster-configuration.ts'
import { describeSettings, withConfig } from '../config-text.ts'
import { flagsWithGates, GATES, withGates } from '../gates.ts'
import { extraVolumesOf, isUnused, pathsIn } from '../mounts.ts'
import { agreementOn } from './agreement.ts'
import type * as specs from './spec.ts'

type Shared = { flags: WantedFlags; feature_gates: WantedGates; volumes: WantedVolumes; config: Dict }

export const kubeadmSettings: Planner<typeof specs.kubeadmSettings> = async ({ nodes, partial }, host) => {
  const stored = (await readClusterConfiguration(host)) ?? refuse('The cluster has no kubeadm-config', 'Restore it.')
  const listed = await host.api().list<Node>('/api/v1/nodes')
  const warnings: string[] = []
  const sharedBy = (component: string, concerned: Node[]) => {
    const names = new Set(concerned.map(({ metadata }) => metadata.name))
    const given = nodes.filter(({ node }) => names.has(node))
    const { shared, own } = agreementOn(component, given, !partial || given.length === names.size)
    if (own.length > 0)
      warnings.push(
        `Not every node is given the same ${listSome(own)} for ${component}, so the ConfigMap does not get it.`,
      )
    return shared as Shared
  }
  let text = stored.text
  for (const pod of controlPlanePods(host)) {
    const { settings, left } = settingsOf(
      host,
      pod,
      stored.config,
      sharedBy(pod.name, listed.filter(hasControlPlaneRole)),
    )
    text = withSettings(text, pod.name, settings)
    if (left.length > 0)
      warnings.push(
        `kubeadm-config is no place for ${listSome(left)} of ${pod.name}. upgrade-cluster and add-node keep it all the same.`,
      )
  }
  const { config, feature_gates } = sharedBy('kubelet', listed)
  const changes = [
    ...patchConfiguration(stored.text, text, 'so that upgrades and new control planes keep the settings'),
    ...(await patchKubeletConfig(host, stored.config, withGates(config, feature_gates))),
  ]
  return { changes, warnings }
}

/** With the volumes that the flags need, and without those that no flag needs any more. `left` is what does not fit. */
function settingsOf(host: Host, pod: StaticPod, config: ClusterConfiguration, shared: Shared) {
  const isEtcd = pod.name === 'etcd'
  const old = Object.fromEntries(configuredFlags(pod.name, config).map(([name, value]) => [name, [value!]]))
  // kubeadm gives etcd a gate of its own, which the flag in kubeadm-config would replace.
  const wanted = flagsWithGates(
    shared.flags,
    shared.feature_gates,
    old[GATES] ?? (isEtcd ? flagValues(pod.pod)[GATES] : []),
  )
  const fits = (values: string[]) => (values.length < 2 || takesRepeatedFlags(config)) && !namesNode(host, values)
  const flags = Object.fromEntries(Object.entries(wanted).map(([name, values]) => [name, fits(values) ? values : []]))

  const needed = pathsIn(flags).map(({ path }) => mountOf(pod, path)?.name)
  const mounted = extraVolumesOf(pod.pod).filter(({ name }) => needed.includes(name) && !isKubeadmsVolume(name))
  const unused = sectionOf(pod.name, config)?.extraVolumes?.filter((volume) => isUnused(volume, { ...old, ...flags }))
  const volumes: WantedVolumes = {}
  for (const { name } of unused ?? []) volumes[name] = null
  for (const volume of mounted) volumes[volume.name] = volume
  Object.assign(volumes, shared.volumes)
  const left = [
    ...Object.keys(wanted).filter((name) => !fits(wanted[name]!)),
    ...Object.keys(volumes).filter((name) => isEtcd && volumes[name]),
  ]
  return { settings: { flags, volumes: isEtcd ? {} : volumes }, left }
}

async function patchKubeletConfig(
  host: Host,
  { kubernetesVersion }: ClusterConfiguration,
  settings: Dict,
): Promise<Change[]> {
  const { path, text: from } = (await findKubeletConfigMap(host, kubernetesVersion)) ?? {}
  const to = from && withConfig(from, settings)
  if (!path || !from || to === from) return []
  return [
    { kind: 'api-patch', path, edits: [{ at: ['data', 'kubelet'], from, to }], why: describeSettings(from, settings) },
  ]
}
