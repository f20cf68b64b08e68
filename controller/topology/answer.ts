// What one host says. It is checked here, so that a host that talks nonsense fails alone.
import * as z from 'zod/mini'
import { NodemendError } from '#lib/errors.ts'
import type { NodeHealth } from '#protocol/health.ts'
import * as reads from '#protocol/reads.ts'
import { hostTopology, mark } from '#protocol/topology-shapes.ts'
import type { HostTopology } from '#protocol/topology.ts'
import type { AgentClient } from '../agents/client.ts'
import { optionalText, text, texts } from '../model/shapes.ts'

export type Answer = { host: string; topology: HostTopology } & Pick<
  NodeHealth,
  'etcd' | 'storage' | 'cluster' | 'missing'
>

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
  storage: z.optional(z.array(z.object({ members, override: z.boolean(), fault: optionalText }))),
  cluster: z.optional(
    z.object({ nodes: z.array(z.object({ name: text, installers: z.array(mark), cloudProvider: optionalText })) }),
  ),
})

export async function askHost(client: Pick<AgentClient, 'read'>, host: string): Promise<Answer> {
  const topology = hostTopology.safeParse((await client.read(reads.hostTopology, {})).topology)
  const health = await client.read(reads.nodeHealth, { facts: ['etcd', 'storage', 'cluster'] })
  if (!topology.success || !HEALTH.safeParse(health).success)
    throw new NodemendError('protocol', 'the agent sent a topology of the wrong shape')
  const { etcd, storage, cluster, missing } = health as unknown as NodeHealth
  return { host, topology: topology.data, etcd, storage, cluster, missing }
}
