import type { X509Certificate } from 'node:crypto'
import type { Change, Host, Planner, Wait } from '#agent/api/plan.ts'
import type { ConfigMap, KubeObject } from '#agent/formats/kube-objects.ts'
import { CLUSTER_INFO } from '#agent/kubeadm/addons.ts'
import { listSome } from '#lib/words.ts'
import { parseCas, replaceInKubeconfig } from '../replace-cas.ts'
import { holdsOldCa, listRootCaMaps, ROOT_CA_MAP } from '../root-ca-maps.ts'
import type * as specs from './spec.ts'

export const casInCluster: Planner<typeof specs.casInCluster> = async ({ certificates }, host) => {
  const cas = parseCas(certificates)
  const from = (await host.api().get<ConfigMap>(CLUSTER_INFO))?.data?.kubeconfig
  const to = from && replaceInKubeconfig(from, cas)
  // The controller manager signs the new text for each bootstrap token.
  const patch: Change = { kind: 'api-patch', path: CLUSTER_INFO, edits: [{ at: ['data', 'kubeconfig'], from, to }] }
  return { changes: from === to ? [] : [patch], waits: [namespacesFollow(host, cas)] }
}

function namespacesFollow(host: Host, cas: X509Certificate[]): Wait {
  return {
    what: `the renewed CA in every ${ROOT_CA_MAP}`,
    timeout: 180,
    hint: "The leading controller manager writes it from its --root-ca-file. Run this on every control plane, and see that pod's log.",
    async until() {
      const [maps, namespaces] = await Promise.all([
        listRootCaMaps(host),
        host.api().list<KubeObject>('/api/v1/namespaces'),
      ])
      // One that is being deleted is no longer kept current.
      const ending = namespaces.flatMap(({ metadata }) => (metadata.deletionTimestamp ? metadata.name : []))
      const late = maps
        .filter((map) => holdsOldCa(map, cas))
        .map(({ metadata }) => metadata.namespace!)
        .filter((name) => !ending.includes(name))
      return late.length === 0 || `the old one is still in ${listSome(late)}`
    },
  }
}
