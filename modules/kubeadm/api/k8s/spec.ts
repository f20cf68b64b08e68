import { isDict, type Dict } from '#lib/data.ts'
import { anything, argType, flag, listOf, oneOf, path, text, toNumber } from '#protocol/argument-types.ts'
import { defaulted, defineSpec, optional, signature } from '#protocol/spec.ts'
import { connection, selection, waiting, type Named } from '../arguments.ts'

const templates = argType('a path, a mapping with only `path`, or a list of those', (value) => {
  const paths = [value].flat().map((item) => (isDict(item) && Object.keys(item).length === 1 ? item.path : item))
  return paths.every((item) => typeof item === 'string' && item) ? (paths as string[]) : undefined
})

const deleteOptions = argType('a mapping of `gracePeriodSeconds` and `propagationPolicy`', (value) => {
  if (!isDict(value)) return undefined
  const { gracePeriodSeconds: seconds, propagationPolicy: policy, ...rest } = value
  const options = {
    gracePeriodSeconds: toNumber(seconds),
    propagationPolicy: ['Foreground', 'Background', 'Orphan'].find((word) => word === policy),
  }
  const isUnderstood =
    Boolean(policy) === Boolean(options.propagationPolicy) && (!seconds || options.gracePeriodSeconds !== undefined)
  return isUnderstood && Object.keys(rest).length === 0 ? options : undefined
})

/** With what the task's own arguments add to it. Only a deletion by selectors has no name. */
export interface Definition extends Dict {
  apiVersion: string
  kind: string
  metadata: { name?: string; namespace?: string; labels?: Record<string, string> }
}

export const k8s = defineSpec({
  name: 'k8s',
  aliases: ['kubernetes.core.k8s'],
  about:
    'Creates, patches or deletes objects of any kind that the cluster serves. The API server works out each patch in a ' +
    'dry run, so lists merge as with `kubectl patch`, and only the fields that differ are written and rolled back.',
  cluster: true,
  args: {
    state: defaulted(oneOf('present', 'absent', 'patched'), 'present', '`patched` never creates an object.'),
    resource_definition: optional(anything, 'A mapping, a list of them, or YAML text with one or more documents.', [
      'definition',
      'inline',
    ]),
    src: optional(path, "A YAML file with the definitions, on the controller or else on the task's host, or its URL."),
    template: optional(templates, 'Templates on the controller that give the definitions.'),
    kind: optional(text, 'The kind. What a definition says comes first, here and for the next three.'),
    ...selection,
    delete_all: defaulted(flag, false, 'With `state: absent`, delete every object of the kind in the namespace.', [
      'all',
    ]),
    merge_type: defaulted(
      listOf(oneOf('strategic-merge', 'merge')),
      ['strategic-merge', 'merge'],
      'The first that the kind supports is used. `merge` replaces each list whole.',
    ),
    force: defaulted(flag, false, 'Replace an existing object, so that it loses the fields that the definition lacks.'),
    apply: defaulted(
      flag,
      false,
      'As `kubectl apply` does, also remove what the last applied definition had and this one lacks.',
    ),
    delete_options: optional(deleteOptions, 'How to delete.'),
    continue_on_error: defaulted(flag, false, 'Go on to the next definition when one fails, and only warn.'),
    ...waiting,
    ...connection,
  },
  returns: {
    result:
      'The object, without the data of a Secret. For several definitions, `result.results` has one result for each.',
    method: 'create, update, replace, apply or delete.',
    duration: 'With `wait`, the seconds that it took.',
  },
  agent: signature<
    { definition: Definition; named?: Named; previewed?: Record<string, string> },
    { result?: object; method?: string; duration?: number; written?: Record<string, string> }
  >(),
})
