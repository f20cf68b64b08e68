// The fields that static pods use, each with its type and its number in the protobuf form in which etcd holds a pod.
import { isDict } from '#lib/data.ts'
import type { YamlPath } from './yaml-tree.ts'

/** A `port` is a number or a name. */
export type Kind = 'text' | 'number' | 'flag' | 'port' | 'quantity' | Shape

export interface Field {
  /** Two numbers lead through a message whose fields JSON shows as its parent's own. */
  at: number[]
  kind: Kind
  many?: 'list' | 'map'
  required?: boolean
  /** Its zero differs from its absence. */
  keepsZero?: boolean
}

export type Shape = Record<string, Field>

const one = (at: number | number[], kind: Kind = 'text'): Field => ({ at: [at].flat(), kind })
const needed = (at: number, kind?: Kind): Field => ({ ...one(at, kind), required: true })
const chosen = (at: number, kind: Kind): Field => ({ ...one(at, kind), keepsZero: true })
const list = (at: number, kind?: Kind): Field => ({ ...one(at, kind), many: 'list' })
const map = (at: number, kind?: Kind): Field => ({ ...one(at, kind), many: 'map' })

const SECCOMP = { type: one(1), localhostProfile: one(2) }
const SELINUX = { user: one(1), role: one(2), type: one(3), level: one(4) }

const PROBE: Shape = {
  exec: one([1, 1], { command: list(1) }),
  httpGet: one([1, 2], {
    path: one(1),
    port: needed(2, 'port'),
    host: one(3),
    scheme: one(4),
    httpHeaders: list(5, { name: one(1), value: one(2) }),
  }),
  tcpSocket: one([1, 3], { port: needed(1, 'port'), host: one(2) }),
  initialDelaySeconds: one(2, 'number'),
  timeoutSeconds: one(3, 'number'),
  periodSeconds: one(4, 'number'),
  successThreshold: one(5, 'number'),
  failureThreshold: one(6, 'number'),
}

const CONTAINER: Shape = {
  name: one(1),
  image: one(2),
  command: list(3),
  args: list(4),
  workingDir: one(5),
  ports: list(6, {
    name: one(1),
    hostPort: one(2, 'number'),
    containerPort: needed(3, 'number'),
    protocol: one(4),
    hostIP: one(5),
  }),
  env: list(7, {
    name: needed(1),
    value: one(2),
    valueFrom: one(3, {
      fieldRef: one(1, { apiVersion: one(1), fieldPath: one(2) }),
      resourceFieldRef: one(2, { containerName: one(1), resource: one(2), divisor: one(3, 'quantity') }),
    }),
  }),
  resources: one(8, { limits: map(1, 'quantity'), requests: map(2, 'quantity') }),
  volumeMounts: list(9, {
    name: needed(1),
    readOnly: one(2, 'flag'),
    mountPath: needed(3),
    subPath: one(4),
    mountPropagation: one(5),
  }),
  livenessProbe: one(10, PROBE),
  readinessProbe: one(11, PROBE),
  terminationMessagePath: one(13),
  imagePullPolicy: one(14),
  securityContext: one(15, {
    capabilities: one(1, { add: list(1), drop: list(2) }),
    privileged: chosen(2, 'flag'),
    seLinuxOptions: one(3, SELINUX),
    runAsUser: chosen(4, 'number'),
    runAsNonRoot: chosen(5, 'flag'),
    readOnlyRootFilesystem: chosen(6, 'flag'),
    allowPrivilegeEscalation: chosen(7, 'flag'),
    runAsGroup: chosen(8, 'number'),
    seccompProfile: one(11, SECCOMP),
  }),
  terminationMessagePolicy: one(20),
  startupProbe: one(22, PROBE),
}

export const POD_SPEC: Shape = {
  volumes: list(1, {
    name: needed(1),
    hostPath: one([2, 1], { path: needed(1), type: one(2) }),
    emptyDir: one([2, 2], { medium: one(1), sizeLimit: one(2, 'quantity') }),
  }),
  containers: { ...list(2, CONTAINER), required: true },
  restartPolicy: one(3),
  terminationGracePeriodSeconds: chosen(4, 'number'),
  dnsPolicy: one(6),
  nodeName: one(10),
  hostNetwork: one(11, 'flag'),
  hostPID: one(12, 'flag'),
  hostIPC: one(13, 'flag'),
  securityContext: one(14, {
    seLinuxOptions: one(1, SELINUX),
    runAsUser: chosen(2, 'number'),
    runAsNonRoot: chosen(3, 'flag'),
    supplementalGroups: list(4, 'number'),
    fsGroup: chosen(5, 'number'),
    runAsGroup: chosen(6, 'number'),
    seccompProfile: one(10, SECCOMP),
  }),
  schedulerName: one(19),
  initContainers: list(20, CONTAINER),
  tolerations: list(22, {
    key: one(1),
    operator: one(2),
    value: one(3),
    effect: one(4),
    tolerationSeconds: chosen(5, 'number'),
  }),
  hostAliases: list(23, { ip: one(1), hostnames: list(2) }),
  priorityClassName: one(24),
  priority: one(25, 'number'),
  dnsConfig: one(26, { nameservers: list(1), searches: list(2), options: list(3, { name: one(1), value: one(2) }) }),
  enableServiceLinks: chosen(30, 'flag'),
  preemptionPolicy: one(31),
}

export const METADATA: Shape = { name: needed(1), namespace: one(3), labels: map(11), annotations: map(12) }
const POD: Shape = { metadata: needed(1, METADATA), spec: needed(2, POD_SPEC) }

export interface ShapeFault {
  at: YamlPath
  /** Follows the field's name. */
  problem: string
}

const SCALARS: Record<Exclude<Kind, Shape>, [what: string, fits: (value: unknown) => boolean]> = {
  text: ['text', (value) => typeof value === 'string'],
  number: ['a whole number', Number.isInteger],
  // Kubernetes reads YAML 1.1.
  flag: ['true or false', (value) => typeof value === 'boolean' || /^(?:y|yes|on|n|no|off)$/i.test(String(value))],
  port: ['a number or a name', (value) => typeof value === 'string' || Number.isInteger(value)],
  quantity: [
    'a quantity such as 250m or 100Mi',
    (value) => /^[+-]?[\d.]+(?:[numkMGTPE]|[KMGTPE]i|[eE][+-]?\d+)?$/.test(String(value).trim()),
  ],
}

/** The first field that is missing or of the wrong type. Like kubelet, it passes over fields that it does not know. */
export function findShapeFault(pod: unknown): ShapeFault | undefined {
  return faultIn(pod, POD, [])
}

function faultIn(value: unknown, kind: Kind, at: YamlPath): ShapeFault | undefined {
  if (typeof kind === 'string') {
    const [what, fits] = SCALARS[kind]
    return value === null || fits(value) ? undefined : { at, problem: `must be ${what}` }
  }
  if (!isDict(value)) return { at, problem: 'must be a mapping' }
  for (const [name, field] of Object.entries(kind)) {
    const fault = faultInField(value[name] ?? undefined, field, [...at, name])
    if (fault) return fault
  }
  return undefined
}

function faultInField(value: unknown, { kind, many, required }: Field, at: YamlPath): ShapeFault | undefined {
  if (value === undefined) return required ? { at, problem: 'is missing' } : undefined
  if (!many) return faultIn(value, kind, at)
  if (many === 'list' ? !Array.isArray(value) : !isDict(value))
    return { at, problem: `must be a ${many === 'list' ? 'list' : 'mapping'}` }
  const items = Array.isArray(value) ? [...value.entries()] : Object.entries(value as object)
  return items.map(([key, item]) => faultIn(item, kind, [...at, key])).find(Boolean)
}

/** How many fields of the spec this table lacks. A line that is indented wrongly makes one. */
export function countUnknownFields(value: unknown, kind: Kind = POD_SPEC): number {
  if (typeof kind === 'string' || !isDict(value)) return 0
  const counts = Object.entries(value).flatMap(([name, field]) =>
    Object.hasOwn(kind, name) ? [field].flat().map((item) => countUnknownFields(item, kind[name]!.kind)) : 1,
  )
  return counts.reduce((sum, each) => sum + each, 0)
}
