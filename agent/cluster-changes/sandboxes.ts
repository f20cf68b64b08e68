import { randomUUID } from 'node:crypto'
import { messageOf } from '#lib/errors.ts'
import type { ChangeOf } from '#protocol/change.ts'
import type { ChangeHandler } from '../changes/handler.ts'
import { stopContainer } from './containers.ts'
import { retry } from './retry.ts'

const USUAL_GRACE_SECONDS = 30
/** A runtime that has just started takes a moment to serve, and kubelet removes a sandbox that it does not know. */
const PASSING = /not initialized|ENOENT|ECONNREFUSED|lacks something|not found|already/

export const restartSandbox: ChangeHandler<ChangeOf<'restart-sandbox'>> = {
  live: true,
  summary: ({ pod }) => `restart pod ${pod}`,
  undo: 'nothing',
  async apply({ id }, host) {
    const runtime = host.containers()
    const containers = (await runtime.containers()).filter(({ sandboxId }) => sandboxId === id)
    await Promise.all(
      containers.map(({ id: container, annotations }) => {
        const grace = Number(annotations['io.kubernetes.pod.terminationGracePeriod'] ?? USUAL_GRACE_SECONDS)
        return stopContainer(host, container, grace)
      }),
    )
    // kubelet may have started a container in it meanwhile.
    await retry(
      host,
      () => true,
      () => runtime.removeSandbox(id),
    )
  },
}

export const trySandbox: ChangeHandler<ChangeOf<'try-sandbox'>> = {
  live: true,
  summary: () => 'start an empty sandbox, and remove it',
  undo: 'nothing',
  async apply({ cgroupParent }, host) {
    const runtime = host.containers()
    await retry(
      host,
      (error) => PASSING.test(messageOf(error)),
      async () => {
        const pod = { name: 'nodemend-test', namespace: 'kube-system', uid: randomUUID() }
        await runtime.removeSandbox(await runtime.runSandbox!(pod, cgroupParent))
      },
    )
  },
}
