import fs from 'node:fs'
import t from 'tap'
import { startAgent } from '../../support/agent.ts'
import { scratch, snapshot } from '../../support/tree.ts'

const planners = { apply: ({ changes }) => ({ changes }) }
const write = (path, more?) => ({ kind: 'write', path, content: 'new', ...more })

/** A run that broke off with a temporary change in place, and whose journal was edited afterwards. */
async function editedRun(t, from, to) {
  const root = scratch(t, { 'var/lib/': '', 'etc/a': 'old' })
  const first = startAgent({ root, planners })
  await first.task('apply', { changes: [write('/etc/a'), write('/etc/b'), write('/etc/c', { temporary: true })] })
  await first.close()
  const file = `${root}/var/lib/nodemend/runs/${first.run.id}/journal.jsonl`
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(from, to))
  const agent = startAgent({ root, planners })
  t.teardown(agent.close)
  return { root, file, agent, id: first.run.id }
}

t.test('a record of the wrong shape is named before anything is undone', async (t) => {
  const edits = [
    ['"inverse":[{"kind":"write","path":"/etc/a"', '"inverse":[{"kind":"write","path":null', 2],
    [/"content":\{"saved":"\w+"\},"replaceLink"/, '"content":"text","replaceLink"', 2],
    ['"step":{', '"steps":{', 2],
    ['"outcome":{', '"outcome":{"error":7,', 3],
    ['"changes":[', '"changes":[7,', 8],
  ]
  for (const [from, to, line] of edits) {
    const { root, file, agent, id } = await editedRun(t, from, to)
    const before = snapshot(root)
    await t.rejects(agent.rollback(id), { code: 'unreadable-file', place: { file, line }, hint: /move it away/ })
    t.same(snapshot(root), before)
  }
})

t.test('an unknown kind of change is named, and stops no other run', async (t) => {
  const { root, file, agent, id } = await editedRun(t, '"inverse":[{"kind":"write"', '"inverse":[{"kind":"teleport"')
  const reply = await agent.task('apply', { changes: [write('/etc/d')] })
  t.match(reply, { result: { changed: true }, warnings: [/journal\.jsonl: .*`teleport`.*Use the version/] })
  const before = snapshot(root)
  await t.rejects(agent.rollback(id), { code: 'newer-format', message: /teleport/, place: { file } })
  t.same(snapshot(root), before)
})

t.test('a note of the wrong shape, or of a later format, is named', async (t) => {
  const notes = [
    ['{', 'refused'],
    ['{"format":1,"kernel":6,"from":"a"}', 'refused'],
    ['{"kernel":"6","from":"a"}', 'refused'],
    ['{"format":2}', 'newer-format'],
  ]
  for (const [content, code] of notes) {
    const agent = startAgent({ root: scratch(t, { 'var/lib/nodemend/notes/reboot.json': content }) })
    const { error } = await agent.task('finish_boot')
    t.match([error.code, error.place?.file ?? error.message], [code, /notes\/reboot\.json/])
    await agent.close()
  }
})
