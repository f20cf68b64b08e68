import { isDeepStrictEqual } from 'node:util'
import { refuse } from '#lib/errors.ts'
import type { Change } from '#protocol/change.ts'
import type { Files, HasFiles } from '../api/host.ts'
import { flagPlaces, refuseVariable, type FlagPlace } from './etcd-flag-places.ts'
import { findEtcd } from './local-etcd.ts'

/** New texts, by the paths of their files. */
type Edits = ReadonlyMap<string, string>

/** The writes that give the host's etcd member these flags, which have no dashes. Undefined removes a flag. */
export function setEtcdFlags({ files }: HasFiles, wanted: Record<string, string | undefined>): Change[] {
  let edits: Edits = new Map()
  const done: string[] = []
  for (const [name, value] of Object.entries(wanted)) {
    const next = withEtcdFlag(files, edits, name, value)
    if (next !== edits) done.push(`${value === undefined ? 'remove' : 'set'} ${name}`)
    edits = next
  }
  return [...edits].map(([path, content]) => ({ kind: 'write', path, content, why: done.join(', ') }))
}

function withEtcdFlag(files: Files, edits: Edits, name: string, value: string | undefined): Edits {
  const etcd = findEtcd({ files: edited(files, edits) })
  if (!etcd) refuse('This host runs no etcd member', '`nodemend topology` shows which hosts do.')
  if (etcd.runs === 'static-pod') refuseVariable(etcd.pod.path, etcd.pod.pod, name)
  if (etcd.flags[name] === value) return edits

  const placesAfter = (sofar: Edits) => flagPlaces(edited(files, sofar), etcd)
  const editIn = (sofar: Edits, { path, edit }: FlagPlace): Edits =>
    new Map(sofar).set(path, endedLike(files.readText(path)!, edit(name, value)))
  const holds = ({ names }: FlagPlace) => names.includes(name)
  const places = placesAfter(edits)
  // From the last, and each read afresh: two places may share a file, and one that is emptied is no longer listed.
  const editEach = () =>
    places.reduceRight(
      (sofar, place, index) => (holds(place) ? editIn(sofar, placesAfter(sofar)[index]!) : sofar),
      edits,
    )
  const fullestFirst = places.toReversed().toSorted((a, b) => b.names.length - a.names.length)
  const attempts = name in etcd.flags ? [editEach()] : fullestFirst.map((place) => editIn(edits, place))

  const { [name]: _old, ...others } = etcd.flags
  const meant = value === undefined ? others : { ...others, [name]: value }
  const proven = attempts.find((attempt) =>
    isDeepStrictEqual(findEtcd({ files: edited(files, attempt) })?.flags, meant),
  )
  if (proven) return proven
  refuse(
    `etcd's --${name} cannot be ${value === undefined ? 'removed' : 'set'} safely in ${etcd.sources.join(', ')}`,
    'Give etcd its settings as plain flags, as ETCD_ variables or in a --config-file, and not through a script. Then run again.',
  )
}

function edited(files: Files, edits: Edits): Files {
  return Object.assign(Object.create(files) as Files, {
    readText: (path: string) => edits.get(path) ?? files.readText(path),
  })
}

/** Removing the last line of a file that has no final line break would leave one. */
function endedLike(original: string, text: string): string {
  return original.endsWith('\n') ? text : text.replace(/\r?\n$/, '')
}
