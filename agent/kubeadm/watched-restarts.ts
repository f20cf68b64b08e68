// The runtime calls a container running as soon as it has forked, however soon it crashes again.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Container, ContainersReader } from '../api/containers.ts'
import type { Host } from '../api/host.ts'
import { mayCrashAgain } from './failed-container.ts'
import { WATCH_MS } from './run-end.ts'

const EVERY_MS = 100

/** On this host, a list of containers by name first waits a moment for the outcome of a restart after a crash. */
export function watchingRestarts(host: Host): Host {
  const get = (runtime: ContainersReader, method: keyof ContainersReader) =>
    method === 'containers' ? (...names: string[]) => watch(runtime, names) : runtime[method]
  return { ...host, containers: () => new Proxy(host.containers(), { get }) }
}

async function watch(runtime: ContainersReader, names: string[]): Promise<Container[]> {
  const deadline = Date.now() + WATCH_MS
  for (;;) {
    const containers = await runtime.containers(...names)
    // Among all of a busy node's containers, some user's is always restarting.
    if (names.length === 0 || !mayCrashAgain(containers) || Date.now() >= deadline) return containers
    await sleep(EVERY_MS)
  }
}
