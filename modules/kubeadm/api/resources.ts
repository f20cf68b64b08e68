// Finds where the API keeps a kind of object, and reads the objects there.
import type { Host } from '#agent/api/host.ts'
import type { KubeObject } from '#agent/formats/kube-objects.ts'
import { NodemendError } from '#lib/errors.ts'

export interface Resource {
  apiVersion: string
  kind: string
  /** The plural, as in a URL. */
  name: string
  namespaced: boolean
}

export interface Selection {
  name?: string
  namespace?: string
  label_selectors: string[]
  field_selectors: string[]
}

type Discovery = { resources: (Resource & { singularName?: string; shortNames?: string[] })[] }

/** By its kind, or by a name that kubectl takes. Undefined if the cluster does not serve it. */
export async function discover(host: Host, apiVersion: string, kind: string): Promise<Resource | undefined> {
  const found = (await host.api().get<Discovery>(groupPath(apiVersion)))?.resources.find(
    ({ name, singularName, shortNames = [], ...resource }) =>
      !name.includes('/') && [resource.kind, name, singularName, ...shortNames].includes(kind),
  )
  return found && { apiVersion, kind: found.kind, name: found.name, namespaced: found.namespaced }
}

/** Without a namespace, it is the collection of all namespaces. */
export function collectionPath({ apiVersion, name, namespaced }: Resource, namespace?: string): string {
  return `${groupPath(apiVersion)}${namespaced && namespace !== undefined ? `/namespaces/${segment(namespace)}` : ''}/${name}`
}

export function objectPath(resource: Resource, { name, namespace }: { name: string; namespace?: string }): string {
  return `${collectionPath(resource, namespace)}/${segment(name)}`
}

export async function selectObjects(host: Host, resource: Resource, selection: Selection): Promise<KubeObject[]> {
  const { name, namespace, label_selectors: labels, field_selectors: fields } = selection
  if (name !== undefined && (namespace || !resource.namespaced) && labels.length + fields.length === 0) {
    const object = await host.api().get<KubeObject>(objectPath(resource, { name, namespace }))
    return object ? [object] : []
  }
  const byName = name === undefined ? [] : [`metadata.name=${segment(name)}`]
  const query = { labelSelector: labels.join(), fieldSelector: [...fields, ...byName].join() }
  const items = await host.api().list<KubeObject>(collectionPath(resource, namespace), query)
  // The items of a list come without these.
  return items.map((item) => ({ apiVersion: resource.apiVersion, kind: resource.kind, ...item }))
}

function groupPath(apiVersion: string): string {
  return `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion.split('/', 2).map(segment).join('/')}`
}

/** An empty name, as from an unset variable, would address the whole collection. */
function segment(name: string): string {
  if (!/^\.{0,2}$|[/%?#\s]/.test(name)) return name
  throw new NodemendError('invalid-argument', `${JSON.stringify(name)} cannot be a name in the Kubernetes API`, {
    hint: 'Check `name`, `namespace` and `api_version`.',
  })
}
