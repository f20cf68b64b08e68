import { isDeepStrictEqual } from 'node:util'
import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { setField } from '#agent/formats/fields.ts'
import type { Node } from '#agent/formats/kube-objects.ts'
import { flagValues } from '#agent/formats/pod-edits.ts'
import { findKubeletConfigMap, readClusterConfiguration } from '#agent/kubeadm/kubeadm-config.ts'
import { hasControlPlaneRole } from '#agent/kubeadm/listed-node.ts'
import { configuredFlags, isKubeadmsVolume, sectionOf } from '#agent/kubeadm/manifest-edits.ts'
import { findStaticPod, mountOf, type StaticPod } from '#agent/kubeadm/static-pods.ts'
import { parseObject } from '#agent/kubeadm/yaml-object.ts'
import type { Dict } from '#lib/data.ts'
import { refuse } from '#lib/errors.ts'
import { listSome } from '#lib/words.ts'
import { CONTROL_PLANE, type ClusterConfiguration } from '#protocol/control-plane.ts'
import type { WantedFlags, WantedGates, WantedVolumes } from '../arguments.ts'
import { patchConfiguration, takesRepeatedFlags, withSettings } from '../cluster-configuration.ts'
import { describeSettings, leavesOf, withConfig } from '../config-text.ts'
import { flagsWithGates, GATES, withGates } from '../gates.ts'
import { extraVolumesOf, isUnused, pathsIn } from '../mounts.ts'
import type * as specs from './spec.ts'

export const kubeadmSettings: Planner<typeof specs.kubeadmSettings> = async ({ nodes, partial }, host) => {
  const stored = (await readClusterConfiguration(host)) ?? refuse('The cluster has no kubeadm-config', 'Restore it.')
  const listed = await host.api().list<Node>('/api/v1/nodes')
  const warnings: string[] = []
  /** Of one argument, what every node of that kind was given. */
  const shared = (name: string, argument: string, split = (given: Dict) => Object.entries(given)) => {
    const all = listed
      .filter((node) => name === 'kubelet' || hasControlPlaneRole(node))
      .map(({ metadata }) => metadata.name)
    const given = nodes
      .filter(({ node }) => all.includes(node))
      .map(({ settings }) => split(settings[name]?.[argument] ?? {}))
    const isWhole = !partial || given.length === all.length
    const isShared = (entry: unknown) =>
      isWhole && given.every((each) => each.some((other) => isDeepStrictEqual(other, entry)))
    const own = new Set(given.flat().flatMap((entry) => (isShared(entry) ? [] : entry[0])))
    if (own.size > 0)
      warnings.push(
        `Not every node is given the same ${listSome([...own])} for ${name}, so the ConfigMap does not get it.`,
      )
    return Object.fromEntries((given[0] ?? []).filter(isShared))
  }
  const edited = CONTROL_PLANE.flatMap((name) => findStaticPod(host, name) ?? []).reduce((text, pod) => {
    const [flags, gates, volumes] = ['flags', 'feature_gates', 'volumes'].map((key) => shared(pod.name, key))
    // kubeadm gives etcd a gate of its own, which the flag in kubeadm-config would replace.
    const configured = configuredFlags(pod.name, stored.config).flatMap(([name, value]) =>
      name === GATES ? value! : [],
    )
    const old = configured.length === 0 && pod.name === 'etcd' ? flagValues(pod.pod)[GATES] : configured
    return withComponent(
      text,
      pod,
      flagsWithGates(flags as WantedFlags, gates as WantedGates, old),
      volumes as WantedVolumes,
      warnings,
    )
  }, stored.text)

  const config: Dict = {}
  const byLeaf = (given: Dict) => leavesOf(given).map(([at, value]): [string, unknown] => [at.join('.'), [at, value]])
  for (const leaf of Object.values(shared('kubelet', 'config', byLeaf)))
    setField(config, ...(leaf as [string[], unknown]))
  const forKubelet = withGates(config, shared('kubelet', 'feature_gates') as WantedGates)
  const changes = [
    ...patchConfiguration(stored.text, edited, 'so that upgrades and new control planes keep the settings'),
    ...(await patchKubeletConfig(host, stored.config, forKubelet)),
  ]
  return { changes, warnings }
}

/** With the volumes that those flags need, and without those that no flag needs any more. */
function withComponent(text: string, pod: StaticPod, given: WantedFlags, named: WantedVolumes, warnings: string[]) {
  const config = parseObject<ClusterConfiguration>(text)!
  const fits = ([, values]: [string, string[]]) => values.length < 2 || takesRepeatedFlags(config)
  const flags = Object.fromEntries(Object.entries(given).filter(fits))
  const needed = pathsIn(flags).map(({ path }) => mountOf(pod, path)?.name)
  const mounted = extraVolumesOf(pod.pod).filter(({ name }) => needed.includes(name) && !isKubeadmsVolume(name))
  const old = Object.fromEntries(configuredFlags(pod.name, config).map(([name, value]) => [name, [value!]]))
  const unused =
    sectionOf(pod.name, config)?.extraVolumes?.filter((volume) => isUnused(volume, { ...old, ...flags })) ?? []
  const volumes = {
    ...Object.fromEntries([
      ...unused.map(({ name }) => [name, null]),
      ...mounted.map((volume) => [volume.name, volume]),
    ]),
    ...named,
  } as WantedVolumes
  const isEtcd = pod.name === 'etcd'
  const left = [...Object.keys(given).filter((name) => !(name in flags)), ...(isEtcd ? Object.keys(volumes) : [])]
  if (left.length > 0)
    warnings.push(
      `kubeadm-config has no place for ${listSome(left)} of ${pod.name}. upgrade-cluster and add-node keep it all the same.`,
    )
  return withSettings(text, pod.name, { flags, volumes: isEtcd ? {} : volumes })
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
