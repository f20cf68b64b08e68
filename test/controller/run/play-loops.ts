import '#bin/register.ts'
import t from 'tap'
import { errorsOf, project } from './support.ts'

const note = (text: string) => ({ lineinfile: { path: '/etc/log', line: text, create: true } })
const play = (fields: object) => ({ hosts: 'all', gather_facts: false, ...fields })

async function looping(t, loop: unknown, second: object[] = []) {
  const made = await project(t, { tasks: [], folders: { a: {}, b: {} } })
  const rounds = [
    { name: 'one', hosts: ['a', 'b'] },
    { name: 'two', hosts: ['b'] },
  ]
  made.write({
    'site.yml': JSON.stringify([
      play({ tasks: [{ set_fact: { rounds } }] }),
      { import_playbook: 'round.yml', loop },
      play({ tasks: [note('after')] }),
    ]),
    'round.yml': JSON.stringify([
      play({ hosts: '{{ play_item.hosts }}', serial: 1, tasks: [note('first of {{ play_item.name }}')] }),
      play({ tasks: [...second, { ...note('{{ item }} of {{ play_item.name }}'), loop: ['second'] }] }),
    ]),
  })
  return made
}

const OF_B = 'first of one\nsecond of one\nfirst of two\nsecond of two\nafter\n'

t.test('the plays of an import are repeated together, for a list that an earlier play has made', async (t) => {
  const { cli, read } = await looping(t, '{{ hostvars.a.rounds }}')
  t.equal((await cli('run site.yml')).status, 0)
  t.equal(read('a/etc/log'), 'first of one\nsecond of one\nsecond of two\nafter\n')
  t.equal(read('b/etc/log'), OF_B)
  t.equal((await cli('rollback last --yes')).status, 0)
  t.same([read('a/etc/log'), read('b/etc/log')], [undefined, undefined], 'a rollback undoes every round')
})

t.test('a resume goes on in the round that failed', async (t) => {
  const gate = [
    { stat: { path: '/etc/open' }, register: 'open' },
    { assert: { that: "open.stat.exists or play_item.name == 'one'" } },
  ]
  const { cli, read, write } = await looping(t, '{{ hostvars.a.rounds }}', gate)
  t.equal((await cli('run site.yml')).status, 1)
  t.equal(read('b/etc/log'), 'first of one\nsecond of one\nfirst of two\n')
  write({ 'a/etc/open': '', 'b/etc/open': '' })
  t.equal((await cli('resume last')).status, 0)
  t.equal(read('b/etc/log'), OF_B)
})

t.test('what is no list is refused with its place', async (t) => {
  const { cli, read } = await looping(t, '{{ hostvars.a.rounds[0] }}')
  t.match(errorsOf(await cli('run site.yml')), [{ message: '`loop` must be a list', place: { file: /site\.yml/ } }])
  t.equal(read('b/etc/log'), undefined)
})
