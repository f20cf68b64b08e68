import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import t from 'tap'
import { armorKeys, readKeys, storeKeys } from '#agent/formats/openpgp.ts'
import { parseArgs } from '#protocol/spec.ts'
import { startAgent } from '../../support/agent.ts'
import { planners, SPECS } from '../../support/modules.ts'
import { EXPIRED_SAMPLE_KEY, SAMPLE_KEY, SAMPLE_KEY_ID, SAMPLE_KEYRING } from '../../support/sample-openpgp.ts'
import { scratch } from '../../support/tree.ts'
import { hostWith } from '../cluster/fake-cluster.ts'

const DNF = { '/usr/bin/dnf': '' }
const DNF5 = { '/usr/bin/dnf5': '', '/usr/bin/dnf': { link: 'dnf5' } }
const BOTH = { '/usr/bin/dnf5': '', '/usr/bin/dnf-3': '', '/usr/bin/dnf': { link: 'dnf-3' } }
const DEBS = 'installed kubelet amd64 1.34.3-1.1\ninstalled socat amd64 1.7.4.4-2\nconfig-files ufw all 0.36.2-1\n'
const RPMS = 'installed kubelet x86_64 1.30.10-150500.1.1\ninstalled iproute-tc x86_64 6.2.0-6.el9\n'

/** Each answer is for the queries whose command line holds its key. */
const debian = (simulation) => ({ answers: { 'dpkg-query': DEBS, '--simulate': simulation } })
const rocky = (table = '', files = DNF) => ({
  files,
  answers: {
    '-qa': RPMS,
    '--whatprovides tc': 'iproute-tc-6.2.0-6.el9.x86_64\n',
    '--whatprovides': { rc: 1 },
    '--assumeno': { rc: 1, stdout: table, stderr: 'Operation aborted.\n' },
  },
})
const JQ = 'Installing:\n jq      x86_64      1.6-17.el9      baseos      186 k\n'
const OLDER = 'Downgrading:\n kubelet   x86_64   1.30.9-150500.1.1   kubernetes   18 M\n'

async function plan(module, args, { files = {}, answers = {} }) {
  const query = async (argv) => {
    const answer = Object.entries(answers).find(([key]) => argv.join(' ').includes(key))?.[1] ?? { rc: 127 }
    return { rc: 0, stdout: '', stderr: '', ...(typeof answer === 'string' ? { stdout: answer } : answer) }
  }
  const host = { ...(await hostWith(t, files)), live: true, query }
  const { changes = [], result } = await planners[module](parseArgs(SPECS.get(module), args), host)
  if (result?.failed) throw new Error(result.msg)
  const line = ({ argv }) => argv.join(' ').replace(/ -o \S+| -[yq]\b| --setopt=localpkg\S+/g, '')
  return changes.map((change) => line(change) + (change.undo ? ` / ${line(change.undo)}` : ''))
}

// prettier-ignore
const PLANS = [
  ['apt', { name: 'socat,kubelet=1.34.3-1.1' }, debian({ rc: 100 }), []],
  ['apt', { name: ['socat', 'jq'] }, debian('Inst libjq1 (1.6 Debian:12 [amd64])\nInst jq (1.6 Debian:12 [amd64]) []\nConf jq (1.6 Debian:12 [amd64])\n'), ['apt-get install jq / dpkg --remove libjq1 jq']],
  ['apt', { name: 'kubelet=1.35.0-1.1', allow_change_held_packages: true }, debian('Inst kubelet [1.34.3-1.1] (1.35.0-1.1 k8s [amd64])\n'), ['apt-get --allow-change-held-packages install kubelet=1.35.0-1.1']],
  ['apt', { name: 'socat', state: 'latest' }, debian('socat is already the newest version (1.7.4.4-2).\n'), []],
  ['apt', { name: 'ufw', state: 'absent' }, debian({ rc: 100 }), []],
  ['apt', { name: 'uf*', state: 'absent', purge: true }, debian('Purg ufw\n'), ['apt-get --purge remove ufw:all']],
  ['apt', { upgrade: true }, debian('Inst socat [1] (2 Debian:12 [amd64])\n'), ['apt-get upgrade --with-new-pkgs']],
  ['apt', { name: 'nosuch' }, debian({ rc: 100, stderr: 'E: Unable to locate package nosuch\n' }), /No package matching 'nosuch'/],
  ['apt', { name: 'kubelet-' }, debian(''), /not a package name/],
  ['apt', { name: '*', state: 'absent' }, debian(''), /not a package name/],
  ['apt', { name: 'socat' }, {}, /has no dpkg-query/],
  ['dpkg_selections', { name: 'a hold\nb', selection: 'hold' }, {}, /not a package name/],
  ['dnf', { name: ['kubelet-1.30.10', 'kubelet-0:1.30.10-150500.1.1', 'iproute-tc.x86_64', 'tc'] }, rocky(JQ), []],
  ['dnf', { name: ['tc', 'jq'], disable_excludes: 'all' }, rocky(JQ, BOTH), ['dnf install --disableexcludes=all jq / rpm --erase jq-1.6-17.el9.x86_64']],
  ['dnf', { name: 'jq', disable_excludes: 'all' }, rocky(JQ.replace('1.6', '0:1.6'), DNF5), ['dnf install --setopt=disable_excludes=* jq / rpm --erase jq-1.6-17.el9.x86_64']],
  ['dnf', { name: 'kubelet-1.30.9' }, rocky(OLDER), []],
  ['dnf', { name: 'kubelet-1.30.9', allow_downgrade: true, use: 'dnf5' }, rocky(OLDER, BOTH), ['dnf5 install kubelet-1.30.9']],
  ['dnf', { name: 'kubelet,jq', state: 'absent' }, rocky(OLDER.replace('Downgrading', 'Removing'), {}), ['yum remove --setopt=clean_requirements_on_remove=0 kubelet']],
  ['dnf', { name: '--installroot=/' }, rocky(), /not a package name/],
  ['dnf', { name: '*', state: 'absent' }, rocky(), /not a package name/],
]

t.test('what is asked of the package managers', async (t) => {
  for (const [module, args, state, expected] of PLANS) {
    const [planned, name] = [plan(module, args, state), `${module} ${JSON.stringify(args)}`]
    if (expected instanceof RegExp) await t.rejects(planned, expected, name)
    else t.strictSame(await planned, expected, name)
  }
})

t.test('keys are written as gpg writes them, and one that is cut short is no key', async (t) => {
  const keyring = Buffer.from(SAMPLE_KEYRING, 'base64')
  t.same(storeKeys(readKeys(Buffer.from(SAMPLE_KEY))), keyring)
  t.equal(armorKeys(readKeys(keyring)), SAMPLE_KEY)
  t.same(readKeys(keyring.subarray(0, -20)), [])
})

t.test('an expired key is renewed where it is, and bad input changes nothing', async (t) => {
  const root = scratch(t, {
    '/var/lib/': '',
    '/etc/apt/trusted.gpg.d/a.asc': EXPIRED_SAMPLE_KEY,
    '/etc/yum.repos.d/a.repo': 'a=1\n',
  })
  const agent = startAgent({ root })
  t.teardown(agent.close)
  for (const [module, args, message] of [
    ['apt_key', { data: EXPIRED_SAMPLE_KEY }, /has expired/],
    ['apt_key', { data: SAMPLE_KEY, id: '0123456789ABCDEF' }, /, not 0123456789ABCDEF/],
    ['apt_key', { data: '<html>Not found</html>' }, /holds no OpenPGP public key/],
    ['apt_key', { data: SAMPLE_KEY, keyring: '/etc/yum.repos.d/a.repo' }, /is not a keyring/],
    ['apt_repository', { repo: '# deb http://a/ b c' }, /Invalid repository string/],
    ['deb822_repository', { name: '../' }, /gives no file name/],
    ['yum_repository', { name: 'a', state: 'absent' }, /a\.repo:1 is neither/],
    ['yum_repository', { name: 'a]\n[b', description: 'A', baseurl: 'a' }, /one line/],
  ]) {
    t.match(await agent.task(module, args), { error: { message }, changes: { length: 0 } }, String(message))
  }
  t.match((await agent.task('apt_key', { data: SAMPLE_KEY })).result, { changed: true, after: [SAMPLE_KEY_ID] })
  t.equal(readKeys(readFileSync(join(root, '/etc/apt/trusted.gpg.d/a.asc'))).length, 1)
})
