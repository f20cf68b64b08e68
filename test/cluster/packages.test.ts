// Previews, drift and rollbacks with real apt and dnf. test/ansible/cases/packages-*.yml compare the results with Ansible's.
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import t from 'tap'
import { ensureFleet, nodemend, on, renew, scratch, writeInventory } from '../lab/lab.ts'

const { values } = parseArgs({ options: { on: { type: 'string' } } })
const host = values.on ?? 'h1'
const script = (name) => readFileSync(new URL(`../ansible/cases/files/${name}`, import.meta.url), 'utf8')
const [DEBS, RPMS] = ['http://127.0.0.1:8099', 'http://127.0.0.1:8098']
const STABLE_KEY = '4D64FEC119C2029067D6E791F8D2585B8783D481'

/** Launchpad and Ubuntu's key server, on the host's own loopback. */
const SERVE_PPA = `
echo 127.0.0.1 api.launchpad.net keyserver.ubuntu.com >>/etc/hosts
mkdir -p /srv/debs/1.0/~ann/+archive && cd /srv/debs
echo '{"signing_key_fingerprint": "${STABLE_KEY}"}' >1.0/~ann/+archive/tools
openssl req -x509 -newkey ed25519 -nodes -subj /CN=lab -keyout /srv/tls.pem -out /srv/tls.pem 2>/dev/null
systemd-run -q --same-dir openssl s_server -accept 127.0.0.1:443 -cert /srv/tls.pem -WWW
systemd-run -q --same-dir python3 -m http.server --bind 127.0.0.1 80
for url in https://127.0.0.1/key.asc http://127.0.0.1/; do curl -sko /dev/null --retry 20 --retry-connrefused --retry-delay 1 $url; done
`

t.setTimeout(900_000)
if (!values.on) await ensureFleet(1)
await renew(host, ['apt-utils', 'gnupg', 'dnf', 'rpm', 'createrepo-c'])
await on(host, 'sh -e', { input: script('make-debs.sh') + script('make-rpms.sh') + SERVE_PPA })
const inventory = await writeInventory([host])

async function play(command, tasks, ...flags) {
  const playbook = join(scratch, 'packages.json')
  writeFileSync(playbook, JSON.stringify([{ hosts: 'all', gather_facts: false, tasks }]))
  const { status, events } = await nodemend([command, playbook, '-i', inventory, '--json', ...flags])
  const results = events.filter(({ type }) => type === 'result')
  const outcomes = results.map((one) =>
    one.status === 'failed' ? JSON.stringify(one) : one.unknown ? 'unknown' : one.status,
  )
  return { status, outcomes }
}

/** Each row is a task, its outcome in a preview of the fresh host, and that in the run. */
async function tryThrough(t, { rows, state, damage }) {
  const tasks = rows.map(([task]) => task)
  const before = await on(host, state)
  t.same(
    (await play('run', tasks, '--check')).outcomes,
    rows.map((row) => row[1]),
    'the preview knows its earlier tasks',
  )
  t.equal(await on(host, state), before, 'and changes nothing')
  t.same(
    (await play('run', tasks)).outcomes,
    rows.map((row) => row[2] ?? row[1]),
    'the run',
  )
  t.not(await on(host, state), before)
  const settled = tasks.filter((task) => !(task.apt ?? task.dnf)?.update_cache)
  t.equal((await play('drift', settled)).status, 0, 'no drift')
  for (const [harm, mend] of damage) {
    await on(host, harm)
    t.equal((await play('drift', settled)).status, 2, `drift after ${harm}`)
    await on(host, mend)
  }
  const rollback = await nodemend(['rollback', 'last', '--yes'])
  t.equal(rollback.status, 0, 'the rollback', { output: rollback.stdout + rollback.stderr })
  t.equal(await on(host, state), before, 'it leaves the host as it was')
}

const aside = (path) => [`mv ${path} /srv/aside`, `mv /srv/aside ${path}`]

await t.test('dnf', (t) =>
  tryThrough(t, {
    state: 'rpm -qa | sort; ls /etc/yum.repos.d; ls /var/lib/nodemend | grep download; true',
    rows: [
      [{ rpm_key: { key: `${RPMS}/key.asc` } }, 'changed'],
      [{ rpm_key: { key: '/srv/rpms/key.asc' } }, 'ok'],
      [
        {
          yum_repository: {
            name: 'made',
            description: 'Made',
            baseurl: `${RPMS}/repo`,
            gpgkey: `${RPMS}/key.asc`,
            repo_gpgcheck: true,
          },
        },
        'changed',
      ],
      [{ dnf: { name: ['made-tool', 'made-other-2:1.0'] } }, 'unknown', 'changed'],
      [{ package: { name: 'made-tool', use: 'dnf' } }, 'ok'],
      [{ yum: { name: `${RPMS}/loose/made-loose-1.0.rpm` } }, 'changed'],
    ],
    damage: [aside('/etc/yum.repos.d/made.repo'), ['rpm -e --allmatches gpg-pubkey', 'rpm --import /srv/rpms/key.asc']],
  }),
)

await t.test('a key that was removed comes back', async (t) => {
  await on(host, 'rpm --import /srv/rpms/key.asc')
  await tryThrough(t, {
    state: 'rpm -qa gpg-pubkey',
    rows: [[{ rpm_key: { key: '/srv/rpms/key.asc', state: 'absent' } }, 'changed']],
    damage: [],
  })
})

await t.test('apt, without gpg', async (t) => {
  await on(host, 'rm /usr/bin/gpg /etc/apt/trusted.gpg.d/*bookworm-stable*')
  await tryThrough(t, {
    state: `dpkg --get-selections; find /etc/apt -type f | sort | xargs md5sum; ls /usr/sbin /var/lib/nodemend | grep -E 'policy|download'; true`,
    rows: [
      [{ apt_key: { url: `${DEBS}/key.asc`, keyring: '/etc/apt/keyrings/own.gpg' } }, 'changed'],
      [{ apt_repository: { repo: `deb [signed-by=/etc/apt/keyrings/own.gpg] ${DEBS} ./` } }, 'changed'],
      [{ apt: { name: 'made-tool=1.0' } }, 'unknown', 'changed'],
      [{ package: { name: 'made-tool' } }, 'ok'],
      [{ dpkg_selections: { name: 'made-tool', selection: 'hold' } }, 'changed'],
      [{ dpkg_selections: { name: 'made-tool', selection: 'hold' } }, 'ok'],
      [{ dpkg_selections: { name: 'made-base', selection: 'hold' } }, 'unknown', 'changed'],
      [{ apt: { deb: `${DEBS}/made-daemon_1.0.deb`, policy_rc_d: 101 } }, 'changed'],
      [
        { deb822_repository: { name: 'more', uris: `${DEBS}/more`, suites: './', signed_by: `${DEBS}/key.asc` } },
        'changed',
      ],
      [{ apt_repository: { repo: 'ppa:ann/tools', validate_certs: false, update_cache: false } }, 'changed'],
      [{ apt_key: { id: STABLE_KEY } }, 'ok'],
      [{ package_facts: {} }, 'unknown', 'ok'],
    ],
    damage: [
      ['apt-mark unhold made-tool', 'apt-mark hold made-tool'],
      aside('/etc/apt/keyrings/own.gpg'),
      aside('/etc/apt/keyrings/more.asc'),
      aside('/etc/apt/sources.list.d/ppa_ann_tools_bookworm.list'),
    ],
  })
})
