import t from 'tap'
import { startNodemend } from '../../support/cli.ts'
import { project, untilPrinted } from './support.ts'

async function host(t) {
  const { dir, write } = await project(t, { tasks: [], live: 'n1' })
  const start = (...words) => startNodemend(words, { cwd: dir, env: { XDG_STATE_HOME: `${dir}/state`, HOME: dir } })
  return { write, start, shell: (line, ...flags) => start('exec', 'all', '-m', 'shell', '-a', line, ...flags) }
}

t.test('the output of exec streams, and no log record comes between its lines', async (t) => {
  for (const flags of [[], ['-v']]) {
    const { shell, write } = await host(t)
    const run = shell('echo one; until [ -e {{ dir }}/go ]; do sleep 0.02; done; printf two', ...flags)
    await untilPrinted(run, 'one')
    write({ go: '' })
    const { status, stdout, stderr } = await run.ended
    t.same([status, stdout.match(/^.*\b(?:one|two)$/gm), stderr], [0, ['n1  │ one', 'n1  │ two'], ''])
  }
})

t.test('-o prints a line a host, --task-timeout ends a command, and runs lists each', async (t) => {
  const { shell, start } = await host(t)
  t.has(await shell('echo a; echo b; echo c >&2; exit 3', '-o').ended, {
    status: 1,
    stdout: 'n1 | failed | rc=3 | (stdout) a\\nb | (stderr) c\n',
  })
  t.match(await shell('echo begun; sleep 999', '--task-timeout', '1').ended, {
    status: 1,
    stdout: /begun[^]*did not end within 1 s/,
  })
  await start('exec', 'n1', '-C', '-m', 'set_fact', '-a', 'user=bob db_password=hunter22').ended
  const { stdout } = await start('runs').ended
  t.same(stdout.match(/exec .*?(?= {2})/g), [
    'exec n1: set_fact user=bob db_password=********',
    'exec all: shell echo begun; sleep 999',
    'exec all: shell echo a; echo b; echo c >&2; exit 3',
  ])
})
