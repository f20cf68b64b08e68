// Sets flags and volumes in the text of a manifest, which keeps its comments and its layout.
import { isDeepStrictEqual } from 'node:util'
import { usesOfFlag } from '#agent/formats/flag-edit.ts'
import type { Pod } from '#agent/formats/kube-objects.ts'
import { flagValues } from '#agent/formats/pod-edits.ts'
import { appendItem, removeAt, replaceScalars } from '#agent/formats/yaml-edit.ts'
import { parseObject } from '#agent/kubeadm/yaml-object.ts'
import type { ExtraVolume } from '#protocol/control-plane.ts'

const MAIN = ['spec', 'containers', 0]
const [VOLUMES, MOUNTS] = [
  ['spec', 'volumes'],
  [...MAIN, 'volumeMounts'],
]

export function withFlag(text: string, name: string, values: string[]): string {
  const pod = parseObject<Pod>(text)!
  if (isDeepStrictEqual(flagValues(pod)[name] ?? [], values)) return text
  const main = pod.spec.containers[0]!
  const words = values.map((value) => `--${name}=${value}`)
  const uses = (['command', 'args'] as const).flatMap((list) => {
    const spelt = (main[list] ?? []).map((word) => String(word).replace(/^-(?=[a-z])/, '--'))
    return usesOfFlag(spelt, name).map((use) => ({ ...use, list }))
  })
  // From the end, so that the places of the others stay.
  const edited = uses.reduceRight((from, { list, first, last }, index) => {
    const joined = first === last ? from : removeAt(from, [...MAIN, list, last])
    const path = [...MAIN, list, first]
    const word = words[index]
    return word
      ? replaceScalars(joined, (at) => (at.join() === path.join() ? word : undefined))
      : removeAt(joined, path)
  }, text)
  const end = [...MAIN, main.args ? 'args' : 'command']
  return words.slice(uses.length).reduce((from, word) => appendItem(from, end, word), edited)
}

export function withVolume(text: string, name: string, volume: ExtraVolume | null): string {
  const { spec } = parseObject<Pod>(text)!
  const without = (from: string, path: (string | number)[], items: { name: string }[] = []) =>
    items.reduceRight((each, item, index) => (item.name === name ? removeAt(each, [...path, index]) : each), from)
  const bare = without(without(text, VOLUMES, spec.volumes), MOUNTS, spec.containers[0]!.volumeMounts)
  if (!volume) return bare
  const { hostPath: path, mountPath, readOnly, pathType: type } = volume
  const mounted = appendItem(bare, MOUNTS, { mountPath, name, ...(readOnly && { readOnly }) })
  return appendItem(mounted, VOLUMES, { hostPath: { path, ...(type && { type }) }, name })
}
