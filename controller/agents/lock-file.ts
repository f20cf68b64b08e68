import * as z from 'zod/mini'
import { fromErrorData, NodemendError } from '#lib/errors.ts'
import { lockFile, type LockFileReply, type LockFileRequest } from '#protocol/lock-file.ts'
import type { AgentClient } from './client.ts'

const REPLY = z.object({
  node: z.optional(z.string()),
  refusal: z.optional(z.object({ reason: z.string(), version: z.string() })),
  former: z.optional(z.object({ holder: z.string(), hosts: z.array(z.string()) })),
})

/** It takes no host lock and keeps no journal, so a host outside --limit stays free for other work. */
export async function askLockFile(client: AgentClient, args: LockFileRequest): Promise<LockFileReply> {
  const module = lockFile.name
  const step = { key: module, name: module, order: 0, block: module }
  const request = { run: client.header, step, module, args, user: client.asRoot ? 'root' : undefined }
  const task = { ...request, mode: 'unjournaled', despiteStop: true, unqueued: true } as const
  const { result, error } = await client.task(task, {}, { reconnect: false })
  if (error) throw fromErrorData(error)
  const parsed = z.safeParse(REPLY, result)
  if (parsed.success) return parsed.data
  throw new NodemendError('protocol', "the agent's answer about the cluster's lock has the wrong shape")
}

/** For `abort`. A file names the other hosts that have one, which the run may never have changed. Gives where it freed one. */
export async function releaseLockFiles(
  run: string,
  clients: AgentClient[],
  clientOf: (host: string) => AgentClient | undefined,
): Promise<string[]> {
  const freed: string[] = []
  const named = new Set<string>()
  const release = async (client: AgentClient | undefined) => {
    const { former } = (await (client && askLockFile(client, { action: 'release', run }).catch(() => undefined))) ?? {}
    if (former) freed.push(client!.target.name)
    for (const host of former?.hosts ?? []) named.add(host)
  }
  await Promise.all(clients.map(release))
  await Promise.all([...named].filter((host) => !freed.includes(host)).map((host) => release(clientOf(host))))
  return freed.sort()
}
