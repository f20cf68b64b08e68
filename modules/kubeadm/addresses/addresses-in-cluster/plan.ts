import { isDeepStrictEqual } from 'node:util'
import type { Host, Planner } from '#agent/api/plan.ts'
import {
  editClusterConfiguration,
  editClusterStatus,
  editKubeProxyConfig,
  moveEndpoint,
  serverFields,
  yamlEditor,
} from '#agent/formats/address-fields.ts'
import { replaceAddresses, type AddressEditor, type Replace } from '#agent/formats/address-text.ts'
import { fieldAt } from '#agent/formats/fields.ts'
import { fullName, nodePath, type ConfigMap, type KubeObject, type Node } from '#agent/formats/kube-objects.ts'
import { setKey } from '#agent/formats/yaml-edit.ts'
import { CLUSTER_INFO, KUBE_PROXY_CONFIG } from '#agent/kubeadm/addons.ts'
import { KUBEADM_CONFIG } from '#agent/kubeadm/kubeadm-config.ts'
import type { Change, FieldEdit } from '#protocol/change.ts'
import { networkWorkloads, NODE_ANNOTATION } from '../cluster-objects.ts'
import { isUnderWay, type AddressMapping } from '../mapping.ts'
import { replacerOf } from '../saved-mapping.ts'
import type * as specs from './spec.ts'

/** Set in the same write that maps an object, so that no mapping is applied to it twice. */
const MAPPED = ['metadata', 'annotations', 'nodemend.io/address-mapping']
/** The variables, keys of ConfigMaps and flags in which a CNI or kube-proxy is given a fixed address. */
const PINNED_VARIABLE =
  /^(?:KUBERNETES_SERVICE_HOST|no_proxy|IP6?_AUTODETECTION_METHOD|FLANNELD_(?:IFACE|PUBLIC_IP|KUBE_API_URL).*)$/i
const PINNED_KEY = /^(?:KUBERNETES_SERVICE_HOST|k8s-(?:service-host|api-server.*))$/
const PINNED_FLAG = /^--?(?:iface|public-ip|kube-api-url|master|k8s-api-server)/

/** A text field of an object, and how the addresses in it are found. */
type Field = [at: FieldEdit['at'], editor: AddressEditor]
interface Subject {
  path: string
  object: KubeObject
  fields: Field[]
}

export const addressesInCluster: Planner<typeof specs.addressesInCluster> = async ({ mapping }, host) => {
  if (!isUnderWay(mapping)) return {}
  const subjects = (await Promise.all([readConfigMaps(host, mapping), readWorkloads(host)])).flat()
  const changes: Change[] = []
  const warnings: string[] = []
  for (const { path, object, fields } of subjects) {
    const mark = fieldAt(object, MAPPED)
    const edits = mark === mapping.id ? [] : editsOf(object, fields, replacerAfter(mark, mapping))
    if (edits.length === 0) continue
    changes.push({ kind: 'api-patch', path, edits: [...edits, { at: MAPPED, from: mark, to: mapping.id }] })
    const owner = object.metadata.labels?.['app.kubernetes.io/managed-by']
    const name = fullName(object.metadata)
    if (owner) warnings.push(`${name} is managed by ${owner}. Change the address there too, or it will come back.`)
  }
  return { changes: [...changes, ...(await patchNodeObjects(host, mapping))], warnings }
}

/** An object that an earlier, unfinished mapping reached has that mapping's targets in it. */
function replacerAfter(mark: unknown, { pairs, earlier }: AddressMapping): Replace {
  const replace = replacerOf(pairs)
  const applied = earlier.find(({ id }) => id === mark)?.pairs
  if (!applied) return replace
  const untouched = pairs.filter(({ from }) => !applied.some((old) => old.from === from))
  return replacerOf([...untouched, ...applied.map(({ from, to }) => ({ from: to, to: replace(from) }))])
}

function editsOf(object: KubeObject, fields: Field[], replace: Replace): FieldEdit[] {
  return fields.flatMap(([at, editor]) => {
    const from = fieldAt(object, at)
    const to = typeof from === 'string' ? editor(from, replace) : from
    return isDeepStrictEqual(from, to) ? [] : [{ at, from, to }]
  })
}

async function readConfigMaps(host: Host, { endpoint }: AddressMapping): Promise<Subject[]> {
  const kubeconfig: AddressEditor = (text, replace) => {
    const mapped = yamlEditor(serverFields())(text, replace)
    return endpoint ? moveEndpoint(mapped, endpoint.from, endpoint.to) : mapped
  }
  const configuration: AddressEditor = (text, replace) => {
    const mapped = editClusterConfiguration(text, replace)
    return endpoint ? setKey(mapped, ['controlPlaneEndpoint'], endpoint.to) : mapped
  }
  const editorsByPath: [string, Record<string, AddressEditor>][] = [
    [KUBEADM_CONFIG, { ClusterConfiguration: configuration, ClusterStatus: editClusterStatus }],
    [KUBE_PROXY_CONFIG, { 'kubeconfig.conf': kubeconfig, 'config.conf': editKubeProxyConfig }],
    [CLUSTER_INFO, { kubeconfig }],
  ]
  const subjects: Subject[] = []
  for (const [path, editors] of editorsByPath) {
    const object = await host.api().get<ConfigMap>(path)
    if (object)
      subjects.push({ path, object, fields: Object.entries(editors).map(([key, editor]) => [['data', key], editor]) })
  }
  for (const name of ['kubernetes-services-endpoint', 'cilium-config']) {
    const named = await host.api().list<ConfigMap>('/api/v1/configmaps', { fieldSelector: `metadata.name=${name}` })
    for (const object of named) {
      const keys = Object.keys(object.data ?? {}).filter((key) => PINNED_KEY.test(key))
      const path = `/api/v1/namespaces/${object.metadata.namespace}/configmaps/${name}`
      subjects.push({ path, object, fields: keys.map((key) => [['data', key], replaceAddresses]) })
    }
  }
  return subjects
}

async function readWorkloads(host: Host): Promise<Subject[]> {
  return (await networkWorkloads(host)).map(({ path, workload }) => {
    const places = (['initContainers', 'containers'] as const).flatMap((list) =>
      (workload.spec.template.spec[list] ?? []).flatMap((container, index) => {
        const at = ['spec', 'template', 'spec', list, index]
        const variables = (container.env ?? []).flatMap(({ name }, place) =>
          PINNED_VARIABLE.test(name) ? [[...at, 'env', place, 'value']] : [],
        )
        const flags = (['command', 'args'] as const).flatMap((key) =>
          (container[key] ?? []).flatMap((word, place) => (PINNED_FLAG.test(word) ? [[...at, key, place]] : [])),
        )
        return [...variables, ...flags]
      }),
    )
    return { path, object: workload, fields: places.map((at) => [at, replaceAddresses]) }
  })
}

/** A CNI may have put a node's new address there already, so each gets only its own node's pair, which is safe to repeat. */
async function patchNodeObjects(host: Host, { pairs, earlier }: AddressMapping): Promise<Change[]> {
  const withPrefix: AddressEditor = (text, replace) =>
    text.replace(/^[^/]+/, (address) => replaceAddresses(address, replace))
  const changes: Change[] = []
  for (const name of new Set(pairs.map(({ node }) => node))) {
    const own = pairs.filter(({ node }) => node === name)
    const former = earlier.flatMap((old) => old.pairs).filter(({ node }) => node === name)
    const replace = replacerOf([...own, ...former.map(({ from, to }) => ({ from: to, to: replacerOf(own)(from) }))])
    const ciliumPath = `/apis/cilium.io/v2/ciliumnodes/${name}`
    const [node, cilium] = await Promise.all([
      host.api().get<Node>(nodePath(name)),
      host.api().get<KubeObject & { spec?: { addresses?: unknown[] } }>(ciliumPath),
    ])
    const annotations = Object.keys(node?.metadata.annotations ?? {}).filter((key) => NODE_ANNOTATION.test(key))
    const patch = (path: string, object: KubeObject | undefined, fields: Field[]) => {
      const edits = object ? editsOf(object, fields, replace) : []
      if (edits.length > 0) changes.push({ kind: 'api-patch', path, edits })
    }
    const annotated = annotations.map((key): Field => [['metadata', 'annotations', key], withPrefix])
    const listed = cilium?.spec?.addresses?.map((_, at): Field => [['spec', 'addresses', at, 'ip'], replaceAddresses])
    patch(nodePath(name), node, annotated)
    patch(ciliumPath, cilium, listed ?? [])
  }
  return changes
}
