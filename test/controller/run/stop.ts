import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { blockedDrain, cluster, NODE } from './cluster.ts'
import { errorsOf, project, untilPrinted } from './support.ts'

/** A shell and a child of its own, which would never end by themselves. */
const follow = { shell: 'sleep 999 & echo $! > {{ dir }}/pid; echo following; wait' }
const drainUnderLock = [{ cluster_lock: {} }, { block: [{ drain: { node: 'w1' } }] }]
const isRunning = (pid) => existsSync(`/proc/${pid.trim()}/cwd`)

async function abort(cli, run = 'last') {
  const { status, events } = await cli(`abort ${run}`)
  const words = (list) => events.at(-1)[list].map(({ what }) => what)
  return { status, cleared: words('cleared'), left: words('left') }
}

async function pressCtrlC(run, ...answers) {
  for (const answer of answers) {
    run.child.kill('SIGINT')
    await untilPrinted(run, answer, 'stderr')
  }
}

t.test('one Ctrl-C ends a blocked drain, lifts the cordon and frees the lock', async (t) => {
  const budget = blockedDrain()
  const { start, objects, holder } = await cluster(t, drainUnderLock, budget)
  const run = start('run site.yml')
  await untilPrinted(run, 'pods to go')
  t.match([objects[NODE].spec, holder()], [{ unschedulable: true }, /^nodemend/])
  await pressCtrlC(run, 'Stopping')
  const { status, events } = await run.ended
  t.strictSame([status, objects[NODE].spec, holder(), events.at(-1).left], [1, {}, undefined, undefined])
  t.match(events.at(-1), { resume: /^nodemend resume/ })
  t.match(
    events.find(({ text }) => /pods to go/.test(text)),
    { text: /shop\/db: .*disruption budget/, deadline: Number },
  )
})

t.test('one Ctrl-C ends a wait, a retry and the rest of a loop; the resume takes them up', async (t) => {
  const awaited = { path: '{{ dir }}/go' }
  for (const [task, sign] of [
    [{ wait_for: awaited }, 'waiting for'],
    [{ wait_for: awaited, loop: [1, 2, 3], ignore_errors: true }, 'waiting for'],
    [{ stat: awaited, register: 'go', until: 'go.stat.exists', delay: 999 }, '"retry"'],
  ]) {
    const last = { copy: { dest: '{{ dir }}/last', content: 'ran' } }
    const { start, cli, read, write } = await project(t, { tasks: [task, last], live: 'n1' })
    const run = start('run site.yml')
    await untilPrinted(run, sign)
    await pressCtrlC(run, 'Stopping')
    const stopped = await run.ended
    t.match([stopped.status, errorsOf(stopped), read('last') ?? 'not run'], [1, [{ code: 'interrupted' }], 'not run'])
    write({ go: '' })
    t.same([(await cli('resume last')).status, read('last')], [0, 'ran'])
  }
})

t.test('a second Ctrl-C ends the command and its children, and the command is then in doubt', async (t) => {
  const { start, cli, read } = await project(t, { tasks: [follow], live: 'n1' })
  const run = start('run site.yml -v')
  await untilPrinted(run, '"output"')
  await pressCtrlC(run, 'Stopping')
  t.ok(isRunning(read('pid')))
  await pressCtrlC(run, 'Signalling')
  t.match(errorsOf(await run.ended), [{ code: 'interrupted', message: /ended by a signal/ }])
  t.notOk(isRunning(read('pid')))
  t.match(errorsOf(await cli('resume last')), [{ code: 'in-doubt' }])
})

/** Its task reloads systemd, which lasts until the file `go` exists, and then restarts a unit. */
async function slowSystemd(t) {
  const systemctl = `#!/bin/sh
[ $1 = show ] && exec echo LoadState=loaded
echo $1 >> $HOME/calls
echo reloading
until [ -e $HOME/go ]; do sleep 0.02; done
`
  const tasks = [{ systemd: { daemon_reload: true, name: 'app', state: 'restarted' }, register: 'unit' }]
  const play = { environment: { PATH: '{{ dir }}/bin:/usr/bin:/bin' } }
  const site = await project(t, {
    tasks,
    play,
    live: 'n1',
    files: { 'bin/systemctl': { content: systemctl, mode: 0o755 } },
  })
  const run = site.start('run site.yml -v')
  await untilPrinted(run, '"output"')
  return { ...site, run }
}

t.test('a step that must not be cut is named and finishes, and no other follows', async (t) => {
  const { run, read, write } = await slowSystemd(t)
  await pressCtrlC(run, 'Stopping', 'Signalling')
  await untilPrinted(run, 'must not be cut short, so it is left to finish: systemctl daemon-reload')
  write({ go: '' })
  const { status, events } = await run.ended
  t.match([status, events.find(({ type }) => type === 'result').changes], [1, [{ summary: /daemon-reload/ }]])
  t.equal(read('calls'), 'daemon-reload\n')
})

t.test('an agent whose controller has gone starts no further change', async (t) => {
  const { run, start, read, write } = await slowSystemd(t)
  await pressCtrlC(run, 'Stopping')
  run.child.kill('SIGKILL')
  await run.ended
  const next = start('exec all -m ping')
  await untilPrinted(next, 'waiting for the last task')
  write({ go: '' })
  t.same([(await next.ended).status, read('calls')], [0, 'daemon-reload\n'])
})

t.test('a cordon and a lock that cannot be cleared are listed, and abort clears them later', async (t) => {
  const budget = blockedDrain()
  let apiIsDown = false
  const intercept = (request) => (apiIsDown ? [500, { message: 'etcdserver: no leader' }] : budget.intercept(request))
  const { start, cli, objects, holder } = await cluster(t, drainUnderLock, { ...budget, intercept })
  const run = start('run site.yml')
  await untilPrinted(run, 'pods to go')
  apiIsDown = true
  await pressCtrlC(run, 'Stopping')
  t.match((await run.ended).events.at(-1).left, [
    { host: 'cp1', what: /^the cordon of node w1, until `nodemend abort \d/ },
    { what: /^the cluster's lock/ },
  ])
  t.match([objects[NODE].spec, holder()], [{ unschedulable: true }, /^nodemend/])
  t.match(await abort(cli), { status: 1, left: ['the cordon of node w1'] })
  apiIsDown = false
  t.strictSame(await abort(cli), { status: 0, cleared: ['the cordon of node w1', "the cluster's lock"], left: [] })
  t.strictSame([objects[NODE].spec, holder()], [{}, undefined])
})

t.test('abort stops a run from another terminal, and signals a command that does not end', async (t) => {
  const { start, cli, read } = await project(t, { tasks: [follow], live: 'n1' })
  const run = start('run site.yml -v')
  await untilPrinted(run, '"output"')
  await cli('run site.yml --check')
  t.strictSame(await abort(cli), { status: 0, cleared: [], left: [] })
  t.same([(await run.ended).status, isRunning(read('pid'))], [1, false])
})

t.test('abort ends the command of a killed run, also from a machine that never stored it', async (t) => {
  const { dir, start, cli, read } = await project(t, { tasks: [follow], live: 'n1' })
  const run = start('run site.yml -v -e ansible_become=false')
  await untilPrinted(run, '"output"')
  const id = JSON.parse(run.output.stdout.split('\n')[0]).run
  rmSync(join(dir, 'state/nodemend/runs'), { recursive: true })
  const foreign = `${id} -e ansible_become=false`
  t.match(await abort(cli, foreign), { status: 1, left: [/^the run itself, which \S+ has to stop/] })
  run.child.kill('SIGKILL')
  await run.ended
  const next = start('exec all -m ping')
  await untilPrinted(next, `nodemend abort ${id}`)
  t.match(await abort(cli, foreign), { status: 0, cleared: [/^process \d+ \(\/bin\/sh\)/, "the host's lock"] })
  t.same([(await next.ended).status, isRunning(read('pid'))], [0, false])
})
