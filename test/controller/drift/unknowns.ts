import t from 'tap'
import { project } from '../run/support.ts'

const write = (name, more = {}, content = 'x') => ({ name, copy: { dest: `{{ dir }}/${name}`, content }, ...more })
const KERNEL = { name: 'kernel', command: 'echo 6.1', register: 'kernel', changed_when: false }

const wordFor = ({ task, status, unknown }) => `${task}: ${unknown ? 'unknown' : status}`

t.test('in a check, what depends on a command that was not run is unknown', async (t) => {
  const cases = [
    ['unknown', KERNEL],
    ['unknown', write('content', { register: 'copied' }, '{{ kernel.stdout }}')],
    ['unknown', write('default', {}, "{{ kernel.stdout | default('none') }}")],
    ['unknown', { name: 'template', template: { src: 'kernel.j2', dest: '{{ dir }}/t' } }],
    ['unknown', write('when', { when: 'kernel.rc == 0' })],
    ['unknown', write('chain', { when: 'copied is changed' })],
    ['unknown', write('loop', { loop: '{{ kernel.stdout_lines }}' })],
    ['unknown', { name: 'set_fact', set_fact: { release: '{{ kernel.stdout }}' } }],
    ['unknown', write('fact', { when: 'hostvars.a.release is defined' })],
    ['ok', { name: 'set again', set_fact: { release: '6' } }],
    ['changed', write('known fact', {}, '{{ release }}')],
    ['unknown', { name: 'assert', assert: { that: "kernel.stdout == '6.1'" } }],
    ['unknown', { name: 'mode of a file that may come', file: { path: '{{ dir }}/content', mode: '0600' } }],
    ['unknown', { name: 'stat', stat: { path: '{{ dir }}/content' } }],
    ['skipped', write('false anyway', { when: ['kernel.rc == 0', false] })],
    ['skipped', write('guarded', { when: 'kernel is not skipped', loop: '{{ kernel.stdout_lines }}' })],
    ['skipped', write('never changed', { when: 'kernel is changed' })],
    ['unknown', { name: 'items', command: 'echo {{ item }}', loop: [1], register: 'all', notify: 'perhaps' }],
    ['unknown', write('item', {}, '{{ all.results[0].stdout }}')],
    ['changed', write('label', { notify: 'surely' }, '{{ all.results[0].item }}')],
    ['unknown', write('any changed', { when: 'all is changed', notify: 'surely' })],
    ['changed', { name: 'due', command: 'echo creates=/no/such', register: 'due', failed_when: 'not due.stdout' }],
    ['unknown', write('output of a due command', {}, '{{ due.stdout }}')],
    ['unknown', { name: 'include', include_tasks: 'more.yml', when: 'kernel.rc == 0' }],
    ['unknown', write('variable of the include', {}, '{{ included }}')],
    ['ok', { ...KERNEL, name: 'let run', check_mode: false }],
    ['changed', write('real output', {}, '{{ kernel.stdout }}')],
  ]
  const ending = [{ meta: 'flush_handlers' }, { name: 'end', meta: 'end_host', when: 'due.rc == 0' }, write('after')]
  const { cli, read } = await project(t, {
    live: 'a',
    tasks: [...cases.map(([, task]) => task), ...ending],
    handlers: [write('perhaps', { check_mode: false }), write('surely')],
    files: { 'kernel.j2': '{{ kernel.stdout }}', 'more.yml': '- set_fact: { included: 1 }' },
  })
  const { status, events } = await cli('run site.yml --check')
  const results = events.filter(({ type }) => type === 'result')
  t.same(results.map(wordFor), [
    ...cases.map(([word, { name }]) => `${name}: ${word}`),
    'perhaps: unknown',
    'surely: changed',
    'end: unknown',
    'after: unknown',
  ])
  t.same([status, read('perhaps'), results[1].changes], [0, undefined, []])
  t.match(results[0].unknown, '`check_mode: false` with `changed_when: false`')
  t.match(results[1].unknown, 'it depends on "kernel", which was not run')
})

t.test(
  'a plan knows the output of what has run, and the run is not touched by what the plan did not know',
  async (t) => {
    const tasks = [
      { ...KERNEL, register: 'early' },
      { confirm: {} },
      KERNEL,
      write('known', {}, '{{ early.stdout }}'),
      write('open', {}, '{{ kernel.stdout }}'),
    ]
    const { cli, read } = await project(t, { tasks, live: 'a' })
    const { events } = await cli('run site.yml --yes')
    const { steps } = events.find(({ type }) => type === 'plan')
    t.same(steps.map(wordFor), ['kernel: unknown', 'known: changed', 'open: unknown'])
    t.equal(read('open'), '6.1')

    const { issues } = (await cli('drift site.yml --check --diff')).events.find(({ type }) => type === 'drift')
    t.same(new Set(issues.map(({ kind, changes }) => `${kind} ${changes}`)), new Set(['unknown undefined']))
  },
)
