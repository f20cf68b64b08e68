// Edits a component's flags and volumes in the text of kubeadm's ClusterConfiguration.
import { isDeepStrictEqual } from 'node:util'
import type { Change, Host } from '#agent/api/plan.ts'
import { removeAt, setKey } from '#agent/formats/yaml-edit.ts'
import type { YamlValue } from '#agent/formats/yaml-write.ts'
import { ownAddresses } from '#agent/kubeadm/api-route.ts'
import { KUBEADM_CONFIG } from '#agent/kubeadm/kubeadm-config.ts'
import { nodeName } from '#agent/kubeadm/kubelet.ts'
import { configuredFlags, sectionOf, sectionPath } from '#agent/kubeadm/manifest-edits.ts'
import { parseObject } from '#agent/kubeadm/yaml-object.ts'
import type { ClusterConfiguration, ComponentSettings, ExtraVolume } from '#protocol/control-plane.ts'

/** Up to v1beta3 a flag can have only one value there. */
export function takesRepeatedFlags({ apiVersion }: ClusterConfiguration): boolean {
  return !/v1beta[123]$/.test(apiVersion)
}

/** Whether a flag's values hold this node's name or address, and so would be wrong on another. */
export function namesNode(host: Host, values: string[]): boolean {
  const words = values.flatMap((value) => [...value.split(/[^\w.-]+/), ...value.split(/[^\da-f:]+/)])
  return [...ownAddresses(host), nodeName(host)].some((own) => words.includes(own))
}

export function withSettings(text: string, component: string, { flags, volumes }: ComponentSettings): string {
  const config = parseObject<ClusterConfiguration>(text)!
  const oldFlags = configuredFlags(component, config).map(([name, value]) => ({ name: name!, value: String(value) }))
  const asItems = Object.entries(flags).map(
    ([name, values]) => [name, values.map((value) => ({ name, value }))] as const,
  )
  const newFlags = replaced(oldFlags, asItems)
  const oldVolumes = sectionOf(component, config)?.extraVolumes ?? []
  const newVolumes = replaced(
    oldVolumes,
    Object.entries(volumes).map(([name, volume]) => [name, volume ? [volume] : []]),
  )
  const extraArgs = takesRepeatedFlags(config)
    ? newFlags
    : Object.fromEntries(newFlags.map(({ name, value }) => [name, value]))
  const set = (from: string, key: string, value: object) => {
    const path = [...sectionPath(component), key]
    const plain = JSON.parse(JSON.stringify(value)) as YamlValue
    return Object.keys(value).length > 0 ? setKey(from, path, plain) : removeAt(from, path)
  }
  const withFlags = isDeepStrictEqual(oldFlags, newFlags) ? text : set(text, 'extraArgs', extraArgs)
  return JSON.stringify(oldVolumes.map(inOrder)) === JSON.stringify(newVolumes.map(inOrder))
    ? withFlags
    : set(withFlags, 'extraVolumes', newVolumes)
}

export function patchConfiguration(from: string, to: string, why: string): Change[] {
  const edits = [{ at: ['data', 'ClusterConfiguration'], from, to }]
  return from === to ? [] : [{ kind: 'api-patch', path: KUBEADM_CONFIG, edits, why }]
}

/** Each name's items take the place of its first old one. */
function replaced<T extends { name: string }>(old: T[], wanted: (readonly [name: string, items: T[]])[]): T[] {
  return wanted.reduce((list, [name, items]) => {
    const first = list.findIndex((item) => item.name === name)
    return list.filter((item) => item.name !== name).toSpliced(first < 0 ? list.length : first, 0, ...items)
  }, old)
}

function inOrder({ name, hostPath, mountPath, readOnly = false, pathType = '' }: ExtraVolume) {
  return [name, hostPath, mountPath, readOnly, pathType]
}
