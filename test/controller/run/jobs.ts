import { spawnSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import t from 'tap'
import { startingJob } from '#agent/os/jobs.ts'
import { scratch } from '../../support/tree.ts'
import { errorsOf, project } from './support.ts'

t.test('a job outlives its run, and a resume does not start it again', async (t) => {
  const job = 'echo started >>{{ dir }}/log; until [ -e {{ dir }}/go ]; do sleep 0.02; done; echo ended'
  const tasks = [
    { shell: job, async: 60, poll: 0, register: 'job' },
    { fail: {}, when: 'fixed is undefined' },
    {
      async_status: { jid: '{{ job.ansible_job_id }}' },
      register: 'r',
      until: 'r.finished',
      retries: 999,
      delay: 0.02,
    },
  ]
  const { cli, read, write } = await project(t, {
    tasks,
    live: 'n1',
    play: { vars: { ansible_async_dir: '{{ dir }}/jobs' } },
  })
  const first = await cli('run site.yml')
  t.match(first.events.find(({ type }) => type === 'result').changes, [{ summary: /^run \/bin\/sh -c 'echo started/ }])
  write({ go: '' })
  const resumed = await cli('resume last -e fixed=1')
  t.same([errorsOf(resumed), resumed.events.at(-2).result.stdout, read('log')], [[], 'ended', 'started\n'])
})

t.test('a job and its children are killed at the time limit', async (t) => {
  const file = join(scratch(t), 'jobs/j1')
  const command = { argv: ['/bin/sh', '-c', 'sleep 999 & echo $!; wait'] }
  const [program, ...args] = startingJob(command, file, { seconds: 0.3, cmd: '', strips: true }).argv
  for (const attempt of ['first', 'second']) t.equal(spawnSync(program, args).status, 0, attempt)
  while (readFileSync(`${file}.rc`, 'utf8') === '') await sleep(20)
  const children = readFileSync(`${file}.out`, 'utf8').trim().split('\n')
  t.same([readFileSync(`${file}.rc`, 'utf8'), children.length], ['137\n', 1])
  t.notMatch(spawnSync('cat', [`/proc/${children[0]}/cmdline`]).stdout.toString(), 'sleep')
})
