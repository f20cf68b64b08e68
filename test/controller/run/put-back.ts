import t from 'tap'
import { errorsOf, project } from './support.ts'

const write = (name, content) => ({ copy: { dest: `{{ dir }}/${name}`, content } })

t.test('put_back undoes its own block alone, names a command, and a resume makes the change again', async (t) => {
  const block = [
    write('file', 'new'),
    { command: 'true' },
    { command: 'test -e {{ dir }}/mended', changed_when: false },
  ]
  const tasks = [write('earlier', 'kept'), { block, rescue: [{ put_back: {} }, { fail: {} }] }]
  const site = await project(t, { tasks, live: 'n1', files: { file: 'old' } })
  const { status, events } = await site.cli('run site.yml')
  t.same([status, site.read('file'), site.read('earlier')], [1, 'old', 'kept'])
  t.match(events.at(-1).left, [{ host: 'n1', what: /cannot be undone: run true$/ }])
  site.write({ mended: '' })
  t.same([(await site.cli('resume last')).status, site.read('file')], [0, 'new'])
})

t.test('preview_tasks tells for each host whether anything would change, and changes nothing', async (t) => {
  const motd = { copy: { dest: '/etc/motd', content: 'new' } }
  const files = Object.fromEntries(
    Object.entries({
      edit: [motd],
      hidden: [{ ...motd, no_log: true }],
      fails: [motd, { debug: { msg: '{{ nope }}' } }],
      empty: [],
    }).map(([name, list]) => [`${name}.yml`, JSON.stringify(list)]),
  )
  const tasks = ['edit', 'hidden', 'fails'].flatMap((name) => [
    { preview_tasks: `${name}.yml` },
    { name, debug: { var: 'tasks_preview' } },
  ])
  const folders = { done: { 'etc/motd': 'new' }, due: {} }
  const { cli, read } = await project(t, {
    tasks: [...tasks, { preview_tasks: '{{ "empty" }}.yml' }],
    play: { any_errors_fatal: true },
    folders,
    files,
  })
  const run = await cli('run site.yml')
  const said = (name) =>
    ['done', 'due'].map(
      (host) => run.events.find((event) => event.task === name && event.host === host).result.tasks_preview,
    )
  for (const name of ['edit', 'hidden'])
    t.strictSame(said(name), [{ would_change: false }, { would_change: true }], name)
  t.match(said('fails'), [{ error: /`nope` is undefined/ }, { error: /fails.yml:1/ }])
  t.match(errorsOf(run), [{ message: 'This file has no tasks' }])
  t.equal(read('due/etc/motd'), undefined)
})
