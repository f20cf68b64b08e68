import { readdirSync } from 'node:fs'
import t from 'tap'
import { MODULES } from '../../agent/modules/index.ts'
import { isDict } from '../../protocol/data.ts'
import { startAgent } from '../support/agent.ts'
import { scratch, snapshot } from '../support/tree.ts'

// A case is { module, args, files, changes, result?, warnings?, unverified?, refuses?, raw? }, where args and files may
// be functions, or { module, live: 'the reason' }. CONTRIBUTING.md explains the fields.
const folder = new URL('contract/', import.meta.url)
const groups = await Promise.all(readdirSync(folder).map((name) => import(new URL(name, folder).href)))
const cases = groups.flatMap((group) => group.default)
const given = (value, ...args) => (typeof value === 'function' ? value(...args) : value)
const IDLE_REPLY = { result: { changed: false }, warnings: [], unverified: [] }

/** Leaves out the keys that are not stated. Unlike with t.match, a list or a string must be there in full. */
function statedPart(actual, stated) {
  if (stated instanceof RegExp) return typeof actual === 'string' && stated.test(actual) ? stated : actual
  if (Array.isArray(stated) && Array.isArray(actual)) return actual.map((item, at) => statedPart(item, stated[at]))
  if (!isDict(stated) || !isDict(actual)) return actual
  return Object.fromEntries(Object.keys(stated).map((key) => [key, statedPart(actual[key], stated[key])]))
}

function hostWith(t, files, { module, args, raw }) {
  const root = scratch(t, { '/var/lib/': '', ...given(files) })
  const agent = startAgent({ root })
  t.teardown(agent.close)
  return { root, agent, task: (options) => agent.task(module, given(args, agent), { raw, ...options }) }
}

t.test('every module has a case, or says why it needs a live host', async (t) => {
  t.same(
    Object.keys(MODULES).filter((name) => !cases.some(({ module }) => module === name)),
    [],
  )
})

for (const { module, args, raw, files, changes, refuses, ...stated } of cases.filter(({ live }) => !live)) {
  t.test(module, async (t) => {
    if (!t.ok(Array.isArray(changes), 'the case states its changes')) return
    if (changes.length === 0 && !refuses) {
      t.strictNotSame(statedPart(IDLE_REPLY, stated), stated, 'the case would fail a module that does nothing')
    }

    const { root, agent, task } = hostWith(t, files, { module, args, raw })
    const summaries = (reply) => reply.changes.map(({ summary }) => summary)
    const before = snapshot(root)

    const preview = await task({ check: true, diff: true })
    t.same(preview.error, undefined, 'the check succeeds')
    t.strictSame(summaries(preview), changes, 'the check shows the stated changes')
    t.same(snapshot(root), before, 'the check writes nothing')
    t.same(summaries(await task({ check: true })), [], 'a second check sees the first one')

    const applied = await task()
    t.same(applied.error, undefined, 'it applies')
    t.strictSame(summaries(applied), changes, 'it makes the stated changes')
    t.strictSame(statedPart({ ...IDLE_REPLY, ...applied }, stated), stated, 'it replies as stated')
    if (changes.length > 0) t.notSame(snapshot(root), before, 'its changes are real')
    else t.same(snapshot(root), before, 'it leaves the files alone')
    t.same(summaries(await task()), [], 'a second plan is empty')

    await agent.rollback()
    t.same(snapshot(root), before, 'undo restores the bytes')

    if (refuses) {
      const { error } = await hostWith(t, refuses.files, { module, args, raw }).task()
      t.match(error, { code: 'refused', message: refuses.message }, 'it refuses the other files')
    }
  })
}
