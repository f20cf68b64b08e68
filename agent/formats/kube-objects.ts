// The fields of Kubernetes objects that nodemend reads.
import { nodeAddressesIn } from './address.ts'

export interface Metadata {
  name: string
  namespace?: string
  uid?: string
  resourceVersion?: string
  generation?: number
  creationTimestamp?: string
  deletionTimestamp?: string
  labels?: Record<string, string>
  annotations?: Record<string, string>
  ownerReferences?: { kind: string; name: string; controller?: boolean }[]
  managedFields?: { manager?: string; fieldsV1?: unknown }[]
}

export interface KubeObject {
  apiVersion?: string
  kind?: string
  metadata: Metadata
}

export interface Condition {
  type: string
  status: string
  reason?: string
  message?: string
}

export interface EnvVar {
  name: string
  value?: string
  valueFrom?: unknown
}

export interface Probe {
  httpGet?: { host?: string; path?: string; port: number | string; scheme?: string }
}

export interface PodContainer {
  name: string
  image?: string
  imagePullPolicy?: string
  command?: string[]
  args?: string[]
  env?: EnvVar[]
  ports?: { name?: string; containerPort: number }[]
  volumeMounts?: { name: string; mountPath: string; subPath?: string; readOnly?: boolean }[]
  livenessProbe?: Probe
  readinessProbe?: Probe
}

export interface PodSpec {
  containers: PodContainer[]
  initContainers?: PodContainer[]
  nodeName?: string
  hostNetwork?: boolean
  volumes?: {
    name: string
    hostPath?: { path: string; type?: string }
    emptyDir?: unknown
    secret?: { secretName?: string }
  }[]
}

export interface ContainerStatus {
  name: string
  ready?: boolean
  restartCount?: number
  state?: { running?: { startedAt?: string }; waiting?: { reason?: string; message?: string } }
  lastState?: { terminated?: { exitCode?: number; startedAt?: string; finishedAt?: string } }
}

export interface Pod extends KubeObject {
  spec: PodSpec
  status?: {
    phase?: string
    conditions?: Condition[]
    containerStatuses?: ContainerStatus[]
    initContainerStatuses?: ContainerStatus[]
  }
}

export interface Taint {
  key: string
  value?: string
  effect: string
}

export interface Node extends KubeObject {
  spec: { unschedulable?: boolean; taints?: Taint[]; podCIDR?: string; podCIDRs?: string[]; providerID?: string }
  status?: {
    conditions?: Condition[]
    allocatable?: Record<string, string>
    addresses?: { type: string; address: string }[]
    nodeInfo?: { bootID?: string; machineID?: string; containerRuntimeVersion?: string; kubeletVersion?: string }
  }
}

export interface LabelSelector {
  matchLabels?: Record<string, string>
  matchExpressions?: { key: string; operator: string; values?: string[] }[]
}

/** A DaemonSet or a Deployment. */
export interface Workload extends KubeObject {
  spec: {
    replicas?: number
    paused?: boolean
    selector: LabelSelector
    updateStrategy?: { type?: string }
    template: { metadata?: Partial<Metadata>; spec: PodSpec }
  }
  status?: {
    observedGeneration?: number
    desiredNumberScheduled?: number
    updatedNumberScheduled?: number
    numberAvailable?: number
    replicas?: number
    updatedReplicas?: number
    availableReplicas?: number
  }
}

export interface Lease extends KubeObject {
  spec?: { holderIdentity?: string; leaseDurationSeconds?: number; renewTime?: string }
}

export interface ConfigMap extends KubeObject {
  data?: Record<string, string>
}

/** Its values are in base64. */
export interface Secret extends KubeObject {
  type?: string
  data?: Record<string, string>
}

export function readyCondition(node: Node): Condition | undefined {
  return node.status?.conditions?.find(({ type }) => type === 'Ready')
}

export function isReady(object: Pod | Node): boolean {
  return object.status?.conditions?.some(({ type, status }) => type === 'Ready' && status === 'True') ?? false
}

export function controllerOf({ metadata }: KubeObject): { kind: string; name: string } | undefined {
  return metadata.ownerReferences?.find((owner) => owner.controller)
}

/** "kube-system/coredns" */
export function fullName({ namespace, name }: { namespace?: string; name: string }): string {
  return namespace ? `${namespace}/${name}` : name
}

export function podPath({ namespace = 'default', name }: { namespace?: string; name: string }): string {
  return `/api/v1/namespaces/${namespace}/pods/${name}`
}

export function nodePath(name: string): string {
  return `/api/v1/nodes/${encodeURIComponent(name)}`
}

export function leasePath(namespace: string, name: string): string {
  return `/apis/coordination.k8s.io/v1/namespaces/${encodeURIComponent(namespace)}/leases/${encodeURIComponent(name)}`
}

/** As the `labelSelector` of a query. */
export function labelQuery(labels: Record<string, string>): string {
  return Object.entries(labels)
    .map(([key, value]) => `${key}=${value}`)
    .join(',')
}

export function selects(selector: LabelSelector, labels: Record<string, string> = {}): boolean {
  const equal = Object.entries(selector.matchLabels ?? {}).every(([key, value]) => labels[key] === value)
  const expressed = (selector.matchExpressions ?? []).every(({ key, operator, values }) => {
    const found = Object.hasOwn(labels, key) && (!operator.endsWith('In') || !!values?.includes(labels[key]!))
    return found === (operator === 'In' || operator === 'Exists')
  })
  return equal && expressed
}

/** The pod that a container belongs to, by the labels that kubelet gives it. */
export function podOfContainer(labels: Record<string, string>): { name: string; namespace: string; uid: string } {
  const label = (name: string) => labels[`io.kubernetes.pod.${name}`] ?? ''
  return { name: label('name'), namespace: label('namespace'), uid: label('uid') }
}

export function internalAddresses({ status }: Node): string[] {
  const internal = (status?.addresses ?? []).filter(({ type }) => type === 'InternalIP')
  return nodeAddressesIn(internal.map(({ address }) => address))
}
