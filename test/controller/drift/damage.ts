import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import t from 'tap'
import { announceChanges } from '#controller/drift/issue-changes.ts'
import { previousVerdict, readHistory, storeVerdict, watchPath } from '#controller/drift/store.ts'
import { storeSampleHistory, useScratchState } from '../../support/sample-history.ts'
import { project } from '../run/support.ts'

t.test('a check names a damaged file, keeps it, and goes on', async (t) => {
  useScratchState(t)
  const { verdict } = storeSampleHistory({ checks: 1 })
  await announceChanges(verdict, 'mail', () => {})
  const told = `told/${readdirSync(watchPath('sample', 'told'))[0]}`
  const files = ['latest.json', 'history.jsonl', told].map((name) => watchPath('sample', name))
  for (const damage of ['', '{"format":1,"verd', 'null\n', '{"format":1,"verdict":{},"issues":3}\n7\n']) {
    for (const file of files) writeFileSync(file, damage)
    const warnings = []
    const warn = (message) => warnings.push(message)
    t.equal(previousVerdict('sample', warn), undefined)
    storeVerdict(verdict, warn)
    await announceChanges(verdict, 'mail', () => warn('told again'), warn)
    t.match(warnings, [...files, 'told again'])
    t.same(
      files.map((file) => readFileSync(`${file}.damaged`, 'utf8')),
      [damage, damage, damage],
    )
  }

  appendFileSync(files[1], '{"run":\n')
  storeVerdict(verdict)
  t.match(readHistory('sample'), { points: { length: 2 }, fault: undefined }, 'what could be read of it stays')
  writeFileSync(files[0], '{"format":2}')
  t.throws(() => previousVerdict('sample', t.fail), { code: 'newer-format' })
})

t.test('a quiet check tells of the damage too', async (t) => {
  const files = { 'state/nodemend/drift/site/latest.json': '{' }
  const { cli } = await project(t, { tasks: [{ ping: {} }], folders: { a: {} }, files })
  const { status, events } = await cli('drift site.yml --name site --quiet')
  t.match([status, events], [0, [{ type: 'warning', message: 'drift/site/latest.json' }]])
})
