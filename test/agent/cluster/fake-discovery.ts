import { isDict } from '#lib/data.ts'

const resource = (kind, name, namespaced = true) => ({ kind, name, namespaced })

export const DISCOVERY = {
  '/api/v1': {
    resources: [
      resource('Pod', 'pods/status'),
      resource('Pod', 'pods'),
      resource('Secret', 'secrets'),
      { ...resource('ConfigMap', 'configmaps'), shortNames: ['cm'] },
      resource('Namespace', 'namespaces', false),
    ],
  },
  '/apis/lab.example/v1': { resources: [resource('Widget', 'widgets')] },
}

function merge(base, patch) {
  if (!isDict(base) || !isDict(patch)) return patch
  const entries = Object.keys({ ...base, ...patch }).map((key) => [
    key,
    key in patch ? merge(base[key], patch[key]) : base[key],
  ])
  return Object.fromEntries(entries.filter(([, value]) => value !== null))
}

/** An `intercept` that answers dry runs. Every patch is a JSON merge patch here; the lab has the strategic ones. */
export function dryRuns(objects) {
  return ({ method, path, query, type, body }) => {
    if (!query?.has('dryRun')) return undefined
    const namespace = /\/namespaces\/[^/]+(?=\/)/.exec(path)?.[0]
    if (namespace && !objects[`/api/v1${namespace}`]) return [404, { message: 'no such namespace' }]
    if (type.includes('strategic') && path.startsWith('/apis/lab.example')) return [415, { message: 'unknown format' }]
    return [200, method === 'PATCH' ? merge(objects[path], body) : body]
  }
}
