// What a release stored is listed, shown, resumed and rolled back.
import { join } from 'node:path'
import t from 'tap'
import { buildServer } from '#controller/server/index.ts'
import { headlineOf, sectionOf, textsOf } from '../support/page-text.ts'
import { makeKey } from '../support/ssh-server.ts'
import { snapshot } from '../support/tree.ts'
import { answersOf, knock } from './outcome.ts'
import { errorsOf, HERE, INVENTORY, lacking, releases, workplace, type Workplace } from './releases.ts'

const API_SERVER = 'etc/kubernetes/manifests/kube-apiserver.yaml'

const hostsOf = ({ dir }: Workplace, ...hosts: string[]) => hosts.map((host) => snapshot(join(dir, host)))
const listed = async (user: Workplace) =>
  (await user.run('runs', '--json')).events.map(({ id, status }) => [id, status])

for (const release of releases()) {
  t.test(`${release.name}: stored state`, async (t) => {
    t.jobs = 2

    t.test('a run that changed files is listed, shown and rolled back', async (t) => {
      const { run, shown, before, files } = release.read('stored/files')
      const user = workplace(files)
      t.same(await listed(user), [[run, 'ok']])
      // The owners in a sample become the user who unpacks it.
      const ownerless = JSON.parse(JSON.stringify(shown, (key, value) => (/^[ug]id$/.test(key) ? undefined : value)))
      t.has((await user.run('runs', run, '--json')).events, ownerless)
      t.match((await user.run('runs', run)).stdout, '+192.0.2.21 w1', 'the terminal shows its diffs')
      t.same(errorsOf(await user.run('rollback', 'last', '--yes', '--json')), [])
      t.same(hostsOf(user, 'w1', 'w2'), hostsOf(workplace(before), 'w1', 'w2'))
    })

    t.test("a killed run of a user's playbook is resumed, and then rolled back", async (t) => {
      const { run, before, files } = release.read('stored/broken-off')
      const go = { 'w1/etc/go': '' }
      const user = workplace({ ...files, ...go })
      t.same(await listed(user), [[run, 'broken-off']])
      t.same(errorsOf(await user.run('resume', 'last', '--json')), [])
      t.equal(user.read('w1/etc/after'), 'hello True', 'its variables and its registered result are back')
      t.equal(user.read('w1/etc/handled'), 'yes', 'its handler runs')
      t.same(errorsOf(await user.run('rollback', run, '--yes', '--json')), [])
      t.same(hostsOf(user, 'w1'), hostsOf(workplace({ ...before, ...go }), 'w1'))
    })

    t.test('a new run finds the handler that the killed one had notified', async (t) => {
      const user = workplace({ ...release.read('stored/broken-off').files, 'w1/etc/go': '' })
      await user.run('run', `${HERE}/waiting.yml`, ...INVENTORY, '-e', 'greeting=hello')
      t.same([user.read('w1/etc/after'), user.read('w1/etc/handled')], ['hello False', 'yes'])
    })

    t.test('a killed run of a bundled playbook is rolled back', async (t) => {
      const { run, before, files } = release.read('stored/broken-off-bundled')
      const user = workplace(files)
      t.same(await listed(user), [[run, 'broken-off']])
      t.same(errorsOf(await user.run('rollback', 'last', '--yes', '--json')), [])
      t.same(hostsOf(user, 'cp1', 'cp2'), hostsOf(workplace(before), 'cp1', 'cp2'))
    })

    t.test('a killed run of a bundled playbook is resumed, where the release is still installed', async (t) => {
      const user = workplace(release.read('stored/broken-off-bundled').files, { values: { PACKAGE: release.folder } })
      t.same(errorsOf(await user.run('resume', 'last', '--yes', '--json')), [])
      t.notMatch(user.read(`cp2/${API_SERVER}`), 'proxy.example')
    })

    t.test('a killed run of a bundled playbook is resumed, after an upgrade in place', async (t) => {
      const user = workplace(release.read('stored/broken-off-bundled').files)
      const { run, before } = release.read('stored/broken-off-bundled')
      const resumed = await user.run('resume', 'last', '--yes', '--json')
      t.same(errorsOf(resumed), [])
      t.notMatch(user.read(`cp2/${API_SERVER}`), 'proxy.example')
      t.match(resumed.events[0], { type: 'warning', message: `has changed since run ${run}` })
      t.ok(
        resumed.events.some(({ type }) => type === 'plan'),
        'it shows its plan again',
      )
      t.match(errorsOf(await user.run('resume', run, '--yes', '--json')), [{ message: /has taken over/ }])
      for (const id of ['last', run]) t.same(errorsOf(await user.run('rollback', id, '--yes', '--json')), [])
      t.same(hostsOf(user, 'cp1', 'cp2'), hostsOf(workplace(before), 'cp1', 'cp2'), 'both parts are rolled back')
    })

    t.test('the notes of a reboot and of a move are taken up', async (t) => {
      const { mapping, files } = release.read('stored/notes')
      const rebooted = { 'w1/proc/sys/kernel/osrelease': '6.1.0-2\n', 'w1/proc/sys/kernel/random/boot_id': 'second\n' }
      const user = workplace({ ...files, ...rebooted })
      const reboot = await user.run('exec', 'w1', ...INVENTORY, '--json', '-m', 'pending_reboot')
      t.has(reboot.events.find(({ result }) => result).result, { needed: false, unverified: true })
      const move = await user.run('run', 'map-addresses.yml', ...INVENTORY, '--json')
      t.has(move.events.findLast(({ result }) => result).result, { mapping })
    })

    t.test('a pinned host key is trusted, and no other', async (t) => {
      const { outcomes, files } = release.read('stored/host-keys')
      const hostKey = makeKey()
      const user = workplace(files, { values: { HOST_KEY: hostKey.publicKey.split(' ')[1]! } })
      t.same(await knock(user, { hostKey, login: false }), outcomes.pinned)
      t.same(await knock(user, { checking: 'accept-new' }), outcomes.changed)
      t.same(await knock(user, { up: false }), outcomes.down)
    })

    t.test('the server has every route, and serves the stored checks', async (t) => {
      const { routes, files } = release.read('stored/drift')
      const answers = await answersOf(
        workplace(files),
        routes.map(({ path }) => path),
      )
      for (const [index, { path, status, type, fields }] of routes.entries()) {
        const now = answers[index]!
        t.same([now.status, now.type, lacking(fields, now.fields)], [status, type, []], path)
      }
    })

    t.test('the pages say of its runs and checks what is so', async (t) => {
      const pageOf = async (name: string, path: (stored) => string) => {
        const stored = release.read(`stored/${name}`)
        process.env.XDG_STATE_HOME = join(workplace(stored.files).dir, 'state')
        return (await buildServer({}).inject(path(stored))).body
      }
      t.match(headlineOf(await pageOf('files', ({ run }) => `/runs/${run}`)), /^yellow: Changed \d hosts? changed$/)
      const killed = await pageOf('broken-off', ({ run }) => `/runs/${run}`)
      t.match([headlineOf(killed), ...textsOf(killed, 'pre')], ['red: Broken off', /^nodemend resume /])
      const check = await pageOf('drift', ({ watches }) => `/runs/${watches[0].run}`)
      t.match(sectionOf(check, 'hosts'), /^Hosts cp1 error: proxy-env .* 11 checks not made .* w1 drift: baseline /)
      t.match(textsOf(check, 'pre class="command"'), [/^nodemend run purge-proxy-env -i \S+$/])
    })

    t.test('each drift check keeps its name, its baseline and its history', async (t) => {
      const { watches, files } = release.read('stored/drift')
      const user = workplace(files)
      for (const { args, watch, drifts } of watches) {
        const { status, events } = await user.run(...args)
        const verdict = events.find(({ type }) => type === 'drift')
        const standing = verdict.issues.filter(({ kind }) => kind === 'drift')
        t.same([status, verdict.watch, standing.length], [2, watch, drifts.length], args.join(' '))
        t.has(standing, drifts, 'what had drifted still stands')
      }
      const paths = watches.map(({ watch }) => `/api/watches/${watch}`)
      t.same(
        (await answersOf(user, paths)).map(({ json }) => [json.history?.length, json.history?.[0].run]),
        watches.map(({ run }) => [2, run]),
      )
    })
  })
}
