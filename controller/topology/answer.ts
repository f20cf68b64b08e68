// What one host says. It is checked here, so that a host that talks nonsense fails alone.
import * as z from 'zod/mini'
import { NodemendError } from '../../protocol/errors.ts'
import type { NodeHealth } from '../../protocol/health.ts'
import type { HostTopology } from '../../protocol/topology.ts'
import type { Link } from '../run/link.ts'

export type Answer = { host: string; topology: HostTopology } & Pick<
  NodeHealth,
  'etcd' | 'storage' | 'cluster' | 'missing'
>

const [text, texts] = [z.string(), z.array(z.string())]
const runs = z.enum(['static-pod', 'unit'])
const program = { runs, name: text, sources: texts }
const balancer = z.object({
  program: z.enum(['nginx', 'haproxy', 'lvscare']),
  ...program,
  listens: texts,
  backends: texts,
})
const vip = z.object({ program: z.enum(['keepalived', 'kube-vip']), ...program, address: text, yields: z.boolean() })
const marks = z.array(z.object({ name: z.enum(['kubespray', 'KubeKey', 'sealos', 'Cluster API']), mark: text }))

const route = z.object({
  endpoint: text,
  place: z.optional(text),
  way: z.enum(['address', 'name', 'loopback', 'vip', 'local-balancer', 'unknown']),
  addresses: texts,
  balancer: z.optional(balancer),
  vip: z.optional(vip),
  leadsTo: texts,
})

const TOPOLOGY: z.ZodMiniType<HostTopology> = z.object({
  name: text,
  roles: z.array(z.enum(['control-plane', 'etcd', 'worker', 'balancer'])),
  addresses: texts,
  etcd: z.optional(z.object({ runs, name: z.optional(text), peerUrls: texts, dataDir: text, sources: texts })),
  etcdServers: z.optional(texts),
  routes: z.array(route),
  balancers: z.array(balancer),
  vips: z.array(vip),
  installers: marks,
  cloudProvider: z.optional(text),
  kubelet: z.optional(z.object({ configFiles: texts, staticPodPath: text, rootDir: text })),
  runtime: z.optional(z.object({ name: text, socket: text })),
})

const members = z.array(
  z.object({
    id: text.check(z.regex(/^\d+$/)),
    name: text,
    peerUrls: texts,
    clientUrls: texts,
    learner: z.boolean(),
    health: z.union([z.literal(true), text]),
  }),
)

/** The parts of doctor's facts that are used here. */
const HEALTH = z.object({
  missing: z.record(text, text),
  etcd: z.optional(z.object({ members, peerUrls: texts, health: z.union([z.literal(true), text]) })),
  storage: z.optional(z.array(z.object({ members, override: z.boolean(), fault: z.optional(text) }))),
  cluster: z.optional(
    z.object({ nodes: z.array(z.object({ name: text, installers: marks, cloudProvider: z.optional(text) })) }),
  ),
})

export async function askHost(link: Pick<Link, 'read'>, host: string): Promise<Answer> {
  const topology = TOPOLOGY.safeParse((await link.read('host_topology', {})).topology)
  const health = await link.read('node_health', { sections: ['etcd', 'storage', 'cluster'] })
  if (!topology.success || !HEALTH.safeParse(health).success)
    throw new NodemendError('protocol', 'the agent sent a topology of the wrong shape')
  const { etcd, storage, cluster, missing } = health as unknown as NodeHealth
  return { host, topology: topology.data, etcd, storage, cluster, missing }
}
