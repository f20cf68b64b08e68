import { readdirSync } from 'node:fs'
import t from 'tap'
import { MODULES } from '../../agent/modules/index.ts'
import { startAgent } from '../support/agent.ts'
import { scratch, snapshot } from '../support/tree.ts'

// A case is { module, args, files, raw? }, where args and files may be functions, or { module, live: 'the reason' }.
const folder = new URL('contract/', import.meta.url)
const groups = await Promise.all(readdirSync(folder).map((name) => import(new URL(name, folder).href)))
const cases = groups.flatMap((group) => group.default)
const given = (value, ...args) => (typeof value === 'function' ? value(...args) : value)

t.test('every module has a case, or says why it needs a live host', async (t) => {
  t.same(
    Object.keys(MODULES).filter((name) => !cases.some(({ module }) => module === name)),
    [],
  )
})

for (const { module, args, files, raw } of cases.filter(({ live }) => !live)) {
  t.test(module, async (t) => {
    const root = scratch(t, { '/var/lib/': '', ...(await given(files)) })
    const agent = startAgent({ root })
    t.teardown(agent.close)
    const task = async (options) => agent.task(module, await given(args, agent), { raw, ...options })
    const summaries = ({ changes }) => changes.map(({ summary }) => summary)
    const before = snapshot(root)

    const preview = await task({ check: true, diff: true })
    t.same(preview.error, undefined, 'the check succeeds')
    t.same(snapshot(root), before, 'the check writes nothing')
    t.same(summaries(await task({ check: true })), [], 'a second check sees the first one')

    const applied = await task()
    t.same(applied.error, undefined, 'it applies')
    t.same(summaries(applied), summaries(preview), 'it does what the check showed')
    if (applied.changes.length > 0) t.notSame(snapshot(root), before, 'its changes are real')
    t.same(summaries(await task()), [], 'a second plan is empty')

    await agent.rollback()
    t.same(snapshot(root), before, 'undo restores the bytes')
  })
}
