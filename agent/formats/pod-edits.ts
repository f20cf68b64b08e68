// The edits that turn one static pod into another, in a form that fits the pod of a later version too.
import { isDeepStrictEqual } from 'node:util'
import { isDict, unique, type Dict } from '#lib/data.ts'
import type { PodEdit } from '#protocol/control-plane.ts'
import { fieldAt, sameField, setField } from './fields.ts'
import { flagList } from './flags.ts'
import type { Pod } from './kube-objects.ts'

const MAIN = ['spec', 'containers', 0]
/** Where each list is, and the key that names its items. */
const LISTS: Record<string, [at: (string | number)[], key: string]> = {
  volume: [['spec', 'volumes'], 'name'],
  mount: [[...MAIN, 'volumeMounts'], 'mountPath'],
  variable: [[...MAIN, 'env'], 'name'],
  container: [['spec', 'containers'], 'name'],
}
const FIELDS: Record<string, (string | number)[]> = { main: MAIN, spec: ['spec'], metadata: ['metadata'] }

/** The image is left out, since every version has another. */
export function editsBetween(from: Pod, to: Pod): PodEdit[] {
  const [before, after] = [partsOf(from), partsOf(to)]
  return Object.keys(before).flatMap((part) =>
    differences(before[part]!, after[part]!, [part], part in FIELDS ? Infinity : 1),
  )
}

export function withEdits(pod: Pod, edits: PodEdit[]): Pod {
  const edited = structuredClone(pod)
  for (const { at, value } of edits) {
    const [part, name] = at as [string, string]
    if (part === 'flag') setFlag(edited, name, (value ?? []) as string[])
    else if (part in LISTS) setItem(edited, part, name, value)
    else if (part === 'program')
      setField(edited, [...MAIN, 'command'], [...(value as string[]), ...split(edited).flags])
    else {
      const path = [...FIELDS[part]!, ...at.slice(1)]
      if (value !== undefined || fieldAt(edited, path) !== undefined) setField(edited, path, value)
    }
  }
  return edited
}

/** "--audit-log-path", "volume audit" or "no --profiling". It has no value, which may be a secret. */
export function describeEdit({ at: [part, ...names], value }: PodEdit): string {
  const name = names.join('.')
  const what = part === 'flag' ? `--${name}` : part! in FIELDS ? name : `${part} ${name}`
  return value === undefined ? `no ${what}` : what
}

/** A JSON patch. It tests each word that it replaces, so it fails on another pod than the one that it was made for. */
export function patchBetween(from: unknown, to: unknown, path = ''): Dict[] {
  if (isDeepStrictEqual(from, to)) return []
  if (to === undefined) return [{ op: 'remove', path }]
  if (from === undefined) return [{ op: 'add', path, value: to }]
  if (isDict(from) && isDict(to)) {
    const below = (key: string) => `${path}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`
    return Object.keys({ ...from, ...to }).flatMap((key) => patchBetween(from[key], to[key], below(key)))
  }
  if (Array.isArray(from) && Array.isArray(to) && to.length >= from.length)
    return to.flatMap((item, index) => patchBetween(from[index], item, `${path}/${index < from.length ? index : '-'}`))
  const replacement = { op: 'replace', path, value: to }
  return typeof from === 'string' ? [{ op: 'test', path, value: from }, replacement] : [replacement]
}

/** Each flag's values, in their order. */
export function flagValues(pod: Pod): Record<string, string[]> {
  const flags = flagList(split(pod).flags)
  const valuesOf = (name: string) => flags.flatMap(([flag, value]) => (flag === name ? value : []))
  return Object.fromEntries(flags.map(([name]) => [name, valuesOf(name)]))
}

function partsOf(pod: Pod): Record<string, Dict> {
  const { containers, volumes: _volumes, ...spec } = pod.spec
  const { command: _command, args: _args, image: _image, env: _env, volumeMounts: _mounts, ...main } = containers[0]!
  const lists = Object.entries(LISTS).map(([part, [at, key]]) => {
    const items = ((fieldAt(pod, at) ?? []) as Dict[]).filter((item) => item !== (containers[0] as unknown))
    return [part, Object.fromEntries(items.map((item) => [item[key], item]))]
  })
  const program = { name: split(pod).program }
  return { program, flag: flagValues(pod), ...Object.fromEntries(lists), main, spec, metadata: { ...pod.metadata } }
}

/** `-v=4` is `--v=4`, and every flag of etcd may have one dash. */
function split(pod: Pod): { program: string[]; flags: string[] } {
  const { command, args } = pod.spec.containers[0]!
  const words = [...(command ?? []), ...(args ?? [])].map((word) => String(word).replace(/^-(?=[a-z])/i, '--'))
  const first = words.findIndex((word) => word.startsWith('--'))
  return first < 0 ? { program: words, flags: [] } : { program: words.slice(0, first), flags: words.slice(first) }
}

function differences(from: Dict, to: Dict, at: string[], depth: number): PodEdit[] {
  return unique([...Object.keys(from), ...Object.keys(to)]).flatMap((key): PodEdit[] => {
    const [old, value] = [from[key], to[key] ?? undefined]
    if (depth > 1 && isDict(old) && isDict(value)) return differences(old, value, [...at, key], depth - 1)
    // Unlike the API server's own fields, `allowPrivilegeEscalation: false` says something.
    const isSame = depth > 1 ? isDeepStrictEqual(old ?? undefined, value) : sameField(old, value)
    return isSame ? [] : [{ at: [...at, key], value }]
  })
}

/** kubeadm writes each flag as one word. */
function setFlag(pod: Pod, name: string, values: string[]): void {
  const main = pod.spec.containers[0]!
  const words = values.map((value) => `--${name}=${value}`)
  const kept = main.command!.flatMap((word) => (word.startsWith(`--${name}=`) ? (words.shift() ?? []) : word))
  main.command = [...kept, ...words]
}

function setItem(pod: Pod, part: string, name: string, value: unknown): void {
  const [at, key] = LISTS[part]!
  const items = (fieldAt(pod, at) ?? []) as Dict[]
  const index = items.findIndex((item) => item[key] === name)
  if (index >= 0 || value !== undefined) setField(pod, [...at, index < 0 ? items.length : index], value)
}
