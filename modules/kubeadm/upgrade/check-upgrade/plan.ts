import type { Host, Planner } from '#agent/api/plan.ts'
import type { Pod } from '#agent/formats/kube-objects.ts'
import { describeEdit, flagValues } from '#agent/formats/pod-edits.ts'
import { nodeName, readKubelet } from '#agent/kubeadm/kubelet.ts'
import { groupBy, unique, type Dict } from '#lib/data.ts'
import { refuse } from '#lib/errors.ts'
import { minorOf } from '#lib/release.ts'
import type { ComponentSettings } from '#protocol/control-plane.ts'
import { MANIFESTS } from '../../reset/record.ts'
import { namesNode } from '../../settings/cluster-configuration.ts'
import { leavesOf } from '../../settings/config-text.ts'
import { extraVolumesOf } from '../../settings/mounts.ts'
import { kubeletEdits, manifestEdits } from '../node-edits.ts'
import { askControlPlane, askKubelet, podsAt } from './ask-programs.ts'
import { cgroupProblems, etcdProblems, removedApis, runtimeProblems, runtimeWarnings, type Problem } from './rules.ts'
import type * as specs from './spec.ts'

type Manifest = Awaited<ReturnType<typeof manifestEdits>>[0]

/** kubeadm patches a manifest from the first of these versions, and kubelet's configuration from the second. */
const [POD_PATCHES, KUBELET_PATCHES] = [22, 25]

export const checkUpgrade: Planner<typeof specs.checkUpgrade> = async (
  { upgrade: { steps, cluster }, skip, host: name },
  host,
) => {
  const versions = steps.filter(({ hosts }) => hosts.includes(name)).map(({ version }) => version)
  const [first, last] = [versions[0], versions.at(-1)!]
  if (!first) return { result: { kept: [], settings: {} } }
  const manifests = await manifestEdits(host, cluster.configuration, first)
  const ofKubelet = leavesOf(kubeletEdits(host, cluster.kubeletConfig)).map(([at]) => at.join('.'))
  const kept = [
    ...manifests.flatMap(({ pod, edits }) =>
      edits.length > 0 ? `${edits.map(describeEdit).join(', ')} of ${pod.name}` : [],
    ),
    ...(ofKubelet.length > 0 ? [`${ofKubelet.join(', ')} of kubelet`] : []),
  ]
  const problems = manifests.flatMap((each) => unkeepable(host, each))
  if (minorOf(first) < (ofKubelet.length > 0 ? KUBELET_PATCHES : kept.length > 0 ? POD_PATCHES : 0))
    problems.push({
      what: `kubeadm ${first} cannot keep ${kept.join('; ')}`,
      remedy: "Put that into kubeadm's ConfigMaps.",
    })

  const etcdTags = manifests.filter(({ pod }) => pod.name === 'etcd').map(({ pod }) => imageOf(pod.pod).tag)
  for (const version of versions) {
    const pods = await podsAt(host, manifests, cluster, version)
    etcdTags.push(...pods.filter(({ metadata }) => metadata.name === 'etcd').map((pod) => imageOf(pod).tag))
    if (!skip.includes('flags'))
      problems.push(...(await askControlPlane(host, pods, cluster, version)), ...(await askKubelet(host, version)))
  }
  const { runtime = '' } = cluster.nodes.find((node) => node.name === nodeName(host)) ?? {}
  const isV1 = !host.files.stat('/sys/fs/cgroup/cgroup.controllers')
  problems.push(
    ...etcdProblems(etcdTags),
    ...runtimeProblems(runtime, last),
    ...cgroupProblems(isV1, (readKubelet(host).config as Dict).failCgroupV1, last),
    ...(manifests.length > 0 && !skip.includes('apis') ? removedApis(await host.api().text('/metrics'), last) : []),
  )
  refuseAll(problems.filter(({ check }) => !skip.some((each) => each === check)))
  const settings = Object.fromEntries(manifests.map((each) => [each.pod.name, forConfiguration(host, each)]))
  return { result: { kept, settings }, warnings: runtimeWarnings(runtime, last) }
}

function unkeepable({ files }: Host, { pod, written }: Manifest): Problem[] {
  const [own, usual] = [imageOf(pod.pod).name, imageOf(written).name]
  const problems: Problem[] = []
  // kubeadm itself moves on from that registry.
  if (own !== usual && !own.startsWith('k8s.gcr.io/'))
    problems.push({
      what: `${pod.name} runs ${own}, and the upgrade would take ${usual}`,
      remedy: 'Set imageRepository in kubeadm-config, or correct the manifest.',
    })
  const expected = `${MANIFESTS}/${pod.name}.yaml`
  if (files.realpath(pod.path) !== files.realpath(expected))
    problems.push({
      what: `${pod.name} is defined in ${pod.path}, and kubeadm knows only ${expected}`,
      remedy: 'Move it there.',
    })
  if ('force-new-cluster' in flagValues(pod.pod))
    problems.push({ what: 'etcd has --force-new-cluster', remedy: 'Remove that flag, which is left from a recovery.' })
  return problems
}

function imageOf({ spec }: Pod): { name: string; tag: string } {
  const [, name = '', tag = ''] = /^(.*?)(?::([^:/@]*))?(?:@.*)?$/.exec(spec.containers[0]!.image ?? '') ?? []
  return { name, tag }
}

/** The edits that would be right for another control plane too. */
function forConfiguration(host: Host, { pod, edits }: Manifest): ComponentSettings {
  const added = (part: string) => edits.filter(({ at, value }) => at[0] === part && value !== undefined)
  const flags = added('flag').map(({ at, value }) => [at[1]!, value as string[]] as const)
  const volumes =
    pod.name === 'etcd'
      ? []
      : extraVolumesOf(pod.pod).filter(({ name }) => added('volume').some(({ at }) => at[1] === name))
  return {
    flags: Object.fromEntries(flags.filter(([, values]) => !namesNode(host, values))),
    volumes: Object.fromEntries(volumes.map((volume) => [volume.name, volume])),
  }
}

/** Each version after the first would repeat its complaint. */
function refuseAll(problems: Problem[]): void {
  if (problems.length === 0) return
  const distinct = groupBy(problems, ({ what }) => what.replace(/v1\.\d+\.\d+/, '')).map(([first]) => first!)
  const checks = unique(problems.flatMap(({ check }) => check ?? []))
  const override = checks.length > 0 ? [`\`-e skip_checks=${checks.join()}\` goes on all the same.`] : []
  refuse(
    ['The upgrade would break this node:', ...distinct.map(({ what }) => what)].join('\n- '),
    [...unique(distinct.map(({ remedy }) => remedy)), ...override].join(' '),
  )
}
