// What a version of Kubernetes demands that none of its programs can be asked about.
import { compareVersions, minorOf } from '#lib/release.ts'

export interface Problem {
  /** The name in `skip` that accepts it, if any does. */
  check?: string
  what: string
  remedy: string
}

/** Data that an earlier one has written can bring removed members back in 3.6. */
const ETCD_BEFORE_3_6 = '3.5.26'

/** From an API server's metrics, which count since its start. */
export function removedApis(metrics: string, target: string): Problem[] {
  return [...metrics.matchAll(/^apiserver_requested_deprecated_apis\{(.*)\} 1/gm)].flatMap(([, labels]) => {
    const label = (name: string) => new RegExp(`\\b${name}="([^"]*)"`).exec(labels!)?.[1] ?? ''
    if (!(minorOf(label('removed_release')) <= minorOf(target))) return []
    return {
      check: 'apis',
      what: `A client uses ${label('resource')} of ${label('group')}/${label('version')}, which ${label('removed_release')} removes`,
      remedy: 'The audit annotation k8s.io/removed-release leads to it. The API server forgets it at its next restart.',
    }
  })
}

/** `runtime` is as a Node reports it: containerd://1.7.2. */
export function runtimeProblems(runtime: string, target: string): Problem[] {
  const [name, version = ''] = runtime.split('://')
  const least =
    name !== 'containerd' ? undefined : minorOf(target) >= 38 ? '2.0' : minorOf(target) >= 26 ? '1.6' : undefined
  if (!least || compareVersions(version, least) >= 0) return []
  const what = `kubelet ${target} needs containerd ${least}, and this node has ${version}`
  return [{ check: 'runtime', what, remedy: 'Upgrade it first, for example with roll-out.' }]
}

export function runtimeWarnings(runtime: string, target: string): string[] {
  const [name, version = ''] = runtime.split('://')
  if (name === 'cri-o' && minorOf(version) < minorOf(target))
    return [`CRI-O ${version} is made for an earlier Kubernetes. Upgrade it afterwards.`]
  const isEnding = name === 'containerd' && version.startsWith('1.') && minorOf(target) >= 35
  return isEnding ? ['containerd 1 is no longer maintained, and kubelet 1.38 is to refuse it.'] : []
}

export function cgroupProblems(isV1: boolean, failCgroupV1: unknown, target: string): Problem[] {
  if (!isV1 || failCgroupV1 === false || minorOf(target) < 35) return []
  const remedy = `Boot it with cgroup v2, or run reconfigure with \`-e kubelet_config=failCgroupV1=false\`.`
  return [{ check: 'runtime', what: `kubelet ${target} does not start on cgroup v1, which this node has`, remedy }]
}

/** `versions` are the member's own, and then that of each step. kubeadm leaves a newer etcd as it is. */
export function etcdProblems(versions: string[]): Problem[] {
  const series = (version: string) => Number(/^v?3\.(\d+)/.exec(version)?.[1])
  return versions.slice(1).flatMap((next, index) => {
    const from = versions
      .slice(0, index + 1)
      .sort(compareVersions)
      .at(-1)!
    const isJump = series(next) - series(from) > 1
    const isEarly = series(from) === 5 && series(next) === 6 && compareVersions(from, ETCD_BEFORE_3_6) < 0
    if (!isJump && !isEarly) return []
    const through = isJump ? `3.${series(from) + 1}` : `${ETCD_BEFORE_3_6} or a later 3.5`
    const remedy = `Set etcd.local.imageTag in kubeadm-config to such a version, and remove it again before the next upgrade.`
    return { check: 'etcd', what: `etcd would go from ${from} to ${next}, and must first run as ${through}`, remedy }
  })
}
