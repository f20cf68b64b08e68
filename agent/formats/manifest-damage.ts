// Why kubelet would make no pod of a manifest, or not the pod that was meant.
import { loadAll, YAMLException } from 'js-yaml'
import { isDict, orUndefined } from '#lib/data.ts'
import type { Pod } from './kube-objects.ts'
import { findShapeFault, type ShapeFault } from './pod-shape.ts'
import { nodeAt, parseYamlTrees, type YamlPath } from './yaml-tree.ts'

/** It quotes nothing of the text, whose flags and variables may hold secrets. */
export interface Damage {
  line: number
  column: number
  problem: string
}

const LABEL = /^[a-z\d](?:[a-z\d-]{0,61}[a-z\d])?$/
const TWO_FLAGS = /^--[\w-]+(?:=\S*)? (?:- )?--\w|^[\w-]+ - --\w/
const PULL_POLICY = /^(?:Always|IfNotPresent|Never|)$/
const HOST_PATH_TYPE = /^(?:(?:Directory|File)(?:OrCreate)?|Socket|CharDevice|BlockDevice|)$/

/** A pod of the control plane has to meet more than kubelet asks of any pod. */
export function findDamage(text: string, ofControlPlane: boolean): Damage | undefined {
  let pod: unknown
  try {
    pod = loadAll(text, { json: true }).find(isDict)
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error
    return { line: (error.mark?.line ?? 0) + 1, column: (error.mark?.column ?? 0) + 1, problem: error.reason }
  }
  if (!pod) return { line: 1, column: 1, problem: 'it holds no mapping' }
  const fault =
    findShapeFault(pod) ?? [...faultsOf(pod as Pod), ...(ofControlPlane ? planeFaultsOf(pod as Pod) : [])][0]
  if (!fault) return undefined
  const field = fault.at.map((key) => (typeof key === 'number' ? `[${key}]` : `.${key}`)).join('')
  return { ...placeOf(text, fault.at), problem: `${field.slice(1)} ${fault.problem}` }
}

export function describeDamage(path: string, { line, column, problem }: Damage): string {
  return `${path}, line ${line}, column ${column}: ${problem}`
}

function* faultsOf({ apiVersion, kind, spec }: Pod): Generator<ShapeFault> {
  if (apiVersion !== 'v1') yield { at: ['apiVersion'], problem: 'must be v1' }
  if (kind !== 'Pod') yield { at: ['kind'], problem: 'must be Pod' }
  if (spec.containers.length === 0) yield { at: ['spec', 'containers'], problem: 'is empty' }
  const volumes = spec.volumes ?? []
  for (const [index, { name, hostPath }] of volumes.entries()) {
    const at = ['spec', 'volumes', index]
    if (!LABEL.test(name)) yield { at: [...at, 'name'], problem: 'may have only small letters, digits and dashes' }
    if (volumes.findIndex((other) => other.name === name) < index)
      yield { at: [...at, 'name'], problem: 'repeats that of an earlier volume' }
    if (!HOST_PATH_TYPE.test(hostPath?.type ?? ''))
      yield { at: [...at, 'hostPath', 'type'], problem: 'is no type of hostPath' }
  }
  for (const [index, { name, image, imagePullPolicy, volumeMounts }] of spec.containers.entries()) {
    const at = ['spec', 'containers', index]
    if (!name) yield { at: [...at, 'name'], problem: 'is missing' }
    if (!image) yield { at: [...at, 'image'], problem: 'is missing' }
    if (!PULL_POLICY.test(imagePullPolicy ?? ''))
      yield { at: [...at, 'imagePullPolicy'], problem: 'must be Always, IfNotPresent or Never' }
    for (const [place, mount] of (volumeMounts ?? []).entries()) {
      if (!volumes.some((volume) => volume.name === mount.name))
        yield { at: [...at, 'volumeMounts', place, 'name'], problem: `is ${mount.name}, and there is no such volume` }
      if (volumeMounts!.findIndex(({ mountPath }) => mountPath === mount.mountPath) < place)
        yield { at: [...at, 'volumeMounts', place, 'mountPath'], problem: 'repeats that of an earlier mount' }
    }
  }
}

function* planeFaultsOf({ spec }: Pod): Generator<ShapeFault> {
  for (const key of ['command', 'args'] as const) {
    const index = (spec.containers[0]?.[key] ?? []).findIndex((word) => TWO_FLAGS.test(word))
    if (index >= 0) {
      const problem = 'runs into the next flag, which is indented too far or has no dash before it'
      yield { at: ['spec', 'containers', 0, key, index], problem }
    }
  }
  if (!spec.hostNetwork) yield { at: ['spec', 'hostNetwork'], problem: 'is not set, as in a file that was cut off' }
}

/** Of a field that is missing, the place of what should hold it. */
function placeOf(text: string, at: YamlPath): Omit<Damage, 'problem'> {
  const root = orUndefined(() => parseYamlTrees(text).find(({ kind }) => kind === 'map'))
  const node = at.map((_, index) => nodeAt(root, at.slice(0, at.length - index))).find(Boolean)
  const lines = text.slice(0, node?.start ?? 0).split('\n')
  return { line: lines.length, column: lines.at(-1)!.length + 1 }
}
