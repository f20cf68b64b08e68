import '#bin/register.ts'
import { randomUUID } from 'node:crypto'
import { join } from 'node:path'
import { PassThrough } from 'node:stream'
import { serve } from '#agent/rpc/serve.ts'
import { findPlanner } from '#bin/planners.ts'
import { Offers } from '#controller/agents/transfers.ts'
import { SPECS } from '#controller/playbook/modules.ts'
import { fromErrorData } from '#lib/errors.ts'
import { Peer } from '#protocol/peer.ts'
import { parseArgs } from '#protocol/spec.ts'

/**
 * An agent in this process. `root` is nodemend_root; `dir` gives a live agent with its state in that folder.
 * A module's arguments go through its spec, unless `raw` is set or it has none. `planners` adds modules.
 */
export function startAgent({ root, dir, runId = randomUUID(), planners = {} }) {
  const [toAgent, fromAgent] = [new PassThrough(), new PassThrough()]
  const { done } = serve(
    toAgent,
    fromAgent,
    { root, stateDir: root ? '/var/lib/nodemend' : join(dir, 'state') },
    async (name) => planners[name] ?? findPlanner(name),
  )
  const offers = new Offers()
  const downloads = new Map()
  const peer = new Peer(fromAgent, toAgent, {
    body: ({ sha256: hash, offset }) => offers.readPiece(hash, offset).toString('base64'),
    piece: ({ step, offset, data }) => downloads.get(step).write(offset, Buffer.from(data, 'base64')) ?? null,
  })
  const run = { id: runId, playbook: 'test', operator: 'tester', channel: 'test' }
  let order = 0
  return {
    peer,
    run,
    offer: (content) => offers.add(Buffer.from(content)),
    offerFile: (path) => offers.addFile(path),
    task(module, args = {}, { check, raw, step, download, notify, ...rest } = {}) {
      downloads.set(`step-${order + 1}`, download)
      const spec = raw ? undefined : SPECS.get(module)
      return peer.request(
        'task',
        {
          run,
          step: { key: `step-${++order}`, name: module, order, block: 'play', ...step },
          module: spec?.name ?? module,
          args: spec ? parseArgs(spec, args) : args,
          mode: check ? 'check' : 'apply',
          ...rest,
        },
        notify,
      )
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
