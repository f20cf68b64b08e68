// A cure as an edit of a manifest, and of kubeadm's configuration. Either text comes back unchanged if it lacks the fault.
import { usesOfFlag } from '#agent/formats/flag-edit.ts'
import { parseFlags } from '#agent/formats/flags.ts'
import type { Pod } from '#agent/formats/kube-objects.ts'
import { appendItem, removeAt, replaceScalars, setKey, type YamlPath } from '#agent/formats/yaml-edit.ts'
import { listed } from '#agent/kubeadm/local-etcd.ts'
import { configuredFlags, sectionOf, sectionPath } from '#agent/kubeadm/manifest-edits.ts'
import { defineNote } from '#agent/kubeadm/repair-state.ts'
import { parseObject } from '#agent/kubeadm/yaml-object.ts'
import { isText, listOf, oneOf, shape, type Guard } from '#lib/shape.ts'
import type { ClusterConfiguration } from '#protocol/control-plane.ts'
import type { Cure } from '#protocol/manifest-cure.ts'

type FlagCure = Extract<Cure, { flag: string }>
type Mount = Extract<Cure, { kind: 'mount' }>

const CONTAINER = ['spec', 'containers', 0]
const isCure = shape({ kind: oneOf('flag', 'item', 'value', 'mount', 'volume') }) as Guard<Cure>

/** The cures that kubeadm-config has yet to get, since the API was down. */
export const OWED = defineNote(
  'manifest-cures.json',
  1,
  shape({ cures: listOf(shape({ component: isText, cure: isCure })) }),
)

export function cureManifest(text: string, cure: Cure): string {
  const { containers, volumes } = parseObject<Pod>(text)!.spec
  if (cure.kind === 'volume') {
    const index = volumes!.findIndex(({ name }) => name === cure.name)
    return setKey(text, ['spec', 'volumes', index, 'hostPath', cure.field], cure.to)
  }
  if (cure.kind === 'mount') {
    if (containers[0]!.volumeMounts?.some(({ mountPath }) => mountPath === cure.path)) return text
    const name = volumeName(cure, volumes)
    const mounted = appendItem(text, [...CONTAINER, 'volumeMounts'], { mountPath: cure.path, name, readOnly: true })
    return appendItem(mounted, ['spec', 'volumes'], { hostPath: { path: cure.path, type: cure.type }, name })
  }
  for (const key of ['command', 'args'] as const) {
    const words = containers[0]![key] ?? []
    for (const { first, last } of usesOfFlag(words, cure.flag).toReversed()) {
      const value = parseFlags(words.slice(first, last + 1))[cure.flag]!
      const cured = curedFlag(cure, value)
      if (cured?.[0] === cure.flag && cured[1] === value) continue
      if (last > first) text = removeAt(text, [...CONTAINER, key, last])
      text = cured
        ? setItem(text, [...CONTAINER, key, first], `--${cured.join('=')}`)
        : removeAt(text, [...CONTAINER, key, first])
    }
  }
  return text
}

export function cureConfiguration(text: string, component: string, cure: Cure): string {
  const config = parseObject<ClusterConfiguration>(text)!
  const [section, at] = [sectionOf(component, config), sectionPath(component)]
  const [flags, volumes] = [configuredFlags(component, config), section?.extraVolumes ?? []]
  if (cure.kind === 'volume') {
    const index = volumes.findIndex(({ name }) => name === cure.name)
    return index < 0
      ? text
      : setKey(text, [...at, 'extraVolumes', index, cure.field === 'path' ? 'hostPath' : 'pathType'], cure.to)
  }
  if (cure.kind === 'mount') {
    const holds =
      (folder = '') =>
      (path = '') =>
        `${path}/`.startsWith(`${folder.replace(/\/$/, '')}/`)
    const isNeeded =
      flags.some(([, value]) => holds(cure.path)(value)) &&
      !volumes.some(({ mountPath }) => holds(mountPath)(cure.path))
    // kubeadm gives etcd no further volumes.
    if (!isNeeded || component === 'etcd') return text
    const volume = {
      hostPath: cure.path,
      mountPath: cure.path,
      name: volumeName(cure, volumes),
      pathType: cure.type,
      readOnly: true,
    }
    return appendItem(text, [...at, 'extraVolumes'], volume)
  }
  const isList = Array.isArray(section?.extraArgs)
  for (const [index, [flag, value]] of [...flags.entries()].toReversed()) {
    if (flag !== cure.flag) continue
    const [path, cured] = [[...at, 'extraArgs', isList ? index : flag], curedFlag(cure, String(value))]
    if (!cured) text = removeAt(text, path)
    else if (isList) text = setKey(setKey(text, [...path, 'name'], cured[0]), [...path, 'value'], cured[1])
    else
      text =
        cured[0] === flag
          ? setKey(text, path, cured[1])
          : removeAt(setKey(text, [...at, 'extraArgs', cured[0]], cured[1]), path)
  }
  return text
}

/** Undefined if the flag is to go. */
function curedFlag(cure: FlagCure, value: string): [name: string, value: string] | undefined {
  if (cure.kind === 'flag') return cure.to ? [cure.to, value] : undefined
  if (cure.kind === 'value') return [cure.flag, value === cure.from ? cure.to : value]
  const isIt = (item: string) => item.split('=')[0] === cure.item
  if (!listed(value).some(isIt)) return [cure.flag, value]
  const items = new Set(listed(value).flatMap((item) => (isIt(item) ? (cure.to ?? []) : item)))
  return items.size > 0 ? [cure.flag, [...items].join()] : undefined
}

export function setItem(text: string, path: YamlPath, value: string): string {
  return replaceScalars(text, (at) => (at.join() === path.join() ? value : undefined))
}

function volumeName({ path }: Mount, taken: { name: string }[] | undefined): string {
  const stem =
    path
      .toLowerCase()
      .replace(/^.*\/|\.\w+$/g, '')
      .match(/[a-z\d]+/g)
      ?.join('-')
      .slice(0, 50)
      .replace(/-$/, '') ?? 'file'
  for (let count = 1; ; count++) {
    const name = count === 1 ? stem : `${stem}-${count}`
    if (!taken?.some((volume) => volume.name === name)) return name
  }
}
