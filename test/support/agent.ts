import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { PassThrough } from 'node:stream'
import { serve } from '../../agent/serve.ts'
import { sha256 } from '../../protocol/data.ts'
import { fromErrorData } from '../../protocol/errors.ts'
import { SPECS } from '../../protocol/modules/index.ts'
import { parseArgs } from '../../protocol/modules/spec.ts'
import { Peer } from '../../protocol/peer.ts'

/**
 * An agent in this process. `root` is nodemend_root; `dir` gives a live agent with its state in that folder.
 * A module's arguments go through its spec, unless `raw` is set or it has none.
 */
export function startAgent({ root, dir, runId = randomUUID() }) {
  const [toAgent, fromAgent] = [new PassThrough(), new PassThrough()]
  const { done } = serve(toAgent, fromAgent, { root, stateDir: root ? '/var/lib/nodemend' : join(dir, 'state') })
  const bodies = new Map()
  const peer = new Peer(fromAgent, toAgent, {
    body: ({ sha256: hash, offset }) => bodies.get(hash).subarray(offset).toString('base64'),
  })
  const run = { id: runId, playbook: 'test', operator: 'tester', channel: 'test' }
  let order = 0
  return {
    peer,
    run,
    offer(content) {
      const bytes = Buffer.from(content)
      bodies.set(sha256(bytes), bytes)
      return { sha256: sha256(bytes), size: bytes.length }
    },
    task(module, args = {}, { check, raw, step, ...rest } = {}) {
      const spec = raw ? undefined : SPECS.get(module)
      return peer.request('task', {
        run,
        step: { key: `step-${++order}`, name: module, order, block: 'play', ...step },
        module: spec?.name ?? module,
        args: spec ? parseArgs(spec, args) : args,
        mode: check ? 'check' : 'apply',
        ...rest,
      })
    },
    async rollback(target = runId) {
      const request = { run, target, unchanged: [] }
      const plan = await peer.request('undo-plan', { ...request, lock: true })
      if (plan.refusals.length > 0) throw fromErrorData(plan.refusals[0])
      const [keys, replay] = [plan.steps, plan.replays].map((steps) => steps.map(({ key }) => key))
      const reports = await peer.request('undo-step', { ...request, keys })
      return [...reports, ...(await peer.request('undo-settle', { ...request, keys, replay }))]
    },
    async close() {
      toAgent.end()
      await done
    },
  }
}
