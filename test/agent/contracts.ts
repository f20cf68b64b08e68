// Runs the cases.ts of every module's folder. Its default export is a list of these, which CONTRIBUTING.md explains:
//   { args, files, changes, result?, warnings?, unverified?, refuses?, raw? }, where args and files may be functions
//   { live: 'What it needs; test/PATH covers it.' }, for a planner that cannot run against a directory
// In a folder with several planners, a case names its own with `module`. A `live` one may give a list.
import { existsSync, readdirSync, statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { fileURLToPath } from 'node:url'
import t from 'tap'
import { isDict } from '#lib/data.ts'
import { isSpec } from '#protocol/spec.ts'
import { startAgent } from '../support/agent.ts'
import { planners } from '../support/modules.ts'
import { scratch, snapshot } from '../support/tree.ts'

const PROJECT = fileURLToPath(new URL('../..', import.meta.url))
const folders = readdirSync(join(PROJECT, 'modules'), { recursive: true })
  .filter((path) => basename(path) === 'cases.ts')
  .map((path) => join('modules', dirname(path)))
const cases = (await Promise.all(folders.sort().map(loadCases))).flat()
const given = (value, ...args) => (typeof value === 'function' ? value(...args) : value)
const IDLE_REPLY = { result: { changed: false }, warnings: [], unverified: [] }

/** Without `module`, a case is for the folder's only planner, or else for its only module. */
async function loadCases(folder) {
  const specs = Object.values(await import(`#${folder}/spec.ts`))
  const planned = specs.filter(({ name }) => Object.hasOwn(planners, name))
  const usual = planned.length === 1 ? planned : specs.filter(isSpec)
  const { default: own } = await import(`#${folder}/cases.ts`)
  return own.flatMap(({ module = usual.length === 1 ? usual[0].name : undefined, ...rest }) =>
    [module].flat().map((name) => {
      if (specs.some((spec) => spec.name === name)) return { ...rest, module: name }
      throw new Error(`A case in ${folder} needs \`module\`, one of: ${specs.map((spec) => spec.name).join(', ')}`)
    }),
  )
}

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

t.test('every planner has a case, or says why it needs a live host', async (t) => {
  t.same(
    // node_health is made of the collectors in checks/, which have tests of their own.
    Object.keys(planners).filter((name) => name !== 'node_health' && !cases.some(({ module }) => module === name)),
    [],
  )
})

t.test('a case that needs a live host names the test files that cover it', async (t) => {
  const isFile = (path) => existsSync(join(PROJECT, path)) && statSync(join(PROJECT, path)).isFile()
  const faults = cases
    .filter(({ live }) => live)
    .flatMap(({ module, live }) => {
      const paths = live.match(/\btest\/[^\s,;]*[^\s,;.]/g) ?? ['no test file']
      return paths.filter((path) => !isFile(path)).map((path) => `${module} names ${path}`)
    })
  t.same(faults, [])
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
