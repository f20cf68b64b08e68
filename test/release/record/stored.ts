// Samples of what the release stores, on the controller and on hosts that are folders.
import assert from 'node:assert/strict'
import { once } from 'node:events'
import { readdirSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { makeKey } from '../../support/ssh-server.ts'
import { answersOf, knock, previewOfRollback } from '../outcome.ts'
import { HERE, INVENTORY, type Workplace } from '../releases.ts'
import { hosts } from './hosts.ts'
import { expecting, playbooks, type Recorder } from './recorder.ts'

const ON = [...INVENTORY, '--json']

export async function recordStored(release: Recorder): Promise<void> {
  const samples = {
    files,
    'broken-off': brokenOff,
    'broken-off-bundled': brokenOffBundled,
    notes,
    'host-keys': hostKeys,
    drift,
  }
  for (const [name, make] of Object.entries(samples)) release.write(`stored/${name}`, await make(release))
}

/** What the release itself makes of the lab's journals, once their hosts are folders. */
export async function recordPreviews(release: Recorder): Promise<void> {
  const previews = {}
  for (const sample of ['cluster', 'rejoin']) {
    const { runs, files } = release.read(`stored/${sample}`)
    for (const [name, run] of Object.entries<string>(runs))
      previews[name] = { sample, run, ...(await previewOfRollback(release.workplace(files), run)) }
  }
  release.write('stored/previews', previews)
}

async function files(release: Recorder) {
  const old = { 'w1/etc/old/conf': { content: 'old\n', mode: 0o640 }, 'w1/etc/old/link': { link: 'conf' } }
  const user = release.workplace({ ...hosts('w1', 'w2'), ...old, ...playbooks('files') })
  const before = release.pack(user)
  const { events } = await expecting(0, user.run('run', `${HERE}/files.yml`, ...ON, '--diff'))
  const { run } = events[0]
  const shown = (await user.run('runs', run, '--json')).events
  return { run, shown, before, files: release.pack(user) }
}

async function brokenOff(release: Recorder) {
  const user = release.workplace({ ...hosts('w1'), ...playbooks('waiting') })
  const before = release.pack(user)
  const run = await killAt(/"type":"retry"/, user, [`${HERE}/waiting.yml`, '-e', 'greeting=hello'])
  return { run, before, files: release.pack(user) }
}

async function brokenOffBundled(release: Recorder) {
  const user = release.workplace(hosts('cp1', 'cp2'))
  const before = release.pack(user)
  const run = await killAt(/"type":"result".*"status":"changed"/, user, ['purge-proxy-env', '--yes'])
  const hasProxy = (host: string) =>
    /proxy\.example/.test(user.read(`${host}/etc/kubernetes/manifests/kube-apiserver.yaml`))
  assert.deepEqual(['cp1', 'cp2'].map(hasProxy), [false, true], 'The run was not killed halfway; record it again')
  return { run, before, files: release.pack(user) }
}

/** Gives the run's id, once its agents have left. */
async function killAt(event: RegExp, user: Workplace, args: string[]): Promise<string> {
  const { child, output, ended } = user.start('run', ...args, ...ON)
  while (!event.test(output.stdout))
    assert(await Promise.race([once(child.stdout, 'data'), ended.then(() => false)]), output.stdout + output.stderr)
  child.kill('SIGKILL')
  const { events } = await ended
  const locks = () =>
    readdirSync(user.dir, { recursive: true, encoding: 'utf8' }).filter((path) => /nodemend\/lock\/\d+$/.test(path))
  const deadline = Date.now() + 30_000
  while (locks().some((path) => user.read(path) !== '')) {
    assert(Date.now() < deadline, `An agent still holds its lock in ${user.dir}`)
    await sleep(50)
  }
  return events[0].run
}

async function notes(release: Recorder) {
  const kernel = { 'w1/proc/sys/kernel/osrelease': '6.1.0-1\n', 'w1/proc/sys/kernel/random/boot_id': 'first\n' }
  const user = release.workplace({ ...hosts('w1'), ...kernel, ...playbooks('map-addresses') })
  await expecting(0, user.run('exec', 'w1', ...ON, '-m', 'expect_boot', '-a', 'kernel=6.1.0-2'))
  const { events } = await expecting(
    0,
    user.run('run', 'map-addresses.yml', ...ON, '-e', 'previous=192.0.2.21 stage=members'),
  )
  return { mapping: events.findLast(({ result }) => result?.mapping).result.mapping, files: release.pack(user) }
}

/** A test has to show the key that is pinned, so it puts a new one in its place. */
async function hostKeys(release: Recorder) {
  const [user, hostKey] = [release.workplace(), makeKey()]
  assert.deepEqual((await knock(user, { hostKey, checking: 'accept-new' })).errors, ['agent-start'])
  const pins = Object.entries(release.pack(user)).filter(([path]) => path.includes('host-keys/'))
  const text = JSON.stringify(Object.fromEntries(pins))
  const key = hostKey.publicKey.split(' ')[1]!
  assert(text.includes(key), 'No key was pinned')
  const outcomes = {
    pinned: await knock(user, { hostKey, login: false }),
    changed: await knock(user, { checking: 'accept-new' }),
    down: await knock(user, { up: false }),
  }
  return { outcomes, files: JSON.parse(text.replaceAll(key, '@HOST_KEY@')) }
}

/** Three watches: doctor with a baseline, a bundled playbook, and a playbook of the user's. */
async function drift(release: Recorder) {
  const user = release.workplace({ ...hosts('cp1', 'w1'), ...playbooks('files') })
  await expecting(0, user.run('drift', ...ON, '--record'))
  user.write({ 'w1/var/lib/kubelet/config.yaml': `${user.read('w1/var/lib/kubelet/config.yaml')}maxPods: 7\n` })
  const watches = []
  for (const subjects of [[], ['purge-proxy-env'], [`${HERE}/files.yml`, '--limit', 'w1']]) {
    const args = ['drift', ...subjects, ...ON]
    const { events } = await expecting(2, user.run(...args))
    const { watch, run, issues } = events.find(({ type }) => type === 'drift')
    // An issue goes by the names of its play and task, which a bundled playbook is free to change.
    const drifts = issues
      .filter(({ kind }) => kind === 'drift')
      .map(({ host, check, since }) => ({ host, check, since: check === 'purge-proxy-env' ? undefined : since }))
    watches.push({ args, watch, run, drifts })
  }
  const [{ watch }, { run }] = watches
  const paths = ['/', '/healthz', '/metrics', '/runs', '/runs?kind=checks&limit=1', `/runs/${run}`, `/watches/${watch}`]
  const api = [
    'watches',
    `watches/${watch}`,
    'runs',
    `runs?kind=checks&limit=1&before=${run}`,
    'runs?limit=1',
    `runs/${run}`,
  ]
  const refused = ['/nothing', '/api/runs/none', '/api/watches/none', '/api/runs?limit=0']
  const answers = await answersOf(user, [...paths, ...api.map((path) => `/api/${path}`), ...refused])
  return { watches, routes: answers.map(({ json, ...answer }) => answer), files: release.pack(user) }
}
