import { isDeepStrictEqual } from 'node:util'
import type { Host, Plan, Wait } from '#agent/api/plan.ts'
import { statusOf } from '#agent/clients/kube-api.ts'
import { fieldAt } from '#agent/formats/fields.ts'
import { fullName, type KubeObject } from '#agent/formats/kube-objects.ts'
import { sha256, type Dict } from '#lib/data.ts'
import { failure, NodemendError, refuse } from '#lib/errors.ts'
import type { Change, ChangeOf } from '#protocol/change.ts'
import type { PlannerArgs, ResultOf } from '#protocol/spec.ts'
import { inCluster } from '../in-cluster.ts'
import { readiness, waitsFor } from '../readiness.ts'
import { collectionPath, discover, objectPath, selectObjects, type Resource } from '../resources.ts'
import { editsBetween } from './edits.ts'
import { matchesSelectors } from './label-selectors.ts'
import { LAST_APPLIED, withoutDropped, withRecord } from './last-applied.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.k8s>
type K8sPlan = Plan<ResultOf<typeof specs.k8s>>
type Wanted = Dict & KubeObject

/** Their content, their data or their identity goes with them, so a new object of that name would not be the same. */
const GONE_FOR_GOOD = ['Namespace', 'CustomResourceDefinition', 'PersistentVolume', 'PersistentVolumeClaim', 'Job']
const DRY_RUN_TRIES = 5

export const k8s = inCluster<typeof specs.k8s>(async (args, host) => {
  const { apiVersion, kind, metadata } = args.definition
  const resource = await discover(host, apiVersion, kind)
  if (!resource) return withoutResource(args)
  if (resource.namespaced && metadata.namespace === undefined) {
    throw new NodemendError('invalid-argument', `k8s needs the namespace of the ${resource.kind}`, {
      hint: 'Add `namespace` to the task or to the definition.',
    })
  }
  return (args.state === 'absent' ? planDeletion : planWrite)(args, host, resource)
})

function withoutResource({ definition: { apiVersion, kind }, state, previewed }: Args): K8sPlan {
  const message = `The cluster has no kind ${kind} in ${apiVersion}`
  const hint = 'Check `kind` and `api_version` against `kubectl api-resources`, or create its CRD first.'
  if (state === 'absent') return { warnings: [`${message}. ${hint}`], result: { result: {}, method: 'delete' } }
  if (previewed) return { unknown: `${message}, unless an earlier task adds it`, result: { result: {} } }
  throw failure(message, hint)
}

async function planWrite(args: Args, host: Host, resource: Resource): Promise<K8sPlan> {
  const { definition, previewed, state } = args
  const namespace = resource.namespaced ? definition.metadata.namespace : undefined
  const metadata = { ...definition.metadata, name: definition.metadata.name!, namespace }
  const given: Wanted = { ...definition, kind: resource.kind, metadata }
  const wanted = args.apply ? withRecord(given) : given
  const [path, what] = [
    objectPath(resource, metadata),
    `${resource.kind} ${namespace ? fullName(metadata) : metadata.name}`,
  ]
  if (!matchesSelectors(metadata.labels ?? {}, args.label_selectors))
    return { result: { result: {}, msg: `${what} is filtered out by label_selectors` } }
  const request = sha256(JSON.stringify([wanted, state, args.force, args.merge_type]))
  if (previewed?.[path]) {
    const unknown = previewed[path] === request ? undefined : `an earlier task would change ${what} first`
    return { unknown, result: { result: withoutSecretData(wanted) } }
  }

  const { existing, stored } = await tryWrite(args, host, path, wanted)
  if (!stored) return { warnings: [`${what} does not exist, so it is not patched`], result: { result: {} } }
  if (existing?.metadata.deletionTimestamp) refuse(`${what} is being deleted`, 'Wait until it is gone, and run again.')
  const edits = existing && editsBetween(existing, stored)
  const change: Change = edits
    ? { kind: 'api-patch', path, edits, exact: true }
    : { kind: 'api-create', path, object: wanted }
  const changes = edits?.length === 0 ? [] : [change]
  const method = args.apply ? 'apply' : !existing ? 'create' : args.force ? 'replace' : 'update'
  const read = () => host.api().get<KubeObject>(path)
  const until = async () => readiness([(await read()) ?? []].flat(), args.wait_condition)
  const started = performance.now()
  return {
    changes,
    waits: [...kindIsServed(host, stored), ...waitsFor(args, `${what} to be ready`, until)],
    result: async () => ({
      result: withoutSecretData((previewed ? undefined : await read()) ?? stored),
      method,
      duration: args.wait ? Math.round((performance.now() - started) / 1000) : undefined,
      written: changes.length > 0 ? { [path]: request } : undefined,
    }),
  }
}

/** The object as it is, and as the server would store it. Both are of one version, so they differ only by the write. */
async function tryWrite(args: Args, host: Host, path: string, wanted: Wanted) {
  for (let tries = 0; tries < DRY_RUN_TRIES; tries++) {
    const existing = await host.api().get<KubeObject>(path)
    if (!existing) return { stored: args.state === 'patched' ? undefined : await tryCreate(args, host, path, wanted) }
    const stored = await tryUpdate(args, host, path, wanted, existing).catch((error: unknown) => {
      if (statusOf(error) !== 409) throw error
    })
    if (stored && stored.metadata.resourceVersion === existing.metadata.resourceVersion) return { existing, stored }
  }
  throw new NodemendError('conflict', `${path} keeps changing`, { hint: 'Run again once it has settled.' })
}

/** In a preview, its namespace or its service account may be the work of an earlier task. Only a bad definition fails. */
function tryCreate({ previewed }: Args, host: Host, path: string, wanted: Wanted): Promise<KubeObject> {
  return host
    .api()
    .dryRun<KubeObject>('create', path, wanted)
    .catch((error: unknown) => {
      const status = statusOf(error)
      if (previewed && (status === 404 || (status === 403 && Object.keys(previewed).length > 0))) return wanted
      throw error
    })
}

async function tryUpdate(args: Args, host: Host, path: string, wanted: Wanted, existing: KubeObject) {
  // A definition that was saved from a cluster has these, and they are not the user's to set.
  const { resourceVersion, uid, creationTimestamp } = existing.metadata
  const body = { ...wanted, metadata: { ...wanted.metadata, resourceVersion, uid, creationTimestamp } }
  if (args.force && !args.apply) return host.api().dryRun<KubeObject>('replace', path, body)
  const [first = 'strategic-merge', second] = args.merge_type
  const patched = await host
    .api()
    .dryRun<KubeObject>(first, path, body)
    .catch((error: unknown) => {
      // A custom resource has no strategic merge.
      if (second && statusOf(error) === 415) return host.api().dryRun<KubeObject>(second, path, body)
      throw error
    })
  const pruned = args.apply ? withoutDropped(patched, existing, body) : patched
  // The server puts its defaults in the place of what was dropped.
  return isDeepStrictEqual(pruned, patched) ? patched : host.api().dryRun<KubeObject>('replace', path, pruned)
}

/** The next definition may be of the kind that a CRD adds. */
function kindIsServed(host: Host, object: KubeObject): Wait[] {
  if (object.kind !== 'CustomResourceDefinition') return []
  const spec = fieldAt(object, ['spec']) as {
    group: string
    names: { kind: string }
    versions: { name: string; served: boolean }[]
  }
  return spec.versions
    .filter(({ served }) => served)
    .map(({ name }) => ({
      what: `the API to serve ${spec.names.kind}`,
      timeout: 60,
      hint: `See \`kubectl describe crd ${object.metadata.name}\`.`,
      until: async () => Boolean(await discover(host, `${spec.group}/${name}`, spec.names.kind)) || 'it does not yet',
    }))
}

async function planDeletion(args: Args, host: Host, resource: Resource): Promise<K8sPlan> {
  const { definition, previewed = {} } = args
  const { name, namespace } = definition.metadata
  const selected = await selectObjects(host, resource, { ...args, name, namespace })
  const targets = selected.map((object) => ({ object, path: objectPath(resource, object.metadata) }))
  const changes = targets
    .filter(({ object, path }) => !object.metadata.deletionTimestamp && previewed[path] !== 'deleted')
    .map(({ object, path }): ChangeOf<'api-delete'> => {
      return {
        kind: 'api-delete',
        path,
        uid: object.metadata.uid,
        options: args.delete_options,
        undo: undoOfDeleting(object),
      }
    })
  const scope =
    name === undefined ? `${collectionPath(resource, namespace)}/` : objectPath(resource, { name, namespace })
  const isAffected = Object.entries(previewed).some(
    ([path, request]) => request !== 'deleted' && (name === undefined ? path.startsWith(scope) : path === scope),
  )
  // A controller may already have made another of the same name.
  const until = async () => {
    const left = await selectObjects(host, resource, { ...args, name, namespace })
    const old = left.find(({ metadata }) => selected.some((object) => object.metadata.uid === metadata.uid))
    return !old || `${old.metadata.name} is still there`
  }
  return {
    changes,
    waits: waitsFor(args, `the ${resource.name} to be gone`, until),
    unknown: isAffected ? `an earlier task would change these ${resource.name} first` : undefined,
    result: { result: {}, method: 'delete', written: Object.fromEntries(changes.map(({ path }) => [path, 'deleted'])) },
  }
}

function undoOfDeleting({ kind, metadata }: KubeObject): ChangeOf<'api-delete'>['undo'] {
  if (GONE_FOR_GOOD.includes(kind!)) return 'irreversible'
  return kind === 'Pod' && metadata.ownerReferences?.some(({ controller }) => controller) ? 'nothing' : undefined
}

/** kubectl keeps a copy of the values in an annotation. */
function withoutSecretData(object: KubeObject): object {
  if (object.kind !== 'Secret') return object
  const { [LAST_APPLIED]: _copy, ...annotations } = object.metadata.annotations ?? {}
  return { ...object, metadata: { ...object.metadata, annotations }, data: undefined, stringData: undefined }
}
