import { inCluster } from '../in-cluster.ts'
import { readiness, waitsFor } from '../readiness.ts'
import { discover, selectObjects } from '../resources.ts'
import type * as specs from './spec.ts'

export const k8sInfo = inCluster<typeof specs.k8sInfo>(async (args, host) => {
  const { api_version, kind, name, namespace, previewed = [] } = args
  const resource = await discover(host, api_version, kind)
  if (!resource) {
    const msg = `The cluster has no kind ${kind} in ${api_version}`
    const mayCome = previewed.some((path) => path.includes('/customresourcedefinitions/'))
    const unknown = mayCome ? `${msg}, unless an earlier task adds it` : undefined
    return { unknown, result: { resources: [], api_found: false, msg } }
  }
  const select = () => selectObjects(host, resource, args)
  const isSelected = (path: string) => {
    const [itsNamespace, plural, itsName] = path.split('/').slice(-3)
    const isThere = !resource.namespaced || (namespace ?? itsNamespace) === itsNamespace
    return plural === resource.name && (name ?? itsName) === itsName && isThere
  }
  return {
    waits: waitsFor(args, `the ${resource.name} to be ready`, async () =>
      readiness(await select(), args.wait_condition),
    ),
    unknown: previewed.some(isSelected) ? `an earlier task would change these ${resource.name} first` : undefined,
    result: async () => ({ resources: await select(), api_found: true }),
  }
})
