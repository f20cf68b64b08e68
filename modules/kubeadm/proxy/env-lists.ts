// Applies a policy to Kubernetes' lists of `{ name, value }`, as data or inside a YAML text.
import { isDeepStrictEqual } from 'node:util'
import type { Variable } from '#agent/formats/assignments.ts'
import type { EnvVar, PodSpec } from '#agent/formats/kube-objects.ts'
import { isProxyName } from '#agent/formats/no-proxy.ts'
import { appendItem, removeAt, setKey, type YamlPath } from '#agent/formats/yaml-edit.ts'
import { parseObject } from '#agent/kubeadm/yaml-object.ts'
import { NodemendError, refuse } from '#lib/errors.ts'
import { describeEdit, passwordWarnings, type Policy } from './policy.ts'

interface EnvList {
  path: YamlPath
  env: EnvVar[] | undefined
}

interface ListEdit {
  path: YamlPath
  before: EnvVar[]
  /** In step with `before`, with null for what is removed. What is added follows. */
  after: (EnvVar | null)[]
  why: string
}

export function envListsOf(spec: PodSpec, path: YamlPath): EnvList[] {
  return (['initContainers', 'containers'] as const).flatMap((kind) =>
    (spec[kind] ?? []).map(({ env }, index) => ({ path: [...path, kind, index, 'env'], env })),
  )
}

/** The lists that the policy would change. */
export function editLists(lists: EnvList[], policy: Policy, owner: string): ListEdit[] {
  return lists.flatMap(({ path, env }) => {
    const before = env ?? []
    const variables = before.map(asVariable)
    const edit = policy(variables)
    const why = describeEdit(variables, edit)
    const after = variables.map(({ name, value }, index) => {
      const to = edit.value(name, value)
      if (to === null || to === value) return to === null ? null : before[index]!
      if (before[index]!.valueFrom) throw setElsewhere(name, owner)
      return { name, value: to }
    })
    return why ? { path, before, after: [...after, ...(edit.add ?? [])], why } : []
  })
}

/** Undefined when nothing is left, which is how Kubernetes stores an empty list. */
export function resultOf({ after }: ListEdit): EnvVar[] | undefined {
  const left = after.filter((variable) => variable !== null)
  return left.length > 0 ? left : undefined
}

export function explain(edits: ListEdit[]): { why: string; warnings: string[] } {
  return {
    why: [...new Set(edits.map(({ why }) => why))].join('; '),
    warnings: passwordWarnings(edits.flatMap(({ before }) => before.map(asVariable))),
  }
}

export function proxyVariablesOf(spec: PodSpec): EnvVar[] {
  return envListsOf(spec, []).flatMap(({ env }) => (env ?? []).filter(({ name }) => isProxyName(name)))
}

export function applyToYaml(text: string, edits: ListEdit[], owner: string): string {
  const edited = edits.reduce(applyOne, text)
  const data = parseObject(edited)
  const valueAt = (path: YamlPath) => path.reduce<unknown>((node, key) => (node as never)?.[key], data)
  if (edits.every((edit) => isDeepStrictEqual(valueAt(edit.path), resultOf(edit)))) return edited
  refuse(
    `${owner} sets its variables in a way that cannot be edited safely`,
    'Write them without aliases or repeated keys, or make the change by hand. Then run again.',
  )
}

function applyOne(text: string, edit: ListEdit): string {
  const { path, before, after } = edit
  if (!resultOf(edit)) return removeAt(text, path)
  const extended = after.reduce((sofar, variable, index) => {
    if (!variable || variable === before[index]) return sofar
    const { name, value = '' } = variable
    return index < before.length
      ? setKey(sofar, [...path, index, 'value'], value)
      : appendItem(sofar, path, { name, value })
  }, text)
  return after.reduceRight((sofar, variable, index) => (variable ? sofar : removeAt(sofar, [...path, index])), extended)
}

function asVariable({ name, value, valueFrom }: EnvVar): Variable {
  return { name, value: valueFrom ? 'set elsewhere' : String(value ?? '') }
}

function setElsewhere(name: string, owner: string): NodemendError {
  return new NodemendError('refused', `${owner} takes ${name} from another object, through valueFrom`, {
    hint: 'Change it in that object, or give the variable a plain value and run again.',
  })
}
