import { isDeepStrictEqual } from 'node:util'
import { isUnderWay, type AddressMapping } from '../../../../protocol/address-mapping.ts'
import type { Change, FieldEdit } from '../../../../protocol/change.ts'
import type { addressesInCluster as spec } from '../../../../protocol/modules/addresses.ts'
import { CLUSTER_INFO, KUBE_PROXY, KUBE_PROXY_CONFIG } from '../../../cluster/addons.ts'
import { findCniDaemonSets } from '../../../cluster/cni.ts'
import { KUBEADM_CONFIG } from '../../../cluster/kubeadm-config.ts'
import {
  editClusterConfiguration,
  editClusterStatus,
  editKubeProxyConfig,
  moveEndpoint,
  serverFields,
  yamlEditor,
} from '../../../formats/address-fields.ts'
import { replaceAddresses, type AddressEditor, type Replace } from '../../../formats/address-text.ts'
import { fieldAt } from '../../../formats/fields.ts'
import {
  fullName,
  nodePath,
  type ConfigMap,
  type KubeObject,
  type Node,
  type Workload,
} from '../../../formats/kube-objects.ts'
import { setKey } from '../../../formats/yaml-edit.ts'
import type { Host } from '../../../host/host.ts'
import type { Module } from '../../module.ts'
import { replacerOf } from './ledger.ts'

/** Set in the same write that maps an object, so that no mapping is applied to it twice. */
const MAPPED = ['metadata', 'annotations', 'nodemend.io/address-mapping']
export const NODE_ANNOTATION = /^flannel\.alpha\.coreos\.com\/(?:node-)?public-ip|^projectcalico\.org\/IPv[46]Address$/
const CNI_DEPLOYMENT = /^(?:cilium-operator|calico-typha|calico-kube-controllers|tigera-operator)$/
const PINNED_VARIABLE =
  /^(?:KUBERNETES_SERVICE_HOST|no_proxy|IP6?_AUTODETECTION_METHOD|FLANNELD_(?:IFACE|PUBLIC_IP|KUBE_API_URL).*)$/i
const PINNED_FLAG = /^--?(?:iface|public-ip|kube-api-url|master|k8s-api-server)/

/** A text field of an object, and how the addresses in it are found. */
type Field = [at: FieldEdit['at'], editor: AddressEditor]
interface Subject {
  path: string
  object: KubeObject
  fields: Field[]
}

export const addressesInCluster: Module<typeof spec> = async ({ mapping }, host) => {
  if (!isUnderWay(mapping)) return {}
  const subjects = (await Promise.all([configMaps(host, mapping), workloads(host)])).flat()
  const changes: Change[] = []
  const warnings: string[] = []
  for (const { path, object, fields } of subjects) {
    const mark = fieldAt(object, MAPPED)
    const edits = mark === mapping.id ? [] : editsOf(object, fields, replacerAfter(mark, mapping))
    if (edits.length === 0) continue
    changes.push({ kind: 'api-patch', path, edits: [...edits, { at: MAPPED, from: mark, to: mapping.id }] })
    const owner = object.metadata.labels?.['app.kubernetes.io/managed-by']
    if (owner)
      warnings.push(
        `${fullName(object.metadata)} is managed by ${owner}. Change the address there too, or it will come back.`,
      )
  }
  return { changes: [...changes, ...(await nodeObjects(host, mapping))], warnings }
}

/** An object that an earlier, unfinished mapping reached has that mapping's targets in it. */
function replacerAfter(mark: unknown, { pairs, earlier }: AddressMapping): Replace {
  const replace = replacerOf(pairs)
  const applied = earlier.find(({ id }) => id === mark)?.pairs
  return applied
    ? replacerOf([
        ...pairs.filter(({ from }) => !applied.some((old) => old.from === from)),
        ...applied.map(({ from, to }) => ({ from: to, to: replace(from) })),
      ])
    : replace
}

function editsOf(object: KubeObject, fields: Field[], replace: Replace): FieldEdit[] {
  return fields.flatMap(([at, editor]) => {
    const from = fieldAt(object, at)
    const to = typeof from === 'string' ? editor(from, replace) : from
    return isDeepStrictEqual(from, to) ? [] : [{ at, from, to }]
  })
}

async function configMaps(host: Host, { endpoint }: AddressMapping): Promise<Subject[]> {
  const kubeconfig: AddressEditor = (text, replace) => {
    const mapped = yamlEditor(serverFields())(text, replace)
    return endpoint ? moveEndpoint(mapped, endpoint.from, endpoint.to) : mapped
  }
  const configuration: AddressEditor = (text, replace) => {
    const mapped = editClusterConfiguration(text, replace)
    return endpoint ? setKey(mapped, ['controlPlaneEndpoint'], endpoint.to) : mapped
  }
  const kubeadms: [string, Record<string, AddressEditor>][] = [
    [KUBEADM_CONFIG, { ClusterConfiguration: configuration, ClusterStatus: editClusterStatus }],
    [KUBE_PROXY_CONFIG, { 'kubeconfig.conf': kubeconfig, 'config.conf': editKubeProxyConfig }],
    [CLUSTER_INFO, { kubeconfig }],
  ]
  const subjects: Subject[] = []
  for (const [path, editors] of kubeadms) {
    const object = await host.api().get<ConfigMap>(path)
    if (object)
      subjects.push({ path, object, fields: Object.entries(editors).map(([key, editor]) => [['data', key], editor]) })
  }
  for (const name of ['kubernetes-services-endpoint', 'cilium-config']) {
    for (const object of await host
      .api()
      .list<ConfigMap>('/api/v1/configmaps', { fieldSelector: `metadata.name=${name}` })) {
      const keys = Object.keys(object.data ?? {}).filter((key) =>
        /^(?:KUBERNETES_SERVICE_HOST|k8s-(?:service-host|api-server.*))$/.test(key),
      )
      const path = `/api/v1/namespaces/${object.metadata.namespace}/configmaps/${name}`
      subjects.push({ path, object, fields: keys.map((key) => [['data', key], replaceAddresses]) })
    }
  }
  return subjects
}

/** The DaemonSets of kube-proxy and the CNI, and the CNI's Deployments. */
export async function networkWorkloads(host: Host): Promise<{ path: string; workload: Workload }[]> {
  const api = host.api()
  const [kubeProxy, cnis, deployments] = await Promise.all([
    api.get<Workload>(KUBE_PROXY),
    findCniDaemonSets(host),
    api.list<Workload>('/apis/apps/v1/deployments'),
  ])
  const pathOf = ({ metadata }: Workload) =>
    `/apis/apps/v1/namespaces/${metadata.namespace}/deployments/${metadata.name}`
  return [
    ...(kubeProxy ? [{ path: KUBE_PROXY, workload: kubeProxy }] : []),
    ...cnis.map(({ path, daemonSet }) => ({ path, workload: daemonSet })),
    ...deployments
      .filter(({ metadata }) => CNI_DEPLOYMENT.test(metadata.name))
      .map((workload) => ({ path: pathOf(workload), workload })),
  ]
}

async function workloads(host: Host): Promise<Subject[]> {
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
async function nodeObjects(host: Host, { pairs, earlier }: AddressMapping): Promise<Change[]> {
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
    const patches = [
      {
        path: nodePath(name),
        edits: node
          ? editsOf(
              node,
              annotations.map((key) => [['metadata', 'annotations', key], withPrefix]),
              replace,
            )
          : [],
      },
      {
        path: ciliumPath,
        edits: cilium
          ? editsOf(
              cilium,
              (cilium.spec?.addresses ?? []).map((_, index) => [['spec', 'addresses', index, 'ip'], replaceAddresses]),
              replace,
            )
          : [],
      },
    ]
    changes.push(
      ...patches.filter(({ edits }) => edits.length > 0).map((patch): Change => ({ kind: 'api-patch', ...patch })),
    )
  }
  return changes
}
