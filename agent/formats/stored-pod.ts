// A static pod's manifest, from the mirror pod that kubelet has made of it.
import { isDeepStrictEqual } from 'node:util'
import { dump } from 'js-yaml'
import { isDict, type Dict } from '#lib/data.ts'
import { decode, messageAt, messagesAt, numberAt, textAt, type Message } from '#lib/protobuf.ts'
import type { Pod } from './kube-objects.ts'
import { METADATA, POD_SPEC, type Field, type Kind, type Shape } from './pod-shape.ts'

/** What the API server or kubelet fills in. */
const DEFAULTS: Dict = {
  dnsPolicy: 'ClusterFirst',
  enableServiceLinks: true,
  preemptionPolicy: 'PreemptLowerPriority',
  restartPolicy: 'Always',
  schedulerName: 'default-scheduler',
  successThreshold: 1,
  terminationGracePeriodSeconds: 30,
  terminationMessagePath: '/dev/termination-log',
  terminationMessagePolicy: 'File',
  tolerations: [{ operator: 'Exists', effect: 'NoExecute' }],
}

/** From protobuf. `isWhole` is false if its spec has fields that `POD_SPEC` lacks. */
export function decodePod(object: Message): { pod: Pod; isWhole: boolean } {
  const lost: number[] = []
  const metadata = decodeShape(messageAt(object, 1), METADATA, [])
  const spec = decodeShape(messageAt(object, 2), POD_SPEC, lost)
  return { pod: { metadata, spec } as unknown as Pod, isWhole: lost.length === 0 }
}

function decodeShape(message: Message, shape: Shape, lost: number[]): Dict {
  const known = Object.values(shape).map(({ at }) => at[0])
  for (const [number, values] of message) if (!known.includes(number) && !values.every(isZero)) lost.push(number)
  const entries = Object.entries(shape).map(([name, field]) => [name, decodeField(message, field, lost)])
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined))
}

function decodeField(message: Message, { at, kind, many, keepsZero }: Field, lost: number[]): unknown {
  const [parent, number] = [at.slice(0, -1).reduce(messageAt, message), at.at(-1)!]
  const values = parent.get(number)
  if (!values) return undefined
  if (many === 'list') return values.map((value) => decodeValue(value, kind, lost))
  if (many === 'map') {
    const entryOf = (entry: Message) => [
      textAt(entry, 1),
      decodeValue(entry.get(2)?.[0] ?? Buffer.alloc(0), kind, lost),
    ]
    return Object.fromEntries(messagesAt(parent, number).map(entryOf))
  }
  return isZero(values[0]!) && !keepsZero ? undefined : decodeValue(values[0]!, kind, lost)
}

function decodeValue(value: number | bigint | Buffer, kind: Kind, lost: number[]): unknown {
  if (!Buffer.isBuffer(value)) return kind === 'flag' ? Boolean(value) : Number(value)
  if (kind === 'text') return value.toString()
  const message = decode(value)
  if (kind === 'port') return textAt(message, 3) || numberAt(message, 2)
  return typeof kind === 'string' ? textAt(message, 1) : decodeShape(message, kind, lost)
}

/** Kubernetes writes most fields also when they are not set. */
function isZero(value: number | bigint | Buffer): boolean {
  return Buffer.isBuffer(value) ? value.length === 0 : !value
}

/** Laid out as kubeadm does it. */
export function manifestOf(name: string, { metadata, spec }: Pod): string {
  const own = Object.entries(metadata.annotations ?? {}).filter(([key]) => !key.startsWith('kubernetes.io/config.'))
  const annotations = own.length > 0 ? Object.fromEntries(own) : undefined
  const pod = {
    apiVersion: 'v1',
    kind: 'Pod',
    metadata: { name, namespace: metadata.namespace, labels: metadata.labels, annotations },
    spec: withoutDefaults({ ...spec, nodeName: undefined }),
    status: {},
  }
  return dump(JSON.parse(JSON.stringify(pod)), { seqNoIndent: true, lineWidth: -1, sortKeys: true })
}

function withoutDefaults(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutDefaults)
  if (!isDict(value)) return value
  const isDefault = (key: string) =>
    isDeepStrictEqual(value[key], key === 'hostPort' ? value.containerPort : DEFAULTS[key])
  const kept = Object.keys(value).filter((key) => !isDefault(key))
  return Object.fromEntries(kept.map((key) => [key, withoutDefaults(value[key])]))
}
