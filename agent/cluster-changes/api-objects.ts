import { isDeepStrictEqual } from 'node:util'
import { dump } from 'js-yaml'
import { sha256, type Dict } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import type { ChangeOf, FieldEdit } from '#protocol/change.ts'
import type { Host } from '../api/host.ts'
import type { ChangeHandler } from '../changes/handler.ts'
import { answered, statusOf } from '../clients/kube-api.ts'
import { contains, fieldAt, sameField, setByOthers, setField } from '../formats/fields.ts'
import type { KubeObject } from '../formats/kube-objects.ts'
import { serverIn } from '../kubeadm/named-cluster.ts'
import { rolledOut } from '../kubeadm/rollout.ts'
import type { WritableHost } from '../os/writable-host.ts'
import { retry } from './retry.ts'

export const apiPatch: ChangeHandler<ChangeOf<'api-patch'>> = {
  live: true,
  summary: ({ path, kubeconfig }) => `patch ${nameOf(path, kubeconfig)}`,
  diff({ path, edits }) {
    const side = (which: 'from' | 'to') =>
      edits.map((edit) =>
        showField(edit.at, isSecret(path) && edit[which] ? `(hidden, ${which === 'to' ? 'new' : 'old'})` : edit[which]),
      )
    return { label: nameOf(path), before: side('from').join(''), after: side('to').join('') }
  },
  undo: {
    inverse({ path, edits, subresource, temporary, keptBy, exact, kubeconfig }) {
      // A subresource, such as an approval, is not taken back.
      if (subresource) return null
      const back = edits.map(({ at, from, to }) => ({ at, from: to, to: from })).reverse()
      return [{ kind: 'api-patch', path, edits: back, onlyOwn: temporary, unlessSet: keptBy, exact, kubeconfig }]
    },
  },
  irreversible: ({ subresource }) => subresource !== undefined,
  async observe({ path, edits, kubeconfig }, host) {
    const object = await host.api(kubeconfig).get<KubeObject>(path)
    return Object.fromEntries(
      edits.map(({ at }) => [`${at.join('.')} of ${nameOf(path, kubeconfig)}`, stateOf(path, fieldAt(object, at))]),
    )
  },
  explains: ({ path, edits }, state) => edits.some(({ to }) => sameField(state, stateOf(path, to))),
  apply: (change, host) => retry(host, answered(409, 429), () => patch(change, host)),
  async settle({ path, kubeconfig }, host) {
    if (!/\/(?:daemonsets|deployments)\/[^/]+$/.test(path)) return []
    const api = host.api(kubeconfig)
    // The same rollback may have deleted it. An API that is away has to be waited for.
    const exists = await api.get(path).then(Boolean, () => true)
    return exists ? [rolledOut({ ...host, api: () => api }, path)] : []
  },
}

function stateOf(path: string, value: unknown): unknown {
  return value && isSecret(path) ? sha256(JSON.stringify(value)) : (value ?? null)
}

/** The object goes back with the version that was read, so the server refuses it if someone wrote in between. */
async function patch(change: ChangeOf<'api-patch'>, host: WritableHost): Promise<void> {
  const { path, edits, subresource, onlyOwn, unlessSet, kubeconfig } = change
  const object = await host.api(kubeconfig).get<KubeObject>(path)
  const same = change.exact ? isDeepStrictEqual : sameField
  const pending = edits.filter(({ at, to }) => !same(fieldAt(object, at), to) && !(onlyOwn && setByOthers(object, at)))
  if (pending.length === 0) return
  if (!object) throw conflict(`${nameOf(path)} no longer exists`)
  if (unlessSet && fieldAt(object, unlessSet)) throw conflict(`${nameOf(path)} has ${unlessSet.join('.')}`)
  const overtaken = pending.find(({ at, from }) => !same(fieldAt(object, at), from))
  if (overtaken) throw conflict(`Someone else has changed ${overtaken.at.join('.')} of ${nameOf(path)}`)
  for (const { at, to } of pending) setField(object, at, to)
  await host.api(kubeconfig).replace(subresource ? `${path}/${subresource}` : path, object)
}

export const apiCreate: ChangeHandler<ChangeOf<'api-create'>> = {
  live: true,
  summary: ({ path, kubeconfig }) => `create ${nameOf(path, kubeconfig)}`,
  diff: ({ path, object }) => ({ label: nameOf(path), before: '', after: showObject(path, object) }),
  undo: { inverse: ({ path, kubeconfig }) => [{ kind: 'api-delete', path, kubeconfig }] },
  observe: existence,
  explains: (_, exists) => exists === true,
  async apply({ path, object, kubeconfig }, host) {
    const stored = await retry(host, answered(429), () => host.api(kubeconfig).create<Dict>(path, object)).catch(
      async (error: unknown) => {
        if (statusOf(error) !== 409) throw error
        const existing = await host.api(kubeconfig).get<KubeObject>(path)
        if (existing?.metadata.deletionTimestamp) throw conflict(`${nameOf(path)} is still being deleted`)
        if (existing && contains(existing, object)) return { ...existing, foundInPlace: true }
        throw conflict(`Someone else has created ${nameOf(path)}`)
      },
    )
    return isSecret(path) ? { ...stored, data: undefined } : stored
  },
  async isAnothers({ path, object, kubeconfig }, outcome, host) {
    if (fieldAt(outcome, ['foundInPlace'])) return true
    const existing = await host.api(kubeconfig).get<KubeObject>(path)
    if (!existing || contains(existing, object)) return false
    return !outcome || fieldAt(outcome, ['metadata', 'uid']) !== existing.metadata.uid
  },
}

export const apiDelete: ChangeHandler<ChangeOf<'api-delete'>> = {
  live: true,
  summary: ({ path, kubeconfig }) => `delete ${nameOf(path, kubeconfig)}`,
  async diff({ path, kubeconfig }, host) {
    const object = await host.api(kubeconfig).get<KubeObject>(path)
    return object && { label: nameOf(path), before: showObject(path, asNew(object)), after: '' }
  },
  undo: {
    async inverse({ path, undo, kubeconfig }, host) {
      if (undo) return undo === 'nothing' ? [] : null
      const object = await host.api(kubeconfig).get<KubeObject>(path)
      return object ? [{ kind: 'api-create', path, object: asNew(object), kubeconfig }] : []
    },
  },
  irreversible: ({ undo }) => undo === 'irreversible',
  observe: (change, host) => (change.undo ? {} : existence(change, host)),
  explains: (_, exists) => exists === false,
  apply: ({ path, uid, kubeconfig, options }, host) =>
    retry(host, answered(429), () => host.api(kubeconfig).delete(path, uid, options)),
}

/** An object that is being deleted counts as gone, since it soon will be. */
async function existence({ path, kubeconfig }: ChangeOf<'api-create' | 'api-delete'>, host: Host) {
  const object = await host.api(kubeconfig).get<KubeObject>(path)
  return { [nameOf(path, kubeconfig)]: object !== undefined && !object.metadata.deletionTimestamp }
}

/** Without what the server fills in. */
function asNew(object: KubeObject): Dict {
  const { name, namespace, labels, annotations, ownerReferences } = object.metadata
  const bare = { ...object, metadata: { name, namespace, labels, annotations, ownerReferences }, status: undefined }
  return JSON.parse(JSON.stringify(bare)) as Dict
}

/** "configmap kube-system/kube-proxy", with the server if the task has named one. */
function nameOf(path: string, kubeconfig?: string): string {
  if (serverIn(kubeconfig)) return `${nameOf(path)} at ${serverIn(kubeconfig)}`
  const [, namespace, resource = '', name] = /(?:\/namespaces\/([^/]+))?\/([^/]+)\/([^/]+)$/.exec(path) ?? []
  return `${resource.replace(/ies$/, 'y').replace(/(?<=ss)es$|s$/, '')} ${namespace ? `${namespace}/` : ''}${name}`
}

function isSecret(path: string): boolean {
  return /\/secrets\/[^/]+$/.test(path)
}

function showField(at: FieldEdit['at'], value: unknown): string {
  return value === undefined ? '' : toYaml({ [at.join('.')]: value })
}

/** A Secret's annotations go too, since kubectl keeps a copy of its values there. */
function showObject(path: string, object: Dict): string {
  if (!isSecret(path)) return toYaml(object)
  const keys = Object.keys({ ...(object.data as Dict), ...(object.stringData as Dict) })
  return toYaml({ kind: 'Secret', type: object.type, data: Object.fromEntries(keys.map((key) => [key, '(hidden)'])) })
}

function toYaml(value: Dict): string {
  return dump(value, { lineWidth: -1, skipInvalid: true })
}

function conflict(message: string): NodemendError {
  return new NodemendError('conflict', message, { hint: 'Run again, to plan against what is there now.' })
}
